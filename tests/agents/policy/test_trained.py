from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.core.random_play import random_decisions
from bordsport.envs import InputError, encode, make_game
from bordsport.envs.core.chance import as_seeds


@pytest.fixture(scope="module", params=["hockey", "football"])
def case(request):
    game = make_game(request.param).fastest()
    seen = random_decisions(game, as_seeds(0, 4))
    return load_agent("ppo", game), seen.observe(), seen.mask


def test_probabilities_are_a_policy_whose_likeliest_action_is_played(case):
    agent, observations, masks = case
    masks = masks.astype(np.int8)
    masks[1] = 0
    probabilities = agent.probabilities(observations, masks)
    assert probabilities.shape == masks.shape
    assert not probabilities[masks == 0].any()
    assert np.allclose(probabilities.sum(axis=1), masks.any(axis=1), atol=1e-5)
    played = probabilities[np.arange(len(masks)), agent.act(observations, masks)]
    assert np.allclose(played, probabilities.max(axis=1), atol=1e-4)


def test_values_are_the_critics_for_the_mover(case):
    agent, observations, masks = case
    _, values = agent.network.policy_and_value(agent.network.encode(observations, masks))
    assert np.allclose(agent.values(observations), values[:, 0], atol=1e-4)
    assert agent.values(observations[:1].tolist()).shape == (1,)
    assert agent.values(observations[:0]).shape == (0,)
    assert agent.probabilities(observations[:0], masks[:0]).shape == (0, masks.shape[1])


def test_both_are_checked_as_act_is(case):
    agent, observations, masks = case
    for wrong, cause in (observations[0], r"observation\[None\]"), (encode(agent.game, observations, "scaled"), "flat"):
        with pytest.raises(InputError, match=cause):
            agent.probabilities(wrong, masks)
        with pytest.raises(InputError, match=cause):
            agent.values(wrong)


def test_of_an_older_networks_critics_one_that_was_trained_gives_the_values():
    network = load_agent(Path(__file__).parents[2] / "stored/0.1/hockey-run", "hockey").network
    assert (network.critics > 2, network.critic()) == (True, 0)
    network.value.bias.data[:2] = 0  # as a run without self-play left them
    assert network.critic() == 2
