"""What release 0.2 stored still opens, whole: the formats that are new in it, or have gained keys.

Never change a sample. Pictures and TensorBoard events are left out. The champion's run began from weights that are
mostly zero, so that it packs small.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bordsport.agents import load_agent, match, rate, train
from tests.agents.training.learners import train_football_champion as train_champion
from tests.samples import (
    assert_a_later_version_is_refused,
    assert_it_decides_as_it_did,
    assert_the_run_resumes,
    data,
    holds,
    work_in_a_copy,
)
from tests.scripts.page.client import connect, go_on, new_lobby, path

STORED = Path(__file__).with_name("stored") / "0.2"


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    work_in_a_copy(STORED, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("game", "name"),
    [("football", "champion-run")]
    + [(game, game + end) for game in ("hockey", "football") for end in (".zip", ".onnx")],
)
def test_an_agent_decides_as_it_did(game, name):
    assert_it_decides_as_it_did(game, name)


def resume_champion(**given):
    return train_champion(out="champion-run", resume=True, **given)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "resume"),
    [
        ("hockey-run", lambda **given: train("hockey", out="hockey-run", resume=True, **given)),
        ("football-run", lambda **given: train("football", out="football-run", resume=True, **given)),
        ("champion-run", resume_champion),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_run_resumes(folder, resume):
    assert_the_run_resumes(folder, resume)


@pytest.mark.parametrize(("folder", "stored"), [("rating", 200), ("half-rating", 106)])
def test_a_rating_plays_only_what_is_left(folder, stored):
    done = []
    result = rate("hockey", "heuristic:10", games=200, seed=9, out=folder, resume=True, progress=done.append)
    assert (sum(done), stored in np.cumsum(done)) == (200, True)
    assert [result.rating, *result.ci95] == pytest.approx([980, 961, 998], abs=3)
    assert [each.games for each in result.opponents] == [16, 26, 44, 42, 42, 30]
    kept = data(STORED / "rating/results.json", "ms_a_move", "provenance", "plan")
    assert data(f"{folder}/results.json").keys() >= kept.keys()
    assert set(pd.read_csv(f"{folder}/opponents.csv")) >= set(pd.read_csv(STORED / "rating/opponents.csv"))


def test_a_match_keeps_its_luck():
    Path("match/results.json").unlink()
    asked = {"games": 20, "seed": 10, "adjust_luck": True, "move_time": 60}
    result = match("hockey", "five-line-v0", "heuristic-v0", out="match", resume=True, **asked)
    assert result.adjusted_score == pytest.approx(0.5673, abs=1e-4)
    assert (result.seat_score, result.seat_ci95) == (None, None)
    assert holds(data("match/results.json"), data(STORED / "match/results.json", "bordsport"))


def test_a_match_on_the_page_goes_on():
    client = connect(new_lobby(folder=Path("page")))
    (listed,) = client.get("/api/menu").json()["matches"]
    view = client.get(path(listed)).json()
    assert (view["names"], view["people"], view["move"], view["on"]) == (["Åse", "level-2"], [True, False], 12, True)
    assert go_on(client, view)["move"] > 12


@pytest.mark.parametrize(
    ("file", "stated", "opening"),
    [
        ("champion-run/agent.json", b'"version": 1', lambda: load_agent("champion-run", "football")),
        ("champion-run/settings.json", b'"version": 1', resume_champion),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_later_version_is_refused(file, stated, opening):
    assert_a_later_version_is_refused(file, stated, opening)
