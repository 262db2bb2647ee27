"""Asks an agent for actions, and finds the matches that it forfeits."""

from collections.abc import Sequence

import numpy as np

from ..envs.core.arrays import Bools, Floats, Ints, Keys
from ..envs.core.matches import Memory, as_actions
from .core.agent import Agent
from .external.agent import ExternalAgent
from .external.guards import Caught

MAX_REASON = 300  # characters


class Forfeit(Exception):
    """Its text is the whole reason."""


def remembers(agent: Agent) -> bool:
    return isinstance(agent, ExternalAgent) and agent.remembers


def decide(
    agent: Agent, observations: Floats, masks: Bools, keys: Keys, memories: Sequence[Memory] | None = None
) -> tuple[Ints, dict[int, str]]:
    """The actions [N], and by row why the agent forfeits. What one of our own agents raises is a bug, and passes.

    Without `memories`, an agent that `remembers` takes each match to begin here.
    """
    faults: dict[int, str] = {}
    if isinstance(agent, ExternalAgent):
        actions, rows = np.zeros(len(masks), np.intp), np.arange(len(masks))
        waiting = [rows] if agent.batched else list(rows[::-1, None])
        while waiting:  # a batch that fails is halved until the matches to blame stand alone
            rows = waiting.pop()
            with Caught() as caught:
                shown = observations[rows], masks[rows], keys[rows]
                if agent.remembers:
                    chosen = agent.choose_with([memories[row] if memories else {} for row in rows.tolist()], *shown)
                else:
                    chosen = agent.choose(*shown)
                actions[rows] = as_actions(chosen, agent.game, len(rows))
            if caught.fault and len(rows) > 1:
                waiting += np.array_split(rows, 2)
            elif caught.fault:
                faults[int(rows[0])] = str(caught.fault if isinstance(caught.fault, Forfeit) else caught)[:MAX_REASON]
    else:
        actions = as_actions(agent.choose(observations, masks, keys), agent.game, len(masks))
    for row in np.flatnonzero(~masks[np.arange(len(masks)), actions]).tolist():
        legal = np.flatnonzero(masks[row]).tolist()
        faults.setdefault(row, f"action {actions[row]} is illegal; the legal actions are {legal}"[:MAX_REASON])
    return actions, faults
