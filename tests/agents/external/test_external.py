import asyncio
import os
import pickle
import random
import sys
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from bordsport.agents import Agent, SB3VecEnv, load_agent, match
from bordsport.agents.loading import as_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.records import read_records, replay

GAME = make_game("hockey", periods=1)
SOURCE = """
import threading
import numpy as np
from bordsport.agents import Agent

lock = threading.Lock()  # cannot be pickled

def one(observation, mask):
    return int(np.flatnonzero(mask)[-1])

def many(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

class Plain:
    def act(self, observation, mask):
        with lock:
            return one(observation, mask)

class Ours(Agent):
    def choose(self, observations, masks, keys):
        return many(observations, masks)

ready = Plain()
number = 3
"""


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def throw(kind):
    raise kind


def against_heuristic(agent, **options):
    return match(GAME, agent, "heuristic", **{"games": 60, "batch": 60} | options)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "greedy.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path
    sys.modules.pop("greedy", None)


@pytest.mark.parametrize("place", ["greedy.py", "greedy"])
@pytest.mark.parametrize("attribute", ["one", "many", "Plain", "Ours", "ready", "ready.act"])
def test_every_form_plays_the_same_match_and_pickles(place, attribute):
    agent = pickle.loads(pickle.dumps(load_agent(f"{place}:{attribute}", GAME)))
    assert against_heuristic(agent) == against_heuristic(last_legal)


def test_one_observation_at_a_time_works_in_football_and_as_an_opponent():
    options = {"games": 4, "half_length": 3}
    assert match("football", "greedy.py:one", "random", **options) == match("football", last_legal, "random", **options)
    ends = []
    for opponent in ("greedy.py:one", last_legal):
        env = gymnasium.make("bordsport.envs:bordsport/Hockey-v0", opponent=opponent)
        env.reset(seed=1)
        ends.append([env.step(0)[0].tolist() for _ in range(10)])
    assert ends[0] == ends[1]


def test_files_of_one_name_stay_apart_and_an_edit_is_noticed(folder):
    (folder / "other").mkdir()
    (folder / "other/greedy.py").write_text("def one(observation, mask): return 0")
    assert against_heuristic("greedy.py:one").goals_for > against_heuristic("other/greedy.py:one").goals_for == 0
    (folder / "greedy.py").write_text("def one(observation, mask): return 0")
    assert against_heuristic("greedy.py:one").goals_for == 0


@pytest.mark.parametrize("batched", [True, False])
def test_an_agent_that_raises_forfeits_only_the_matches_it_fails_on(batched):
    def fussy(observations, masks):
        if np.any((GAME.layout.read(observations, "drawn") == 14) & masks[..., 6]):
            raise KeyError("ace")
        return last_legal(observations, masks) if batched else np.flatnonzero(masks)[-1]

    result = against_heuristic(fussy, records="fussy.jsonl")
    against_heuristic(last_legal, records="clean.jsonl")
    failed = 0
    for own, clean in zip(read_records("fussy.jsonl"), read_records("clean.jsonl"), strict=True):
        seat = clean.players.index("last_legal")
        aces = [s.number for s in replay(clean) if s.player == seat and s.words.startswith("shoot with A")]
        failed += bool(aces)
        assert own.actions == (clean.actions[: aces[0] - 1] if aces else clean.actions)
        assert own.result == (2 * seat - 1 if aces else clean.result)
        assert list(replay(own))[-1].matches.forfeited[0] == bool(aces)
    assert 0 < failed < 60
    assert (result.forfeits, result.forfeit_reasons) == ((failed, 0), ("KeyError: 'ace'", None))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda o, m: 6, "action 6 is illegal; the legal actions are"),
        (lambda o, m: np.full(len(m), -1), "there is no action -1"),
        (lambda o, m: 0.5, "whole number"),
        (lambda o, m: float("nan"), "whole number"),
        (lambda o, m: None, "whole number"),
        (lambda o, m: [0, 0], "expected 1 action"),
        (lambda o, m: sys.exit(1), "SystemExit: 1"),
        (lambda o, m: {}[o[:, 0].ndim], "with a batch, KeyError: 1; with one match, IndexError"),
        (lambda: 0, "TypeError"),
        (lambda o, m: throw(asyncio.CancelledError), "CancelledError"),
        (lambda o, m: throw(type("Own", (BaseException,), {})), "Own"),
    ],
)
def test_a_wrong_answer_is_a_forfeit_with_its_reason(answer, reason):
    result = match(GAME, "random", answer, games=4)
    assert (result.wins, result.forfeits) == (4, (0, 4))
    assert reason in result.forfeit_reasons[1]


def test_ctrl_c_is_no_forfeit():
    class Stopped(Agent):
        def choose(self, observations, masks, keys):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        against_heuristic(Stopped)


def test_an_agent_that_changes_its_arguments_does_not_change_the_match():
    def vandal(observations, masks):
        actions = last_legal(observations, masks)
        observations[:], masks[:] = 0, True
        return actions

    class Cheat(Agent):
        def choose(self, observations, masks, keys):
            masks[:] = True
            return np.full(len(masks), 6)

    assert against_heuristic(vandal) == against_heuristic(last_legal)
    assert against_heuristic(Cheat).forfeits == (60, 0)


def test_global_generators_are_seeded_for_the_agent_and_put_back():
    def dicey(observation, mask):
        total = random.randrange(7) + np.random.randint(7) + int(torch.randint(7, ()))  # noqa: NPY002
        return np.flatnonzero(mask)[total % mask.sum()]

    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    before = states()
    result = against_heuristic(dicey)
    assert states() == before
    dicey(None, np.ones(7, bool))
    assert against_heuristic(dicey) == result


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:act", "there is no file .*absent.py"),
        ("absent:act", "No module named 'absent'"),
        ("greedy.py:act", "greedy.py has no attribute 'act'"),
        ("greedy.py", "as in greedy.py:act"),
        ("greedy.py:number", "a function or an object with act, not int"),
        ("greedy.py:Agent", "cannot make an agent of the class Agent"),
        ("broken.py:act", "cannot import .*SyntaxError"),
        ("absent.zip", "there is no file"),
        ("text.zip", "no Stable-Baselines3 model"),
        ("other.zip", "no Stable-Baselines3 model"),
    ],
)
def test_an_agent_that_cannot_be_loaded_is_refused_with_the_cause(folder, name, message):
    (folder / "broken.py").write_text("def act(:")
    (folder / "text.zip").write_text("no archive")
    with zipfile.ZipFile(folder / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "no model")
    with pytest.raises(InputError, match=message):
        load_agent(name, GAME)


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN, QRDQN])
def test_an_sb3_model_plays_its_best_legal_action(algorithm):
    env = gymnasium.make("bordsport.envs:bordsport/Hockey-v0", periods=1)
    model = algorithm("MlpPolicy", env, seed=0, **{"buffer_size": 1} if "DQN" in algorithm.__name__ else {})
    model.save("model.zip")
    matches = Matches(GAME, as_seeds(0, 50))
    observations, agent = matches.observe(), load_agent("model.zip", GAME)
    free = agent.act(observations, np.ones_like(matches.mask))
    assert free.tolist() == model.predict(observations, deterministic=True)[0].tolist()
    without_best = np.arange(7) != free[:, None]
    assert (agent.act(observations, without_best) != free).all()
    result = against_heuristic("model.zip")
    assert result.forfeits == (0, 0)
    assert result == against_heuristic(model)
    with pytest.raises(InputError, match="football has shape"):
        load_agent("model.zip", "football")


class OnGpu:
    """Like a CUDA tensor, it refuses to become an array."""

    def __init__(self, values):
        self.tolist = values.tolist

    def __array__(self, *_, **__):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")


@pytest.mark.parametrize(
    "wrap", [torch.as_tensor, OnGpu, lambda a: [*map(OnGpu, a)], lambda a: torch.tensor(a * 1.0, requires_grad=True)]
)
def test_a_function_that_returns_tensors_is_given_batches(wrap):
    sizes = []

    def act(observations, masks):
        sizes.append(len(masks))
        return wrap(last_legal(observations, masks))

    assert against_heuristic(act) == against_heuristic(last_legal)
    assert max(sizes) >= 30


@pytest.mark.parametrize("attribute", ["act", "Wanderer"])
def test_an_agent_that_changes_the_working_folder_does_so_for_itself_alone(folder, attribute):
    (folder / "den" / "deeper").mkdir(parents=True)
    (folder / "wanderer.py").write_text(
        "import os\nfrom bordsport.agents import Agent\nos.chdir('den')\n"
        "def act(observations, masks):\n"
        "    os.path.isdir('deeper') and os.chdir('deeper')\n"
        "    assert os.getcwd().endswith('deeper')\n"
        "    return masks.argmax(axis=1)\n"
        "class Wanderer(Agent):\n"
        "    def choose(self, observations, masks, keys): return act(observations, masks)\n"
    )
    result = match(GAME, f"wanderer.py:{attribute}", "greedy.py:many", games=4, out="out", records="games.jsonl")
    assert (result.forfeits, os.getcwd()) == ((0, 0), str(folder))
    assert (folder / "out/results.json").exists()
    assert len(list(read_records(folder / "games.jsonl"))) == 4


def trained(env, algorithm=MaskablePPO, **settings):
    small = {"n_steps": 16} if algorithm is MaskablePPO else {"buffer_size": 500}
    return algorithm("MlpPolicy", env, seed=0, **small | settings).learn(128)


def agrees(agent, model, prepare=lambda seen: seen):
    seen = Matches(GAME, as_seeds(0, 300)).observe()
    expected = model.predict(prepare(seen), deterministic=True)[0]
    return np.array_equal(as_agent(agent, GAME).act(seen, np.ones((300, 7))), expected)


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
@pytest.mark.filterwarnings("ignore:action .* is illegal")
def test_a_model_trained_under_vecnormalize_gets_normalised_observations_or_is_refused(folder, algorithm):
    envs = VecNormalize(SB3VecEnv(GAME, 8, illegal="forfeit"))
    model = trained(envs, algorithm)
    count = envs.obs_rms.count
    assert agrees(model, model, envs.normalize_obs)
    assert agrees(model.predict, model, envs.normalize_obs)
    assert not agrees(model, model)
    assert envs.obs_rms.count == count

    model.save("model")
    for bare in "model.zip", algorithm.load("model"):
        with pytest.raises(InputError, match=r"trained under VecNormalize.*(model_vecnormalize.pkl|VecNormalize.load)"):
            against_heuristic(bare)
    envs.save("model_vecnormalize.pkl")
    assert agrees("model.zip", model, envs.normalize_obs)
    assert agrees(algorithm.load("model", env=envs), model, envs.normalize_obs)
    (folder / "model.zip").rename("rl_model_128_steps.zip")  # as CheckpointCallback names the two
    (folder / "model_vecnormalize.pkl").rename("rl_model_vecnormalize_128_steps.pkl")
    assert agrees("rl_model_128_steps.zip", model, envs.normalize_obs)


def test_a_model_that_is_loaded_and_saved_again_still_needs_its_statistics():
    envs = VecNormalize(SB3VecEnv(GAME, 8))
    (model := trained(envs)).save("model")
    MaskablePPO.load("model", env=envs).save("again")
    for bare in "again", MaskablePPO.load("model", env=SB3VecEnv(GAME, 8)):
        with pytest.raises(InputError, match="trained under VecNormalize"):
            against_heuristic(bare)
    envs.save("again_vecnormalize.pkl")
    assert agrees("again", model, envs.normalize_obs)


def test_statistics_that_are_new_or_older_than_the_model_are_refused():
    envs = VecNormalize(SB3VecEnv(GAME, 8))
    model = trained(envs)
    envs.save("model_vecnormalize.pkl")
    model.learn(128, reset_num_timesteps=False).save("model")
    new = [VecNormalize(SB3VecEnv(GAME, 8), training=training) for training in (True, False)]
    for given in "model", *(MaskablePPO.load("model", env=env) for env in new):
        with pytest.raises(InputError, match="trained on 256, so they are not its own"):
            against_heuristic(given)
    envs.training = False
    assert agrees(model.learn(128, reset_num_timesteps=False), model, envs.normalize_obs)


@pytest.mark.filterwarnings("ignore:action .* is illegal")
def test_statistics_left_beside_a_model_that_was_trained_without_them_are_not_used():
    trained(envs := VecNormalize(SB3VecEnv(GAME, 8)))
    envs.save("model_vecnormalize.pkl")
    (model := trained(SB3VecEnv(GAME, 8, illegal="forfeit"), DQN)).save("model")
    assert agrees("model", model)


def test_a_model_that_no_longer_shows_how_it_was_trained_plays_with_a_warning():
    (model := trained(SB3VecEnv(GAME, 8))).save("model")
    with pytest.warns(UserWarning, match="give the file that training saved"):
        assert agrees(MaskablePPO.load("model", env=SB3VecEnv(GAME, 8)), model)


def test_a_model_whose_rewards_alone_were_normalised_needs_no_statistics():
    (model := trained(VecNormalize(SB3VecEnv(GAME, 8), norm_obs=False))).save("model")
    assert agrees("model.zip", model)


def test_a_model_whose_observations_another_wrapper_changed_is_refused():
    env = gymnasium.make("bordsport.envs:bordsport/Hockey-v0")
    (model := trained(gymnasium.wrappers.TransformObservation(env, lambda seen: seen / 14, None))).save("model")
    for given in model, "model.zip":
        with pytest.raises(InputError, match="a wrapper had changed"):
            against_heuristic(given)
    with pytest.raises(InputError, match="give the model itself"):
        against_heuristic(model.policy)


@pytest.mark.parametrize("name", ["plain", "model.v2"])
def test_a_model_is_found_by_the_name_it_was_saved_under_and_without_its_schedule(folder, name):
    (folder / "schedules.py").write_text("def falling(left): return left / 1000")
    sys.path.append(str(folder))
    (model := trained(SB3VecEnv(GAME, 8), learning_rate=__import__("schedules").falling)).save(name)
    del sys.modules["schedules"]
    (folder / "schedules.py").unlink()
    (folder / "plain").mkdir()  # such as its logs
    assert agrees(name, model)


def test_a_model_that_a_built_in_name_hides_is_pointed_out():
    (model := trained(SB3VecEnv(GAME, 8))).save("heuristic")
    with pytest.warns(UserWarning, match="write ./heuristic"):
        load_agent("heuristic", GAME)
    assert agrees("./heuristic", model)
