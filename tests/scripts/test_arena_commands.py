import json
import os
import re
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.scripts import cli
from bordsport.scripts.output import with_interval

COMMAND = [sys.executable, "-m", "bordsport.scripts.cli"]
NOISY = """
import os, time
import numpy as np
print("loading")

def act(observations, masks):
    print("thinking")
    os.write(1, b"from C")
    return (np.random.random(masks.shape) * masks).argmax(axis=1)

def stalling(observations, masks):
    stalling.calls = getattr(stalling, "calls", 0) + 1
    if stalling.calls > 150 and os.path.exists("stall"):
        open(f"stalled-{os.getpid()}", "w").close()
        time.sleep(3600)
    return act(observations, masks)

def fail(observation, mask):
    raise RuntimeError("\\x1b[2J[bold]oops")

def crash(observations, masks):
    return masks.argmax(axis=1) if len(masks) == 3 else os._exit(1)

def once(observations, masks):
    if len(masks) > 3 and os.path.exists("fuse"):
        os.remove("fuse")
        os._exit(1)
    return act(observations, masks)
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, and gives its standard output, or its error if that is expected."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "noisy.py").write_text(NOISY)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["bordsport", *line.split()])
        with pytest.raises(SystemExit) as end:
            cli.main()
        out, err = capfd.readouterr()
        assert end.value.code == status, err
        run.err = err
        return err if status else out

    return run


def timeless(text):
    result = json.loads(text)
    return result | {"standings": [standing | {"ms_a_move": 0} for standing in result["standings"]]}


def test_match_prints_json_alone_whatever_the_agent_prints(run):
    result = json.loads(run("match hockey heuristic noisy.py:act --games 20 --seed 1 --json"))
    assert {"games", "wins", "draws", "losses", "score", "ci95", "goals_for", "goals_against"} <= result.keys()
    assert result["wins"] + result["draws"] + result["losses"] == result["games"] == 20
    assert result["ci95"][0] < result["score"] == (result["wins"] + result["draws"] / 2) / 20


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_the_seat_score_is_always_shown_and_comes_first_where_the_teams_differ(run, tmp_path, command):
    pd.DataFrame(DEFAULT_SQUAD.to_data()).assign(shot=14).to_csv(tmp_path / "stars.csv", index=False)
    alike = f"{command} football heuristic random --games 8 --rule half_length=5"
    unequal = f"{alike} --rule squads=stars.csv,None"
    for line in [alike, unequal] + [f"{unequal} --own-teams"] * (command == "match"):
        result, lines = json.loads(run(f"{line} --json")), run(line).splitlines()
        figure = with_interval(result["seat_score"], result["seat_ci95"])
        (place,) = (place for place, text in enumerate(lines) if "player_0" in text and figure in text)
        assert (place == 0) == ("teams differ" in lines[place]) == (line == unequal)


def test_rate_shows_the_held_out_members_apart_and_luck_where_it_counts(run):
    result = json.loads(run("rate hockey heuristic:10 --games 200 --json"))
    open_part, held_out = run("rate hockey heuristic:10 --games 200").split("held out")
    assert f"heuristic:10 is rated {result['rating']:.0f} (" in open_part
    assert "bordsport-hockey-v0" in open_part
    for each in result["opponents"]:
        (row,) = re.findall(rf"^{each['agent']} .*", held_out if each["held_out"] else open_part, re.MULTILINE)
        assert (f"{each['adjusted_score']:.3f}" in row.split()) == (each["agent"] != "random-v0")


def test_forfeits_are_shown_and_can_be_replayed_as_text(run):
    shown = run("match hockey random noisy.py:fail --games 4 --records games.jsonl")
    assert ["forfeits", "0", "4"] in [line.split() for line in shown.splitlines()]
    told = run("replay games.jsonl --match 2")
    assert r"RuntimeError: \x1b[2J[bold]oops" in shown
    assert r"player_0: forfeit: RuntimeError: \x1b[2J[bold]oops" in told
    assert told.endswith("noisy.py:fail 0-0 random: random wins by forfeit\n")


def test_names_stay_text_in_the_tables(run):
    names = "--name =1+1 --name <b> --name [red]:smile:"
    shown = run(f"tournament hockey random heuristic noisy.py:fail {names} --games 20")
    assert [shown.count(name) for name in ("1. <b>", "2. =1+1", "3. [red]:smile:")] == [2, 2, 2]
    assert "First forfeit by [red]:smile:" in shown


@pytest.mark.parametrize(("game", "rule"), [("hockey", "periods=1"), ("football", "half_length=8")])
def test_replay_retells_a_match_and_notices_a_misfit(run, tmp_path, game, rule):
    run(f"match {game} heuristic random --games 2 --rule {rule} --records games.jsonl")
    first, second = (tmp_path / "games.jsonl").read_text(encoding="utf-8").splitlines()
    record, retold = json.loads(second), json.loads(run("replay games.jsonl --match 2 --json"))
    assert [move["action"] for move in retold["moves"]] == record["actions"]
    assert retold["position"]["score"] == record["score"]
    told = run("replay games.jsonl --match 2")
    assert "random {}-{} heuristic".format(*record["score"]) in told
    assert re.findall(r"\d  \[(.*?)\] ", told) == [turn["play"] for turn in retold["turns"]]
    assert [action for turn in retold["turns"] for action in turn["actions"]] == record["actions"]
    assert len(run("replay games.jsonl --match 2 --table")) > 3 * len(told)
    assert json.loads(run("replay games.jsonl --check --json")) == {"matches": 2}
    (tmp_path / "cut.jsonl").write_text(f"{first}\n{second[:-9]}")
    (tmp_path / "forged.jsonl").write_text(f"{first}\n{json.dumps(record | {'score': [50, 0]})}")
    assert "cut.jsonl, line 2: this is cut off" in run("replay cut.jsonl --match 2", 2)
    assert "forged.jsonl, match 2: the record does not fit the rules" in run("replay forged.jsonl --check", 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match chess random random", "the game must be one of"),
        ("match hockey random pele", "unknown hockey agent 'pele'"),
        ("match hockey random heuristic:99", "threshold"),
        ("match hockey random random --games 3", "must be even"),
        ("match hockey random random --rule seed=1", "unknown key 'seed'"),
        ("match hockey random random --rule periods", "takes KEY=VALUE"),
        ("match hockey random noisy.py:absent", "no attribute 'absent'"),
        ("tournament hockey random", "2 to 50 agents"),
        ("tournament hockey random heuristic --name a", "a different --name for each"),
        ("sweep hockey --set out=here", "unknown key 'out'"),
        ("sweep hockey --vary width", "takes KEY=VALUE"),
        ("replay absent.jsonl", "No such file"),
        ("replay noisy.py", "no match record"),
    ],
)
def test_bad_input_gets_its_cause_and_no_traceback(run, line, message):
    error = run(line, 2)
    assert message in error
    assert "Traceback" not in error


@pytest.mark.slow
def test_an_agent_that_ends_its_worker_forfeits_and_the_other_pairings_are_whole(run):
    line = "tournament hockey random noisy.py:act {} --games 2 --rule periods=1 --jobs 2 --json"
    crashed, calm = (json.loads(run(line.format(third))) for third in ("noisy.py:crash", "heuristic"))
    standings = {standing["agent"]: standing for standing in crashed["standings"]}
    assert [standings[name]["forfeits"] for name in ("random", "noisy.py:act", "noisy.py:crash")] == [0, 0, 4]
    assert "ended its worker process" in standings["noisy.py:crash"]["forfeit_reason"]
    assert sum(cell in calm["pairings"] for cell in crashed["pairings"]) == 2


def test_a_worker_that_is_lost_once_costs_nothing(run, tmp_path):
    line = "match hockey heuristic noisy.py:once --games 40 --rule periods=1 --json"
    whole = json.loads(run(line))
    (tmp_path / "fuse").touch()
    assert json.loads(run(f"{line} --jobs 2")) == whole
    assert not (tmp_path / "fuse").exists()


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(run):
    run("match hockey random heuristic --games 2 --resume --out typo")
    assert re.fullmatch(r"warning: .*typo holds nothing to resume, so this starts afresh there\n", run.err)


def test_sweep_crosses_the_values_and_prints_one_table(run, tmp_path):
    tiny = "--steps 600 --set envs=64 --set rollout=8 --set checkpoints=1 --set eval-games=2 --set final-games=2"
    line = f"sweep hockey --vary opponent=random,noisy.py:act --vary width=8 --seeds 1 --rule periods=1 {tiny}"
    shown = [row.split()[:3] for row in run(line).splitlines()]
    assert ["opponent=noisy.py:act", "width=8", "heuristic"] in shown
    result = json.loads(run(f"{line} --resume --json"))
    assert [one["variant"] for one in result["runs"]] == ["opponent=random width=8", "opponent=noisy.py:act width=8"]
    assert (tmp_path / "runs/hockey-sweep-1/curves.png").exists()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="kills by signal")
def test_one_worker_two_workers_and_a_kill_give_the_same_result(run, tmp_path):
    line = "tournament hockey noisy.py:stalling random heuristic --games 200 --rule periods=1 --json"
    alone = timeless(run(f"{line} --records alone.jsonl"))
    calls = run.err.count("thinking")
    line += " --jobs 2 --out out --records out/games.jsonl"
    (tmp_path / "stall").touch()
    with subprocess.Popen([*COMMAND, *line.split()], stderr=subprocess.PIPE) as doomed:
        try:
            deadline = time.monotonic() + 1800
            while len(list(tmp_path.glob("stalled-*"))) < 2:
                assert doomed.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            doomed.send_signal(signal.SIGKILL)
        doomed.communicate(timeout=1800)  # the pipe closes only if the workers end too
    (tmp_path / "stall").unlink()
    resumed = subprocess.run([*COMMAND, *line.split(), "--resume"], capture_output=True, text=True, check=True)
    assert timeless(resumed.stdout) == alone
    assert (tmp_path / "out/games.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
    assert 0 < resumed.stderr.count("thinking") < calls - 200  # the stored batches were not played again


def test_the_arena_imports_without_the_heavy_libraries():
    code = "import sys, bordsport.agents; print({'torch', 'matplotlib', 'pandas', 'ray'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
