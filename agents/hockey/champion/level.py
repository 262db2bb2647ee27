"""Hockey's levels below `champion`."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.chance import random_bits
from ....envs.core.game import Game
from ....envs.hockey.state import Action
from ...core.agent import NativeAgent
from .agent import Champion
from .table import Table, whole

# By level: the chance that it overlooks a play.
_OVERSIGHT = (0.625, 0.59, 0.545, 0.495, 0.44, 0.37, 0.3, 0.22, 0.135)
_SURE = 0.75  # a shot with at least this chance is never overlooked


class Level(NativeAgent):
    """It judges as `champion` does, but overlooks some plays, and takes the best of those that it has seen."""

    def __init__(self, game: Game[Any], seed: int, level: int) -> None:
        super().__init__(game, seed)
        self._champion, self._oversight = Champion(game, seed, exact_deck=0), _OVERSIGHT[level - 1]
        self.weights = self._champion.weights

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        seen = random_bits(keys[:, None], np.arange(masks.shape[1])) >= self._oversight * 2.0**64
        seen[:, Action.NOTHING] = True
        seen[:, Action.SHOOT] |= Table.seen_in(observations).goal_chances(whole(observations, "drawn")) >= _SURE
        seen &= masks
        return self._champion.choose(observations, np.where(seen.any(axis=1, keepdims=True), seen, masks), keys)
