import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from torch import nn

from bordsport.agents import exploit, load_agent, match, train
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError

TINY = {"steps": 2000, "envs": 64, "rollout": 16, "eval_games": 2, "final_games": 4, "checkpoints": 2}
HOCKEY = TINY | {"rules": {"periods": 1}}
SOURCE = """
from pathlib import Path
import torch
from torch import nn

Path("ran").touch()

class Net(nn.Module):
    def __init__(self, state_size, action_size, action_count, width):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(state_size, width), nn.Tanh(), nn.Dropout(0.05))
        self.by_number, self.value = nn.Linear(width, action_count), nn.Linear(width, 1)
        self.by_features = nn.Parameter(torch.zeros(action_size))

    def forward(self, features):
        hidden = self.trunk(features.state)
        logits = self.by_number(hidden)[features.rows, features.actions] + features.per_action @ self.by_features
        return logits, self.value(hidden).squeeze(1)

class Other(Net):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.more = nn.Linear(1, 1)

class Dense(Net):
    def forward(self, features):
        return self.by_number(self.trunk(features.state)), features.state[:, 0]

class Fails(Net):
    def forward(self, features):
        return features.nothing

class Bare(nn.Module):
    def __init__(self):
        super().__init__()

number = 3
"""


class Linear(nn.Linear):
    def __init__(self, state_size, action_size, action_count, width):
        super().__init__(state_size, action_count + 1)

    def forward(self, features):
        outputs = super().forward(features.state)
        return outputs[features.rows, features.actions], outputs[:, -1:]


@pytest.fixture(autouse=True)
def _beside_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOURCE)


def weights(run):
    return read_arrays(run.folder / "agent.safetensors")[0]


def test_a_class_learns_and_its_run_is_an_agent():
    settings = {"steps": 60_000, "envs": 512, "checkpoints": 1, "eval_games": 400, "final_games": 400}
    run = train("hockey", out="run", network=Linear, learning_rate=0.03, **settings)
    assert run.agent == f"run@{__name__}:Linear"
    assert match("hockey", run.agent, "random", games=400, jobs=1).score > 0.85  # about 0.96


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rules"), [("hockey", {"periods": 1}), ("football", {"half_length": 3})])
def test_a_resumed_run_equals_an_unbroken_one_also_if_the_file_has_moved(game, rules):
    def stop(progress):
        if progress.rows and progress.steps:
            raise KeyboardInterrupt

    settings = TINY | {"rules": rules, "network": "mine.py:Net", "opponent": "self", "snapshot_share": 0.25}
    whole = train(game, out="whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        train(game, out="pieced", progress=stop, **settings)
    os.rename("mine.py", "moved.py")
    with pytest.raises(InputError, match=r"no file .*mine\.py"):
        train(game, out="pieced", resume=True)
    with pytest.raises(InputError, match=r"do not fit moved\.py:Other"):
        train(game, out="pieced", resume=True, network="moved.py:Other")
    np.testing.assert_equal(weights(train(game, out="pieced", resume=True, network="moved.py:Net")), weights(whole))


def test_a_folder_alone_runs_no_code_and_the_class_must_be_the_right_one():
    train("hockey", out="a@b", network="mine.py:Net", **HOCKEY)
    os.remove("ran")
    Path("mine.py").write_text(SOURCE + "# changed, so that it would be run again")
    with pytest.raises(InputError, match=r"name the class too, as in a@b@mine\.py:"):
        load_agent("a@b", "hockey")
    assert not Path("ran").exists()
    assert "mine" not in Path("a@b/agent.json").read_text()
    with pytest.raises(InputError, match=r"of another class.*more\.weight"):
        load_agent("a@b@mine.py:Other", "hockey")
    train("hockey", out="plain", **HOCKEY | {"steps": 1})
    with pytest.raises(InputError, match="has a built-in network"):
        load_agent("plain@mine.py:Net", "hockey")
    with pytest.raises(InputError, match="network=None, and keeps that"):
        train("hockey", out="plain", resume=True, network="mine.py:Net")


def test_it_serves_as_an_opponent_and_as_a_start():
    run = train("hockey", out="run", network="mine.py:Net", width=8, **HOCKEY)
    assert exploit("hockey", run.agent, out="response", **HOCKEY | {"steps": 1}).result.forfeits == (0, 0)
    child = train("hockey", out="child", start_from=run.agent, learning_rate=0, **HOCKEY | {"steps": 1})
    assert child.agent == "child@mine.py:Net"
    np.testing.assert_equal(weights(child), weights(run))
    with pytest.raises(InputError, match="another network"):
        train("hockey", out="other", start_from="ppo", network="mine.py:Net")


@pytest.mark.slow
def test_another_process_plays_it_by_name_and_from_a_pickle():
    run = train("hockey", out="run", network="mine.py:Net", **HOCKEY)
    Path("agent.pickle").write_bytes(pickle.dumps(load_agent(run.agent, "hockey")))
    program = """
import pickle, sys
from bordsport.agents import match
from bordsport.scripts.cli import main
print(match("hockey", pickle.load(open("agent.pickle", "rb")), "random", games=20, jobs=1).goals_for)
sys.argv = "bordsport match hockey run@mine.py:Net random --games 20 --jobs 1 --json".split()
main()
"""
    printed = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout
    first, _, rest = printed.partition("\n")
    here = match("hockey", run.agent, "random", games=20, jobs=1)
    assert float(first) == json.loads(rest)["goals_for"] == here.goals_for


def local_class():
    class Local(Linear):
        pass

    return Local


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ("mine.py", "is named as"),
        ("mine.py:Nett", "no attribute 'Nett'"),
        ("mine.py:number", "subclass of torch.nn.Module"),
        ("mine.py:Bare", r"Bare\(state_size, action_size, action_count, width\): TypeError"),
        ("mine.py:Dense", r"a logit for each legal action.*not \[3, 7\], \[3\]"),
        ("mine.py:Fails", "fails on hockey's features: AttributeError"),
        (Linear(1, 1, 1, 1), "network is a class"),
        (local_class(), "top level"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_network_is_refused_before_anything_is_written(network, cause):
    with pytest.raises(InputError, match=cause):
        train("hockey", out="run", network=network)
    assert not Path("run").exists()
