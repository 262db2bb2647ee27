"""The start of a match: the table as it is set out, and the roll for the kick-off."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Ints, Keys
from .actions import BENCH, SLOTS
from .dice import opening_roll, unrolled
from .pitch import Pitch
from .restarts import restart
from .squad import RATINGS, Squad
from .state import NOBODY, SUBSTITUTIONS, FootballState, Reserve, Restart, turn_round
from .table import Rules, Table


def set_out(rules: Rules, pitch: Pitch, squads: Sequence[Squad]) -> FootballState:
    """One match before the opening roll, in player 0's view."""

    def one(value: int, *shape: int, dtype: type = np.int8) -> Ints:
        return np.full((1, *shape), value, dtype)

    state = FootballState(
        **unrolled(np.zeros(1, np.uint64)),
        to_move=one(0),
        score=one(0, 2, dtype=np.int16),
        done=one(False, dtype=bool),
        result=one(0),
        minute=one(0, dtype=np.int16),
        second_kick_off=one(1),
        phase=one(0),
        restart=one(Restart.KICK_OFF),
        restarter=one(0),
        ball=one(pitch.centre, dtype=np.uint8),
        pieces=pitch.start[None].copy(),
        on_ball=one(NOBODY, 2),
        points=one(0),
        passed=one(0, dtype=np.int16),
        locked=one(False, dtype=bool),
        offside_line=one(pitch.ranks - 1),
        runner=one(NOBODY),
        in_air=one(False, dtype=bool),
        may_head=one(False, dtype=bool),
        ratings=one(0, 2, SLOTS + BENCH, len(RATINGS)),
        yellow=one(False, 2, SLOTS, dtype=bool),
        injured=one(False, 2, dtype=bool),
        bench=one(Reserve.NONE, 2, BENCH),
        substitutions=one(SUBSTITUTIONS * rules.advanced, 2),
        members=np.tile(np.arange(SLOTS + BENCH, dtype=np.int8), (1, 2, 1)),
    )
    for player, squad in enumerate(squads):
        hand_out_cards(state, player, squad, range(len(squad.members)))
    return state


def hand_out_cards(state: FootballState, player: int, squad: Squad, members: Sequence[int | None]) -> None:
    """Fill a side's slots and then its bench with these members of its squad, in player 0's view."""
    state.ratings[:, player] = state.bench[:, player] = 0
    for place, index in enumerate(members):
        if index is not None:
            member = squad.members[index]
            state.members[:, player, place] = index
            state.ratings[:, player, place] = member.ratings
            if place >= SLOTS:
                state.bench[:, player, place - SLOTS] = Reserve.KEEPER if member.is_keeper else Reserve.OUTFIELD


def copies(match: FootballState, seeds: Keys) -> FootballState:
    """One copy of a single match for each seed, with dice of its own."""
    arrays = {name: array.repeat(len(seeds), axis=0) for name, array in vars(match).items()}
    return FootballState(**arrays | unrolled(seeds))


def kick_off(table: Table) -> None:
    """The higher opening roll kicks off the first half, and the other side the second (F9)."""
    state = table.state
    state.restarter[:] = first = opening_roll(state)
    state.second_kick_off[:] = 1 - first
    turn_round(table.pitch, state, first.nonzero()[0])
    restart(table, np.arange(len(state)))
