"""Hockey's rule of thumb."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.checks import whole_number
from ....envs.core.game import Game
from ....envs.hockey.cards import ACE, LOWEST
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.state import FACE_UP, Action
from ...core.agent import NativeAgent
from .thumb import BONUS, LAST_CARDS


class Heuristic(NativeAgent):
    """Takes every shot from rank `threshold` up, and any shot at all when at most two cards remain.

    Failing that it removes the best card it can: defenders before midfielders, and the centre as if five ranks higher.
    """

    setting = "threshold"

    def __init__(self, game: Game[Any], seed: int = 0, threshold: int = 8) -> None:
        super().__init__(game, seed)
        self.threshold = whole_number("the heuristic's threshold", threshold, LOWEST, ACE)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self.game.backend == "numba":
            from .compiled_heuristic import choose

            return choose(observations, masks, self.threshold)
        appeal = np.zeros(masks.shape, np.float32)
        appeal[:, FACE_UP] = LAYOUT.read(observations, "their_rink") + BONUS
        good = (LAYOUT.read(observations, "drawn") >= self.threshold) | (
            LAYOUT.read(observations, "deck_size") <= LAST_CARDS
        )
        appeal[:, Action.SHOOT] = 1000 * good
        chosen: Ints = (appeal * masks).argmax(axis=1)
        return chosen
