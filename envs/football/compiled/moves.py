"""Moving a piece without the ball: steps and jumps, and the tackles and fouls that they can be."""

import numpy as np

from ...core.arrays import Array, Bools
from ...core.compiled.state import Struct
from ...core.compiler import inlined, local
from ..actions import DIRECTIONS, SLOTS, Action
from ..state import NOBODY, OTHER, OWN, Phase
from .clock import count_pieces
from .duel import send_off
from .events import Kind, shown, tell, tell_play
from .pitch import POINTS
from .state import holder, is_empty, slot_at

WAYS = len(DIRECTIONS)  # each slot has this many steps, and as many jumps
_STEP, _JUMP = int(Action.STEP), int(Action.JUMP)
# Two flags for each point: whether a piece stands there, and whether an own piece may not land there.
_MARKS = np.dtype([("occupied", np.uint8, POINTS), ("barred", np.uint8, POINTS)])


@inlined
def legal_moves(pitch: Struct, match: Struct, mask: Bools) -> None:
    """Mark in `mask` [A] the legal steps and jumps, given that the mover has a point to spend.

    A step goes to a neighbouring point. A jump goes over one piece of either side, to the point straight behind it.
    """
    marks = local(_MARKS)
    occupied, barred = marks.occupied, marks.barred

    # No piece may land on a team-mate (F1), nor on an opponent without the ball unless that foul is allowed (F8).
    for slot in range(SLOTS):
        point = match.pieces[OTHER, slot]
        occupied[point] = True
        barred[point] = not pitch.off_ball_fouls and point != match.ball
    for slot in range(SLOTS):
        point = match.pieces[OWN, slot]
        occupied[point] = barred[point] = True
    barred[pitch.off] = True

    for slot in range(SLOTS):
        origin = match.pieces[OWN, slot]
        for direction in range(WAYS):
            beside, behind = pitch.neighbour[origin, direction], pitch.behind[origin, direction]
            mask[_STEP + WAYS * slot + direction] = not barred[beside]
            mask[_JUMP + WAYS * slot + direction] = bool(occupied[beside]) & (not barred[behind])  # `and` would branch
        if pitch.row_tackles and clears_row(pitch, match, origin):  # that jump now lands on the ball, or not at all
            mask[_JUMP + WAYS * slot + pitch.bearing[origin, match.ball]] = holder(match) == NOBODY


@inlined
def clears_row(pitch: Struct, match: Struct, origin: int) -> bool:
    """Return whether a straight and unbroken row of pieces leads from the point `origin` to the ball.

    Under the house rule `row_tackles`, a jump along such a row lands on the ball.
    """
    direction = pitch.bearing[origin, match.ball]
    if direction < 0 or pitch.neighbour[origin, direction] == match.ball:
        return False
    point = pitch.neighbour[origin, direction]
    while point != match.ball and not is_empty(match, point):
        point = pitch.neighbour[point, direction]
    return point == match.ball


@inlined
def destination(pitch: Struct, match: Struct, origin: int, direction: int, jump: bool) -> int:
    """Return the point on which a step or a jump from the point `origin` lands."""
    if not jump:
        return pitch.neighbour[origin, direction]
    if pitch.row_tackles and direction == pitch.bearing[origin, match.ball] and clears_row(pitch, match, origin):
        return match.ball
    return pitch.behind[origin, direction]


@inlined
def move(pitch: Struct, match: Struct, log: Array, slot: int, direction: int, jump: bool) -> None:
    """Play a step or a jump by the own `slot`, for one point. It is a tackle if it lands on an opponent's ball (F4)."""
    origin = match.pieces[OWN, slot]
    match.pieces[OWN, slot] = target = destination(pitch, match, origin, direction, jump)
    tell_play(pitch, match, log, Kind.JUMP if jump else Kind.STEP, slot, origin, target)
    match.points -= 1
    match.phase, match.passed, match.may_head = Phase.PLAY, 0, False

    # F11: a piece that crosses the offside line is onside for the very next play.
    match.runner = slot if pitch.rank[origin] <= match.offside_line < pitch.rank[target] else NOBODY
    if origin == match.ball:
        match.on_ball[OWN], match.locked = NOBODY, False
    if target == match.ball:
        match.on_ball[OWN], match.locked = slot, match.on_ball[OTHER] != NOBODY  # F5
    elif pitch.off_ball_fouls and slot_at(match, OTHER, target) != NOBODY:
        foul_off_the_ball(pitch, match, log, slot)


@inlined
def foul_off_the_ball(pitch: Struct, match: Struct, log: Array, slot: int) -> None:
    """Send off the own `slot`, which moved onto an opponent without the ball. The turn goes on (F8)."""
    event = tell(match, log, Kind.FOUL, OWN, slot)
    event.point, event.off_ball = shown(pitch, match, match.pieces[OWN, slot]), True
    match.runner = NOBODY
    send_off(pitch, match, log, OWN, slot)
    count_pieces(pitch, match, log)
