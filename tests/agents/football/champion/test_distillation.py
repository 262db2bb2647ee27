import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.football.champion.learners.distillation import Teacher, widened
from bordsport.agents.policy.network import make_network
from bordsport.agents.policy.trained import Trained, write_network
from bordsport.agents.training.ppo.self_play import at_random_stages
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from tests.agents.training.learners import distil

GAME = make_game("football").fastest()


@pytest.fixture(scope="module")
def matches():
    return at_random_stages(GAME, as_seeds(0, 400), np.random.default_rng(0))


def regret(agent, matches):
    values = Teacher(GAME).values(matches)
    actions = agent.choose(matches.observe(), matches.mask, matches.keys())
    return (values.max(axis=1) - values[np.arange(len(matches)), actions]).mean()


def test_just_the_legal_actions_have_values(matches):
    assert np.array_equal(np.isfinite(Teacher(GAME).values(matches)), matches.mask)


def test_the_values_favour_the_better_agent(matches):
    champion, random = (regret(load_agent(name, GAME), matches) for name in ("champion", "random"))
    assert champion < random / 3


def test_a_widened_network_is_the_same_policy(matches):
    narrow = load_agent("ppo-v0", GAME)
    wide, shown = Trained(GAME, 0, widened(narrow.network, 64, 0)), (matches.observe(), matches.mask)
    assert wide.probabilities(*shown) == pytest.approx(narrow.probabilities(*shown), abs=1e-3)
    assert wide.values(shown[0]) == pytest.approx(narrow.values(shown[0]), abs=1e-3)


@pytest.mark.slow
def test_a_poor_network_learns_from_the_teacher(matches, tmp_path):
    poor = make_network(GAME, 16, 1)
    poor.scorer[-1].weight.data *= -0.1  # it now shuns the ball and the goal
    write_network(tmp_path, poor, 0)
    brief = {"steps": 15_000, "checkpoints": 1, "eval_games": 2, "final_games": 2}
    distil(out=tmp_path / "taught", start_from=tmp_path, width=24, learning_rate=0.01, **brief)
    before, after = (regret(load_agent(folder, GAME), matches) for folder in (tmp_path, tmp_path / "taught"))
    assert after < 0.8 * before
