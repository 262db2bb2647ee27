"""Work is not lost to a path."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bordsport.agents import load_agent, match, sweep, tournament, train
from bordsport.envs import InputError, make_game
from bordsport.envs.records import check_records

GAME = make_game("hockey", periods=1)
TINY = {"steps": 500, "envs": 64, "rollout": 8, "checkpoints": 1, "eval_games": 2, "final_games": 2}


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch):
    for name in "home", "here":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))


def play(**options):
    return match(GAME, "heuristic", "random", games=4, **options)


def test_a_tilde_is_the_home_folder_everywhere():
    result = sweep(GAME, seeds=1, out="~/swept", **TINY)
    play(out="~/match", records="~/games.jsonl")
    tournament(GAME, ["random", f"~/swept/{result.runs[0].folder}"], games=2, out="~/league")
    assert os.listdir() == []
    assert {"swept", "match", "games.jsonl", "league"} <= set(os.listdir(Path.home()))


def test_results_stay_in_place_when_a_callback_changes_the_working_folder():
    here = Path.cwd()
    play(out="match", records="games.jsonl", progress=lambda _: os.chdir(Path.home()))
    os.chdir(here)
    train(GAME, out="run", progress=lambda _: os.chdir(Path.home()), **TINY)
    assert sorted(os.listdir(here)) == ["games.jsonl", "match", "run"]
    assert load_agent(here / "run", GAME)
    assert (here / "run/scores.json").exists()


def test_a_records_file_that_cannot_be_written_is_refused_before_any_play(monkeypatch):
    os.mkdir("sealed")
    opening, played = os.open, []

    def read_only(path, *args, **options):  # root may write anywhere, so the refusal is staged
        if "sealed" in str(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return opening(path, *args, **options)

    monkeypatch.setattr(os, "open", read_only)
    for name in "sealed/games.jsonl", "g" * 250:
        with pytest.raises(InputError, match="cannot write the records"):
            play(records=name, progress=played.append)
    assert played == []


def test_two_commands_cannot_take_one_records_file():
    def second(_):
        with pytest.raises(InputError, match="in use by another process"):
            play(records="games.jsonl")

    play(records="games.jsonl", progress=second)
    assert (os.listdir(), check_records("games.jsonl")) == (["games.jsonl"], 4)


def test_a_file_that_appears_meanwhile_is_kept_and_so_are_the_records():
    with pytest.warns(UserWarning, match="the records are in .*games-2.jsonl"):
        play(records="games.jsonl", progress=lambda _: Path("games.jsonl").write_text("mine"))
    assert (Path("games.jsonl").read_text(), check_records("games-2.jsonl")) == ("mine", 4)


def test_records_that_hold_each_match_twice_are_pointed_out():
    with pytest.warns(UserWarning, match="each of their matches twice"):
        match(GAME, "heuristic", "heuristic:8", games=4, records="games.jsonl")


def test_a_table_that_is_open_in_a_spreadsheet_does_not_stop_the_run(monkeypatch):
    replace = Path.replace

    def as_on_windows(self, target):
        if target.suffix == ".csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.warns(UserWarning, match="progress.csv is not up to date"):
        train(GAME, out="run", **TINY)
    monkeypatch.setattr(Path, "replace", replace)
    assert not list(Path("run").glob("*.csv"))
    train(GAME, out="run", resume=True)
    assert Path("run/progress.csv").exists()


@pytest.mark.slow
def test_a_folder_called_tensorboard_is_not_the_package():
    os.mkdir("tensorboard")
    program = f"""
import sys
from importlib.machinery import PathFinder

class WithoutTensorboard(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return super().find_spec(name, ["."] if name == "tensorboard" else path, target)

    @staticmethod
    def find_distributions(context):
        return () if context.name == "tensorboard" else PathFinder.find_distributions(context)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTensorboard
from bordsport.agents import train
train("hockey", out="run", **{TINY})
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert "tensorboard" not in os.listdir("run")
