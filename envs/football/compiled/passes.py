"""Playing the ball on: carries, short passes, long passes and goal kicks. A stray pass is one to no team-mate.

`mask.legal_ball_plays` says when a carry or a short pass is legal.
"""

from ...core.arrays import Array
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER
from ..passes import CARRY_COST, LONG_PASS_COST, STRAY_COST
from ..state import NOBODY, OWN, Phase
from .events import Kind, tell_play
from .offside import offside
from .stage import CLOCK, DECISION
from .state import holder, is_shared, put_ball, slot_at


@inlined
def may_pass_long(pitch: Struct, match: Struct) -> bool:
    """Return whether the holder can pay for a long pass and may play it.

    The keeper may not, and nobody may from the halfway rank (F12).
    """
    stray = slot_at(match, OWN, pitch.turned[match.ball]) == NOBODY
    cost = LONG_PASS_COST + STRAY_COST * stray
    return holder(match) != KEEPER and pitch.rank[match.ball] != pitch.ranks // 2 and match.points >= cost


@inlined
def may_receive_goal_kick(pitch: Struct, match: Struct, slot: int) -> bool:
    """Return whether a goal kick can reach the own `slot`. It costs one point for each line."""
    point = match.pieces[OWN, slot]
    return point != pitch.off and 0 < pitch.distance[pitch.own_goal, point] <= match.points


@inlined
def play_ball(pitch: Struct, match: Struct, log: Array, kind: Kind, target: int, cost: int) -> None:
    """Move the ball to the point `target` for `cost` points, log it, and update what the turn remembers."""
    tell_play(pitch, match, log, kind, holder(match), match.ball, target)
    put_ball(match, target)
    match.points -= cost
    match.locked = is_shared(match)  # F5
    match.in_air = match.may_head = False
    match.runner = NOBODY  # one who carries the ball over the line passes next, and is onside anyway
    if cost:
        match.passed = 0  # F3


@inlined
def carry(pitch: Struct, match: Struct, log: Array, direction: int) -> None:
    """Move the ball and its holder one point, in any direction. A carry onto an opponent is a tackle (F4)."""
    match.pieces[OWN, holder(match)] = target = pitch.neighbour[match.ball, direction]
    play_ball(pitch, match, log, Kind.CARRY, target, CARRY_COST)


@inlined
def short_pass(pitch: Struct, match: Struct, log: Array, direction: int) -> int:
    """Pass to a neighbouring point, unless that is offside, and return the next stage.

    It is free to a team-mate. F3: a piece that has passed for free cannot be passed to again until a play has been paid
    for, so `match.passed` keeps a bit for each such slot.
    """
    target = pitch.neighbour[match.ball, direction]
    if offside(pitch, match, log, target):
        return CLOCK
    match.passed |= 1 << holder(match)
    stray = slot_at(match, OWN, target) == NOBODY
    play_ball(pitch, match, log, Kind.SHORT_PASS, target, STRAY_COST * stray)
    return DECISION


@inlined
def long_pass(pitch: Struct, match: Struct, log: Array) -> int:
    """Pass to the point that mirrors the ball's through the centre, unless it is offside. Return the next stage."""
    target = pitch.turned[match.ball]
    if offside(pitch, match, log, target):
        return CLOCK
    stray = slot_at(match, OWN, target) == NOBODY
    play_ball(pitch, match, log, Kind.LONG_PASS, target, LONG_PASS_COST + STRAY_COST * stray)
    match.in_air, match.may_head = True, not stray and not match.locked  # F13
    return DECISION


@inlined
def goal_kick(pitch: Struct, match: Struct, log: Array, receiver: int) -> None:
    """Kick the ball to the own slot `receiver`, at one point for each line. It is never offside (F11)."""
    target = match.pieces[OWN, receiver]
    play_ball(pitch, match, log, Kind.GOAL_KICK, target, pitch.distance[pitch.own_goal, target])
    match.phase = Phase.PLAY
