import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bordsport.scripts.cli import app

ASK = ["advise", "hockey", "--drawn", "9", "--midfield", "3,-,J", "--defence=-,6"]


def test_the_plays_come_best_first_with_what_was_assumed():
    lines = CliRunner().invoke(app, ASK).stdout.splitlines()
    assert lines[:3] == [
        "Period 1 of 3, you 0-0 them, 20 left in the deck",
        "Their rink: midfield 3 - J, defence - 6",
        "You drew: 9",
    ]
    assert lines[6].split()[:2] == ["shoot", "60%"]
    assert "- the score is 0-0" in lines


def test_json_takes_every_option_into_account():
    more = "--deck 0 --score 1-1 --period 2 --periods 2 --own-midfield -,2,2 --own-defence 2,2 --seen A --seen K,K"
    advice = json.loads(CliRunner().invoke(app, [*ASK, *more.split(), "--json"]).stdout)
    chance = 25 / 41
    best = {"action": 6, "words": "shoot", "goal_chance": chance, "worth": pytest.approx(0.5 + chance / 2)}
    assert advice["plays"][0] == best | {"play": "shoot"}
    assert len(advice["assumed"]) == 1
    assert "Your rink: midfield - 2 2, defence 2 2\nSeen: A K K\n" in advice["table"]


def test_five_kings_are_refused_without_a_traceback():
    command = [sys.executable, "-m", "bordsport.scripts.cli", *ASK, "--seen", "K,k,13,konge,king"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "error: 5 cards of rank K are named, and a pack has only four\n"
