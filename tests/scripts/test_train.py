import json
import sys

import pytest

from bordsport.agents.training.log import Log
from bordsport.scripts import cli

SMALL = "--steps 500 --envs 64 --eval-games 2 --final-games 2 --rule periods=1"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(line):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["bordsport", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_train_shows_progress_and_scores_and_its_folder_plays(run):
    code, out, err = run(f"train hockey --opponent random --opponent heuristic:10=2 {SMALL}")
    assert code == 0
    assert "The agent is in runs/hockey-1" in out
    assert "against heuristic:10" in err
    assert json.loads(run("match hockey runs/hockey-1 random --games 2 --json")[1])["games"] == 2


def test_json_is_all_that_is_printed(run):
    assert json.loads(run(f"train hockey {SMALL} --json")[1])["scores"]["random"]["games"] == 2
    assert json.loads(run(f"exploit hockey random {SMALL} --json")[1])["folder"] == "runs/hockey-2"


def test_a_bound_trains_nothing_and_shows_that_the_champion_gives_little_away(run, tmp_path):
    result = json.loads(run("exploit hockey champion --bound --games 2 --rule periods=1 --json")[1])
    low, high = result["upper_ci95"]
    assert 0.48 < result["upper_bound"] < 0.53
    assert low < result["upper_bound"] < high
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_bound_is_the_same_on_two_cores(run):
    line = "exploit hockey heuristic --bound --games 2 --rule periods=1"
    assert run(line)[1] == run(f"{line} --threads 2")[1] != run(f"{line} --seed 1")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train chess", "'hockey', 'football'"),
        ("train hockey --opponent nobody", "unknown hockey agent 'nobody'"),
        ("train hockey --rule halves=2", "unknown key 'halves'"),
        ("train hockey --resume --out nowhere", "no folder nowhere"),
        ("exploit hockey self", "one frozen agent"),
        ("exploit football champion --bound", "no upper bound"),
        ("exploit hockey champion --bound --steps 100", "--steps does not apply"),
        ("exploit hockey champion --bound --resume", "--resume does not apply"),
        ("exploit hockey champion --games 10", "--games goes with --bound"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(run, tmp_path, line, cause):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert not list(tmp_path.iterdir())


def test_a_folder_with_a_built_in_name_is_shown_as_it_must_be_typed(run):
    assert "The agent is in ./ppo:" in run(f"train hockey --out ppo {SMALL} --checkpoints 1")[1]


def test_control_characters_are_spelt_out(run):
    assert "\x1b" not in "".join(run(f"train hockey --out a\x1b[2J {SMALL} --checkpoints 1")[1:])
    assert run("train hockey --out a\x1b[2J")[2].startswith("error: a\\x1b[2J is already in use")


def test_ctrl_c_tells_how_to_go_on(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Log, "add", interrupt)
    code, out, err = run(f"train hockey {SMALL}")
    assert (code, out) == (130, "")
    assert err.endswith("add --resume --out runs/hockey-1\n")


def test_the_faults_of_an_own_opponent_are_told(run, tmp_path):
    (tmp_path / "mine.py").write_text("shoot = lambda seen, mask: 6\nfail = lambda seen, mask: {}['key']")
    code, _, err = run(f"exploit hockey mine.py:shoot {SMALL}")
    assert (code, "failed to play by its mask" in err.splitlines()[-1]) == (2, True)
    code, _, err = run(f"train hockey --opponent mine.py:fail {SMALL}")
    assert (code, err.splitlines()[-1]) == (2, "error: an agent of your own failed to play: KeyError: 'key'")
