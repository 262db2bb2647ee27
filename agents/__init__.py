"""Opponents, training, and the means to measure both."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .arena.match import match
from .arena.tournament import tournament
from .base import Agent
from .loading import load_agent
from .training.sweep import sweep

if TYPE_CHECKING:
    from .sb3 import SB3VecEnv
    from .training.best_response import exploit
    from .training.run import train

__all__ = ["Agent", "SB3VecEnv", "exploit", "load_agent", "match", "sweep", "tournament", "train"]

_WITH_TORCH = {"SB3VecEnv": ".sb3", "exploit": ".training.best_response", "train": ".training.run"}


def __getattr__(name: str) -> Any:
    """torch takes seconds to import, so what needs it is imported on first use."""
    if name not in _WITH_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_WITH_TORCH[name], __name__), name)
