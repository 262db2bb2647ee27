import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.hockey.chance_baseline import chance_baseline
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.hockey.state import Action


@pytest.mark.parametrize("action", [Action.MIDFIELD_0, Action.SHOOT])
def test_the_luck_averages_zero_and_takes_much_of_the_noise_out(action):
    game, positions, deals = make_game("hockey").fastest(), 40, 1000
    network, seen = load_agent("ppo", game).network, random_decisions(game, as_seeds(0, 4))
    rows = np.random.default_rng(0).choice(np.flatnonzero(seen.mask[:, action]), positions)
    before = game.rebuild(seen.observe()[rows.repeat(deals)], as_seeds(1, positions * deals))
    after, actions = before.copy(), np.full(positions * deals, action)
    game.step(after, actions)
    luck = chance_baseline(network, before, actions, after, 0.5, None).reshape(positions, deals)
    assert (abs(luck.mean(axis=1)) <= 4.5 * luck.std(axis=1) / np.sqrt(deals) + 1e-6).all()
    outcomes = (0.5 * after.score[:, 0] + network.state_values(after)).reshape(positions, deals)  # as ppo was paid
    assert (outcomes - luck).var(axis=1).mean() < 0.7 * outcomes.var(axis=1).mean()
