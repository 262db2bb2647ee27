"""`sb3_policy` under stock MaskablePPO."""

import base64
import copy
import io
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from bordsport.agents import SB3VecEnv, load_agent, match, sb3_policy
from bordsport.agents.loading import as_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.games import GAMES
from bordsport.envs.hockey.game import Hockey
from tests.envs.adapters.seats import SHORT, sample, sb3, single
from tests.envs.football.varied import SMALL, SPARSE

MANUAL = Path(__file__).parents[3] / "docs" / "environments.md"

pytestmark = pytest.mark.filterwarnings("ignore:Training and eval env")
both_games = pytest.mark.parametrize("game", GAMES)


class Subclass(sb3_policy("hockey")):
    pass


class Variant(Hockey):
    pass


def learner(policy, envs, **settings):
    policy = sb3_policy(policy, **SHORT[policy]) if isinstance(policy, str) else policy
    return MaskablePPO(policy, envs, **{"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0} | settings)


def positions(game, **options):
    """Observations and masks from all stages of short matches."""
    envs, rng, met = sb3(game, 8, **options), np.random.default_rng(0), []
    envs.seed(0)
    observations = envs.reset()
    for _ in range(30):
        met.append((observations, envs.action_masks() > 0))
        observations = envs.step(sample(envs.action_masks(), rng))[0]
    return tuple(map(np.concatenate, zip(*met, strict=True)))


def best(player, observations, masks=None):
    return player.predict(observations, action_masks=masks, deterministic=True)[0]


@pytest.mark.slow
def test_the_manuals_sample_learns_football(tmp_path, monkeypatch):
    """Cut short. A new network already beats random play, so only `heuristic` shows what it has learnt."""
    monkeypatch.chdir(tmp_path)
    (block,) = re.findall(r'```python title="slow"\n([^`]*sb3_policy[^`]*)```', MANUAL.read_text(encoding="utf-8"))
    for full, small in ("4_500_000", "250_000"), ("games=1000", "games=2, jobs=1"):
        assert full in block
        block = block.replace(full, small)
    exec(block, names := {})
    assert names["result"].forfeits == (0, 0)

    envs = VecMonitor(SB3VecEnv("football", 64, opponent="heuristic", reward="goals", backend="numba"))
    goal_differences = []
    for model in learner(sb3_policy("football"), envs), MaskablePPO.load("football.zip"):
        envs.seed(10**6)
        goal_differences.append(evaluate_policy(model, envs, 64, deterministic=False)[0])
    before, after = goal_differences
    assert after > before + 1  # about -5.8 and -3.0, over 64 matches each


def test_it_learns_hockey():
    """Random play scores 0.5 ± 0.03."""
    envs = sb3("hockey", 64, reward="goals")
    model = learner("hockey", envs, n_steps=16, batch_size=128, learning_rate=0.005, gae_lambda=0.6).learn(16_384)
    assert match(envs.game, model, "random", games=1000, seed=10**6, jobs=1).score > 0.65


@both_games
def test_its_methods_agree_on_one_distribution(game):
    policy, (observations, masks) = learner(game, sb3(game, 1)).policy, positions(game)
    seen = torch.as_tensor(observations)
    actions, values, log_probabilities = policy(seen, action_masks=masks)
    distribution = policy.get_distribution(seen, masks)
    assert masks[np.arange(len(masks)), actions].all()
    assert not distribution.distribution.probs[~masks].any()
    expected = values, log_probabilities, distribution.entropy()
    torch.testing.assert_close(policy.evaluate_actions(seen, actions, torch.as_tensor(masks).float()), expected)
    torch.testing.assert_close(distribution.log_prob(actions), log_probabilities)
    torch.testing.assert_close(policy.predict_values(seen), values)


def test_actions_are_drawn_by_their_probabilities():
    model, (observations, masks) = learner("football", sb3("football", 1)), positions("football")
    row = (masks.sum(axis=1) > 20).argmax()
    drawn, _ = model.predict(observations[[row] * 2000], action_masks=masks[[row] * 2000])
    shares = model.policy.get_distribution(torch.as_tensor(observations[[row]])).distribution.probs[0].detach()
    np.testing.assert_allclose(np.bincount(drawn, minlength=len(shares)) / 2000, shares, atol=0.05)


@both_games
def test_predict_takes_one_or_many_with_or_without_masks(game):
    model, (observations, masks) = learner(game, sb3(game, 1)), positions(game)
    actions = best(model, observations, masks)
    assert np.array_equal(best(model, observations), actions)
    assert np.array_equal(best(model, observations.astype(float), masks.tolist()), actions)
    assert best(model, observations[9]).shape == ()
    assert best(model, observations[9]) == best(model, observations[9], masks[9])
    last = np.arange(masks.shape[1]) == np.flatnonzero(masks[9])[-1]
    assert best(model, observations[9], last) == last.argmax()
    assert best(model, observations[9], np.zeros_like(last)) == 0
    with pytest.raises(InputError, match=r"expected action masks \[240, "):
        best(model, observations, masks[0])


@both_games
@pytest.mark.parametrize("use_masking", [True, False])
@pytest.mark.parametrize("with_mask", [False, True])
def test_an_update_sees_the_probabilities_that_were_played(game, with_mask, use_masking):
    envs = sb3(game, 4, mask_in_observation=with_mask, max_episode_steps=5)
    model = learner(game, envs, learning_rate=0).learn(64, use_masking=use_masking)
    assert dict(model.logger.name_to_value)["train/approx_kl"] < 1e-6  # The log itself gives 0 for a missing key.
    assert match(envs.game, model, "random", games=2, jobs=1).forfeits == (0, 0)


@both_games
def test_a_seed_fixes_the_run(game):
    runs = [learner(game, sb3(game, 2), seed=seed).learn(32).policy.parameters_to_vector() for seed in (1, 1, 2)]
    assert np.array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])


@both_games
def test_a_single_env_with_an_evaluation_callback(game, tmp_path):
    callback = MaskableEvalCallback(VecMonitor(sb3(game, 2)), eval_freq=8, best_model_save_path=tmp_path, verbose=0)
    learner(game, single(game, illegal="raise")).learn(8, callback)
    assert abs(callback.best_mean_reward) <= 1
    assert match(sb3(game, 1).game, tmp_path / "best_model.zip", "random", games=2, jobs=1).forfeits == (0, 0)


@both_games
def test_what_is_saved_or_copied_plays_the_same(game, tmp_path):
    model = learner(game, sb3(game, 2), policy_kwargs={"width": 10}).learn(16)
    model.save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy.pt")
    observations, masks = positions(game)
    actions = best(model, observations, masks)
    loaded = MaskablePPO.load(tmp_path / "model.zip", sb3(game, 3))
    policies = sb3_policy(game).load(tmp_path / "policy.pt"), pickle.loads(pickle.dumps(model.policy))
    for policy in (loaded.policy, copy.deepcopy(model.policy), *policies):
        assert policy.network.width == 10
        assert np.array_equal(best(policy, observations, masks), actions)
    for agent in load_agent(tmp_path / "model.zip", game), as_agent(model, make_game(game)):
        assert np.array_equal(agent.act(observations, masks), actions)
    assert (loaded.learn(24).policy.parameters_to_vector() != model.policy.parameters_to_vector()).any()


@pytest.mark.slow
def test_a_fresh_process_loads_it_with_its_board(tmp_path):
    envs = sb3("football", 2, board=SMALL)
    model = learner(sb3_policy(envs.game), envs).learn(16)
    model.save(tmp_path / "model.zip")
    observations, _ = positions("football", board=SMALL)
    np.save(tmp_path / "seen.npy", observations)
    script = (
        "import numpy, sb3_contrib; model = sb3_contrib.MaskablePPO.load('model.zip');"
        "print(model.predict(numpy.load('seen.npy'), deterministic=True)[0].tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True).stdout
    assert json.loads(printed) == best(model, observations).tolist()


def test_a_file_holds_a_public_name_and_plain_data(tmp_path):
    """Later releases must open it. Never change what is expected here, nor the default width."""
    model = learner(sb3_policy("hockey", periods=2), sb3("hockey", 1))
    model.save(tmp_path / "model.zip")
    with ZipFile(tmp_path / "model.zip") as archive:
        data = json.loads(archive.read("data"))
    pickles = {key: base64.b64decode(part[":serialized:"]) for key, part in data.items() if ":serialized:" in str(part)}
    assert [key for key in pickles if b"bordsport" in pickles[key]] == ["policy_class"]

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            if (module, name) == ("functools", "partial"):
                return super().find_class(module, name)
            return lambda *arguments, **keywords: (module, name, arguments, keywords)

    call = "bordsport.agents", "sb3_policy", ("hockey_v0",), {"architecture": "hockey-mlp-1", "periods": 2}
    assert Reader(io.BytesIO(pickles["policy_class"])).load() == call
    assert model.policy.state_dict()["network.trunk.2.weight"].shape == (24, 24)


def test_the_same_rules_give_the_same_class_and_every_class_pickles():
    kind = sb3_policy("football", board=SMALL)
    assert kind is sb3_policy(make_game("football_v0", board=SMALL.to_data())) is not sb3_policy("football")
    assert pickle.loads(pickle.dumps(kind)) is kind
    for kind in Subclass, sb3_policy(Variant()):
        assert pickle.loads(pickle.dumps(kind)) is kind is not sb3_policy("hockey")


def test_as_an_agent_it_takes_the_rules_of_the_match_and_follows_its_training():
    model = learner("football", sb3("football", 4), learning_rate=0.1)
    rules = {"board": SMALL, "advanced": False}
    agent, (observations, masks) = as_agent(model, make_game("football", **rules)), positions("football", **rules)
    before = agent.act(observations, masks)
    model.env.set_attr("opponent", model)
    model.learn(64)
    twin = learner(sb3_policy("football", **rules), sb3("football", 1, **rules))
    twin.set_parameters(model.get_parameters())
    assert np.array_equal(agent.act(observations, masks), best(twin, observations, masks))
    assert not np.array_equal(agent.act(observations, masks), before)


@pytest.mark.parametrize(("ours", "theirs"), [(None, SMALL), (SMALL, None)])
def test_a_board_of_another_size_is_refused(ours, theirs):
    with pytest.raises(InputError, match=r"this is a board of .* give sb3_policy the env's rule options"):
        learner(sb3_policy("football", board=ours), sb3("football", 2, board=theirs)).learn(16)


@pytest.mark.parametrize(("ours", "theirs"), [(None, SPARSE), (SPARSE, None)])
def test_a_saved_model_refuses_to_train_on_a_board_with_other_lines(ours, theirs, tmp_path):
    learner(sb3_policy("football", board=ours), sb3("football", 2, board=ours)).learn(16).save(tmp_path / "model.zip")
    model = MaskablePPO.load(tmp_path / "model.zip", sb3("football", 2, board=theirs))
    before = model.policy.parameters_to_vector()
    with pytest.raises(InputError, match="masks are not those of the policy's rules and board"):
        model.learn(16)
    assert np.array_equal(model.policy.parameters_to_vector(), before)


def test_it_trains_under_narrower_masks_if_the_observation_has_the_envs_own():
    envs = sb3("hockey", 4, mask_in_observation=True)
    by_the_rules = envs.action_masks
    envs.action_masks = lambda: np.eye(7, dtype=np.int8)[by_the_rules().argmax(axis=1)]
    model = learner("hockey", envs).learn(32)
    assert dict(model.logger.name_to_value)["train/entropy_loss"] == 0


@pytest.mark.parametrize(("game", "rules"), [("football", {"advanced": False}), ("hockey", {"periods": 5})])
def test_other_rule_options_matter_only_without_masks(game, rules):
    """The features read them from the observation."""
    observations, masks = positions(game, **rules)
    right, other = (learner(policy, sb3(game, 2, **rules)) for policy in (sb3_policy(game, **rules), sb3_policy(game)))
    assert np.array_equal(best(other, observations, masks), best(right, observations, masks))
    with pytest.raises(InputError, match="other rules than the policy's: give sb3_policy the env's rule options"):
        best(other, observations)


@pytest.mark.parametrize(("game", "rules"), [("football", {"half_length": 60}), ("hockey", {"periods": 5})])
def test_it_trains_on_matches_of_any_length(game, rules):
    model = learner(sb3_policy(game), sb3(game, 2, **rules))
    before = model.policy.parameters_to_vector()
    assert 0 < abs(model.learn(16).policy.parameters_to_vector() - before).max() < 1


@both_games
def test_only_rewards_may_be_normalised(game):
    with pytest.raises(InputError, match=r"VecNormalize\(norm_obs=False\)"):
        learner(game, VecNormalize(sb3(game, 2))).learn(16)
    model = learner(game, VecNormalize(sb3(game, 2), norm_obs=False)).learn(16)
    assert match(sb3(game, 1).game, model, "random", games=2, jobs=1).forfeits == (0, 0)


@pytest.mark.parametrize(
    ("game", "options", "keywords", "cause"),
    [
        ("hockey", {}, {}, "the policy is for hockey"),
        ("football", {"observation": "scaled"}, {}, 'observation="flat"'),
        ("football", {"observation": "planes", "mask_in_observation": True}, {}, 'observation="flat"'),
        ("football", {}, {"net_arch": [64]}, "are width, .* not net_arch"),
        ("football", {}, {"width": 0}, "width must be a whole number"),
        ("football", {}, {"architecture": "later"}, "must be one of 'football-scorer-1'"),
    ],
)
def test_what_it_cannot_take_is_refused_at_once(game, options, keywords, cause):
    with pytest.raises(InputError, match=cause):
        learner(game, SB3VecEnv("football", 2, **options), policy_kwargs=keywords)
