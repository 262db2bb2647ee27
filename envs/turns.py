"""The public way between a turn's actions and its text."""

from collections.abc import Mapping, Sequence
from typing import Any

from .core.chance import as_seeds
from .core.checks import InputError, items, short, whole_number
from .core.game import Game
from .core.notation import notation_for
from .games import make_game


def write_turn(game: str | Game[Any], position: Mapping[str, Any], actions: Sequence[int], **rules: Any) -> str:
    """Return the text for a turn's actions from `position`. Actions that are illegal there are an InputError."""
    game = make_game(game, **rules)
    checked = [whole_number("an action", action, 0, game.action_count - 1) for action in items("actions", actions)]
    return notation_for(game).write(game.new(as_seeds(0), {"position": position}), 0, checked)


def read_turn(game: str | Game[Any], position: Mapping[str, Any], text: str, **rules: Any) -> list[int]:
    """Read `text` as a whole turn from `position`, and return its actions.

    If the text is not a legal turn, this raises an InputError that names the first wrong play and the reason.
    """
    if not isinstance(text, str):
        raise InputError(f"a turn must be text, not {short(text)}")
    game = make_game(game, **rules)
    return notation_for(game).read(game.new(as_seeds(0), {"position": position}), 0, text)
