"""Where pieces go when they must make way for a free kick, a corner or a penalty (ruling F16)."""

from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER, SLOTS
from ..state import NOBODY, OTHER, OWN
from .state import holder, is_empty, put_ball, slot_at


@inlined
def nearest_empty(pitch: Struct, match: Struct, side: int, origin: int, outside_box: bool) -> int:
    """Return the empty point nearest to the point `origin`, for a piece of the given side.

    A tie goes to the point nearest that side's own goal line, and then furthest to its left, which is the lowest number
    in its view. With `outside_box`, points in the penalty box that the mover attacks do not count.
    """
    nearest, least = 0, pitch.off  # `off` is the number of points, and so more than any distance
    for number in range(pitch.off):
        point = number if side == OWN else pitch.turned[number]
        lines = pitch.distance[origin, point]
        if lines < least and not (outside_box and pitch.in_box[point]) and is_empty(match, point):
            nearest, least = point, lines
    return nearest


@inlined
def put_taker(pitch: Struct, match: Struct, taker: int, point: int) -> None:
    """Put the own slot `taker` and the ball on `point`.

    A piece that stood there goes to the nearest empty point, and the own side's piece goes first.
    """
    match.pieces[OWN, taker] = pitch.off
    occupants = slot_at(match, OWN, point), slot_at(match, OTHER, point)
    match.pieces[OWN, taker] = point
    for side in range(2):
        if occupants[side] != NOBODY:
            match.pieces[side, occupants[side]] = nearest_empty(pitch, match, side, point, False)
    put_ball(match, point)


@inlined
def clear_box(pitch: Struct, match: Struct) -> None:
    """Set up a penalty: the taker and the ball go to the spot, and the defending keeper to his goal.

    All other pieces leave the box one at a time, the kicking side first, in the order of their slots.
    """
    for side in range(2):
        for slot in range(SLOTS):
            point = match.pieces[side, slot]
            if pitch.in_box[point] and slot != (holder(match) if side == OWN else KEEPER):
                match.pieces[side, slot] = nearest_empty(pitch, match, side, point, True)
    if match.pieces[OTHER, KEEPER] != pitch.off:
        match.pieces[OTHER, KEEPER] = pitch.goal
    match.pieces[OWN, holder(match)] = pitch.spot
    put_ball(match, pitch.spot)
