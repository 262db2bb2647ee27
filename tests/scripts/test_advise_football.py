import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bordsport.scripts.cli import app
from tests.agents.football.test_advice import TYPED


@pytest.fixture
def ask(tmp_path):
    (path := tmp_path / "position.yaml").write_text(TYPED, encoding="utf-8")
    return ["advise", "football", str(path)]


def test_the_line_is_told_under_the_board(ask):
    lines = [
        " ".join(line.split()) for line in CliRunner().invoke(app, [*ask, "--agent", "heuristic"]).stdout.splitlines()
    ]
    assert lines[0].startswith("Minute 90 of 90")
    assert "Poacher shoots from d10 3 0" in lines
    assert "Chance of a goal: 50%" in lines
    assert lines[-2].endswith("over 400 matches that heuristic played on")


def test_by_default_the_champion_advises_and_gives_its_own_estimate(ask):
    advice = json.loads(CliRunner().invoke(app, [*ask, "--json"]).stdout)
    assert advice["goal_chance"] == 0.5
    assert advice["worth"] == pytest.approx(0.75, abs=0.02)
    assert (advice["ci95"], advice["rollouts"]) == (None, 0)
    assert [list(turn) for turn in advice["turns"]] == [["actions", "value", "play", "goal_chance"]] * 3


def test_the_best_turns_are_told_in_a_table(ask):
    *_, first, second = CliRunner().invoke(app, [*ask, "--turns", "2"]).stdout.splitlines()
    assert first.split() == ["pass", "d10", "shoot", "50%", "0.760"]
    assert float(second.split()[-1]) < 0.76


def test_json_under_other_rules(ask):
    more = ["--agent", "heuristic", "--rule", "half_length=50", "--rollouts", "0", "--json"]
    advice = json.loads(CliRunner().invoke(app, [*ask, *more]).stdout)
    assert advice["table"].startswith("Minute 90 of 100")
    shot = {"action": 194, "words": "Poacher shoots from d10", "cost": 3, "points_left": 0, "play": "shoot"}
    assert advice["line"][-1] == shot
    assert advice["play"] == " ".join(play["play"] for play in advice["line"])
    assert (advice["goal_chance"], advice["worth"]) == (0.5, None)


def test_a_refusal_has_no_traceback(ask):
    command = [sys.executable, "-m", "bordsport.scripts.cli", *ask, "--rule", "seed=1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: unknown key 'seed' in the options of football")
