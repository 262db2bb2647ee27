"""Positions from random play."""

from typing import Any

from ...envs.core.arrays import Keys
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import every_decision
from .agent import RandomAgent


def random_decisions(game: Game[Any], seeds: Keys) -> Matches:
    """Every decision of these matches under random play. A batch that has run for long is a sample of such."""
    anyone = RandomAgent(game)
    return every_decision(Matches(game, seeds), lambda live, *_: anyone.choose(live.observe(), live.mask, live.keys()))
