"""Half-time and the two ways in which a match ends."""

import numpy as np

from ..core.arrays import Bools, Ints
from .context import Context, Stage
from .state import OTHER, OWN, Phase, Restart, forget_turn, turn_round

MIN_PIECES = 7


def clock(context: Context, games: Ints) -> None:
    """F9: when a half's last turn is settled, a penalty is still taken and any other restart lapses."""
    state, half_length = context.state, context.rules.half_length
    forget_turn(context.pitch, state, games)
    minutes = state.minute[games]
    late = (minutes == half_length) | (minutes == 2 * half_length)
    if np.count_nonzero(late):
        late &= state.restart[games] != Restart.PENALTY.value
        over = late & (minutes > half_length)
        if len(halfway := games[late & ~over]):
            _half_time(context, halfway)
        if np.count_nonzero(over):
            _full_time(context, games[over])
            games = games[~over]

    turn_round(context.pitch, state, games[state.restarter[games] != state.to_move[games]])
    context.send(context.divert(games, state.restart[games] != Restart.NONE.value, Stage.SET_UP), Stage.RESTART)


def count_pieces(context: Context, games: Ints) -> Ints:
    """F10: a side with fewer than seven pieces loses, and if both have, it is a draw. Returns the games that go on."""
    state = context.state
    short = np.count_nonzero(state.pieces.take(games, axis=0) != context.pitch.off, axis=2) < MIN_PIECES
    if not np.count_nonzero(short):
        return games
    over: Bools = short[:, OWN] | short[:, OTHER]
    for_mover = short[over, OTHER].astype(np.int8) - short[over, OWN]
    forget_turn(context.pitch, state, games[over])
    _finish(context, "abandoned", games[over], np.where(state.to_move[games[over]], -for_mover, for_mover))
    return games[~over]


def _half_time(context: Context, games: Ints) -> None:
    state = context.state
    state.restart[games] = Restart.KICK_OFF.value
    state.restarter[games] = state.second_kick_off[games]
    context.tell("half_time", games, score=state.score.take(games, axis=0))


def _full_time(context: Context, games: Ints) -> None:
    score = context.state.score.take(games, axis=0)
    _finish(context, "full_time", games, np.sign(score[:, 0] - score[:, 1]))


def _finish(context: Context, kind: str, games: Ints, results: Ints) -> None:
    state = context.state
    state.done[games] = True
    state.result[games] = results
    state.phase[games] = Phase.PLAY.value
    state.restart[games] = Restart.NONE.value
    context.tell(kind, games, score=state.score.take(games, axis=0), result=results)
