"""Where pieces go when they must make way: ruling F16."""

from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER, SLOTS
from ..state import NOBODY, OTHER, OWN
from .state import holder, is_empty, put_ball, slot_at


@inlined
def nearest_empty(pitch: Struct, match: Struct, side: int, origin: int, outside_box: bool) -> int:
    """The empty point nearest to `origin`, for a piece of the given side.

    A tie goes to the point nearest that side's own goal line, then furthest to its left: the lowest number in its view.
    """
    nearest, least = 0, pitch.off
    for number in range(pitch.off):
        point = number if side == OWN else pitch.turned[number]
        lines = pitch.distance[origin, point]
        if lines < least and not (outside_box and pitch.in_box[point]) and is_empty(match, point):
            nearest, least = point, lines
    return nearest


@inlined
def put_taker(pitch: Struct, match: Struct, taker: int, point: int) -> None:
    """Put an own piece and the ball on a point. Whoever stood there goes to the nearest empty one, own side first."""
    match.pieces[OWN, taker] = pitch.off
    there = slot_at(match, OWN, point), slot_at(match, OTHER, point)
    match.pieces[OWN, taker] = point
    for side in range(2):
        if there[side] != NOBODY:
            match.pieces[side, there[side]] = nearest_empty(pitch, match, side, point, False)
    put_ball(match, point)


@inlined
def clear_box(pitch: Struct, match: Struct) -> None:
    """Before a penalty all but the taker and the defending keeper leave the box, the kicking side first, by slot."""
    for side in range(2):
        for slot in range(SLOTS):
            point = match.pieces[side, slot]
            if pitch.in_box[point] and slot != (holder(match) if side == OWN else KEEPER):
                match.pieces[side, slot] = nearest_empty(pitch, match, side, point, True)
    if match.pieces[OTHER, KEEPER] != pitch.off:
        match.pieces[OTHER, KEEPER] = pitch.goal
    match.pieces[OWN, holder(match)] = pitch.spot
    put_ball(match, pitch.spot)
