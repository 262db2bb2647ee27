"""Agents as the policies that `play_out` takes."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from ...envs.core.arrays import Ints
from ...envs.core.checks import InputError
from ...envs.core.matches import Matches, Memory
from ...envs.core.playout import Chooser
from ..core.agent import Agent
from ..external.agent import ExternalAgent
from ..external.guards import seeded_globals
from ..forfeits import decide, remembers

BATCH = 4096  # matches in play at once


def ask(agent: Agent, matches: Matches, memories: Sequence[Memory] | None = None) -> Ints:
    """An agent's actions. What the arena counts as a forfeit is an error here, since it would spoil a study unseen."""
    keys = matches.keys()
    with seeded_globals(int(keys[0])) if isinstance(agent, ExternalAgent) else nullcontext():
        actions, faults = decide(agent, matches.observe(), matches.mask, keys, memories)
    if faults:
        raise InputError(f"an agent failed to play: {next(iter(faults.values()))}")
    return actions


def seated(first: Agent, second: Agent) -> Chooser:
    """`first` plays for player 0, and `second` for player 1."""
    memories: dict[tuple[int, int], Memory] = defaultdict(dict)  # by match and player

    def policy(matches: Matches, numbers: Ints, move: int) -> Ints:
        if move == 1:
            memories.clear()
        if first is second and not remembers(first):
            return ask(first, matches)
        actions = np.zeros(len(matches), np.intp)
        for player, agent in enumerate((first, second)):
            if len(rows := np.flatnonzero(matches.state.to_move == player)):
                own = [memories[number, player] for number in numbers[rows]] if remembers(agent) else None
                actions[rows] = ask(agent, matches.take(rows), own)
        return actions

    return policy
