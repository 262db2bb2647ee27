"""A game that only registers itself gets every adapter, the arena and training, and versions stand side by side."""

import ast
import json
import re
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from bordsport.agents import SB3VecEnv, load_agent, match, sweep, tournament, train
from bordsport.agents.analysis import simulate
from bordsport.agents.core import catalog
from bordsport.envs import InputError, games, make_game
from bordsport.envs.hockey.game import Hockey
from bordsport.envs.records import check_records, read_records
from bordsport.envs.registration import register
from tests import race

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True, scope="module")
def _registered():
    register(race.Race)
    register(race.SecondRace)
    yield
    games.GAMES.remove("race")
    for number in 0, 1:
        del games.VERSIONS[f"race_v{number}"], gymnasium.registry[f"bordsport/Race-v{number}"]


@pytest.fixture(autouse=True)
def _first_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    catalog.register("race", race.catalog(race.Linear))


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.filterwarnings("ignore::UserWarning")  # the checkers' advice on spaces
def test_it_gets_every_adapter(number):
    env = pettingzoo.make("aec", f"bordsport/race-v{number}", length=5)
    api_test(env)
    check_env(gymnasium.make(f"bordsport/Race-v{number}", opponent="runner").unwrapped, skip_render_check=True)
    vector, sb3 = gymnasium.make_vec(f"bordsport/Race-v{number}", 3), SB3VecEnv(f"race_v{number}", 3)
    sb3.seed(4)
    assert np.array_equal(vector.reset(seed=4)[0], sb3.reset())
    assert np.array_equal(vector.step([1, 0, 1])[0], sb3.step(np.array([1, 0, 1]))[0])
    assert {each.game.version for each in (env, vector, sb3)} == {f"race_v{number}"}


def test_the_arena_plays_each_version_and_its_records_name_it():
    first, second = (match(name, "runner", "random", games=400, records=name) for name in ("race", "race_v1"))
    assert 0.6 < first.score != second.score
    assert [type(next(read_records(name)).game) for name in ("race", "race_v1")] == [race.Race, race.SecondRace]
    assert check_records("race") == check_records("race_v1") == 400
    assert tournament("race", ["random", "runner"], games=200).standings[0].agent == "runner"


def test_it_is_learnt_and_a_run_keeps_its_version():
    run = train("race_v1", seed=4, eval_games=400)
    assert run.log[0]["score"] < 0.5  # about 0.03. With some seeds the untrained network happens to play well.
    assert run.scores["random"].score > 0.62  # random play gets 0.5 ± 0.04
    # An untrained network can score as much by always preferring to run, but its probabilities are about even.
    assert load_agent(run.folder, "race_v1").probabilities([[2, 3]], [[1, 1]])[0, race.RUN] > 0.8
    assert train("race", resume=True).scores == run.scores
    assert load_agent(run.folder, "race_v1").game.version == "race_v1"
    with pytest.raises(InputError, match="plays race_v1, not race_v0"):
        load_agent(run.folder, "race")
    with pytest.raises(InputError, match="is of race_v1, not race_v0"):
        train("race_v0", resume=True)
    assert sweep("race_v1", seeds=1, steps=1, final_games=2).env == "race_v1"


def test_a_run_keeps_its_architecture_when_a_newer_one_comes():
    old = train("race", steps=1)
    catalog.register("race", race.catalog(race.Linear, race.Deeper))
    runs = train("race", steps=1), train("race", out=old.folder, resume=True, steps=old.steps + 1)
    runs += (train("race", start_from=old.folder, steps=1),)
    stored = [json.loads((run.folder / "agent.json").read_bytes())["architecture"] for run in runs]
    assert stored == ["race-deeper", "race-linear", "race-linear"]
    assert [type(load_agent(run.folder, "race").network) for run in runs] == [race.Deeper, race.Linear, race.Linear]


def test_what_it_does_not_offer_is_refused_and_not_taken_from_another_game():
    with pytest.raises(InputError, match="race offers no analysis"):
        simulate("race", "runner", games=2).decisions()
    with pytest.raises(InputError, match="no compiled rules"):
        SB3VecEnv("race", 2, backend="numba")


def test_a_subclass_stays_itself_under_other_rule_options():
    class Loud(Hockey):
        def __init__(self, *, volume=1, **options):
            super().__init__(**options)
            self.volume = volume

        def options(self):
            return super().options() | {"volume": self.volume}

    made = make_game(Loud(volume=3), periods=1)
    assert (type(made), made.options()) == (Loud, {"periods": 1, "volume": 3})
    with pytest.raises(InputError, match="the keys are volume, periods"):
        make_game(made, halves=2)


def test_no_shared_module_names_a_game():
    """Prose may. The two exceptions are the packages that export a game's public names."""
    naming = set()
    for path in (path for part in ("agents", "envs", "scripts") for path in (ROOT / part).rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        for node in ast.walk(tree := ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                node.body[0] = ast.Pass()
        if not re.search("hockey|football", name) and re.search("hockey|football", ast.unparse(tree), re.IGNORECASE):
            naming.add(name)
    assert naming == {"envs/__init__.py", "agents/analysis/__init__.py"}
