"""`heuristic` for one match at a time, for games on the numba back end. It chooses just as the numpy code does."""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.columns import record_type
from ....envs.core.compiler import kernel
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.state import Action

_OBSERVATION = record_type(LAYOUT)
_NOTHING, _FIRST_PLACE, _SHOOT = map(int, (Action.NOTHING, Action.MIDFIELD_0, Action.SHOOT))


def choose(observations: Floats, masks: Bools, bonus: Floats, threshold: int, last_cards: int) -> Ints:
    """Return the heuristic's actions [N] for flat observations [N, F] and masks [N, 7].

    It shoots with a rank from `threshold` up, or with any when at most `last_cards` are left. Otherwise it knocks out
    the card for which the rank plus the place's `bonus` [5] is highest, and failing that it discards.
    """
    seen = np.frombuffer(np.require(observations, np.float32, ("C", "A", "W")), _OBSERVATION)
    chosen = np.empty(len(masks), np.intp)
    _choose(seen.reshape(len(masks)), np.require(masks, bool, ("C", "W")), bonus, threshold, last_cards, chosen)
    return chosen


@kernel
def _choose(observations: Array, masks: Bools, bonus: Floats, threshold: int, last_cards: int, chosen: Ints) -> None:
    """Fill `chosen` [N] as `choose` describes, from observations that are viewed as records."""
    for row in range(len(observations)):
        seen, best, highest = observations[row], _NOTHING, 0.0
        for place in range(_SHOOT - _FIRST_PLACE):
            priority = (seen.their_rink[place] + bonus[place]) * masks[row, _FIRST_PLACE + place]
            best = _FIRST_PLACE + place if priority > highest else best
            highest = max(highest, priority)
        good = (seen.drawn >= threshold) | (seen.deck_size <= last_cards)
        chosen[row] = _SHOOT if good & masks[row, _SHOOT] else best
