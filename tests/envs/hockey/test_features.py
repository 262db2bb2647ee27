"""Hockey's features on a position worked out by hand, and beside the engine."""

import numpy as np
import pytest

from bordsport.envs import features, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.hockey.features import STATE
from bordsport.envs.hockey.observation import LAYOUT, goal_chances


def test_a_late_position():
    seen = {
        "drawn": 9,
        "their_rink": [3, 0, 11, 0, 6],
        "own_rink": [14, 2, 0, 9, 0],
        "unseen": [1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 1],  # 2, 8, 9, jack and ace
        "deck_size": 3,
        "own_goals": 1,
        "their_goals": 7,
        "period": 3,
        "to_move": 1,
    }
    observation = np.zeros((1, LAYOUT.size))
    for name, value in seen.items():
        LAYOUT.read(observation, name)[0] = value
    expected = {
        "standing": [0.5, -0.5, 0.5, -0.5, 0.5, 0.5, 0.5, -0.5, 0.5, -0.5],
        "safety": [-0.9, 0, 0.3, 0, -0.9, 0.9, -1.5, 0, -0.3, 0],
        "may_remove": [0.5, -0.5, -0.5, -0.5, 0.5],
        "may_shoot": [0.5],
        "goal_chance": [0.3],
        "drawn": [0.25],
        "up_to_eight": [-0.56],
        "up_to_jack": [0.12],
        "deck_gone": [11 / 13],
        "deck_size": [-5 / 8],
        "deck_odd": [0.5],
        "deck_size_is": [0, 0, 0, 1, 0, 0, 0, 0],
        "lead": [-2],
        "last_period": [1],
        "last_lead": [-2],
        "late_lead": [-24 / 13],
        "late_leader": [-12 / 13],
        "late_level": [0],
        "periods_left": [0],
    }
    state = features("hockey", observation, np.zeros((1, 7))).state[0]
    assert {name: state[part].tolist() for name, part in STATE.slices.items()} == {
        name: pytest.approx(values, abs=1e-5) for name, values in expected.items()
    }


def test_what_is_allowed_and_the_goal_chance_are_the_engines():
    game, rng = make_game("hockey"), np.random.default_rng(0)
    matches = Matches(game, as_seeds(0, 64))
    for _ in range(60):
        observations, masks = matches.observe(), matches.mask
        state = features(game, observations, masks).state
        assert np.array_equal(STATE.read(state, "may_remove") > 0, masks[:, 1:6])
        assert np.array_equal(STATE.read(state, "may_shoot") > 0, masks[:, 6])
        assert STATE.read(state, "goal_chance") == pytest.approx(3 * goal_chances(observations) - 1.5, abs=1e-5)
        matches.play((masks * rng.random(masks.shape)).argmax(axis=1))
