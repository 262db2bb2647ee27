"""Hockey by dynamic programming."""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats
from .attack import expected_margins
from .outlook import expected_scores
from .planner import Planner
from .table import Table, whole


class Solver(Planner):
    """Weighs its attack against the opponent's, each solved by itself, and plays the end of the match exactly."""

    _EARLIER_PERIODS_DECK = 4

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        rows, actions = masks.nonzero()
        after, seen = Table.seen_in(observations).after(rows, actions), observations[rows]
        margin, goal = expected_margins(after), after.refilling * after.goal_chances(whole(seen, "drawn"))
        worth, margins = np.full((2, *masks.shape), np.nan)
        without, with_goal = expected_scores(seen, margin + np.arange(2)[:, None], after.deck)
        worth[rows, actions], margins[rows, actions] = without + goal * (with_goal - without), margin + goal
        return worth, margins
