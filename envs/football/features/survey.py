"""What many features need to know of a position, worked out once and kept in a `SURVEY` record.

- A way is the fewest steps and jumps from one point to another, counted up to FAR.
- A chain is a group of team-mates who can reach each other by free passes.
- A margin is a shot's total less the keeper's `save`, before the turn's points are added.
- A set of slots is a whole number, in which bit s stands for slot s.

`seen` is the observation as a record, `sight` is its pieces by point, and `pitch` holds the board's tables.
"""

import numpy as np

from ...core.compiled.state import Struct
from ...core.compiler import inlined, local
from ..actions import KEEPER, SLOTS
from ..compiled.pitch import POINTS
from ..state import OTHER, OWN, SLOT_BIT, SLOTS_IN
from .layouts import EMPTY_GOAL, FAR, HOPELESS
from .sight import SAVE, SHOT
from .tables import PAD

BIT = np.append(SLOT_BIT, 0).astype(np.int64)  # by slot: the set of that slot alone; it is empty for NOBODY
SIZE = SLOTS_IN.sum(axis=1).astype(np.uint8)  # by set: how many slots it has
FIRST = SLOTS_IN.argmax(axis=1).astype(np.uint8)  # by set: its lowest slot
FROM_BALL = OWN  # `way[FROM_BALL]` counts from the ball, and `way[OTHER]` from the nearest opponent

# An axis of 2 is by side, OWN then OTHER.
SURVEY = np.dtype(
    [
        ("beyond", np.int64),  # the set of own slots beyond the offside line
        ("passed", np.int64),  # the set of those who may not receive a free pass again (F3)
        ("save", np.int64, 2),  # what each side's shots have to beat
        ("nearest", np.int64, 2),  # the first slot with the shortest way to the ball
        ("to_ball", np.int64, 2),  # the length of that way
        ("margin", np.int64, (2, SLOTS)),  # what a shot by each slot has over that `save`, before any points
        ("advance", np.int64, (2, SLOTS)),  # each slot's rank, counted from his own goal line
        ("chain", np.int64, (2, SLOTS)),  # the set that free passes reach from each slot, with himself
        ("threat", np.int64, 2),  # the best margin and the furthest advance in the opponents' chains at the ball
        ("beside", np.uint16, (2, POINTS)),  # by point: the set of slots one line away
        ("way", np.uint8, (2, POINTS)),  # by point: steps and jumps from the ball, and from the nearest opponent
    ],
    align=True,
)
# A byte for each point, with padding at both ends so that a look past the board's edge stays inside it.
_MAP = np.dtype([("at", np.uint8, PAD + POINTS + PAD)])


@inlined
def take_survey(pitch: Struct, seen: Struct, sight: Struct, survey: Struct) -> None:
    """Fill every field of `survey` for the position in `seen` and `sight`."""
    _find_ways(pitch, sight, survey)
    survey.beyond = survey.passed = 0
    for slot in range(SLOTS):
        survey.beyond |= (pitch.rank[sight.pieces[OWN, slot]] > seen.offside_line) << slot
        survey.passed |= (seen.passed[slot] > 0) << slot
    for side in range(2):
        _find_chains(pitch, sight, survey, side)
        save = int(seen.ratings[1 - side, KEEPER, SAVE]) if sight.keeper_home[1 - side] else EMPTY_GOAL
        nearest, shortest = 0, FAR
        for slot in range(SLOTS):
            point = sight.pieces[side, slot]
            if survey.way[FROM_BALL, point] < shortest:
                nearest, shortest = slot, survey.way[FROM_BALL, point]
            if side == OTHER:
                point = pitch.turned[point]
            margin = int(seen.ratings[side, slot, SHOT]) - pitch.shot_loss[point] - save
            survey.margin[side, slot] = max(margin, HOPELESS)
            survey.advance[side, slot] = pitch.rank[point]
        survey.save[side], survey.nearest[side], survey.to_ball[side] = save, nearest, shortest
    by_ball = chains_at(sight, survey, OTHER, sight.ball)
    survey.threat[0], survey.threat[1], _ = best_of(sight, survey, OTHER, by_ball)


@inlined
def _find_chains(pitch: Struct, sight: Struct, survey: Struct, side: int) -> None:
    """Fill `survey.beside` and `survey.chain` for one side."""
    for point in range(POINTS):
        survey.beside[side, point] = 0
    for slot in range(SLOTS):
        point = sight.pieces[side, slot]
        for direction in range(8):
            survey.beside[side, pitch.neighbour[point, direction]] |= 1 << slot
    survey.beside[side, pitch.off] = 0
    for slot in range(SLOTS):
        survey.chain[side, slot] = survey.beside[side, sight.pieces[side, slot]] | (1 << slot)
    for link in range(SLOTS):  # Warshall's algorithm: whoever reaches `link` reaches all that he does
        onwards = survey.chain[side, link]
        for slot in range(SLOTS):
            reaches_link = (survey.chain[side, slot] >> link) & 1
            survey.chain[side, slot] |= onwards * reaches_link


@inlined
def _find_ways(pitch: Struct, sight: Struct, survey: Struct) -> None:
    """Fill `survey.way` by two breadth-first searches, one from the ball and one from all the opponents.

    A way may end on a piece, but not lead on from it. The searches run at once, in the bits FROM_BALL and OTHER of each
    point's byte. `reached` marks the points found so far, and `front` those from which a way may go on. A point's way
    is the number of rounds after which it was still not reached.

    Each inner loop does the same to every point, with no branch, so the CPU takes many points at a time.
    """
    taken, front, reached = local(_MAP).at, local(_MAP).at, local(_MAP).at
    front[PAD + sight.ball] = 1 << FROM_BALL
    for slot in range(SLOTS):
        taken[PAD + sight.pieces[OWN, slot]] = taken[PAD + sight.pieces[OTHER, slot]] = 255
        front[PAD + sight.pieces[OTHER, slot]] |= 1 << OTHER
    front[PAD + pitch.off] = 0
    for point in range(POINTS):
        reached[point] = front[PAD + point]
        survey.way[FROM_BALL, point], survey.way[OTHER, point] = ~reached[point] & 1, (~reached[point] >> 1) & 1
    for _ in range(FAR - 1):
        for direction in range(8):
            near, far = pitch.shift[direction, 0], pitch.shift[direction, 1]
            for point in range(POINTS):
                steps = front[near + point] & pitch.lines[direction, 0, point]
                jumps = front[far + point] & taken[near + point] & pitch.lines[direction, 1, point]
                reached[point] |= steps | jumps
        for point in range(POINTS):
            front[PAD + point] = reached[point] & ~taken[PAD + point]
            survey.way[FROM_BALL, point] += ~reached[point] & 1
            survey.way[OTHER, point] += (~reached[point] >> 1) & 1


@inlined
def chains_at(sight: Struct, survey: Struct, side: int, point: int) -> int:
    """Return the set of a side's slots that free passes reach from its pieces on and beside `point`."""
    slots = survey.beside[side, point] | BIT[sight.slot_on[side, point]]
    chains = 0
    while slots:
        chains |= survey.chain[side, FIRST[slots]]
        slots &= ~chains
    return chains


@inlined
def best_of(sight: Struct, survey: Struct, side: int, slots: int) -> tuple[int, int, int]:
    """Return three maxima over a set of a side's `slots`: margin, advance, and safety.

    A piece's advance is its rank from its own goal line. Its safety is the way to it from the mover's nearest opponent.
    The empty set gives HOPELESS, 0 and 0.
    """
    margin, advance, safety = HOPELESS, 0, 0
    while slots:
        slot = FIRST[slots]
        slots &= slots - 1  # this drops the lowest slot from the set
        margin = max(margin, survey.margin[side, slot])
        advance = max(advance, survey.advance[side, slot])
        safety = max(safety, survey.way[OTHER, sight.pieces[side, slot]])
    return margin, advance, safety
