"""The games' own parts of the command and the page. Each has a folder here, and is found by it."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

HOME = Path(__file__).parent


def games_with(part: str) -> list[str]:
    """The games whose folder has this file."""
    return sorted(path.parent.name for path in HOME.glob(f"*/{part}"))


def part_of(game: str, module: str) -> ModuleType:
    return import_module(f".{game}.{module}", __package__)
