"""A seed alone decides: no built-in agent's play depends on what it was asked before.

Each question is a batch of one, so that the same arithmetic is done each time, however the processor rounds.
"""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.core.catalog import built_in_agents
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.games import GAMES

RULES = {"hockey": {"periods": 1}, "football": {"half_length": 3}}


def question(match):
    return match.observe(), match.mask.copy(), match.keys()


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in built_in_agents(game)])
def test_an_agent_answers_alike_whatever_it_was_asked_before(game, name):
    game = make_game(game, **RULES[game])
    used, match, played = load_agent(name, game), Matches(game, as_seeds(3)), []
    while not match.state.done[0]:
        action = used.choose(*question(match))
        played.append((question(match), action[0]))
        match.play(action)

    other_table = question(Matches(game, as_seeds(4)))
    for agent, order in (used, played), (load_agent(name, game, seed=1), played[::-1]):
        for number, (asked, action) in enumerate(order):
            if agent is used:
                (agent.choose if number % 4 else agent.preferences)(*other_table)
            assert np.array_equal(agent.choose(*asked), [action])
