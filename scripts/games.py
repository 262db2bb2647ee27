"""The games' own parts of the command and the page. Each has a folder here, and is found by it."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import typer

HOME = Path(__file__).parent


def games_with(part: str) -> list[str]:
    """The games whose folder has this file."""
    return sorted(path.parent.name for path in HOME.glob(f"*/{part}"))


def part_of(game: str, module: str) -> ModuleType:
    return import_module(f".{game}.{module}", __package__)


def by_game(name: str, purpose: str) -> typer.Typer:
    """A command with a subcommand for each game that has a module of this name, which holds a function of it too."""
    command = typer.Typer(name=name.replace("_", "-"), no_args_is_help=True, help=purpose)
    for game in games_with(f"{name}.py"):
        command.command(game)(getattr(part_of(game, name), name))
    return command
