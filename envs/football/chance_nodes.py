"""Football's chance nodes, for OpenSpiel: there is one for each die, and its outcome is the roll less one."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.chance_nodes import ChanceNodes, Odds
from .actions import SLOTS
from .observation import LAYOUT
from .state import FootballState

if TYPE_CHECKING:
    from .game import Football

_FACES = 6
_DIE = [(outcome, 1 / _FACES) for outcome in range(_FACES)]
_FIRST_ROW, _ANY_SEED = np.zeros(1, np.intp), np.zeros(1, np.uint64)
# A point buys one play at most, and between those each piece may pass once for free (F3). The 16 are for the
# decisions between turns.
_MOST_DECISIONS_A_TURN = (LAYOUT.fields["points"].high + 1) * (SLOTS + 1) + 16


class FootballChanceNodes(ChanceNodes[FootballState]):
    """Finds the chance nodes by trying a step with the outcomes so far as its scripted dice."""

    outcome_count = _FACES

    def __init__(self, game: "Football") -> None:
        self.game = game
        self.most_decisions = 2 * game.rules.half_length * _MOST_DECISIONS_A_TURN
        self.most_outcomes = self.most_decisions  # ties are rolled again without limit, but never nearly so often

    def begin(self, outcomes: tuple[int, ...]) -> FootballState | Odds:
        """Return the match that these opening rolls begin, or the next die's odds if they are too few."""
        return _settled(self.game.new(_ANY_SEED, {"dice": [outcome + 1 for outcome in outcomes]}), outcomes)

    def follow(self, state: FootballState, action: int, outcomes: tuple[int, ...]) -> FootballState | Odds:
        """Return the match after `action` and these rolls, or the next die's odds if they are too few."""
        trial = self.game.with_dice(state, _FIRST_ROW, np.array([[outcome + 1 for outcome in outcomes]], np.uint8))
        self.game.step(trial, np.array([action]))
        return _settled(trial, outcomes)

    def describe(self, outcome: int) -> str:
        """Return an outcome in words."""
        return f"roll {outcome + 1}"


def _settled(trial: FootballState, outcomes: tuple[int, ...]) -> FootballState | Odds:
    """Return `trial` if it rolled only the dice that it was given, and else the odds of one more die."""
    return trial if trial.rolls[0] <= len(outcomes) else _DIE
