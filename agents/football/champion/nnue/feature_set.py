"""The NNUE's feature set: the facts about a position that the network can see.

A feature is one binary input, such as "the mover's chain has three pieces". It owns one row of weights in the first
layer, the feature transformer. Features come in groups. A group has a feature for each value of one fact, so a
position has one active feature in it, or one for each side or each piece. `features.py` finds them.

The groups are described in these terms:

- The mover is the player to move. A position is seen from its side, at the start of its turn or in the middle.
- A side's chain is the pieces that free short passes would reach if it had the ball.
- A link is a move (a step or a jump) to an empty point next to the chain, which makes the chain longer.
- The focus is the ball's point. If the mover may pass, it is the front of its chain, where the ball can go for free.
  The board is mirrored if the focus is on its right half.
- A shot's strength is the piece's `shot`, less the loss for its distance and the opposing keeper's `save`.

Stored weights depend on the order and the ranges of the groups. To change either, change `inference.ARCHITECTURE`.
"""

from collections import namedtuple
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .....envs.core.arrays import Floats, Ints
from .vectors import LANES

SQUARE_FILES, SQUARE_RANKS = 7, 11  # A square is a point of the board after it is squeezed or stretched to this size.
SQUARES = SQUARE_FILES * SQUARE_RANKS
REACH = 4  # A piece's offset from the focus is clipped to this many files and ranks.
OFFSETS = (2 * REACH + 1) ** 2
SHOOTERS = 6  # The kinds of shooter are the keeper, and five grades of `shot` less the opposing keeper's `save`.
TACKLERS = 4  # The kinds of tackler are four grades of `tackle`.
FAR, CUT_OFF = 7, 8  # These stand for the moves to the focus if it takes seven or more, and if there is no way there.
NO_DUEL = 4  # This stands for an edge in `tackle`, which is clipped to ±3, if no opponent stands on the focus.
MAX_ACTIVE = 128  # A position's list of active features is padded to this length with feature 0, which has no effect.
_FACTOR_SCALE = 0.3  # It makes the first layer learn more slowly than the others, since a position sums many features.


class Group(NamedTuple):
    """Where a group's features are. If each side has features of its own, the opponent's follow the mover's."""

    place: int  # the group's first place in a position's list of active features
    start: int  # the number of its first feature
    low: int  # the fact's lowest value, which that feature stands for
    high: int  # its highest value


# Each group is (its places in the list, the sides that have features of their own, its lowest value, its highest).
# "A and B" means that the value encodes both.
_EACH_PIECE, _EACH_SIDE, _ONCE = (2 * LANES, 2), (2, 2), (1, 1)
_SPECIFICATION = {
    "square": (*_EACH_PIECE, 0, SHOOTERS * SQUARES - 1),  # the piece's kind of shooter and its square
    "offset": (*_EACH_PIECE, 0, 2 * TACKLERS * OFFSETS - 1),  # whether it is in the chain, kind of tackler and offset
    "chase": (*_EACH_SIDE, 0, CUT_OFF),  # the moves that the side needs to reach the focus
    "tackle": (*_EACH_SIDE, 0, (CUT_OFF + 1) * 8 - 1),  # those moves, and the best such chaser's edge in a duel there
    "later_tackle": (*_EACH_SIDE, -3, NO_DUEL),  # the best edge among the pieces that get there with one more move
    "chasers": (*_EACH_SIDE, 0, 5),  # the number of those pieces
    "chain": (*_EACH_SIDE, 0, 9),  # the number of pieces in the chain
    "shot": (*_EACH_SIDE, -12, 4),  # the strongest shot by the chain, or by a chaser from the focus
    "shot_after_chase": (*_EACH_SIDE, -12, 4),  # that strength, less the moves of the chase
    "linked_shot": (*_EACH_SIDE, -12, 4),  # the strongest shot by a piece that one link joins to the chain
    "runner_shot": (*_EACH_SIDE, -12, 4),  # the strongest by a piece that makes the link nearest the goal
    "later_shot": (*_EACH_SIDE, -12, 4),  # an estimate of the strongest after two links
    "front": (*_EACH_SIDE, 0, 12),  # the distance from the chain to the goal
    "front_in_one": (*_EACH_SIDE, 0, 10),  # the same after one link
    "front_in_two": (*_EACH_SIDE, 0, 10),  # the same after two links
    "front_in_three": (*_EACH_SIDE, 0, 10),  # the same after three links
    "last_shot": (*_EACH_SIDE, -12, 4),  # an estimate of the strongest shot after three links
    "long_shot": (*_EACH_SIDE, -13, 4),  # the strongest shot by a piece that a long pass from the chain reaches
    "line": (*_EACH_SIDE, 0, 6),  # the ranks from the goal line that the side attacks to the offside line
    "beyond": (*_EACH_SIDE, 0, 2),  # the number of its pieces past that line
    "keeper": (*_EACH_SIDE, 0, 4),  # its keeper's distance from his goal, up to 3, or 4 if he has left the match
    "missing": (*_EACH_SIDE, 0, 4),  # the number of its pieces that have left the match
    "booked": (*_EACH_SIDE, 0, 3),  # the number of its pieces with a yellow card
    "booked_on_ball": (*_EACH_SIDE, 0, 1),  # whether one of those is on the ball's point
    "shooting": (*_EACH_SIDE, -2, 24),  # by how much its pieces' `shot` exceeds the opposing keeper's `save`, in all
    "links": (*_EACH_SIDE, 0, 5),  # the number of pieces that can make the link nearest the goal
    "focus": (*_ONCE, 0, 5 * SQUARES - 1),  # who has the ball (nobody, mover, opponent, both, locked), and the square
    "duel": (*_ONCE, -6, 7),  # the mover's edge in the duel if the turn ended now, or 7 if there would be none
    "phase": (*_ONCE, 0, 2),  # open play, a kick-off or a goal kick
    "header": (*_ONCE, -7, 8),  # the strongest header, now or after a long pass or a cross, or -7 if there is none
    "room": (*_ONCE, -3, 7),  # the ranks from the focus to the offside line
    "offside": (*_ONCE, 0, 3),  # 1 if the last play's runner is past that line, plus 2 if another piece is
    "stance": (*_ONCE, -5, 5),  # below 0 if conceding would cost more than scoring would gain, by lead and clock
    "minutes": (*_ONCE, 0, 12),  # the minutes left in the half, one by one up to 6 and then by sixes
    "second_half": (*_ONCE, 0, 1),  # whether half-time is past
    "options": (*_ONCE, 0, 3),  # 1 under the basic rules, plus 2 under `row_tackles`
    "length": (*_ONCE, 3, 8),  # half the number of the board's ranks
}
Groups = namedtuple("Groups", list(_SPECIFICATION))  # type: ignore[misc]


def _number_features() -> tuple[Any, int]:
    """Return every `Group` in a named tuple, which compiled code can read, and the number of features."""
    groups, place, start = {}, 0, 1
    for name, (places, sides, low, high) in _SPECIFICATION.items():
        groups[name] = Group(place, start, low, high)
        place, start = place + places, start + sides * (high - low + 1)
    return Groups(**groups), start


GROUPS, FEATURE_COUNT = _number_features()


@cache
def factorisation() -> tuple[Ints, Floats]:
    """Return the numbers of each feature's three factors and their coefficients, both [FEATURE_COUNT, 3].

    Training learns factors, which Stockfish calls virtual features, and a feature's weights are a weighted sum of
    three of them. Features that mean nearly the same share factors, so a rare one learns from the common ones.
    """
    numbers: dict[Any, int] = {"padding": 0}
    factors, coefficients = [[0, 0, 0]], [[0.0, 0.0, 0.0]]
    for name, (_, sides, low, high) in _SPECIFICATION.items():
        for side in range(sides):
            for value in range(low, high + 1):
                terms = _factors_of(name, value, low, high)
                factors.append([numbers.setdefault((name, side, key), len(numbers)) for key, _ in terms])
                coefficients.append([_FACTOR_SCALE * coefficient for _, coefficient in terms])
    return np.array(factors, np.int16), np.array(coefficients, np.float32)


def _factors_of(name: str, value: int, low: int, high: int) -> list[tuple[Any, float]]:
    """Return three (key, coefficient) pairs for a value of a group. Within a group, equal keys are the same factor."""
    if name == "square":
        shooter, square = divmod(value, SQUARES)
        rank, outfield = square // SQUARE_FILES, shooter > 0
        skill = outfield * (shooter - 3) / 2
        return [(("square", outfield, square), 1), (("rank", outfield, rank), 1), (("skill on rank", rank), skill)]
    if name == "offset":
        kind, offset = divmod(value, OFFSETS)
        in_chain, tackler = divmod(kind, TACKLERS)
        distance = max(abs(each - REACH) for each in divmod(offset, 2 * REACH + 1))
        return [(("offset", offset), 1), (("in chain", offset), in_chain), (("skill", distance), (tackler - 1.5) / 2)]
    if name == "focus":
        holders, square = divmod(value, SQUARES)
        return [(value, 1), (("square", square), 1), (("holders", holders), 1)]
    # The other groups' values are ordered, so they share a linear trend. `tackle` encodes two facts, and has none.
    trend = 2 * (value - low) / (high - low) - 1
    return [(value, 1), ("trend", trend * (name != "tackle")), ("trend", 0)]
