"""Observations as learners want them."""

import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from bordsport.agents import load_agent, match
from bordsport.agents.loading import as_agent
from bordsport.envs import InputError, encode, make_game
from bordsport.envs.football.planes import EVERYWHERE, ON_POINTS
from tests.envs.adapters.seats import SHORT, aec, sample, sb3, single, vector

FORMS = [("hockey", "flat"), ("hockey", "scaled"), ("football", "flat"), ("football", "scaled"), ("football", "planes")]
each_form = pytest.mark.parametrize(("name", "form"), FORMS)


def whole_matches(name):
    """Observations of default matches between heuristics."""
    envs = vector(name, 8, opponent=None, **{key: make_game(name).options()[key] for key in SHORT[name]})
    agent, (observations, infos), found = load_agent("heuristic", envs.unwrapped.game), envs.reset(seed=0), []
    for _ in range(350):
        found.append(observations)
        observations, *_, infos = envs.step(agent.act(observations, infos["action_mask"]))
    return np.concatenate(found)


@each_form
def test_every_adapter_gives_the_encoded_observation_within_its_space(name, form):
    options, rng = {"observation": form, "mask_in_observation": True}, np.random.default_rng(0)
    flat, batch, stable = sb3(name, 4), vector(name, 4, autoreset_mode="SameStep", **options), sb3(name, 4, **options)
    flat.seed(0), stable.seed(0)
    plain, shown = flat.reset(), [batch.reset(seed=0)[0], stable.reset()]
    for _ in range(40):
        expected = {"observation": encode(name, plain, form), "action_mask": flat.action_masks()}
        np.testing.assert_equal(shown, [expected] * 2)
        assert batch.observation_space.contains(shown[0])
        actions = sample(flat.action_masks(), rng)
        (plain, _, ended, infos), stepped = flat.step(actions), (batch.step(actions), stable.step(actions))
        shown = [step[0] for step in stepped]
        for row in np.flatnonzero(ended):
            last = encode(name, infos[row]["terminal_observation"], form)
            assert np.array_equal(stepped[0][4]["final_obs"][row]["observation"], last)
            assert np.array_equal(stepped[1][3][row]["terminal_observation"]["observation"], last)


@each_form
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_single_and_aec_envs(name, form):
    check_env(single(name, observation=form, mask_in_observation=True).unwrapped, skip_render_check=True)
    env, flat = aec(name, observation=form), aec(name)
    env.reset(seed=3), flat.reset(seed=3)
    for agent in env.agents:
        assert env.observation_space(agent).contains(env.observe(agent))
        assert np.array_equal(env.observe(agent)["observation"], encode(name, flat.observe(agent)["observation"], form))
    assert env.state_space.contains(env.state())
    assert form == "flat" or env.state_space.contains(np.zeros_like(env.state()))


def test_the_state_holds_nothing_hidden(game):
    env = import_module(f"bordsport.envs.{game}_v0").raw_env()
    env.reset(seed=0)
    state, options = env.state(), {"position": env.position()}
    for seed in 1, 2:
        env.reset(seed=seed, options=options)
        assert np.array_equal(env.state(), state)


def test_usual_values_are_spread_within_one(game):
    scaled = encode(game, whole_matches(game), "scaled")
    assert (np.abs(scaled) <= 1).mean(axis=0).min() > 0.99
    assert np.median(np.ptp(scaled, axis=0)[np.ptp(scaled, axis=0) > 0]) > 1


def test_the_planes_show_a_known_position():
    env = aec("football", observation="planes")
    env.reset(seed=0)
    pieces = env.position()["pieces"]
    pieces[0][10], pieces[1][3] = "d10", None
    position = {"to_move": 0, "points": 3, "ball": "d10", "pieces": pieces, "runner": 10, "yellow": [[], [0]]}
    env.reset(options={"position": position | {"score": [1, 0]}})

    def marked(player, name, *index):
        planes = env.observe(player)["observation"][: ON_POINTS.size].transpose(1, 2, 0)
        plane = ON_POINTS.read(planes, name)[:, :, *index]
        return {f"{'abcdefg'[file]}{rank + 1}": round(float(plane[rank, file]), 3) for rank, file in np.argwhere(plane)}

    assert marked("player_0", "pieces", 1) == dict.fromkeys(filter(None, pieces[1]), 1)
    assert marked("player_0", "ball") == marked("player_0", "slots", 10) == marked("player_0", "runner") == {"d10": 1}
    assert marked("player_1", "ball") == marked("player_1", "runner") == {"d2": 1}
    assert marked("player_0", "yellow", 1) == marked("player_0", "their_keeper") == {"d11": 1}
    assert marked("player_0", "ratings", 0, 0)["d10"] == 0.7
    assert marked("player_0", "offside_line").keys() == {f"{file}9" for file in "abcdefg"}
    everywhere = env.observe("player_1")["observation"][ON_POINTS.size :, 4, 2]
    assert [EVERYWHERE.read(everywhere, name).tolist() for name in ("points", "to_move")] == [0.5, 0]
    assert EVERYWHERE.read(everywhere, "score") == pytest.approx([0, 0.2])


def test_the_manual_lists_the_planes():
    page = (Path(__file__).parents[3] / "docs" / "football.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| [\d-]+ \| `(\w+)` \| ([^|]*) \|$", page.partition("### Planes")[2], re.MULTILINE)
    assert listed == [(name, field.meaning) for part in (ON_POINTS, EVERYWHERE) for name, field in part.fields.items()]


@pytest.mark.slow
@each_form
@pytest.mark.parametrize("with_mask", [False, True])
def test_a_model_is_fed_the_form_that_it_was_trained_on(name, form, with_mask, tmp_path, backend):
    envs = sb3(name, 8, observation=form, mask_in_observation=with_mask)
    policy = "MultiInputPolicy" if with_mask else "MlpPolicy"
    model = MaskablePPO(policy, envs, n_steps=8, n_epochs=1, seed=0).learn(64)
    model.save(path := tmp_path / "model.zip")
    flat, envs = sb3(name, 64), sb3(name, 64, observation=form, mask_in_observation=with_mask)
    flat.seed(5), envs.seed(5)
    flat.reset(), envs.reset()
    for _ in range(4):  # In opening positions alone, a wrong form could give the same actions.
        actions = sample(flat.action_masks(), np.random.default_rng(0))
        plain, shown = flat.step(actions)[0], envs.step(actions)[0]
    masks = flat.action_masks()
    expected = model.predict(shown, action_masks=masks, deterministic=True)[0]
    for given in model, path:
        assert np.array_equal(as_agent(given, flat.game).act(plain, masks), expected)
    assert match(flat.game, path, "random", games=2).forfeits == (0, 0)
    assert single(name, opponent=path).reset(seed=0)[1]["action_mask"].any()


@pytest.mark.parametrize(("name", "form"), FORMS[1::3])
def test_normalising_another_form_is_noticed(name, form, tmp_path):
    envs = VecNormalize(sb3(name, 8, observation=form))
    MaskablePPO("MlpPolicy", envs, n_steps=8, n_epochs=1).learn(64).save(tmp_path / "model")
    with pytest.raises(InputError, match="trained under VecNormalize"):
        load_agent(tmp_path / "model", name)


def test_no_form_is_taken_for_another():
    env = single("hockey", observation="scaled")
    scaled, info = env.reset(seed=0)
    for call, cause in [
        (lambda: load_agent("heuristic", "hockey").act(scaled[None], info["action_mask"][None]), "is no flat"),
        (lambda: encode("hockey", scaled, "scaled"), "is no flat"),
        (lambda: single("hockey", observation="planes"), "in hockey, must be one of 'flat', 'scaled'"),
        (lambda: setattr(env.unwrapped, "observation", "flat"), "is fixed"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
