"""The one loop that plays a batch of matches to its end."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array, Bools, Ints
from .events import Event
from .matches import Matches

STOP = -1  # A policy gives this in place of an action, to leave the match as it stands.
WAIT = -2  # With this, the match sits out one move, so its moves' numbers then run ahead of its actions.

# A chooser returns actions for the matches still in play, and a listener is told their events. Both are also given
# the row that each of those matches had at the start, and the number of the move, which counts from 1.
Chooser = Callable[[Matches, Ints, int], Ints]
Listener = Callable[[list[Event], Ints, int], None]


class Endings(NamedTuple):
    """How each match stood when it ended or was stopped."""

    goals: Ints  # [N, 2] by player
    results: Ints  # [N] +1 if player 0 won, -1 if player 1 did
    finished: Bools  # [N]
    forfeited: Bools  # [N]
    moves: Ints  # [N]

    def scores(self, player: int) -> Array:
        """Return this player's scores [N]: 1 for a win, a half for a draw and 0 for a loss."""
        scores: Array = (1 + self.results * (1 - 2 * player)) / 2
        return scores


def play_out(matches: Matches, policy: Chooser, listener: Listener | None = None) -> Endings:
    """Play on until every match is over or stopped. `matches` is used up. The policy may forfeit some of them."""
    count = len(matches)
    endings = Endings(np.zeros((count, 2), int), *(np.zeros(count, kind) for kind in (int, bool, bool, int)))
    rows, move = np.arange(count), 0

    def retire(leaving: Bools) -> tuple[Matches, Ints]:
        gone, state = rows[leaving], matches.state
        endings.goals[gone], endings.results[gone] = state.score[leaving], state.result[leaving]
        endings.finished[gone], endings.forfeited[gone] = state.done[leaving], matches.forfeited[leaving]
        endings.moves[gone] = move
        return matches.take(np.flatnonzero(~leaving)), rows[~leaving]

    while True:
        if matches.state.done.any():
            matches, rows = retire(matches.state.done)
        if not len(rows):
            return endings
        actions = policy(matches, rows, move + 1)
        if (stopped := actions == STOP).any():
            (matches, rows), actions = retire(stopped), actions[~stopped]
        if len(rows):
            events: list[Event] = []
            moving = np.flatnonzero(actions != WAIT)
            part = matches if len(moving) == len(rows) else matches.take(moving)
            part.play(actions[moving], events if listener else None)
            if part is not matches:
                matches.put(moving, part)
            move += 1
            if listener:
                listener(events, rows[moving], move)


def every_decision(matches: Matches, policy: Chooser) -> Matches:
    """Play the matches out, and return one batch with a copy of each at each of its decisions, move by move."""
    parts: list[Matches] = []

    def keeping(live: Matches, rows: Ints, move: int) -> Ints:
        parts.append(live.take(np.arange(len(live))))
        return policy(live, rows, move)

    play_out(matches, keeping)
    return Matches.join(parts)
