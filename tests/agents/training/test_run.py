import csv
import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from filelock import FileLock

from bordsport.agents import exploit, load_agent, match, train
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError

TINY = {"steps": 4000, "envs": 64, "rollout": 16, "eval_games": 4, "final_games": 4, "checkpoints": 2}
TINY |= {"snapshot_share": 0.25}
HOCKEY = TINY | {"rules": {"periods": 1}}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name != ".lock"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train("hockey", out=tmp_path_factory.mktemp("runs") / "run", opponent="self,mix", **HOCKEY)


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished.folder, tmp_path / "run")


def test_the_folder_holds_agent_settings_versions_log_and_curve(finished):
    files = contents(finished.folder)
    assert json.loads(files["agent.json"])["env"] == "hockey_v0"
    stored = json.loads(files["settings.json"])
    assert stored["settings"]["opponent"] == {"self": 1, "random": 1, "heuristic": 1}
    assert stored["rules"] == {"periods": 1}
    assert stored["starts"][0]["versions"]["torch"] == torch.__version__
    rows = list(csv.DictReader(files["progress.csv"].decode().splitlines()))
    assert [row["opponent"] for row in rows] == ["random", "heuristic"] * 3
    assert (rows[0]["steps"], rows[0]["value_loss"], float(rows[2]["value_loss"]) > 0) == ("0", "", True)
    assert int(rows[-1]["steps"]) == finished.steps >= 4000
    assert json.loads(files["scores.json"])["scores"]["random"]["score"] == finished.scores["random"].score
    assert files["curve.png"].startswith(b"\x89PNG")


def test_tensorboard_gets_the_scores(finished):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    logged = events.EventAccumulator(str(finished.folder / "tensorboard")).Reload().Scalars("score/random")
    assert [point.value for point in logged] == pytest.approx([row["score"] for row in finished.log[::2]])


def test_a_seed_gives_one_agent_and_global_generators_are_left_alone(finished, tmp_path):
    before = torch.get_rng_state(), np.random.get_state()[1].copy()  # noqa: NPY002
    again = train("hockey", out=tmp_path / "same", opponent="self,mix", **HOCKEY)
    other = train("hockey", out=tmp_path / "other", opponent="self,mix", seed=1, **HOCKEY)
    load_agent(again.folder, "hockey")
    first, same, different = (read_arrays(run.folder / "agent.safetensors")[0] for run in (finished, again, other))
    assert all(np.array_equal(first[name], same[name]) for name in first)
    assert not np.array_equal(first["policy.weight"], different["policy.weight"])
    assert torch.equal(before[0], torch.get_rng_state())
    assert np.array_equal(before[1], np.random.get_state()[1])  # noqa: NPY002


@pytest.mark.parametrize("after", [0, 1])
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(finished, tmp_path, after):
    def stop(progress):
        if progress.rows and progress.steps >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("hockey", out=tmp_path, opponent="self,mix", progress=stop, **HOCKEY)
    resumed = train("hockey", out=tmp_path, resume=True)
    assert resumed.scores == finished.scores
    whole, pieced = (read_arrays(run.folder / "agent.safetensors")[0] for run in (finished, resumed))
    assert all(np.array_equal(whole[name], pieced[name]) for name in whole)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rules"), [("hockey", {"periods": 1}), ("football", {"half_length": 3})])
def test_with_threads_a_seed_still_gives_one_agent_and_resuming_changes_nothing(tmp_path, game, rules):
    def stop(progress):
        if progress.rows and progress.steps:
            raise KeyboardInterrupt

    settings = TINY | {"rules": rules, "opponent": "self,mix", "threads": 2, "envs": 256, "batch_size": 128}
    whole = train(game, out=tmp_path / "whole", **settings | {"steps": 8000})
    with pytest.raises(KeyboardInterrupt):
        train(game, out=tmp_path / "pieced", progress=stop, **settings | {"steps": 8000})
    pieced = train(game, out=tmp_path / "pieced", resume=True)
    assert pieced.scores == whole.scores
    np.testing.assert_equal(*(read_arrays(run.folder / "agent.safetensors") for run in (whole, pieced)))


def test_the_clip_range_reaches_the_update(finished, tmp_path):
    tight = train("hockey", out=tmp_path, opponent="self,mix", clip_range=0.001, **HOCKEY)
    assert tight.log[2]["approx_kl"] < finished.log[2]["approx_kl"]


def test_a_run_from_before_a_setting_goes_on_as_it_began(folder):
    stored = json.loads((folder / "settings.json").read_bytes())
    earlier = {"clip_range": 0.2, "batch_size": 16_384, "network": None, "snapshot_share": 0.25}
    stored["settings"] = {name: value for name, value in stored["settings"].items() if name not in earlier}
    (folder / "settings.json").write_text(json.dumps(stored))
    train("hockey", out=folder, resume=True)
    settings = json.loads((folder / "settings.json").read_bytes())["settings"]
    assert settings.items() >= earlier.items()


@pytest.mark.slow
def test_a_killed_run_leaves_an_agent_and_resumes(tmp_path):
    flags = "--steps 10000000 --envs 64 --rollout 8 --checkpoints 1000 --eval-games 2 --final-games 2 --rule periods=1"
    command = [sys.executable, "-m", "bordsport.scripts.cli", "train", "hockey", "--out", str(tmp_path), *flags.split()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "progress.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert match("hockey", tmp_path, "random", games=2).forfeits == (0, 0)
    steps = read_arrays(tmp_path / "checkpoint.safetensors")[1]["steps"]
    run = train("hockey", out=tmp_path, resume=True, steps=steps + 100)
    assert run.log[0]["steps"] <= steps < run.steps < steps + 1000


def test_runs_are_numbered_and_the_latest_is_resumed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no hockey run"):
        train("hockey", resume=True)
    short = HOCKEY | {"steps": 1}
    assert [train("hockey", **short).folder.name for _ in range(2)] == ["hockey-1", "hockey-2"]
    assert train("hockey", resume=True).folder.name == "hockey-2"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "already in use"),
        ({"resume": True, "seed": 5}, "seed=0"),
        ({"resume": True, "rules": {"periods": 2}}, "other rule options"),
    ],
)
def test_a_run_is_never_overwritten(folder, arguments, cause):
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        train("hockey", out=folder, **arguments)
    assert contents(folder) == before


def test_two_processes_cannot_share_a_run(folder):
    with FileLock(folder / ".lock"), pytest.raises(InputError, match="another process"):
        train("hockey", out=folder, resume=True)


def flip_last_byte(data):
    return data[:-1] + bytes([data[-1] ^ 1])


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("agent.safetensors", None, "no agent.safetensors"),
        ("agent.safetensors", lambda data: data[:200], "agent.safetensors is damaged"),
        ("agent.safetensors", flip_last_byte, "checksum"),
        ("agent.json", None, "no agent.json"),
        ("agent.json", lambda data: data[:20], "not JSON"),
        ("agent.json", lambda data: b"[]", "foreign"),
        ("agent.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "format version 2"),
        ("agent.json", lambda data: data.replace(b"hockey_v0", b"hockey_v9"), "plays hockey_v9"),
        ("agent.json", lambda data: data.replace(b'"width": ', b'"width": 1'), "does not fit"),
        ("checkpoint.safetensors", None, "no checkpoint.safetensors"),
        ("checkpoint.safetensors", flip_last_byte, "checksum"),
        ("settings.json", lambda data: b"", "not JSON"),
        ("settings.json", lambda data: data.replace(b'"envs": 64', b'"envs": "x"'), "damaged: envs"),
        ("settings.json", lambda data: data.replace(b'"width": ', b'"width": 1'), "does not fit"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause_and_left_alone(folder, name, damage, cause):
    path = folder / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        load_agent(folder, "hockey") if name.startswith("agent") else train("hockey", out=folder, resume=True)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"opponent": "nobody"}, "unknown hockey agent 'nobody'"),
        ({"opponent": "random=-1"}, "weight of random"),
        ({"opponent": "random=0"}, "from 1 to 30 opponents"),
        ({"stpes": 5}, "unknown key 'stpes'"),
        ({"steps": 0}, "steps must be"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"clip_range": 0}, "clip_range must be"),
        ({"final_games": 3}, "must be even"),
        ({"device": "cuda:99"}, "no device cuda:99"),
        ({"device": "toaster"}, "device must be"),
        ({"start_from": "random"}, "must be ppo, or a run folder"),
        ({"rules": {"periods": 0}}, "periods must be"),
    ],
)
def test_wrong_settings_are_refused_before_anything_is_written(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        train("hockey", out=tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


def test_a_run_of_one_game_is_refused_by_the_other(folder):
    with pytest.raises(InputError, match="plays hockey_v0, not football_v0"):
        load_agent(folder, "football")
    with pytest.raises(InputError, match="is of hockey, not football"):
        train("football", out=folder, resume=True)


def test_opponents_named_in_another_order_keep_the_first_order(folder):
    train("hockey", out=folder, resume=True, opponent="heuristic,random,self")
    stored = json.loads((folder / "settings.json").read_text())
    assert list(stored["settings"]["opponent"]) == ["self", "random", "heuristic"]


def test_a_seed_gives_one_agent_against_an_opponent_that_uses_global_chance(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("import numpy\nact = lambda seen, masks: (masks * (1 + numpy.random.rand(*masks.shape))).argmax(1)")
    runs = [train("hockey", out=tmp_path / name, opponent=f"{file}:act", **HOCKEY | {"steps": 1}) for name in "ab"]
    first, second = (read_arrays(run.folder / "agent.safetensors")[0] for run in runs)
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert runs[0].scores == runs[1].scores


def test_a_folder_called_ppo_is_exploited_and_not_the_built_in(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    found = exploit("hockey", folder.rename("ppo"), out="response", **HOCKEY | {"steps": 1})
    assert json.loads((found.folder / "settings.json").read_text())["settings"]["opponent"] == {"./ppo": 1}


def test_an_agent_without_a_name_cannot_be_exploited():
    with pytest.raises(InputError, match="given by name or path"):
        exploit("hockey", load_agent("random", "hockey"))


def test_a_home_path_a_torch_device_and_a_command_that_is_not_utf8_are_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["l\udce5g.py"])
    train("hockey", out="~/run", device=torch.device("cpu"), **HOCKEY | {"steps": 1})
    stored = json.loads((tmp_path / "run" / "settings.json").read_bytes())
    assert (stored["settings"]["device"], stored["starts"][0]["command"]) == ("cpu", "'l\udce5g.py'")
