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
    """An agent that asks an OpenSpiel bot for its actions. A subclass writes `make_bot`.

    Each decision gets a new bot, so that a match is the same in any batch.
    """

    @abstractmethod
    def make_bot(self, game: OpenSpielGame, rng: np.random.RandomState) -> Any:
        """Return a `pyspiel.Bot`, or anything with `step(state)`, that plays player 0 and draws only from `rng`."""

    @cached_property
    def _openspiel_game(self) -> OpenSpielGame:
        return load(self.game)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Ask a new bot, seeded by the decision's key, in each match that has more than one legal action."""
        import pyspiel  # This waits until the import above has said how to install OpenSpiel if it is missing.

        game = self._openspiel_game
        actions: Ints = masks.argmax(axis=1)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            bot = self.make_bot(game, np.random.RandomState(divmod(int(keys[row]), 2**32)))
            state = game.state_from_observation(observations[row])
            # The binding of pyspiel.MCTSBot's own `step` crashes on a Python game. Its base class's runs the same code.
            actions[row] = pyspiel.Bot.step(bot, state) if isinstance(bot, pyspiel.Bot) else bot.step(state)
        return actions
