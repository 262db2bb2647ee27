"""Opponents, training, and the means to measure both."""

from typing import TYPE_CHECKING

from .base import Agent
from .lazy import on_first_use
from .loading import load_agent

if TYPE_CHECKING:
    from .arena.match import match
    from .arena.rate import rate
    from .arena.tournament import tournament
    from .sb3 import SB3VecEnv
    from .sb3_policies import sb3_policy
    from .training.best_response import exploit
    from .training.run import train
    from .training.sweep import sweep

__all__ = ["Agent", "SB3VecEnv", "exploit", "load_agent", "match", "rate", "sb3_policy", "sweep", "tournament", "train"]

__getattr__, __dir__ = on_first_use(
    __name__,
    SB3VecEnv=".sb3",
    exploit=".training.best_response",
    match=".arena.match",
    rate=".arena.rate",
    sb3_policy=".sb3_policies",
    sweep=".training.sweep",
    tournament=".arena.tournament",
    train=".training.run",
)
