"""Matches played to their end from wherever they stand, by agents or from stored actions."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from ...envs.core.arrays import Array, Bools, Ints
from ...envs.core.checks import InputError
from ...envs.core.events import Event
from ...envs.core.matches import Matches
from ..base import Agent
from ..outside.agent import Outside
from ..outside.guards import seeded_globals
from ..referee import decide

BATCH = 4096  # matches in play at once
STOP = -1  # in place of an action: leave the match as it stands

# Both are given the row that each match still in play had at the start, and the number of the move, from 1.
Policy = Callable[[Matches, Ints, int], Ints]
Listener = Callable[[list[Event], Ints, int], None]


class Endings(NamedTuple):
    goals: Ints  # [N, 2] by player
    results: Ints  # [N] +1 if player 0 won, -1 if player 1 did
    finished: Bools  # [N]
    moves: Ints  # [N]

    def scores(self, player: int) -> Array:
        """[N]: 1 for a win, a half for a draw."""
        scores: Array = (1 + self.results * (1 - 2 * player)) / 2
        return scores


def play_out(matches: Matches, policy: Policy, listener: Listener | None = None) -> Endings:
    """Play on until every match is over or stopped. `matches` is used up."""
    count = len(matches)
    endings = Endings(np.zeros((count, 2), int), np.zeros(count, int), np.zeros(count, bool), np.zeros(count, int))
    rows, move = np.arange(count), 0

    def retire(leaving: Bools) -> tuple[Matches, Ints]:
        gone, state = rows[leaving], matches.state
        endings.goals[gone], endings.results[gone] = state.score[leaving], state.result[leaving]
        endings.finished[gone], endings.moves[gone] = state.done[leaving], move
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
            matches.play(actions, events if listener else None)
            move += 1
            if listener:
                listener(events, rows, move)


def ask(agent: Agent, matches: Matches) -> Ints:
    """An agent's actions. What the arena counts as a forfeit is an error here, since it would spoil a study unseen."""
    keys = matches.keys()
    with seeded_globals(int(keys[0])) if isinstance(agent, Outside) else nullcontext():
        actions, faults = decide(agent, matches.observe(), matches.mask, keys)
    if faults:
        raise InputError(f"an agent failed to play: {next(iter(faults.values()))}")
    return actions


def seated(first: Agent, second: Agent) -> Policy:
    """`first` plays for player 0, and `second` for player 1."""

    def policy(matches: Matches, _rows: Ints, _move: int) -> Ints:
        if first is second:
            return ask(first, matches)
        actions = np.zeros(len(matches), np.intp)
        for player, agent in enumerate((first, second)):
            if len(rows := np.flatnonzero(matches.state.to_move == player)):
                actions[rows] = ask(agent, matches.take(rows))
        return actions

    return policy
