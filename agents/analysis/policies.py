"""Agents as the policies that `play_out` takes."""

import numpy as np

from ...envs.core.arrays import Ints
from ...envs.core.matches import Matches
from ...envs.core.playout import Chooser
from ...envs.core.seat import Seat
from ..core.agent import Agent

BATCH = 4096  # matches in play at once


def seated(first: Agent, second: Agent) -> Chooser:
    """Return a policy for one `play_out`, in which `first` plays for player 0 and `second` for player 1.

    What the arena counts as a forfeit is an InputError here, since it would spoil a study unseen.
    """
    seats: list[Seat] = []

    def policy(matches: Matches, numbers: Ints, move: int) -> Ints:
        if move == 1:  # These are new matches, of which the agents must remember nothing.
            seats[:] = Seat(first), Seat(second)
        if first is second and not first.capabilities.remembers:
            return seats[0].choose(matches, numbers, wrap_faults=True)
        actions = np.zeros(len(matches), np.intp)
        for player, seat in enumerate(seats):
            if len(rows := np.flatnonzero(matches.state.to_move == player)):
                actions[rows] = seat.choose(matches.take(rows), numbers[rows], wrap_faults=True)
        return actions

    return policy
