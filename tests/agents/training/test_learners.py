"""What the run loop gives every learner, and how it holds the agents that a run or a sweep names."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent, match, sweep, train
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError
from tests.agents.training.learners import distil, train_football_champion, train_hockey_champion

BRIEF = {"checkpoints": 2, "eval_games": 2, "final_games": 2}
HOCKEY, FOOTBALL = {"periods": 1}, {"half_length": 2}
PPO = {"steps": 1000, "envs": 64, "rollout": 8}
LEARNERS = {
    "ppo": ("hockey", HOCKEY, partial(train, "hockey"), PPO),
    "hockey_champion": ("hockey", HOCKEY, train_hockey_champion, {"steps": 1000, "matches": 10}),
    "football_champion": ("football", FOOTBALL, train_football_champion, {"steps": 50_000, "beam": 1}),
    "distillation": ("football", FOOTBALL, distil, {"steps": 1000, "width": 48}),
}
NETWORK = """
from torch import nn

class Net(nn.Linear):
    def __init__(self, state_size, action_size, action_count, width):
        super().__init__(state_size, action_count + 1)

    def forward(self, features):
        outputs = super().forward(features.state)
        return outputs[features.rows, features.actions], outputs[:, -1]
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder_without_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bordsport.agents.training.log.Log.write", lambda _: None)


def weights(folder):
    return read_arrays(Path(folder, "agent.safetensors"))[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_a_stopped_run_resumes_to_the_same_agent_and_keeps_each_checkpoint_as_one(name):
    game, rules, command, settings = LEARNERS[name]

    def stop(progress):
        if progress.rows and progress.steps:
            raise KeyboardInterrupt

    whole = command(out="whole", rules=rules, **settings, **BRIEF)
    with pytest.raises(KeyboardInterrupt):
        command(rules=rules, progress=stop, keep_checkpoints=True, **settings, **BRIEF)
    (folder,) = Path("runs").iterdir()
    halfway = weights(folder)
    pieced = command(resume=True)
    assert (pieced.folder, pieced.steps, pieced.scores) == (folder, whole.steps, whole.scores)
    np.testing.assert_equal(weights(folder), weights("whole"))

    first, second, last = (folder / "checkpoints" / str(row["steps"]) for row in pieced.log[::2])
    assert set(first.parent.iterdir()) == {first, second, last}
    np.testing.assert_equal([weights(second), weights(last)], [halfway, weights(folder)])
    assert any((array != weights(last)[part]).any() for part, array in halfway.items())
    assert match(game, first, last, games=2, **rules).forfeits == (0, 0)
    assert not Path("whole/checkpoints").exists()


def test_a_run_is_resumed_only_by_the_command_that_began_it():
    distil(out="run", rules=FOOTBALL, steps=1, width=48, **BRIEF)
    for other in (partial(train, "football"), train_football_champion):
        with pytest.raises(InputError, match="resumed by `bordsport distil`"):
            other(out="run", resume=True)


def test_a_run_that_has_lost_its_checkpoint_keeps_its_agent():
    trained = weights(train_hockey_champion(out="run", rules=HOCKEY, steps=1, matches=2, **BRIEF).folder)
    Path("run/checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match=r"no checkpoint\.safetensors"):
        train_hockey_champion(out="run", resume=True)
    np.testing.assert_equal(weights("run"), trained)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_reads_its_agents_once_and_its_workers_get_those(jobs):
    train("hockey", out="first", rules=HOCKEY, **PPO, **BRIEF)
    shutil.copytree("first", "rival")
    began = weights("first")

    def remove_the_agents(done, total):
        if not done:
            shutil.rmtree("first"), shutil.rmtree("rival")

    settings = PPO | BRIEF | {"start_from": "first", "opponent": "rival", "learning_rate": 0}
    result = sweep("hockey", seeds=2, jobs=jobs, out="out", rules=HOCKEY, progress=remove_the_agents, **settings)
    for run in result.runs:
        np.testing.assert_equal(weights(Path("out", run.folder)), began)
        assert "rival" in run.scores


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_reads_the_users_network_once(jobs):
    Path("mine.py").write_text(NETWORK)

    def break_the_file(done, total):
        Path("mine.py").write_text("raise SystemExit")

    settings = PPO | BRIEF | {"network": "mine.py:Net", "opponent": "self=1", "snapshot_share": 0.5}
    assert len(sweep("hockey", seeds=2, jobs=jobs, rules=HOCKEY, progress=break_the_file, **settings).runs) == 2


def test_a_stored_sweep_that_began_from_ppo_at_width_48_goes_on_from_those_weights():
    def stop(done, total):
        raise KeyboardInterrupt

    settings = PPO | BRIEF | {"steps": 1, "learning_rate": 0, "start_from": "ppo-v0"}
    with pytest.raises(KeyboardInterrupt):
        sweep("football", seeds=1, out="out", rules=FOOTBALL, progress=stop, **settings)
    with closing(sqlite3.connect("out/progress.sqlite")) as database, database:
        text = json.dumps(json.loads(*database.execute("SELECT data FROM plan").fetchone()) | {"start_from": ["ppo"]})
        database.execute("UPDATE plan SET data = ?, checksum = ?", (text, zlib.crc32(text.encode())))
    (run,) = sweep("football", seeds=1, out="out", resume=True, start_from="ppo", width=48).runs
    np.testing.assert_equal(weights(Path("out", run.folder)), load_agent("ppo-v0", "football").weights())
