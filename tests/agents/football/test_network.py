"""Football's network: the luck that training takes off, its compiled copy, and the actions that updates leave out."""

import numpy as np
import pytest
import torch

from bordsport.agents import load_agent
from bordsport.agents.football.chance_baseline import chance_baseline
from bordsport.agents.policy.network import make_network
from bordsport.agents.training.ppo.algorithm import Policy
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
    luck = chance_baseline(network, before, actions, after, 1.0, np.random.default_rng(0))
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(3000)
    assert (network.state_values(after) - luck).std() < 0.01 * network.state_values(after).std()


@pytest.mark.parametrize(("width", "critics"), [(4, 1), (24, 1), (37, 18)])
def test_the_compiled_copy_gives_torchs_probabilities_and_values(width, critics):
    game, generator = make_game("football"), torch.Generator().manual_seed(0)
    network = make_network(game, width, critics)
    with torch.no_grad():  # A new network's biases are zero, and its policy is nearly even.
        for parameter in network.parameters():
            parameter += 0.1 * torch.randn(parameter.shape, generator=generator)
    compiled, (state, _) = network.for_rollout(), next(decisions(game, 12, 1))
    assert compiled is not network
    for part in state, state.take(np.arange(3)):
        inputs = network.encode(game.observe(part), game.legal(part))
        for ours, torchs in zip(compiled.policy_and_value(inputs), network.policy_and_value(inputs), strict=True):
            np.testing.assert_allclose(ours, torchs, atol=1e-4)
        np.testing.assert_allclose(compiled.state_values(part), network.state_values(part), atol=1e-4)


def test_without_the_negligible_actions_the_update_begins_at_a_ratio_of_one():
    game = make_game("football")
    policy, (state, _) = Policy(load_agent("ppo", game).network), next(decisions(game, 12, 1))
    masks, rows = game.legal(state), np.arange(len(state))
    made = policy.decide(
        policy.network.for_rollout(), rows, game.observe(state), masks, rows, np.linspace(0, 0.999, len(rows))
    )
    assert len(made.inputs.legal.rows) < masks.sum() / 2
    values, log_probabilities, _ = policy.evaluate_actions(made.inputs, torch.tensor(made.chosen), None)
    assert np.allclose(log_probabilities.detach(), made.log_probabilities, atol=1e-4)
    assert np.allclose(values.detach(), made.values, atol=1e-4)
