"""Playing the ball on: carries, short passes, long passes and goal kicks. A stray pass is one to no team-mate."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import DIRECTION, KEEPER, SLOT
from .context import Context
from .offside import whistle_offside
from .pitch import Pitch
from .state import NOBODY, OWN, SLOT_BIT, SLOTS_IN, FootballState, Phase, holders, is_shared, put_ball, slot_at

CARRY_COST = 2
LONG_PASS_COST = 2  # to a team-mate
STRAY_COST = 1  # a stray pass costs this much more; a short pass is otherwise free

_NOT_YET_PASSED = (~SLOTS_IN).astype(np.uint8)  # [2048, 11] for each value of `passed`: 1 for the slots not in it
_ALL_SLOTS = _NOT_YET_PASSED[0]


def legal_carries_and_short_passes(pitch: Pitch, state: FootballState, rows: Ints) -> tuple[Ints, Ints]:
    """Return the legal carries [K] and short passes [K] in matches where the ball may be played.

    Each is a set of directions as one byte, with bit d for direction d. A carry costs 2 and may not end on a team-mate
    (F1). A short pass is free to a team-mate who has not passed since the last paid play (F3), and costs 1 to any point
    without a team-mate.
    """
    balls, points = state.ball[rows], state.points[rows]
    own = state.pieces.take(rows, axis=0)[:, OWN]
    # [K, 11] the direction from the ball to each team-mate as one bit, or 0 if he is not beside it. No two share a
    # direction, so a sum of these bits, weighted by 0 or 1, is the set of directions to the chosen team-mates.
    row_starts = balls.astype(np.intp) * (pitch.off + 1)
    lines_to_own = pitch.line_to.take(own + row_starts[:, None])  # `line_to[ball, own]`, by a quicker flat index
    to_others = pitch.lines.take(balls) ^ (lines_to_own @ _ALL_SLOTS)  # the lines that lead to no team-mate
    free = np.vecdot(lines_to_own, _NOT_YET_PASSED.take(state.passed[rows], axis=0))
    return to_others * (points >= CARRY_COST), free | (to_others * (points >= STRAY_COST))


def legal_long_passes(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return whether a long pass is legal [K], in matches where the ball may be played.

    The keeper may not play one, and nobody may from the halfway rank (F12).
    """
    balls = state.ball[rows]
    stray = slot_at(state.pieces.take(rows, axis=0)[:, OWN], pitch.turned.take(balls)) == NOBODY
    allowed = (holders(state, rows) != KEEPER) & (pitch.rank.take(balls) != pitch.ranks // 2)
    legal: Bools = allowed & (state.points[rows] - STRAY_COST * stray >= LONG_PASS_COST)
    return legal


def legal_goal_kicks(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return which own slots [K, 11] a goal kick can reach. It costs one point for each line."""
    own = state.pieces.take(rows, axis=0)[:, OWN]
    lines = pitch.distance[pitch.own_goal].take(own)
    legal: Bools = (lines > 0) & (lines <= state.points[rows][:, None]) & (own != pitch.off)
    return legal


def carry(context: Context, rows: Ints, actions: Ints) -> None:
    """Move the ball and its holder one point, in any direction. A carry onto an opponent is a tackle (F4)."""
    state, slots = context.state, holders(context.state, rows)
    targets = context.pitch.neighbour[state.ball[rows], DIRECTION[actions]]
    state.pieces[rows, OWN, slots] = targets
    play_ball(context, "carry", rows, targets)
    _pay(state, rows, CARRY_COST)


def short_pass(context: Context, rows: Ints, actions: Ints) -> None:
    """Pass to a neighbouring point, unless that is offside. It is free to a team-mate.

    F3: a piece that has passed for free cannot be passed to again until a play has been paid for.
    """
    state = context.state
    targets = context.pitch.neighbour[state.ball[rows], DIRECTION[actions]]
    rows, targets = whistle_offside(context, rows, targets)
    passed = state.passed[rows] | SLOT_BIT.take(holders(state, rows))
    play_ball(context, "short_pass", rows, targets)
    stray = holders(state, rows) == NOBODY
    state.points[rows] -= STRAY_COST * stray
    state.passed[rows] = passed * ~stray  # a stray pass is paid for, which empties the set


def long_pass(context: Context, rows: Ints, actions: Ints) -> None:
    """Pass through the air to the point that mirrors the ball's through the centre, unless that is offside."""
    state = context.state
    rows, targets = whistle_offside(context, rows, context.pitch.turned.take(state.ball[rows]))
    play_ball(context, "long_pass", rows, targets, in_air=True)
    stray = holders(state, rows) == NOBODY
    _pay(state, rows, LONG_PASS_COST + STRAY_COST * stray)
    state.may_head[rows] = ~stray & ~state.locked[rows]


def goal_kick(context: Context, rows: Ints, actions: Ints) -> None:
    """Kick the ball to the picked team-mate, at one point for each line. It is never offside (F11)."""
    state = context.state
    targets = state.pieces[rows, OWN, SLOT[actions]]
    play_ball(context, "goal_kick", rows, targets)
    _pay(state, rows, context.pitch.distance[context.pitch.own_goal].take(targets))
    state.phase[rows] = Phase.PLAY


def play_ball(context: Context, kind: str, rows: Ints, targets: Ints, in_air: bool = False) -> None:
    """Move the ball to `targets` [K], record an event of this `kind`, and update what the turn remembers.

    Every play of the ball does this. The caller pays for the play.
    """
    state = context.state
    if context.events is not None:
        context.tell(kind, rows, slot=holders(state, rows), origin=state.ball[rows], target=targets)
    put_ball(state, rows, targets)
    state.locked[rows] = is_shared(state, rows)  # F5
    state.in_air[rows] = in_air  # F13
    state.runner[rows] = NOBODY  # one who carries the ball over the line passes next, and is onside anyway
    state.may_head[rows] = False


def _pay(state: FootballState, rows: Ints, cost: Ints | int) -> None:
    """Spend `cost` of the turn's points. After a paid play, every piece may be passed to again (F3)."""
    state.points[rows] = state.points[rows] - cost
    state.passed[rows] = 0
