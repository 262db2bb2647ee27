"""OpenSpiel's bots as agents."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ..envs.core.arrays import Bools, Floats, Ints, Keys
from ..envs.openspiel.game import OpenSpielGame, load
from .core.agent import Agent

__all__ = ["OpenSpielAgent"]


class OpenSpielAgent(Agent):
    """A subclass writes `make_bot`. Each decision gets a new bot, so that a match is the same in any batch."""

    @abstractmethod
    def make_bot(self, game: OpenSpielGame, rng: np.random.RandomState) -> Any:
        """A `pyspiel.Bot`, or anything with `step(state)`, that plays as player 0 and takes its chance from `rng`."""

    @cached_property
    def _openspiel_game(self) -> OpenSpielGame:
        return load(self.game)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        game = self._openspiel_game
        actions: Ints = masks.argmax(axis=1)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            bot = self.make_bot(game, np.random.RandomState(divmod(int(keys[row]), 2**32)))
            actions[row] = bot.step(game.state_from_observation(observations[row]))
        return actions
