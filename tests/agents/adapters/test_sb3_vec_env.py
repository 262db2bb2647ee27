"""Stable-Baselines3's contract, and stock MaskablePPO on each environment that it can use."""

import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

from bordsport.envs import InputError, make_game
from bordsport.envs.games import GAMES
from bordsport.scripts.bench.training import BothSides, tutorial_model
from tests.envs.adapters.seats import SHORT, aec, sample, sb3, single

START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # a fork need not import torch again
SHORT_SIGHT = {"gamma": 0.9, "gae_lambda": 0.6}  # a goal follows soon on its cause, so this learns sooner

both_games = pytest.mark.parametrize("game", GAMES)


@both_games
@pytest.mark.filterwarnings("ignore:action .* is illegal")
def test_check_env(game):
    check_env(single(game))


@both_games
@pytest.mark.parametrize(
    ("stock", "limit"),
    [(DummyVecEnv, None), (DummyVecEnv, 7), (partial(SubprocVecEnv, start_method=START_METHOD), None)],
    ids=["dummy", "truncated", "subproc"],
)
def test_the_batch_equals_a_stock_vec_env_of_single_matches(game, stock, limit):
    options = {"opponent": "heuristic", "reward": "goals"} | ({"half_length": 1} if game == "football" else {})
    options["max_episode_steps"] = limit
    ours, theirs = sb3(game, 2, **options), stock([partial(single, game, **options)] * 2)
    assert ours.seed(3) == theirs.seed(3)
    assert np.array_equal(ours.reset(), theirs.reset())
    rng, endings = np.random.default_rng(0), 0
    for _ in range(45):
        assert np.array_equal(get_action_masks(ours), get_action_masks(theirs))
        actions = sample(ours.action_masks(), rng)
        (*mine, infos), (*model, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(mine, model)
        for row in np.flatnonzero(mine[2]):
            np.testing.assert_equal(infos[row], their_infos[row])
            assert limit or infos[row]["TimeLimit.truncated"] is False
            endings += 1
    theirs.close()
    assert endings >= 4


@both_games
def test_seed_and_options_take_effect_at_the_next_reset_and_once(game):
    source, env, twin = aec(game), sb3(game, 2, seat=0), sb3(game, 2, seat=0)
    source.reset(seed=0)
    while source.agent_selection != "player_0":
        source.step(source.last()[0]["action_mask"].argmax())
    for each in env, twin:
        each.seed(1)
        each.reset()
    env.seed(8)
    env.set_options([{}, {"position": source.position()}])
    actions = env.action_masks().argmax(axis=1)
    assert np.array_equal(env.step(actions)[0], twin.step(actions)[0])
    twin.seed(8)
    assert np.array_equal(env.reset(), [twin.reset()[0], source.last()[0]["observation"]])
    assert np.array_equal(env.reset(), twin.reset())

    for options, cause in ([{}, {"position": {}}], "lacks the key"), ([{}], "must have 2 entries"):
        with pytest.raises(InputError, match=cause):
            env.set_options(options)
    assert np.array_equal(env.reset(), twin.reset())


@both_games
def test_attributes_and_methods(game):
    env = sb3(game, 3, render_mode="ansi")
    env.reset()
    assert is_masking_supported(env)
    assert env.get_attr("render_mode", [0, 2]) == ["ansi"] * 2
    assert np.array_equal(env.env_method("action_masks", indices=1), env.action_masks()[1:2])
    assert env.env_is_wrapped(gymnasium.Wrapper) == [False] * 3
    assert not env.has_attr("nothing")
    with pytest.raises(AttributeError):
        env.get_attr("nothing")
    with pytest.raises(AttributeError, match="no method 'nothing'"):
        env.env_method("nothing")
    env.set_attr("label", 5)
    assert env.get_attr("label") == [5] * 3
    with pytest.raises(InputError, match="for all or for none"):
        env.set_attr("label", 6, indices=0)


@pytest.mark.parametrize("name", ["oponent", "opponents", "Opponent", "seet", "rewards", "period"])
def test_a_misspelt_option_is_refused(name):
    env = VecMonitor(sb3("hockey", 2))
    stock = DummyVecEnv([lambda: single("hockey").unwrapped])
    for change in env.set_attr, partial(env.env_method, "set_wrapper_attr"), stock.set_attr:
        with pytest.raises(InputError, match=f"no option '{name}'; did you mean"):
            change(name, "heuristic")
    assert env.env_method("set_wrapper_attr", name, "heuristic", force=False) == [False] * 2
    assert not env.has_attr(name)
    assert env.env_method("set_wrapper_attr", "seat", 1, force=False) == [True] * 2
    assert env.get_attr("seat") == [1] * 2


@pytest.mark.parametrize("way", ["set_attr", "env_method", "stock env_method"])
def test_a_curriculum_changes_the_opponent(way):
    env = VecMonitor(DummyVecEnv([partial(single, "hockey")] * 4) if way.startswith("stock") else sb3("hockey", 4))
    change = env.set_attr if way == "set_attr" else partial(env.env_method, "set_wrapper_attr")
    change("opponent", "heuristic")
    assert env.get_attr("opponent") == ["heuristic"] * 4
    model = sb3("hockey", 4, opponent="heuristic")
    for each in env, model:
        each.seed(0)
    assert np.array_equal(env.reset(), model.reset())
    for _ in range(20):
        actions = model.action_masks().argmax(axis=1)
        assert np.array_equal(env.step(actions)[0], model.step(actions)[0])


@pytest.mark.parametrize("kind", [DQN, PPO, EvalCallback])
def test_what_ignores_the_masks_is_told_the_ways_out(kind):
    env = VecMonitor(sb3("hockey", 16))
    if kind is EvalCallback:
        model, callback = learner("batch", "hockey"), EvalCallback(env, n_eval_episodes=64, eval_freq=1)
    else:
        model, callback = kind("MlpPolicy", env, seed=0, **{"buffer_size": 1000} if kind is DQN else {}), None
    with pytest.raises(InputError, match=r'MaskablePPO, MaskableEvalCallback.*illegal="forfeit"'):
        model.learn(1000, callback)


def mean_reward(model, game, episodes):
    """Against random play. The environment raises if the evaluation forgets a mask."""
    env = VecMonitor(sb3(game, episodes))
    env.seed(10**6)
    return evaluate_policy(model, env, episodes)[0]


def learner(name, game):
    env = single(game, reward="goals", illegal="raise") if name == "single" else sb3(game, 32, reward="goals")
    steps = 512 if name == "single" else 16
    return MaskablePPO("MlpPolicy", env, n_steps=steps, batch_size=128, learning_rate=3e-3, seed=0, **SHORT_SIGHT)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["single", "batch"])
def test_stock_maskable_ppo_learns_hockey(name):
    """Random play gets 0 ± 0.05, and this learner about 0.5."""
    assert mean_reward(learner(name, "hockey").learn(4096), "hockey", 1000) > 0.25


@both_games
def test_the_benchmarks_baseline_trains(game):
    model = tutorial_model(make_game(game, **SHORT[game]), n_steps=512, batch_size=128, learning_rate=2e-3)
    before = model.policy.parameters_to_vector()
    after = model.learn(512).policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).any()


def test_the_benchmarks_baseline_pays_the_result_to_the_player_who_moved_last():
    env, rng, rewards = (
        BothSides(aec("hockey")),
        np.random.default_rng(0),
        [],
    )
    for seed in range(4):
        env.reset(seed=seed)
        ended = False
        while not ended:
            mover = env.table.possible_agents.index(env.table.agent_selection)
            _, reward, ended, _, _ = env.step(sample(env.action_masks(), rng))
        score = env.table.position()["score"]
        assert reward == np.sign(score[mover] - score[1 - mover])
        rewards.append(reward)
    assert any(rewards)
