"""The wall: a side that stands on every point from which a step or a jump reaches the ball keeps it until the break.

A wall round a corner takes six pieces. The rule option `row_tackles` opens every wall.
"""

from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .....envs.football.actions import SLOTS
from .....envs.football.compiled.moves import WAYS
from .....envs.football.compiled.state import slot_at
from .....envs.football.state import NOBODY, OTHER, OWN

# Costs are in a turn's points.
_INTRUDER_COST = 8  # for each opponent in the wall or behind it
_BALL_COST = 4  # if the ball has to be won first
_MAX_COST = 30


@inlined
def is_walled_in(pitch: Struct, match: Struct, side: int) -> bool:
    """Return whether this side has put the ball out of the other's reach."""
    for direction in range(WAYS):
        for point in pitch.neighbour[match.ball, direction], pitch.behind[match.ball, direction]:
            if point != pitch.off and slot_at(match, side, point) == NOBODY:
                return False
    return match.on_ball[1 - side] == NOBODY and not pitch.row_tackles


@inlined
def next_break(pitch: Struct, match: Struct) -> int:
    """Return the minute at which the present half ends."""
    return pitch.half_length if match.minute <= pitch.half_length else 2 * pitch.half_length


@subroutine
def wall_cost(pitch: Struct, match: Struct) -> int:
    """Estimate the points that the mover must spend to wall the ball in, in the cheapest of the four corners."""
    cost = _MAX_COST
    for corner in pitch.corners:
        cost = min(cost, _corner_cost(pitch, match, corner), _corner_cost(pitch, match, pitch.turned[corner]))
    return cost + _BALL_COST * (match.on_ball[OWN] == NOBODY and cost > 0)


@inlined
def _corner_cost(pitch: Struct, match: Struct, corner: int) -> int:
    """Add up the ball's way to the corner, the nearest spare piece's way to each point of its wall, and intruders."""
    cost = pitch.distance[match.ball, corner] + _INTRUDER_COST * (slot_at(match, OTHER, corner) != NOBODY)
    busy = 0  # a bit for each slot that has been given a point
    for points in pitch.behind[corner], pitch.neighbour[corner]:
        for point in points:
            if point != pitch.off:
                slot = _nearest_spare(pitch, match, point, busy)
                cost += pitch.distance[point, match.pieces[OWN, slot]]
                cost += _INTRUDER_COST * (slot_at(match, OTHER, point) != NOBODY)
                busy |= 1 << slot
    return cost


@inlined
def _nearest_spare(pitch: Struct, match: Struct, point: int, busy: int) -> int:
    """Return the mover's slot that is nearest to `point`. A slot whose bit is set in `busy` counts as far away."""
    best = 2**20
    for slot in range(SLOTS):
        distance = pitch.distance[point, match.pieces[OWN, slot]] + 256 * ((busy >> slot) & 1)
        best = min(best, 16 * distance + slot)  # With the slot in the low bits, the loop needs no branch.
    return best % 16
