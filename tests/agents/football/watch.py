"""Matches between two agents, with every decision kept for a test to look at."""

from collections import Counter

import numpy as np

from bordsport.agents import load_agent
from bordsport.envs.core.matches import Matches


def watch(first, second, games):
    """Play to the end with `first` as player 0. Gives its actions and events, counted, and the results."""
    matches = Matches(first.game, np.arange(games, dtype=np.uint64))
    actions, events, results = np.zeros(first.game.action_count, int), Counter(), []
    while len(matches):
        observations, keys, happened = matches.observe(), matches.keys(), []
        chosen = np.zeros(len(matches), np.intp)
        for player, agent in enumerate((first, second)):
            if len(rows := np.flatnonzero(matches.state.to_move == player)):
                chosen[rows] = agent.choose(observations[rows], matches.mask[rows], keys[rows])
        assert not matches.illegal(chosen).any()
        np.add.at(actions, chosen[matches.state.to_move == 0], 1)
        matches.play(chosen, happened)
        for event in happened:
            own = event.player == 0
            events[event.kind] += own.sum()
            if event.kind == "foul":
                events["foul off the ball"] += event.details["off_ball"][own].sum()
        if matches.state.done.any():
            results += matches.state.result[matches.state.done].tolist()
            matches = matches.take(np.flatnonzero(~matches.state.done))
    return actions, events, results


def choice(agent, table):
    """What an agent, or the built-in one of that name, would do at a scripted table."""
    if isinstance(agent, str):
        agent = load_agent(agent, table.env.unwrapped.game)
    seen = table.env.last()[0]
    return int(agent.act(seen["observation"][None], seen["action_mask"][None])[0])
