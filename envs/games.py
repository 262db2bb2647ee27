"""The games by name."""

from importlib import import_module
from inspect import signature
from typing import Any

from .core.checks import keyed, one_of
from .core.game import Game

GAMES = ("hockey", "football")


def make_game(game: str | Game[Any], /, **options: Any) -> Game[Any]:
    """The engine of a game, under the given rule options. A Game is passed through, or remade if options change."""
    if isinstance(game, Game):
        return make_game(game.name, **game.options() | options).on(game.backend) if options else game
    name = one_of("the game", game.lower() if isinstance(game, str) else game, GAMES)
    rules = getattr(import_module(f".{name}.game", __package__), name.title())
    keyed(f"the options of {name}", options, (), signature(rules).parameters)
    made: Game[Any] = rules(**options)
    return made
