"""Which scores a Hockey table can have.

A goal takes three of the scorer's turns (a midfielder, a defender, the shot) and three cards to refill the rink. The
other side has its turns in between, and every turn takes a card.
"""

from collections.abc import Sequence
from itertools import product

from ....envs.hockey.state import FULL_DECK

MOST_FOR_A_SIDE, MOST_FOR_BOTH = 4, 6  # the goals that a whole period's cards suffice for


def score_fits(goals: Sequence[int], period: int, deck: int, knocked_out: Sequence[int]) -> bool:
    """The pairs have the player to move first. `knocked_out` is how many gaps each has made in the other's rink."""
    earlier = period - 1
    for own, theirs in product(*(range(min(count, MOST_FOR_A_SIDE) + 1) for count in goals)):  # in this period
        before = goals[0] - own, goals[1] - theirs
        if max(before) > MOST_FOR_A_SIDE * earlier or sum(before) > MOST_FOR_BOTH * earlier:
            continue
        turns = max(2 * (3 * own + knocked_out[0]), 2 * (3 * theirs + knocked_out[1]) - 1)
        if own == theirs == 0 or turns + 3 * (own + theirs) <= FULL_DECK - deck:
            return True
    return False
