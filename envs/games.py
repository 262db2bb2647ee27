"""The games by name. Each version of a game adds itself, through `registration.register`."""

from inspect import Parameter, signature
from typing import Any

from .core.checks import InputError, keyed, short
from .core.game import Game

VERSIONS: dict[str, type[Game[Any]]] = {}  # by the name that files store, which ends in _v and a number
GAMES: list[str] = []  # the plain names


def add_version(kind: type[Game[Any]]) -> None:
    """Make a game's class known by its `version` and its `name`. A version that another class has is a RuntimeError."""
    if VERSIONS.setdefault(kind.version, kind) is not kind:
        raise RuntimeError(f"{kind.version} is taken: other rules need a version of their own")
    if kind.name not in GAMES:
        GAMES.append(kind.name)


def game_class(name: Any) -> type[Game[Any]]:
    """Return the class for a game's name or version, in any letter case. An unknown one is an InputError.

    A plain name stands for the game's first version for good, so that a program keeps its rules and agents.
    """
    text = name.lower() if isinstance(name, str) else ""
    if kind := VERSIONS.get(text) or VERSIONS.get(f"{text}_v0"):
        return kind
    names, versions = ", ".join(map(repr, GAMES)), ", ".join(VERSIONS)
    raise InputError(f"the game must be one of {names}, or a version ({versions}), not {short(name)}")


def stored_class(version: Any, where: str) -> type[Game[Any]]:
    """Return the class for the exact `version` that a file names. If it is unknown, the InputError blames `where`."""
    if not isinstance(version, str) or version not in VERSIONS:
        raise InputError(f"{where} is of {short(version)}, and this bordsport plays {', '.join(VERSIONS)}")
    return VERSIONS[version]


def make_game(game: str | Game[Any], /, **options: Any) -> Game[Any]:
    """Return a game under these rule options. An unknown game or a bad option is an InputError.

    `game` is a name such as "hockey", an env version such as "hockey_v0", or a game from this function. A game is
    returned as it is, or made again if any options are given.
    """
    if not isinstance(game, Game):
        return _construct(game_class(game), options)
    if not options:
        return game
    return _construct(type(game.on("numpy")), game.options() | options).on(game.backend)


def game_without_files(game: str, options: dict[str, Any], holder: str) -> Game[Any]:
    """Do as `make_game` does, but raise an InputError that blames `holder` for an option that names a file."""
    for key, words in game_class(game).file_options.items():
        given = options.get(key)
        parts = given if isinstance(given, list) else [given]
        if given not in words and any(isinstance(part, str) for part in parts):
            raise InputError(f"{holder} must hold its {key} in full, not the name of a file")
    return make_game(game, **options)


def _construct(kind: type[Game[Any]], options: dict[str, Any]) -> Game[Any]:
    """Call `kind` with `options`, refusing unknown ones.

    A subclass that takes `**options` has its base's keywords too.
    """
    known: list[str] = []
    for base in kind.__mro__:
        parameters = signature(base).parameters.values()
        known += [each.name for each in parameters if each.kind != Parameter.VAR_KEYWORD]
        if all(each.kind != Parameter.VAR_KEYWORD for each in parameters):
            break
    return kind(**keyed(f"the options of {kind.name}", options, (), dict.fromkeys(known)))
