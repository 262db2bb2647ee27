"""`heuristic` for one match at a time, for games on the numba back end. It chooses just as the numpy code does."""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.columns import record_type
from ....envs.core.compiler import kernel
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.state import Action
from .thumb import BONUS, LAST_CARDS

_OBSERVATION = record_type(LAYOUT)
_NOTHING, _FIRST_PLACE, _SHOOT = map(int, (Action.NOTHING, Action.MIDFIELD_0, Action.SHOOT))


def choose(observations: Floats, masks: Bools, threshold: int) -> Ints:
    seen = np.frombuffer(np.require(observations, np.float32, ("C", "A", "W")), _OBSERVATION)
    chosen = np.empty(len(masks), np.intp)
    _choose(seen.reshape(len(masks)), np.require(masks, bool, ("C", "W")), threshold, chosen)
    return chosen


@kernel
def _choose(observations: Array, masks: Bools, threshold: int, chosen: Ints) -> None:
    for row in range(len(observations)):
        seen, best, highest = observations[row], _NOTHING, 0.0
        for place in range(len(BONUS)):
            appeal = (seen.their_rink[place] + BONUS[place]) * masks[row, _FIRST_PLACE + place]
            best = _FIRST_PLACE + place if appeal > highest else best
            highest = max(highest, appeal)
        good = (seen.drawn >= threshold) | (seen.deck_size <= LAST_CARDS)
        chosen[row] = _SHOOT if good & masks[row, _SHOOT] else best
