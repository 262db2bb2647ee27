"""Asks an agent for actions, and finds the matches that it forfeits."""

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.matches import as_actions
from ..base import Agent
from ..foreign import FAULTS, Foreign, Imported, fault_text

MAX_REASON = 300  # characters


def is_foreign(agent: Agent) -> bool:
    return isinstance(agent, Foreign | Imported) or not type(agent).__module__.startswith("bordsport.")


def decide(agent: Agent, observations: Floats, masks: Bools, keys: Keys) -> tuple[Ints, dict[int, str]]:
    """The actions [N], and by row why the agent forfeits. What one of our own agents raises is a bug, and passes."""
    faults: dict[int, str] = {}
    if is_foreign(agent):
        actions = np.zeros(len(masks), np.intp)
        inner = agent.inner if isinstance(agent, Imported) else agent
        singly = isinstance(inner, Foreign) and not inner.batched
        rows = np.arange(len(masks))
        waiting = list(rows[::-1, None]) if singly else [rows]
        while waiting:  # a batch that fails is halved until the matches to blame stand alone
            rows = waiting.pop()
            try:
                actions[rows] = as_actions(
                    inner.choose(observations[rows], masks[rows], keys[rows]), agent.game, len(rows)
                )
            except FAULTS as fault:
                if len(rows) > 1:
                    waiting += np.array_split(rows, 2)
                else:
                    faults[int(rows[0])] = fault_text(fault)[:MAX_REASON]
    else:
        actions = as_actions(agent.choose(observations, masks, keys), agent.game, len(masks))
    for row in np.flatnonzero(~masks[np.arange(len(masks)), actions]).tolist():
        legal = np.flatnonzero(masks[row]).tolist()
        faults.setdefault(row, f"action {actions[row]} is illegal; the legal actions are {legal}"[:MAX_REASON])
    return actions, faults
