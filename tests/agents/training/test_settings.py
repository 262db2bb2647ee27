import inspect
import re
from dataclasses import asdict
from pathlib import Path

import pytest

import bordsport.agents
from bordsport.agents.training.named_agents import NamedAgents
from bordsport.agents.training.ppo.settings import PPOSettings
from bordsport.envs import InputError, make_game
from bordsport.scripts.train import train


def make_settings(game, given):
    return PPOSettings.make(given, NamedAgents(make_game(game)))


@pytest.mark.parametrize(
    ("given", "shares"),
    [
        ("heuristic:10", {"heuristic:10": 1}),
        ("self", {"self": 12, "heuristic": 3, "random": 1}),
        ("self=1", {"self": 1}),
        ("Self=3, mix", {"self": 3, "random": 1, "heuristic": 1}),
        (["random=0.5", "random", "runs/a=b"], {"random": 1.5, "runs/a=b": 1}),
        ({"a,b": 2, "unused": 0}, {"a,b": 2}),
        (Path("runs/x"), {"runs/x": 1}),
        ("Random, random, Fortress,", {"random": 2, "Fortress": 1}),
        ([Path("ppo"), Path("self"), "PPO"], {"./ppo": 1, "./self": 1, "ppo": 1}),
        (Path("runs/rate=0.01"), {"runs/rate=0.01": 1}),
    ],
)
def test_opponents_and_their_weights(given, shares):
    assert make_settings("hockey", {"opponent": given}).opponent == shares


def test_a_folder_whose_name_ends_like_a_weight_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (folder := tmp_path / "rate=0.01").mkdir()
    assert make_settings("hockey", {"opponent": "~/rate=0.01,~/rate=0.01=2"}).opponent == {str(folder): 3}


def test_a_run_has_the_width_of_the_agent_it_starts_from():
    assert make_settings("football", {"start_from": "ppo"}).width == 96 != make_settings("football", {}).width


def test_another_width_than_that_of_the_agent_to_start_from_is_refused(tmp_path):
    for command in (bordsport.agents.train, bordsport.agents.sweep):
        with pytest.raises(InputError, match="width is 48, but the agent to start from has width 96"):
            command("football", out=tmp_path / "run", start_from="ppo", width=48)
    assert not list(tmp_path.iterdir())


def test_every_setting_has_a_flag():
    assert asdict(make_settings("hockey", {})).keys() <= inspect.signature(train).parameters.keys()


@pytest.mark.parametrize(("column", "game"), [(1, "hockey"), (2, "football")])
def test_the_manual_gives_the_defaults(column, game):
    page = (Path(__file__).parents[3] / "docs" / "training.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \| `(.*?)` \|", page, re.MULTILINE)
    assert {row[0]: row[column] for row in rows} == {
        name: shown(value) for name, value in asdict(make_settings(game, {})).items()
    }


def shown(value):
    if isinstance(value, dict):
        return ",".join(f"{name}={weight:g}" for name, weight in value.items())
    return f"{value:g}" if isinstance(value, float) else str(value)
