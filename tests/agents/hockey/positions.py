"""Observations for the tests of Hockey's agents."""

import numpy as np

from bordsport.agents.loading import as_agent
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.hockey.game import Hockey
from bordsport.envs.hockey.observation import LAYOUT


def seen(drawn, theirs, own, unseen, lead=0, periods_left=0):
    """One observation [1, F] and its mask, from ranks. Two of the unseen cards are goalies."""
    fields = {
        "drawn": drawn,
        "their_rink": theirs,
        "own_rink": own,
        "unseen": np.bincount(unseen, minlength=15)[2:],
        "deck_size": len(unseen) - 2,
        "own_goals": max(lead, 0),
        "their_goals": max(-lead, 0),
        "period": 3 - periods_left,
        "periods_left": periods_left,
        "to_move": 1,
    }
    observations = np.zeros((1, LAYOUT.size), np.float32)
    for name, value in fields.items():
        observations[0, LAYOUT.slices[name]] = value
    return observations, Hockey().legal(Hockey().rebuild(observations, as_seeds(0)))


def decisions(agent, count, seed=0, **rules):
    """Every decision of an agent's matches against itself: observations, masks and the mover's final score."""
    agent = as_agent(agent, Hockey(**rules))
    matches, steps = Matches(agent.game, as_seeds(seed, count)), []
    while len(live := np.flatnonzero(~matches.state.done)):
        observations = matches.observe()
        steps.append((observations[live], matches.mask[live], live, matches.state.to_move[live]))
        matches.play(agent.act(observations, matches.mask))
    observations, masks, rows, movers = map(np.concatenate, zip(*steps, strict=True))
    return observations, masks, (1 + matches.state.result[rows] * (1 - 2 * movers)) / 2
