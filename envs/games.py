"""The games by name. Each version of a game adds itself, through `registration.register`."""

from inspect import Parameter, signature
from typing import Any

from .core.checks import InputError, keyed, short
from .core.game import Game

VERSIONS: dict[str, type[Game[Any]]] = {}  # by the name that files store, which ends in _v and a number
GAMES: list[str] = []  # the plain names


def add_version(kind: type[Game[Any]]) -> None:
    if VERSIONS.setdefault(kind.version, kind) is not kind:
        raise RuntimeError(f"{kind.version} is taken: other rules need a version of their own")
    if kind.name not in GAMES:
        GAMES.append(kind.name)


def game_class(name: Any) -> type[Game[Any]]:
    """A plain name stands for the game's first version, for good, so that a program keeps its rules and agents."""
    text = name.lower() if isinstance(name, str) else ""
    if kind := VERSIONS.get(text) or VERSIONS.get(f"{text}_v0"):
        return kind
    names, versions = ", ".join(map(repr, GAMES)), ", ".join(VERSIONS)
    raise InputError(f"the game must be one of {names}, or a version ({versions}), not {short(name)}")


def stored_class(version: Any, where: str) -> type[Game[Any]]:
    """The rules that a file names."""
    if not isinstance(version, str) or version not in VERSIONS:
        raise InputError(f"{where} is of {short(version)}, and this bordsport plays {', '.join(VERSIONS)}")
    return VERSIONS[version]


def make_game(game: str | Game[Any], /, **options: Any) -> Game[Any]:
    """The engine of a game, under the given rule options. A Game is passed through, or remade if options change."""
    if not isinstance(game, Game):
        return _construct(game_class(game), options)
    return _construct(type(game.on("numpy")), game.options() | options).on(game.backend) if options else game


def _construct(kind: type[Game[Any]], options: dict[str, Any]) -> Game[Any]:
    """A subclass that takes `**options` has its base's keywords too."""
    known: list[str] = []
    for base in kind.__mro__:
        parameters = signature(base).parameters.values()
        known += [each.name for each in parameters if each.kind != Parameter.VAR_KEYWORD]
        if all(each.kind != Parameter.VAR_KEYWORD for each in parameters):
            break
    return kind(**keyed(f"the options of {kind.name}", options, (), dict.fromkeys(known)))
