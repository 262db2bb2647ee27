"""Playing the ball on: carries, short passes, long passes and goal kicks."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import DIRECTION, KEEPER, SLOT
from .context import Context
from .offside import whistle_offside
from .pitch import Pitch
from .state import NOBODY, OWN, SLOT_BIT, SLOTS_IN, FootballState, Phase, holders, is_shared, put_ball, slot_at

CARRY_COST = 2
LONG_PASS_COST = 2  # to a team-mate
STRAY_COST = 1  # a pass to no team-mate costs this much more; a short one is otherwise free

_NOT_YET_PASSED = (~SLOTS_IN).astype(np.uint8)  # [2048, 11] by the value of `passed`
_ALL_SLOTS = _NOT_YET_PASSED[0]


def legal_carries_and_short_passes(pitch: Pitch, state: FootballState, games: Ints) -> tuple[Ints, Ints]:
    """[K] twice: sets of directions, for games where the ball may be played.

    A carry costs 2 and may not end on a team-mate (F1). A short pass is free to a team-mate who has not passed since
    the last paid play (F3), and costs 1 to any other point.
    """
    balls, points = state.ball[games], state.points[games]
    own = state.pieces.take(games, axis=0)[:, OWN]
    # [K, 11] the direction from the ball to each team-mate as one bit, or 0 if he is not beside it. No two share a
    # direction, so a sum of these bits, weighted by 0 or 1, is the set of directions to the chosen team-mates.
    lines_to_own = pitch.line_to.take(own + (balls.astype(np.intp) * (pitch.off + 1))[:, None])
    to_others = pitch.lines.take(balls) ^ (lines_to_own @ _ALL_SLOTS)  # the lines that lead to no team-mate
    free = np.vecdot(lines_to_own, _NOT_YET_PASSED.take(state.passed[games], axis=0))
    return to_others * (points >= CARRY_COST), free | to_others * (points >= STRAY_COST)


def legal_long_passes(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K] not by the keeper, nor from the halfway rank (F12)."""
    balls = state.ball[games]
    stray = slot_at(state.pieces.take(games, axis=0)[:, OWN], pitch.turned.take(balls)) == NOBODY
    allowed = (holders(state, games) != KEEPER) & (pitch.rank.take(balls) != pitch.ranks // 2)
    legal: Bools = allowed & (state.points[games] - STRAY_COST * stray >= LONG_PASS_COST)
    return legal


def legal_goal_kicks(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K, 11] the team-mates within reach, at one point a line."""
    own = state.pieces.take(games, axis=0)[:, OWN]
    lines = pitch.distance[pitch.own_goal].take(own)
    legal: Bools = (lines > 0) & (lines <= state.points[games][:, None]) & (own != pitch.off)
    return legal


def carry(context: Context, games: Ints, actions: Ints) -> None:
    """F4: in any direction, and onto an opponent too, which is a tackle."""
    state, slots = context.state, holders(context.state, games)
    targets = context.pitch.neighbour[state.ball[games], DIRECTION[actions]]
    state.pieces[games, OWN, slots] = targets
    play_ball(context, "carry", games, targets)
    _pay(state, games, CARRY_COST)


def short_pass(context: Context, games: Ints, actions: Ints) -> None:
    """It is free to a team-mate. F3: who has passed for free cannot be passed to again until a play is paid for."""
    state = context.state
    targets = context.pitch.neighbour[state.ball[games], DIRECTION[actions]]
    games, targets = whistle_offside(context, games, targets)
    passed = state.passed[games] | SLOT_BIT.take(holders(state, games))
    play_ball(context, "short_pass", games, targets)
    stray = holders(state, games) == NOBODY
    state.points[games] -= STRAY_COST * stray
    state.passed[games] = passed * ~stray  # F3


def long_pass(context: Context, games: Ints, actions: Ints) -> None:
    """To the point mirrored through the centre."""
    state = context.state
    games, targets = whistle_offside(context, games, context.pitch.turned.take(state.ball[games]))
    play_ball(context, "long_pass", games, targets, in_air=True)
    stray = holders(state, games) == NOBODY
    _pay(state, games, LONG_PASS_COST + STRAY_COST * stray)
    state.may_head[games] = ~stray & ~state.locked[games]


def goal_kick(context: Context, games: Ints, actions: Ints) -> None:
    """F11: it is never offside."""
    state = context.state
    targets = state.pieces[games, OWN, SLOT[actions]]
    play_ball(context, "goal_kick", games, targets)
    _pay(state, games, context.pitch.distance[context.pitch.own_goal].take(targets))
    state.phase[games] = Phase.PLAY


def play_ball(context: Context, kind: str, games: Ints, targets: Ints, in_air: bool = False) -> None:
    """What all plays of the ball have in common."""
    state = context.state
    if context.events is not None:
        context.tell(kind, games, slot=holders(state, games), origin=state.ball[games], target=targets)
    put_ball(state, games, targets)
    state.locked[games] = is_shared(state, games)  # F5
    state.in_air[games] = in_air  # F13
    state.runner[games] = NOBODY  # one who carries the ball over the line passes next, and is onside anyway
    state.may_head[games] = False


def _pay(state: FootballState, games: Ints, cost: Ints | int) -> None:
    state.points[games] = state.points[games] - cost
    state.passed[games] = 0
