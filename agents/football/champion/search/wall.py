"""The wall. A side that holds every point from which a step or a jump reaches the ball keeps it until the break.

A corner takes six pieces. `row_tackles` opens every wall.
"""

from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .....envs.football.actions import SLOTS
from .....envs.football.compiled.moves import WAYS
from .....envs.football.compiled.state import slot_at
from .....envs.football.state import NOBODY, OTHER, OWN

_INTRUDER = 8  # an opponent in the wall or behind it counts as this many points of work
_LOOSE = 4  # and so many if the ball has to be won first
_MOST = 30


@inlined
def is_walled_in(pitch: Struct, match: Struct, side: int) -> bool:
    """Whether this side has put the ball out of the other's reach."""
    for direction in range(WAYS):
        for point in pitch.neighbour[match.ball, direction], pitch.behind[match.ball, direction]:
            if point != pitch.off and slot_at(match, side, point) == NOBODY:
                return False
    return match.on_ball[1 - side] == NOBODY and not pitch.row_tackles


@inlined
def next_break(pitch: Struct, match: Struct) -> int:
    """The minute at which the half ends."""
    return pitch.half_length * (1 + (match.minute > pitch.half_length))


@subroutine
def wall_work(pitch: Struct, match: Struct) -> int:
    """About how many points the mover needs to wall the ball in, in the corner where that is least."""
    least = _MOST
    for corner in pitch.corners:
        least = min(least, _work_in(pitch, match, corner), _work_in(pitch, match, pitch.turned[corner]))
    return least + _LOOSE * (match.on_ball[OWN] == NOBODY and least > 0)


@inlined
def _work_in(pitch: Struct, match: Struct, corner: int) -> int:
    work, taken = pitch.distance[match.ball, corner] + _INTRUDER * (slot_at(match, OTHER, corner) != NOBODY), 0
    for points in pitch.behind[corner], pitch.neighbour[corner]:
        for point in points:
            if point != pitch.off:
                slot = _nearest(pitch, match, point, taken)
                work += pitch.distance[point, match.pieces[OWN, slot]]
                work, taken = work + _INTRUDER * (slot_at(match, OTHER, point) != NOBODY), taken | 1 << slot
    return work


@inlined
def _nearest(pitch: Struct, match: Struct, point: int, taken: int) -> int:
    best = 2**20
    for slot in range(SLOTS):
        best = min(best, (pitch.distance[point, match.pieces[OWN, slot]] + 256 * (taken >> slot & 1)) * 16 + slot)
    return best % 16
