import pickle

import numpy as np
import pytest
from scipy.stats import chisquare

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds, below, random_bits
from bordsport.envs.core.matches import Matches
from bordsport.envs.games import GAMES

both_games = pytest.mark.parametrize("game", GAMES)


def opening(game, count):
    matches = Matches(make_game(game), as_seeds(0, count))
    return matches.observe(), matches.mask


@both_games
@pytest.mark.parametrize("count", [1, 40, 5000])
@pytest.mark.parametrize("density", [0.0, 0.3, 1.0])
def test_the_random_agent_takes_the_legal_action_that_its_key_points_at(game, count, density):
    agent, rng = load_agent("random", game), np.random.default_rng(0)
    masks = rng.random((count, agent.game.action_count)) < density
    masks[np.arange(count), rng.integers(masks.shape[1], size=count)] = True
    keys = random_bits(as_seeds(0), np.arange(count))
    keys[-1], keys[0] = 0, 2**64 - 1
    passed = masks.cumsum(axis=1) <= below(keys, masks.sum(axis=1))[:, None]
    assert np.array_equal(agent.choose(None, masks, keys), passed.sum(axis=1))


@both_games
def test_act_is_even_and_follows_its_seed_however_it_is_batched(game):
    observations, masks = opening(game, 3000)
    masks[:] = np.isin(np.arange(masks.shape[1]), [0, 2, 6])
    agent, twin, other = (load_agent("random", game, seed) for seed in (1, 1, 2))
    chosen = agent.act(observations, masks)
    assert chisquare(np.bincount(chosen)[[0, 2, 6]]).pvalue > 0.001
    first = twin.act(observations[:7].tolist(), masks[:7].astype(np.int8))
    rest = pickle.loads(pickle.dumps(twin)).act(observations[7:], masks[7:].astype(np.float32))
    assert np.array_equal([*first, *rest], chosen)
    assert not np.array_equal(other.act(observations, masks), chosen)


@both_games
@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_act_takes_finished_matches_and_empty_batches_and_refuses_other_shapes(game, name):
    (observations, masks), agent = opening(game, 2), load_agent(name, game)
    masks[0] = False
    finished, live = agent.act(observations, masks)
    assert (finished, masks[1, live]) == (0, True)
    assert agent.act(observations[:0], masks[:0]).shape == (0,)
    for wrong in (observations[0], masks[0]), (observations, masks[:1]), (masks, observations):
        with pytest.raises(InputError, match=r"takes observations \[N, \d+\] and masks"):
            agent.act(*wrong)
