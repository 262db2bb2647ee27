import json
import pickle
from pathlib import Path

import pytest

import bordsport.agents
from bordsport.agents import load_agent, match
from bordsport.agents.core.catalog import built_in_agents

ROOT = Path(bordsport.agents.__file__).parent


@pytest.mark.parametrize("game", ["hockey", "football"])
def test_ppo_says_how_it_was_made(game):
    folder = built_in_agents(game)["ppo"]
    stored = json.loads((folder / "settings.json").read_text())
    assert stored["starts"][0]["command"].startswith(f"bordsport train {game} ")
    assert json.loads((folder / "scores.json").read_text())["seconds"] > 0


def test_the_weights_are_under_ten_megabytes():
    assert 0 < sum(path.stat().st_size for path in ROOT.rglob("*.safetensors")) < 10_000_000


def test_no_weights_are_shipped_twice():
    contents = [path.read_bytes() for path in ROOT.rglob("*.safetensors")]
    assert len(set(contents)) == len(contents)


@pytest.mark.parametrize(("game", "games", "least"), [("hockey", 4000, 0.52), ("football", 40, 0.7)])
def test_ppo_beats_the_heuristic_also_after_pickling(game, games, least):
    agent = pickle.loads(pickle.dumps(load_agent("ppo", game)))
    assert match(game, agent, "heuristic", games=games).score > least
