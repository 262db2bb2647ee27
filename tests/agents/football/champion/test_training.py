import json
import shutil

import numpy as np
import pytest

from bordsport.agents import load_agent, match, train
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.storage.files import read_arrays, write_arrays
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from tests.agents.training.learners import train_football_champion as train_champion
from tests.envs.football.varied import SMALL, uneven_squad

QUICK = {"beam": 1, "eval_games": 2, "final_games": 2, "steps": 30_000, "checkpoints": 2}
RULES = {"half_length": 10, "board": SMALL, "squads": [uneven_squad(1), None]}


def weights(folder):
    return load_agent(folder, "football").weights()


def same(first, second):
    return all(np.array_equal(array, weights(second)[name]) for name, array in weights(first).items())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train_champion(out=tmp_path_factory.mktemp("champion") / "run", rules=RULES, variety=0.3, **QUICK)


def test_its_folder_is_an_agent_that_has_moved_on_from_champion(run):
    assert not same(run.folder, "champion")
    assert match("football", run.agent, "random", games=2, **RULES).forfeits == (0, 0)
    assert [row["opponent"] for row in run.log] == ["heuristic", "ppo"] * 3
    assert json.loads((run.folder / "settings.json").read_text())["rules"]["board"]["files"] == 5


@pytest.mark.slow
def test_a_stopped_run_resumes_to_the_same_agent_on_any_threads(run, tmp_path):
    def stop(progress):
        if progress.rows and progress.steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_champion(out=tmp_path, rules=RULES, variety=0.3, progress=stop, **QUICK)
    assert not same(tmp_path, run.folder)
    assert train_champion(out=tmp_path, resume=True, threads=2).steps == run.steps
    assert same(tmp_path, run.folder)


@pytest.mark.slow
def test_it_learns_from_nothing_to_judge_much_as_champion_does(tmp_path):
    """Untrained weights correlate by about 0.2."""
    settings = QUICK | {"steps": 200_000, "checkpoints": 1, "learning_rate": 0.005, "stalling": 0}
    run = train_champion(out=tmp_path, start_from="nothing", rules={"half_length": 10}, **settings)
    found = random_decisions(game := make_game("football", half_length=10), as_seeds(0, 6))
    observations = found.observe()
    observations[:, game.layout.slices["score"]] = 0  # any weights know that a lead is good
    shown = observations, found.mask, np.zeros_like(found.mask)  # Only the choice needs a value.
    values = [load_agent(name, game).values_of(*shown) for name in (run.folder, "champion")]
    assert np.corrcoef(np.nanmax(values, axis=2))[0, 1] > 0.5


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"start_from": "ppo"}, "start_from must be champion"),
        ({"beam": 0}, "beam must be greater"),
        ({"variety": 2}, "variety must be less"),
        ({"width": 8}, "unknown key 'width'"),
        ({"resume": True}, "no folder"),
    ],
)
def test_a_mistake_leaves_nothing(tmp_path, given, cause):
    with pytest.raises(InputError, match=cause):
        train_champion(out=tmp_path / "run", **given)
    assert not list(tmp_path.iterdir())


def test_a_run_keeps_its_settings_and_its_command(run):
    with pytest.raises(InputError, match="already in use"):
        train_champion(out=run.folder)
    with pytest.raises(InputError, match="has beam=1, and keeps that"):
        train_champion(out=run.folder, resume=True, beam=3)
    with pytest.raises(InputError, match="resumed by `bordsport train-champion`"):
        train("football", out=run.folder, resume=True)
    with pytest.raises(InputError, match="start_from must be ppo"):
        train("football", start_from=run.folder)


def test_weights_of_another_shape_are_refused(run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    arrays, notes = read_arrays(folder / "agent.safetensors")
    write_arrays(folder / "agent.safetensors", arrays | {"parts": arrays["parts"][:-1]}, notes)
    with pytest.raises(InputError, match="does not fit the network"):
        load_agent(folder, "football")
