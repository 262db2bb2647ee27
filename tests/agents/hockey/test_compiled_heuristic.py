"""On the numba back end the heuristic is compiled, and must choose just as the numpy code does."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches


@pytest.mark.parametrize("name", ["heuristic", "heuristic:2", "heuristic:14"])
def test_both_make_the_same_choices(name):
    game = make_game("hockey")
    plain, compiled, random = load_agent(name, game), load_agent(name, game.on("numba")), load_agent("random", game)
    matches, made = Matches(game, as_seeds(0, 200)), set()
    for step in range(100):
        observations = matches.observe()
        chosen = plain.act(observations, matches.mask)
        assert np.array_equal(compiled.act(observations, matches.mask), chosen)
        made |= set(chosen.tolist())
        matches.play(chosen if step % 2 else random.act(observations, matches.mask))
    assert made == set(range(7))
