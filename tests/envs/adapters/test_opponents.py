"""Self-play without an opponent, and mixes of opponents."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from bordsport.agents import load_agent
from bordsport.envs import InputError
from tests.envs.adapters.seats import SHORT, aec, sample, sb3, single, vector


@pytest.mark.parametrize("reward", ["win", "goals"])
def test_without_an_opponent_each_step_is_one_decision_of_the_aec_env(game, reward):
    options = {"reward": reward} | ({"half_length": 10} if game == "football" else {})
    envs, env, paid = vector(game, 3, opponent=None, **options), aec(game, **options), []
    agent, ended = load_agent("heuristic", envs.unwrapped.game), np.zeros(3, bool)
    observations, infos = envs.reset(seed=10)
    env.reset(seed=12)
    while not ended[2]:
        shown, mover = env.last()[0], env.agent_selection
        assert mover == f"player_{infos['seat'][2]}"
        assert np.array_equal([*observations[2], *infos["action_mask"][2]], np.concatenate([*shown.values()]))
        assert infos["goals_for"][2] == env.position()["score"][infos["seat"][2]]
        actions = agent.act(observations, infos["action_mask"])
        observations, rewards, ended, _, infos = envs.step(actions)
        env.step(actions[2])
        assert (rewards[2], ended[2]) == (env.rewards[mover], env.terminations[mover])
        paid.append(rewards[2])
    assert any(paid)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("opponent", [None, "heuristic=2,random"])
def test_the_batch_equals_single_envs(game, opponent, mode):
    options = {"opponent": opponent, "mask_in_observation": True, "observation": "scaled"}
    ours = vector(game, 3, autoreset_mode=mode, **options)
    theirs = vector(game, 3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options)
    rng = np.random.default_rng(0)
    np.testing.assert_equal(ours.reset(seed=1), theirs.reset(seed=1))
    for _ in range(70):
        actions = sample(ours.unwrapped.action_masks(), rng)
        mine, model = ours.step(actions), theirs.step(actions)
        finals = [step[4].pop("final_obs", np.array([])).tolist() for step in (mine, model)]
        assert data_equivalence(*finals)
        np.testing.assert_equal(mine, model)


def test_a_forfeit_in_self_play_costs_the_side_that_acted():
    envs = vector("hockey", 8, opponent=None)
    assert set(envs.reset(seed=0)[1]["seat"]) == {0, 1}
    with pytest.warns(UserWarning, match="illegal"):
        assert envs.step(np.full(8, 6))[1].tolist() == [-1] * 8


def test_what_needs_an_opponent_is_refused_without_one():
    with pytest.raises(InputError, match="none to choose"):
        vector("hockey", 2, opponent=None, seat=0)
    with pytest.raises(InputError, match=r"gymnasium\.make_vec"):
        sb3("hockey", 2, opponent=None)
    for first, then in (None, "random"), ("random", None):
        with pytest.raises(InputError, match="is fixed"):
            vector("hockey", 2, opponent=first).unwrapped.opponent = then


def idle(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize(
    "mix",
    [
        "heuristic=3, random",
        ["heuristic=3", "random"],
        {"heuristic": 0.75, "random": 0.25, "ppo": 0},
        [(load_agent("heuristic", "hockey", **SHORT["hockey"]), 6), ("random", 2)],
    ],
)
def test_each_match_meets_one_opponent_of_the_mix_by_its_weight(mix):
    def played(opponent):
        envs = vector("hockey", 2000, opponent=opponent)
        infos = envs.reset(seed=0)[1]
        for _ in range(8):
            observations, *_ = envs.step(np.zeros(2000, int))
        return observations, infos.get("opponent")

    observations, places = played(mix)
    assert places.mean() == pytest.approx(0.25, abs=0.04)
    assert np.array_equal(observations, np.where(places[:, None], played("random")[0], played("heuristic")[0]))


def test_a_new_mix_holds_from_each_next_match():
    envs = sb3("hockey", 40, opponent=["heuristic", "random"], seat=0)
    envs.seed(0)
    envs.reset()
    for _ in range(3):
        envs.set_attr("opponent", {idle: 1})
    conceded = []
    while len(conceded) < 80:
        conceded += [info["goals_against"] for info in envs.step(np.zeros(40, int))[3] if info]
    assert sum(conceded[:20]) > 0 == sum(conceded[40:])


@pytest.mark.parametrize(
    ("mix", "cause"),
    [("random=-1", "weight of random"), ([], "from 1 to 30"), ("self", "opponent=None"), ("random,pele", "'pele'")],
)
def test_a_bad_mix_is_refused(mix, cause):
    with pytest.raises(InputError, match=cause):
        single("hockey", opponent=mix)


def test_a_path_with_a_comma_is_one_opponent(tmp_path):
    (file := tmp_path / "a,b=1.py").write_text("act = lambda seen, mask: 0", encoding="utf-8")
    assert "opponent" not in single("hockey", opponent=f"{file}:act").reset(seed=0)[1]


def test_an_opponent_keeps_its_place_when_another_has_the_weight_0():
    for mix, place in ("random=0,heuristic", 1), ("random,heuristic=0", 0):
        assert single("hockey", opponent=mix).reset(seed=0)[1]["opponent"] == place
