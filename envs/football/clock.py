"""Half-time and the two ways in which a match ends."""

import numpy as np

from ..core.arrays import Bools, Ints
from .state import OTHER, OWN, Phase, Restart, forget_turn, turn_round
from .table import Stage, Table

MIN_PIECES = 7


def clock(table: Table, games: Ints) -> None:
    """F9: when a half's last turn is settled, a penalty is still taken and any other restart lapses."""
    state, half_length = table.state, table.rules.half_length
    forget_turn(table.pitch, state, games)
    minutes = state.minute[games]
    late = (minutes == half_length) | (minutes == 2 * half_length)
    if np.count_nonzero(late):
        late &= state.restart[games] != Restart.PENALTY.value
        over = late & (minutes > half_length)
        if len(halfway := games[late & ~over]):
            _half_time(table, halfway)
        if np.count_nonzero(over):
            _full_time(table, games[over])
            games = games[~over]

    turn_round(table.pitch, state, games[state.restarter[games] != state.to_move[games]])
    table.send(table.divert(games, state.restart[games] != Restart.NONE.value, Stage.SET_UP), Stage.RESTART)


def count_pieces(table: Table, games: Ints) -> Ints:
    """F10: a side with fewer than seven pieces loses, and if both have, it is a draw. Returns the games that go on."""
    state = table.state
    short = np.count_nonzero(state.pieces.take(games, axis=0) != table.pitch.off, axis=2) < MIN_PIECES
    if not np.count_nonzero(short):
        return games
    over: Bools = short[:, OWN] | short[:, OTHER]
    for_mover = short[over, OTHER].astype(np.int8) - short[over, OWN]
    forget_turn(table.pitch, state, games[over])
    _finish(table, "abandoned", games[over], np.where(state.to_move[games[over]], -for_mover, for_mover))
    return games[~over]


def _half_time(table: Table, games: Ints) -> None:
    state = table.state
    state.restart[games] = Restart.KICK_OFF.value
    state.restarter[games] = state.second_kick_off[games]
    table.tell("half_time", games, score=state.score.take(games, axis=0))


def _full_time(table: Table, games: Ints) -> None:
    score = table.state.score.take(games, axis=0)
    _finish(table, "full_time", games, np.sign(score[:, 0] - score[:, 1]))


def _finish(table: Table, kind: str, games: Ints, results: Ints) -> None:
    state = table.state
    state.done[games] = True
    state.result[games] = results
    state.phase[games] = Phase.PLAY.value
    state.restart[games] = Restart.NONE.value
    table.tell(kind, games, score=state.score.take(games, axis=0), result=results)
