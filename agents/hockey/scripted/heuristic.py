"""Hockey's `heuristic`: it gives each action a priority, and plays the legal one with the highest."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.checks import whole_number
from ....envs.core.game import Game
from ....envs.hockey.cards import ACE, LOWEST
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.state import FACE_UP, Action
from ...core.agent import NativeAgent

_BONUS = np.array([0, 5, 0, 100, 100], np.float32)  # A knock-out's priority is the card's rank plus this, by place.
_LAST_CARDS = 2  # With so few left in the deck, any shot is taken.


class Heuristic(NativeAgent):
    """Takes every shot from rank `threshold` up, and any shot at all when at most two cards remain.

    Failing that it removes the best card it can: defenders before midfielders, and the centre as if five ranks higher.
    """

    setting = "threshold"

    def __init__(self, game: Game[Any], seed: int = 0, threshold: int = 8) -> None:
        super().__init__(game, seed)
        self.threshold = whole_number("the heuristic's threshold", threshold, LOWEST, ACE)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal action [N] of the highest priority. A discard has priority 0, and comes first in a tie."""
        if self.game.backend == "numba":
            from .compiled_heuristic import choose

            return choose(observations, masks, _BONUS, self.threshold, _LAST_CARDS)
        priorities = np.zeros(masks.shape, np.float32)
        priorities[:, FACE_UP] = LAYOUT.read(observations, "their_rink") + _BONUS
        drawn, deck = LAYOUT.read(observations, "drawn"), LAYOUT.read(observations, "deck_size")
        priorities[:, Action.SHOOT] = 1000 * ((drawn >= self.threshold) | (deck <= _LAST_CARDS))
        chosen: Ints = (priorities * masks).argmax(axis=1)
        return chosen
