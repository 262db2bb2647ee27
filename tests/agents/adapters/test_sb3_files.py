"""Saved Stable-Baselines3 models as agents: what is read, and when."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import VecNormalize

from bordsport.agents import SB3VecEnv
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.external.sb3 import file_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(game, seed=0, callback=None, **options):
    envs = VecNormalize(SB3VecEnv(game, 8, **options))
    policy = "MultiInputPolicy" if options.get("mask_in_observation") else "MlpPolicy"
    MaskablePPO(policy, envs, n_steps=16, n_epochs=1, seed=seed).learn(128, callback).save("model")
    envs.save("model_vecnormalize.pkl")
    return envs


def play_on(envs, steps):
    for _ in range(steps):
        envs.step((envs.action_masks() * np.arange(envs.action_space.n)).argmax(axis=1))


def test_copies_play_what_was_loaded_even_when_the_files_are_replaced():
    save("hockey")
    game = make_game("hockey")
    agent, positions = file_agent(Path("model.zip"), game, 0), random_decisions(game, as_seeds(0, 2))
    seen = positions.observe(), positions.mask
    save("hockey", seed=1)
    assert not np.array_equal(file_agent(Path("model.zip"), game, 0).act(*seen), agent.act(*seen))
    for twin in copy.deepcopy(agent), pickle.loads(pickle.dumps(agent)):
        assert np.array_equal(twin.act(*seen), agent.act(*seen))
        np.testing.assert_equal(twin.weights(), agent.weights())


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("hockey", {}),
        ("hockey", {"observation": "scaled", "mask_in_observation": True}),
        ("football", {}),
        ("football", {"observation": "scaled"}),
        ("football", {"observation": "planes"}),
    ],
)
def test_its_own_statistics_are_taken_and_another_models_are_refused(game, options):
    envs = save(game, callback=CheckpointCallback(4, ".", save_vecnormalize=True), **options)
    models = list(Path().glob("*.zip"))
    assert len(models) == 5
    for path in models:
        assert file_agent(path, envs.game, 0).normaliser
    other = VecNormalize(SB3VecEnv(game, 8, opponent="heuristic", **options))
    other.seed(9)
    other.reset()
    play_on(other, 20)
    other.save("model_vecnormalize.pkl")
    with pytest.raises(InputError, match="another model's or from another time"):
        file_agent(Path("model.zip"), envs.game, 0)
