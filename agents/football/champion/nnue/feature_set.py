"""What the value network reads of a position. Each input picks one row of its first layer, and the rows are summed.

Positions are the mover's, in the middle or at the start of a turn. A chain is the team-mates that free passes reach.
The focus is the ball, or the front of the mover's chain, to which it may go for nothing. The board is mirrored if the
focus is on its right.
"""

from collections import namedtuple
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .vectors import LANES

SQUARE_FILES, SQUARE_RANKS = 7, 11  # any board is squeezed or stretched to these
SQUARES = SQUARE_FILES * SQUARE_RANKS
REACH = 4  # offsets from the focus go this far each way
OFFSETS = (2 * REACH + 1) ** 2
SHOOTERS, TACKLERS = 6, 4  # kinds of piece: a keeper or five grades of `shot` against the keeper; four of `tackle`
FAR, CUT_OFF = 7, 8  # in place of the points that it costs to reach the ball
NO_DUEL = 4  # in place of a lead in `tackle`, which is clipped to ±3
PLACES = 128  # in a position's list of rows. Spare ones, and those of pieces that are off, have row 0: all zeros.
_PACE = 0.3  # the rows learn so much slower than the other layers, as a position sums many


class Input(NamedTuple):
    place: int  # in the list of rows
    start: int  # its first row
    low: int
    high: int


# name: (how many of it, how many tables these have between them, lowest value, highest value)
_EACH_PIECE, _EACH_SIDE, _ONCE = (2 * LANES, 2), (2, 2), (1, 1)
_SPECIFICATION = {
    "square": (*_EACH_PIECE, 0, SHOOTERS * SQUARES - 1),  # kind of shooter × where it stands
    "offset": (*_EACH_PIECE, 0, 2 * TACKLERS * OFFSETS - 1),  # in its side's chain × kind of tackler × from the focus
    "chase": (*_EACH_SIDE, 0, CUT_OFF),  # the points that the side needs to reach the focus
    "tackle": (*_EACH_SIDE, 0, (CUT_OFF + 1) * 8 - 1),  # those × the best such piece's lead over the one on the ball
    "later_tackle": (*_EACH_SIDE, -3, NO_DUEL),  # the best lead for one point more
    "chasers": (*_EACH_SIDE, 0, 5),  # how many pieces get there for that
    "chain": (*_EACH_SIDE, 0, 9),  # the size of its chain, if it had the ball
    "shot": (*_EACH_SIDE, -12, 4),  # the best `shot` there, less distance and the keeper's `save`
    "shot_after_chase": (*_EACH_SIDE, -12, 4),  # less the points to reach the ball too
    "linked_shot": (*_EACH_SIDE, -12, 4),  # the best after one move has lengthened the chain
    "runner_shot": (*_EACH_SIDE, -12, 4),  # that of a piece which makes the move that is nearest the goal
    "later_shot": (*_EACH_SIDE, -12, 4),  # about the best after two such moves
    "front": (*_EACH_SIDE, 0, 12),  # lines from the chain to the goal
    "front_in_one": (*_EACH_SIDE, 0, 10),  # after such a move
    "front_in_two": (*_EACH_SIDE, 0, 10),
    "front_in_three": (*_EACH_SIDE, 0, 10),
    "last_shot": (*_EACH_SIDE, -12, 4),  # about the best after three moves
    "long_shot": (*_EACH_SIDE, -13, 4),  # the best of those whom a long pass from the chain reaches
    "line": (*_EACH_SIDE, 0, 6),  # ranks from the goal line that it attacks to the offside line
    "beyond": (*_EACH_SIDE, 0, 2),  # its pieces that are past that line
    "keeper": (*_EACH_SIDE, 0, 4),  # lines from his point, or 4 if he is off
    "missing": (*_EACH_SIDE, 0, 4),  # pieces
    "booked": (*_EACH_SIDE, 0, 3),  # pieces with a yellow card
    "booked_on_ball": (*_EACH_SIDE, 0, 1),
    "shooting": (*_EACH_SIDE, -2, 24),  # the sum of the pieces' `shot` above the keeper's `save`
    "links": (*_EACH_SIDE, 0, 5),  # how many pieces can make the move that is nearest the goal
    "focus": (*_ONCE, 0, 5 * SQUARES - 1),  # nobody, mover, opponent, both or locked × where
    "duel": (*_ONCE, -6, 7),  # the mover's lead if the turn ended now, or 7 without a duel
    "phase": (*_ONCE, 0, 2),
    "header": (*_ONCE, -7, 8),  # as `shot`, for a header now or after a long pass or a cross; -7 without one
    "room": (*_ONCE, -3, 7),  # ranks from the focus to the offside line
    "offside": (*_ONCE, 0, 3),  # 1 if the last play's runner is past that line, and 2 more if another piece is
    "stance": (*_ONCE, -5, 5),  # by score and clock: below 0 a goal against costs more than a goal for gains
    "minutes": (*_ONCE, 0, 12),  # left in the half: one by one up to 6, and then by sixes
    "second_half": (*_ONCE, 0, 1),
    "options": (*_ONCE, 0, 3),  # 1 for the basic rules, and 2 for `row_tackles`
    "length": (*_ONCE, 3, 8),  # half the board's ranks
}


def _laid_out() -> tuple[Any, int, int]:
    inputs, place, start = {}, 0, 1
    for name, (count, tables, low, high) in _SPECIFICATION.items():
        inputs[name] = Input(place, start, low, high)
        place, start = place + count, start + tables * (high - low + 1)
    return Inputs(**inputs), place, start


Inputs = namedtuple("Inputs", list(_SPECIFICATION))  # type: ignore[misc]
INPUTS, INPUT_COUNT, ROWS = _laid_out()


@cache
def shared_parts() -> tuple[np.ndarray, np.ndarray]:
    """([ROWS, 3] numbers, [ROWS, 3] weights): each row is a weighted sum of three learnt parts.

    Rows that mean nearly the same share parts, so that a rare one learns from the common ones.
    """
    rows: list[list[tuple[Any, float]]] = [[("nothing", 0.0)] * 3]
    for name, (_, tables, low, high) in _SPECIFICATION.items():
        for table in range(tables):
            rows += [[((name, table, *part), weight) for part, weight in _parts(name, value, low, high)]
                     for value in range(low, high + 1)]  # fmt: skip
    numbers: dict[Any, int] = {}
    parts = [[numbers.setdefault(part, len(numbers)) for part, _ in row] for row in rows]
    return np.array(parts, np.int16), np.array([[_PACE * weight for _, weight in row] for row in rows], np.float32)


def _parts(name: str, value: int, low: int, high: int) -> list[tuple[tuple[Any, ...], float]]:
    if name == "square":
        kind, square = divmod(value, SQUARES)
        rank, outfield = square // SQUARE_FILES, kind > 0
        return [((0, outfield, square), 1), ((1, outfield, rank), 1), ((2, rank), outfield * (kind - 3) / 2)]
    if name == "offset":
        kind, offset = divmod(value, OFFSETS)
        in_chain, tackler = divmod(kind, TACKLERS)
        ring = max(abs(each - REACH) for each in divmod(offset, 2 * REACH + 1))
        return [((0, offset), 1), ((1, offset), in_chain), ((2, ring), (tackler - 1.5) / 2)]
    if name == "focus":
        holders, square = divmod(value, SQUARES)
        return [((0, value), 1), ((1, square), 1), ((2, holders), 1)]
    slope = 2 * (value - low) / (high - low) - 1
    return [((0, value), 1), ((1,), slope * (name != "tackle")), ((1,), 0)]
