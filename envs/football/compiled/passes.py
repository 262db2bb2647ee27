"""Playing the ball on: carries, short passes, long passes and goal kicks.

When a carry or a short pass is legal is in `mask.legal_ball_plays`.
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
    """Not by the keeper, nor from the halfway rank (F12)."""
    cost = LONG_PASS_COST + STRAY_COST * (slot_at(match, OWN, pitch.turned[match.ball]) == NOBODY)
    return holder(match) != KEEPER and pitch.rank[match.ball] != pitch.ranks // 2 and match.points >= cost


@inlined
def may_receive_goal_kick(pitch: Struct, match: Struct, slot: int) -> bool:
    """A team-mate within reach, at one point a line."""
    point = match.pieces[OWN, slot]
    return point != pitch.off and 0 < pitch.distance[pitch.own_goal, point] <= match.points


@inlined
def play_ball(pitch: Struct, match: Struct, log: Array, kind: Kind, target: int, cost: int) -> None:
    """What all plays of the ball have in common."""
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
    """F4: in any direction, and onto an opponent too, which is a tackle."""
    match.pieces[OWN, holder(match)] = target = pitch.neighbour[match.ball, direction]
    play_ball(pitch, match, log, Kind.CARRY, target, CARRY_COST)


@inlined
def short_pass(pitch: Struct, match: Struct, log: Array, direction: int) -> int:
    """It is free to a team-mate. F3: who has passed for free cannot be passed to again until a play is paid for."""
    target = pitch.neighbour[match.ball, direction]
    if offside(pitch, match, log, target):
        return CLOCK
    match.passed |= 1 << holder(match)
    play_ball(pitch, match, log, Kind.SHORT_PASS, target, STRAY_COST * (slot_at(match, OWN, target) == NOBODY))
    return DECISION


@inlined
def long_pass(pitch: Struct, match: Struct, log: Array) -> int:
    """To the point mirrored through the centre."""
    target = pitch.turned[match.ball]
    if offside(pitch, match, log, target):
        return CLOCK
    stray = slot_at(match, OWN, target) == NOBODY
    play_ball(pitch, match, log, Kind.LONG_PASS, target, LONG_PASS_COST + STRAY_COST * stray)
    match.in_air, match.may_head = True, not stray and not match.locked  # F13
    return DECISION


@inlined
def goal_kick(pitch: Struct, match: Struct, log: Array, receiver: int) -> None:
    """F11: it is never offside."""
    target = match.pieces[OWN, receiver]
    play_ball(pitch, match, log, Kind.GOAL_KICK, target, pitch.distance[pitch.own_goal, target])
    match.phase = Phase.PLAY
