"""A resume never blends two experiments, and never refuses the same one."""

import hashlib
import json
import shutil
import sqlite3
import sys
import warnings
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file
from stable_baselines3 import PPO

from bordsport.agents import SB3VecEnv, load_agent, match, sweep, tournament, train
from bordsport.agents.core.catalog import catalog_for
from bordsport.agents.hockey.scripted.heuristic import Heuristic
from bordsport.agents.provenance import source_of
from bordsport.agents.storage.files import read_arrays, write_arrays
from bordsport.envs import InputError, make_game

STORED = Path(__file__).parents[1] / "stored" / "0.1"
GAME = make_game("hockey", periods=1)
FIELD = ["random", "heuristic", "heuristic:10"]
TINY = {"steps": 500, "envs": 64, "rollout": 8, "checkpoints": 1, "eval_games": 2, "final_games": 2}
AGENT = """
import numpy as np
from safetensors import safe_open
from tactics import BONUS

PLAIN = np.load("plain.npz")["w"]
NATIVE = safe_open("native.safetensors", "numpy").get_tensor("w")

def act(observations, masks):
    with open("calls.log", "a+") as log:
        log.write("asked")
    return (masks * (1 + PLAIN + NATIVE + BONUS)).argmax(axis=1)
"""
CHANGES = {
    "mine.py": lambda: Path("mine.py").write_text(f"{AGENT}\nBONUS = 2"),
    "tactics.py": lambda: Path("tactics.py").write_text("BONUS = 22"),
    "plain.npz": lambda: np.savez("plain.npz", w=np.arange(7.1, 14)),
    "native.safetensors": lambda: save_file({"w": np.ones(7)}, "native.safetensors"),
}


@pytest.fixture(autouse=True)
def _own_agent(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr("bordsport.agents.storage.display.save", lambda *_: None)
    monkeypatch.setattr("bordsport.agents.training.log.Log.write", lambda _: None)
    Path("mine.py").write_text(AGENT)
    Path("tactics.py").write_text("BONUS = 1")
    save_weights()
    yield
    sys.modules.pop("tactics", None)


def save_weights(note="first"):
    np.savez("plain.npz", w=np.arange(7.0))
    save_file({"w": np.zeros(7)}, "native.safetensors", {"note": note})


def play(agent, **options):
    return match(GAME, agent, "random", **{"games": 4, "out": "out"} | options)


def stored_copy(name):
    return shutil.copytree(STORED / name, name)


@pytest.mark.parametrize("file", CHANGES)
def test_a_change_in_anything_that_an_agent_loads_is_refused(file):
    assert play("mine.py:act").provenance["agents"][0]["files"].keys() == CHANGES.keys()
    CHANGES[file]()
    with pytest.raises(InputError, match=f"its file {file} has changed"):
        play("mine.py:act", resume=True)


@pytest.mark.parametrize("command", [train, lambda *args, **options: sweep(*args, seeds=1, **options)])
def test_training_is_not_resumed_against_a_changed_opponent(command):
    command(GAME, out="out", opponent="mine.py:act", **TINY)
    command(GAME, out="out", resume=True)
    CHANGES["tactics.py"]()
    with pytest.raises(InputError, match=r"its file tactics\.py has changed"):
        command(GAME, out="out", resume=True)


def test_new_weights_reach_an_agent_that_this_process_has_loaded_before():
    before = play("mine.py:act", out=None, games=40)
    np.savez("plain.npz", w=-np.arange(7.0) / 10)
    assert before.goals_for > play("mine.py:act", out=None, games=40).goals_for == 0


def test_the_same_agent_resumes_when_it_is_saved_again_moved_or_spelt_otherwise(monkeypatch):
    first = play("mine.py:act", batch=2, records="out/games.jsonl")
    save_weights("second")
    monkeypatch.chdir(shutil.copytree(".", "../moved"))
    with pytest.warns(UserWarning, match="keep the names"):
        assert play("./mine.py:act", resume=True) == first


def test_a_run_and_a_model_are_known_by_their_weights():
    run, model = Path(stored_copy("hockey-run")), PPO("MlpPolicy", SB3VecEnv(GAME, 1), n_steps=64)
    model.save("model")
    options = {"game": GAME, "agents": [run, "model.zip"], "games": 2, "out": "out"}
    first = tournament(**options)
    weights, _ = read_arrays(run / "agent.safetensors")
    write_arrays(run / "agent.safetensors", weights, {"saved": "again"})
    (run / "checkpoint.safetensors").unlink()
    PPO.load("model").save("model")
    assert tournament(**options, resume=True) == first
    write_arrays(run / "agent.safetensors", weights | {"value.bias": weights["value.bias"] + 1}, {})
    with pytest.raises(InputError, match="its weights have changed"):
        tournament(**options, resume=True)


def test_an_object_is_known_by_its_networks_and_its_decisions():
    network, order = torch.nn.Linear(1, 1), np.arange(1, 8)

    def act(observations, masks):
        return (masks * order).argmax(axis=1) * network.in_features

    first = play(act)
    assert play(act, resume=True) == first
    order = order[::-1]
    with pytest.raises(InputError, match="now plays a different action in"):
        play(act, resume=True)
    torch.nn.init.constant_(network.bias, 5)
    with pytest.raises(InputError, match="its weights have changed"):
        play(act, resume=True)


def test_an_agent_with_chance_of_its_own_resumes():
    generator = np.random.default_rng(0)

    def act(observations, masks):
        return (masks * (1 + generator.random(masks.shape))).argmax(axis=1)

    assert play(act) == play(act, resume=True)


@pytest.fixture
def improve_heuristic(monkeypatch):
    def improve():
        choose = Heuristic.choose

        def patient(self, *shown):
            self.threshold = 12
            return choose(self, *shown)

        monkeypatch.setattr(Heuristic, "choose", patient)
        monkeypatch.setattr(Heuristic, "revision", 2, raising=False)

    return improve


@pytest.mark.parametrize("release", ["0.1", "this"])
def test_a_changed_built_in_agent_plays_its_games_again_and_no_others(release, improve_heuristic):
    field, done = FIELD if release == "0.1" else ["random", "five-line", "heuristic"], []
    options = {"game": "hockey", "agents": field, "games": 40, "seed": 4}
    stored_copy("tournament") if release == "0.1" else tournament(**options, out="tournament")
    improve_heuristic()
    told = r"heuristic.* plays differently in bordsport \S+, because its code has changed\. Its games will be played"
    with pytest.warns(UserWarning, match=told):
        result = tournament(**options, out="tournament", resume=True, progress=done.append)
    assert result.pairings == tournament(**options).pairings
    assert done == ([20] * 6 if release == "0.1" else [40] + [20] * 4)
    assert "Its games were played again" in result.provenance["notes"][0]
    with warnings.catch_warnings(action="error"):
        assert tournament(**options, out="tournament", resume=True) == result
    assert json.loads(Path("tournament/results.json").read_bytes())["provenance"] == result.provenance


def test_training_goes_on_against_a_changed_built_in_agent_and_records_it(improve_heuristic):
    stored_copy("hockey-run"), stored_copy("sweep")
    improve_heuristic()
    with pytest.warns(UserWarning, match="heuristic plays differently .* After 30,578 decisions, training continues"):
        assert train("hockey", out="hockey-run", resume=True, steps=30_579).steps > 30_579
    with pytest.warns(UserWarning, match="After 2 finished runs"):
        sweep("hockey", seeds=1, seed=5, out="sweep", resume=True)
    for file in "hockey-run/scores.json", "sweep/results.json":
        stored = json.loads(Path(file).read_bytes())["provenance"]
        assert (stored["bordsport"], len(stored["notes"])) == (version("bordsport"), 1)


def test_a_stored_sweep_keeps_its_settings_when_the_defaults_are_retuned(monkeypatch):
    stored_copy("sweep")
    shutil.rmtree("sweep/variant-2-seed-5")
    with closing(sqlite3.connect("sweep/progress.sqlite")) as database, database:
        database.execute("DELETE FROM work WHERE series = 1")
    monkeypatch.setitem(catalog_for("hockey").training, "learning_rate", 0.5)
    options = {"seeds": 1, "seed": 5, "out": "sweep", "resume": True}
    assert len(sweep("hockey", {"width": [4, 6]}, steps=512, device="cpu", **options).runs) == 2
    again, old = (json.loads((top / "sweep/variant-2-seed-5/settings.json").read_bytes()) for top in (Path(), STORED))
    assert again["settings"].items() >= (old["settings"] | {"device": "cpu"}).items()
    with pytest.raises(InputError, match="differs in width"):
        sweep("hockey", {"width": [4, 8]}, **options)


@pytest.mark.parametrize("agent", ["hockey-run", "mine.py:act"])
def test_what_0_1_began_with_a_users_agent_resumes_until_that_changes(agent):
    stored_copy("hockey-run"), stored_copy("half-tournament")
    files = sorted(Path(agent).glob("*.safetensors")) or [Path("mine.py")]
    digest = hashlib.sha256(b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)).hexdigest()[:12]
    with closing(sqlite3.connect("half-tournament/progress.sqlite")) as database, database:
        plan = json.loads(*database.execute("SELECT data FROM plan").fetchone())
        plan |= {"agents": [*FIELD[:2], agent], "agent 3's source": f"{digest} {agent}"}
        database.execute("UPDATE plan SET data = ?", [json.dumps(plan)])
    shutil.copytree("half-tournament", "spare")
    for file in Path("hockey-run").glob("*.safetensors"):
        write_arrays(file, *read_arrays(file))
    options = {"game": "hockey", "agents": [*FIELD[:2], agent], "games": 40, "seed": 4, "resume": True}
    assert len(tournament(**options, out="half-tournament").standings) == 3
    CHANGES["mine.py"]()
    weights, notes = read_arrays(file := Path("hockey-run/agent.safetensors"))
    write_arrays(file, weights | {"value.bias": weights["value.bias"] + 1}, notes)
    with pytest.raises(InputError, match="differs in agent 3's source"):
        tournament(**options, out="spare")


@pytest.mark.parametrize("name", ["ppo", "champion"])
def test_shipped_weights_have_a_digest(name):
    assert all(source_of(name, load_agent(name, game)).weights for game in ("hockey", "football"))


@pytest.mark.filterwarnings("ignore:.*what was damaged")
def test_no_flipped_bit_gives_another_result_or_a_traceback():
    whole = play("heuristic", records="out/games.jsonl")
    path, records = Path("out/progress.sqlite"), Path("out/games.jsonl").read_bytes()
    content, outcomes = np.frombuffer(path.read_bytes(), np.uint8), set()
    generator = np.random.default_rng(0)
    for place in generator.choice(np.flatnonzero(content), 150, replace=False):
        flipped = content.copy()
        flipped[place] ^= 1 << generator.integers(8)
        path.write_bytes(flipped.tobytes())
        try:
            assert play("heuristic", records="out/games.jsonl", resume=True) == whole
            assert Path("out/games.jsonl").read_bytes() == records
            outcomes.add("mended")
        except InputError as error:
            assert "progress.sqlite" in str(error)  # noqa: PT017
            outcomes.add("refused")
    assert outcomes == {"mended", "refused"}


def test_a_flipped_score_in_what_0_1_stored_is_played_again():
    path = Path(stored_copy("half-tournament"), "progress.sqlite")
    path.write_bytes(path.read_bytes().replace(b'"pairs": [7, 3,', b'"pairs": [7, 2,'))
    with pytest.warns(UserWarning, match="damaged"):
        result = tournament("hockey", FIELD, games=40, seed=4, out=path.parent, resume=True)
    afresh = tournament("hockey", FIELD, games=40, seed=4)
    unseated = partial(replace, seat_score=None, seat_ci95=None)  # Release 0.1 did not count the seats' scores.
    assert list(map(unseated, result.pairings)) == list(map(unseated, afresh.pairings))
