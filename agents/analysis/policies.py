"""Agents as the policies that `play_out` takes."""

from contextlib import nullcontext

import numpy as np

from ...envs.core.arrays import Ints
from ...envs.core.checks import InputError
from ...envs.core.matches import Matches
from ...envs.core.playout import Chooser
from ..base import Agent
from ..forfeits import decide
from ..outside.agent import Outside
from ..outside.guards import seeded_globals

BATCH = 4096  # matches in play at once


def ask(agent: Agent, matches: Matches) -> Ints:
    """An agent's actions. What the arena counts as a forfeit is an error here, since it would spoil a study unseen."""
    keys = matches.keys()
    with seeded_globals(int(keys[0])) if isinstance(agent, Outside) else nullcontext():
        actions, faults = decide(agent, matches.observe(), matches.mask, keys)
    if faults:
        raise InputError(f"an agent failed to play: {next(iter(faults.values()))}")
    return actions


def seated(first: Agent, second: Agent) -> Chooser:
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
