"""Opponents, training, and the means to measure both."""

from typing import TYPE_CHECKING

from .core.agent import Agent
from .core.lazy import on_first_use
from .loading import load_agent

if TYPE_CHECKING:
    from .adapters.sb3_vec_env import SB3VecEnv
    from .arena.benchmark import rate
    from .arena.bound import exploit_bound
    from .arena.match import match
    from .arena.tournament import tournament
    from .policy.sb3_policy import sb3_policy
    from .training.ppo.learner import exploit, train
    from .training.sweep import sweep

__all__ = [
    "Agent",
    "SB3VecEnv",
    "exploit",
    "exploit_bound",
    "load_agent",
    "match",
    "rate",
    "sb3_policy",
    "sweep",
    "tournament",
    "train",
]

__getattr__, __dir__ = on_first_use(
    __name__,
    SB3VecEnv=".adapters.sb3_vec_env",
    exploit=".training.ppo.learner",
    exploit_bound=".arena.bound",
    match=".arena.match",
    rate=".arena.benchmark",
    sb3_policy=".policy.sb3_policy",
    sweep=".training.sweep",
    tournament=".arena.tournament",
    train=".training.ppo.learner",
)
