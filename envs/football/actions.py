"""Football's 264 actions. All are seen from the acting side, which attacks up the board.

A *slot* is one of a team's eleven places. Actions name a piece by its slot, and a substitute takes the slot over.
"""

from enum import IntEnum

import numpy as np

SLOTS = 11  # the places in a team: 0 is the keeper's
BENCH = 5
KEEPER = 0
STRIKERS = (9, 10)

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))  # (file, rank), clockwise


class Action(IntEnum):
    """The kinds of action. Each value is the first action of its kind."""

    END = 0  # end the turn, or make no more substitutions
    STEP = 1  # + 8 * slot + direction
    JUMP = 89  # + 8 * slot + direction
    CARRY = 177  # + direction
    SHORT_PASS = 185  # + direction
    LONG_PASS = 193
    SHOOT = 194
    HEADER = 195
    PICK = 196  # + slot: the receiver of a goal kick or a cross, or the taker of a free kick
    CORNER = 207  # + 0 for the left, 1 for the right
    SUBSTITUTE = 209  # + 5 * slot + bench place


ACTION_COUNT = Action.SUBSTITUTE + SLOTS * BENCH


def span(kind: Action) -> slice:
    """Return the slice of a mask that holds the actions of one kind."""
    return slice(int(kind), int(min((later for later in Action if later > kind), default=ACTION_COUNT)))


# Each action taken apart, as [A] tables. A part that an action lacks is -1.
KIND, SLOT, DIRECTION, BENCH_PLACE = np.full((4, ACTION_COUNT), -1, np.intp)
for _kind in Action:
    KIND[span(_kind)] = _kind
for _kind in Action.STEP, Action.JUMP:
    SLOT[span(_kind)], DIRECTION[span(_kind)] = np.divmod(np.arange(SLOTS * 8), 8)
for _kind in Action.CARRY, Action.SHORT_PASS:
    DIRECTION[span(_kind)] = np.arange(8)
SLOT[span(Action.PICK)] = np.arange(SLOTS)
SLOT[span(Action.SUBSTITUTE)], BENCH_PLACE[span(Action.SUBSTITUTE)] = np.divmod(np.arange(SLOTS * BENCH), BENCH)
