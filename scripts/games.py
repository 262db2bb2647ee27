"""Finds each game's own parts of the command and the page, which lie in a folder here that has the game's name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import typer

HOME = Path(__file__).parent


def games_with(part: str) -> list[str]:
    """Return the names of the games whose folder has a file named `part`."""
    return sorted(path.parent.name for path in HOME.glob(f"*/{part}"))


def part_of(game: str, module: str) -> ModuleType:
    """Import a module from a game's folder."""
    return import_module(f".{game}.{module}", __package__)


def by_game(name: str, purpose: str) -> typer.Typer:
    """Make a command with a subcommand for each game that has a module `name`, which holds a function `name`.

    A game's module `name_TOPIC`, with a function of that name, adds the subcommand TOPIC.
    """
    command = typer.Typer(name=name.replace("_", "-"), no_args_is_help=True, help=purpose)
    for game in games_with(f"{name}.py"):
        command.command(game)(getattr(part_of(game, name), name))
    for path in sorted(HOME.glob(f"*/{name}_*.py")):
        command.command(path.stem.removeprefix(f"{name}_"))(getattr(part_of(path.parent.name, path.stem), path.stem))
    return command
