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

WAYS = len(DIRECTIONS)
_STEP, _JUMP = int(Action.STEP), int(Action.JUMP)
_MARKS = np.dtype([("occupied", np.uint8, POINTS), ("barred", np.uint8, POINTS)])


@inlined
def legal_moves(pitch: Struct, match: Struct, mask: Bools) -> None:
    """The steps and jumps, given a point to spend. A jump is over one piece of either side."""
    marks = local(_MARKS)
    occupied, barred = marks.occupied, marks.barred

    # No piece may land on a team-mate (F1), nor on an opponent without the ball unless that foul is allowed (F8).
    for slot in range(SLOTS):
        point = match.pieces[OTHER, slot]
        occupied[point], barred[point] = True, not pitch.off_ball_fouls and point != match.ball
    for slot in range(SLOTS):
        point = match.pieces[OWN, slot]
        occupied[point] = barred[point] = True
    barred[pitch.off] = True

    for slot in range(SLOTS):
        origin = match.pieces[OWN, slot]
        for direction in range(WAYS):
            beside, behind = pitch.neighbour[origin, direction], pitch.behind[origin, direction]
            mask[_STEP + WAYS * slot + direction] = not barred[beside]
            mask[_JUMP + WAYS * slot + direction] = bool(occupied[beside]) & (not barred[behind])
        if pitch.row_tackles and clears_row(pitch, match, origin):  # that jump now lands on the ball, or not at all
            mask[_JUMP + WAYS * slot + pitch.bearing[origin, match.ball]] = holder(match) == NOBODY


@inlined
def clears_row(pitch: Struct, match: Struct, origin: int) -> bool:
    """The house rule: does a straight and unbroken row of pieces lead from `origin` to the ball?"""
    direction = pitch.bearing[origin, match.ball]
    if direction < 0 or pitch.neighbour[origin, direction] == match.ball:
        return False
    point = pitch.neighbour[origin, direction]
    while point != match.ball and not is_empty(match, point):
        point = pitch.neighbour[point, direction]
    return point == match.ball


@inlined
def destination(pitch: Struct, match: Struct, origin: int, direction: int, jump: bool) -> int:
    if not jump:
        return pitch.neighbour[origin, direction]
    if pitch.row_tackles and direction == pitch.bearing[origin, match.ball] and clears_row(pitch, match, origin):
        return match.ball
    return pitch.behind[origin, direction]


@inlined
def move(pitch: Struct, match: Struct, log: Array, slot: int, direction: int, jump: bool) -> None:
    """A step or a jump, for one point. F4: either may be a tackle."""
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
    """F8: the piece is sent off, and the turn goes on."""
    event = tell(match, log, Kind.FOUL, OWN, slot)
    event.point, event.off_ball = shown(pitch, match, match.pieces[OWN, slot]), True
    match.runner = NOBODY
    send_off(pitch, match, log, OWN, slot)
    count_pieces(pitch, match, log)
