"""Half-time, and the two ways in which a match ends: at full time, or when a side has too few pieces."""

import numpy as np

from ..core.arrays import Bools, Ints
from .context import Context, Stage
from .state import OTHER, OWN, Phase, Restart, forget_turn, turn_round

MIN_PIECES = 7


def clock(context: Context, rows: Ints) -> None:
    """Close the turn, end the half if its time is up, and give the move to the side that restarts play.

    F9: after a half's last turn a penalty is still taken, but any other restart lapses.
    """
    state, half_length = context.state, context.rules.half_length
    forget_turn(context.pitch, state, rows)
    minutes = state.minute[rows]
    time_up = (minutes == half_length) | (minutes == 2 * half_length)
    if np.count_nonzero(time_up):
        time_up &= state.restart[rows] != Restart.PENALTY.value
        over = time_up & (minutes > half_length)
        if len(halfway := rows[time_up & ~over]):
            _half_time(context, halfway)
        if np.count_nonzero(over):
            _full_time(context, rows[over])
            rows = rows[~over]

    turn_round(context.pitch, state, rows[state.restarter[rows] != state.to_move[rows]])
    in_open_play = context.divert(rows, state.restart[rows] != Restart.NONE.value, Stage.SET_UP)
    context.send(in_open_play, Stage.RESTART)


def count_pieces(context: Context, rows: Ints) -> Ints:
    """End the matches in which a side has fewer than seven pieces, and return the rows of the others.

    F10: that side loses, and if both have too few, it is a draw.
    """
    state = context.state
    too_few = np.count_nonzero(state.pieces.take(rows, axis=0) != context.pitch.off, axis=2) < MIN_PIECES
    if not np.count_nonzero(too_few):
        return rows
    over: Bools = too_few[:, OWN] | too_few[:, OTHER]
    for_mover = too_few[over, OTHER].astype(np.int8) - too_few[over, OWN]
    forget_turn(context.pitch, state, rows[over])
    _finish(context, "abandoned", rows[over], np.where(state.to_move[rows[over]], -for_mover, for_mover))
    return rows[~over]


def _half_time(context: Context, rows: Ints) -> None:
    state = context.state
    state.restart[rows] = Restart.KICK_OFF.value
    state.restarter[rows] = state.second_kick_off[rows]
    context.tell("half_time", rows, score=state.score.take(rows, axis=0))


def _full_time(context: Context, rows: Ints) -> None:
    score = context.state.score.take(rows, axis=0)
    _finish(context, "full_time", rows, np.sign(score[:, 0] - score[:, 1]))


def _finish(context: Context, kind: str, rows: Ints, results: Ints) -> None:
    """End these matches with `results` [K], which are 1, 0 or -1 for player 0, and record an event of this kind."""
    state = context.state
    state.done[rows] = True
    state.result[rows] = results
    state.phase[rows] = Phase.PLAY.value
    state.restart[rows] = Restart.NONE.value
    context.tell(kind, rows, score=state.score.take(rows, axis=0), result=results)
