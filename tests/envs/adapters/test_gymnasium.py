"""Gymnasium's contracts, for one match and for a batch."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from bordsport.envs import InputError
from bordsport.envs.adapters.gym import BatchEnv
from tests.envs.adapters.seats import aec, goals, sample, single, vector

BRIEF = {"hockey": {}, "football": {"half_length": 1}}


@pytest.mark.filterwarnings("ignore:action .* is illegal")
@pytest.mark.parametrize("opponent", ["random", "heuristic"])
def test_check_env(game, opponent):
    check_env(single(game, opponent=opponent).unwrapped, skip_render_check=True)


def test_the_info_has_the_mask_the_seat_and_the_goals(game):
    env, rng, seats = single(game, opponent="heuristic"), np.random.default_rng(0), set()
    for seed in range(2, 7):
        (observation, info), ended = env.reset(seed=seed), False
        while not ended:
            assert np.array_equal(info["action_mask"], env.unwrapped.action_masks())
            assert env.unwrapped.position()["to_move"] == info["seat"]
            observation, _, ended, _, info = env.step(sample(info["action_mask"], rng))
        assert [info["goals_for"], info["goals_against"]] == goals(game, observation)
        assert info["forfeit"] is False
        seats.add(info["seat"])
    assert seats == {0, 1}


def test_a_random_seat_is_fair(game):
    assert vector(game, 2000).reset(seed=0)[1]["seat"].mean() == pytest.approx(0.5, abs=0.04)


@pytest.mark.filterwarnings("ignore:action .* is illegal")
@pytest.mark.parametrize("limit", [-1, 1, 7])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_each_autoreset_mode_equals_sync_vector_env(game, mode, limit):
    options = BRIEF[game] | {"reward": "goals", "max_episode_steps": limit, "disable_env_checker": True}
    ours = vector(game, 3, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: single(game, **options)] * 3, autoreset_mode=mode)
    assert isinstance(ours, BatchEnv)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata["autoreset_mode"] == mode

    def both(method, *args, options=None, **kwargs):
        extras = [{"options": dict(options)} if options else {} for _ in range(2)]
        mine, model = (
            getattr(env, method)(*args, **kwargs, **x) for env, x in zip((ours, theirs), extras, strict=True)
        )
        assert data_equivalence(mine, model, exact=True)
        assert ours.np_random_seed == theirs.np_random_seed
        return mine

    rng, endings = np.random.default_rng(0), 0
    both("reset", seed=5)
    for step in range(50):
        masks = ours.action_masks()
        actions = sample(masks, rng)
        if step == 3:
            actions[1] = masks[1].argmin()
        ended = np.logical_or(*both("step", actions)[2:4])
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            both("reset", options={"reset_mask": ended})
    assert endings >= 6
    both("reset", seed=[9, None, 2])
    both("reset", seed=20, options={"reset_mask": np.array([False, True, True])})
    both("step", sample(ours.action_masks(), rng))


@pytest.mark.filterwarnings("ignore:action .* is illegal")
def test_after_an_ending_the_action_is_ignored_or_a_reset_is_demanded(game):
    def ended_in_row_0(mode):
        env = vector(game, 2, autoreset_mode=mode)
        masks = env.reset(seed=0)[1]["action_mask"]
        _, _, ended, _, infos = env.step([masks[0].argmin(), masks[1].argmax()])
        assert ended.tolist() == infos["forfeit"].tolist() == [True, False]
        return env, [-7, env.action_masks()[1].argmax()]

    env, actions = ended_in_row_0("NextStep")
    _, rewards, ended, _, _ = env.step(actions)
    assert (rewards[0], ended[0]) == (0, False)
    env, actions = ended_in_row_0(AutoresetMode.DISABLED)
    with pytest.raises(RuntimeError, match="match 0 is over"):
        env.step(actions)


def test_a_bad_reset_of_a_batch_is_named(game):
    env = vector(game, 2)
    for given, cause in [
        ({"seed": [1]}, "a list of 2 seeds"),
        ({"options": {"reset_mask": [0, 1]}}, "reset_mask must be 2 booleans"),
        ({"options": {"reset_mask": np.zeros(2, bool)}}, "at least one"),
    ]:
        with pytest.raises(InputError, match=cause):
            env.reset(**given)
    with pytest.raises(InputError, match="autoreset_mode must be one of 'NextStep', 'SameStep', 'Disabled'"):
        vector(game, 2, autoreset_mode="never")


def test_a_vector_wrapper_counts_the_rewards(game):
    rules = {"half_length": 15} if game == "football" else {}  # This is long enough for goals.
    env, rng = (
        RecordEpisodeStatistics(vector(game, 8, opponent="heuristic", reward="goals", **rules)),
        np.random.default_rng(0),
    )
    infos = env.reset(seed=0)[1]
    returns, margins = [], []
    while len(returns) < 8:
        infos = env.step(sample(infos["action_mask"], rng))[4]
        if "episode" in infos:
            returns += infos["episode"]["r"][infos["_episode"]].tolist()
            margins += (infos["goals_for"] - infos["goals_against"])[infos["_episode"]].tolist()
    assert returns == margins
    assert any(returns)


@pytest.mark.slow
def test_async_vector_env_runs_in_fresh_processes(game):
    options = {"opponent": "heuristic"}
    ours = vector(game, 2, **options)
    theirs = vector(game, 2, vectorization_mode="async", vector_kwargs={"context": "spawn"}, **options)
    try:
        assert data_equivalence(ours.reset(seed=0), theirs.reset(seed=0))
        actions = np.argmax(theirs.call("action_masks"), axis=1)
        assert data_equivalence(ours.step(actions), theirs.step(actions))
    finally:
        theirs.close()


def test_a_position_can_begin_a_match_against_an_opponent(game):
    source = aec(game)
    source.reset(seed=0)
    position = source.position()
    env = single(game, seat=position["to_move"])
    observation, _ = env.reset(options={"position": position})
    assert env.unwrapped.position() == position
    assert np.array_equal(observation, source.last()[0]["observation"])
