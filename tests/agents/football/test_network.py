"""Football's network: the luck that training takes off, and the options that it stores."""

import numpy as np

from bordsport.agents import load_agent
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import Action
from tests.envs.football.varied import decisions


def test_the_luck_of_the_dice_averages_zero_and_takes_the_noise_out():
    game = make_game("football")
    network = load_agent("ppo", game).network
    before = game.new(as_seeds(0, 3000), {"position": game.position(game.new(as_seeds(0)), 0) | {"phase": "play"}})
    after, actions = before.copy(), np.full(3000, Action.END)
    game.step(after, actions)
    luck = network.chance_baseline(before, actions, after, 1.0, np.random.default_rng(0))
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(3000)
    assert (network.state_values(after) - luck).std() < 0.01 * network.state_values(after).std()


def test_stored_options_take_a_byte_a_feature_and_are_scored_as_before():
    game = make_game("football")
    network, (state, _) = load_agent("ppo", game).network, next(decisions(game, 12, 1))
    inputs = network.encode(game.observe(state), game.legal(state))
    stored = inputs.only(np.arange(len(inputs.legal.rows)))
    assert stored.action_features.itemsize == 1
    assert np.allclose(network.policy_and_value(stored)[0], network.policy_and_value(inputs)[0], atol=1e-5)
