import csv
import json
import threading
from dataclasses import replace

import pytest
from matplotlib.text import Text

from bordsport.agents import match, tournament
from bordsport.agents.arena import batches
from bordsport.agents.arena.tournament import plot_tournament
from bordsport.envs import InputError, make_game
from bordsport.envs.records import check_records

GAME = make_game("hockey", periods=1)
FIELD = ["random", "heuristic", "heuristic:13"]


def timeless(result):
    return replace(result, standings=[replace(standing, ms_a_move=0) for standing in result.standings])


def test_a_round_robin_ranks_the_agents_and_agrees_with_match():
    result = tournament(GAME, FIELD, games=400, batch=400, seed=4)
    assert [standing.agent for standing in result.standings] == ["heuristic", "heuristic:13", "random"]
    assert sum(standing.rating for standing in result.standings) == pytest.approx(0, abs=1e-6)
    assert all(s.ci95[0] < s.rating < s.ci95[1] and s.games == 800 and s.ms_a_move > 0 for s in result.standings)
    matrix, alone = result.matrix(), match(GAME, "heuristic", "random", games=400, seed=4)
    assert (matrix[0][2].wins, matrix[0][2].ci95, matrix[0][2].goals_for) == (alone.wins, alone.ci95, alone.goals_for)
    assert (matrix[0][0], matrix[2][0].losses) == (None, alone.wins)
    assert matrix[1][2].score + matrix[2][1].score == pytest.approx(1)


def test_pairings_have_their_own_seeds_and_keep_them_when_an_agent_joins():
    small = tournament(GAME, ["random", "heuristic"], games=40)
    large = tournament(GAME, ["random", "heuristic", "heuristic"], games=40)
    goals = {cell.opponent: (cell.goals_for, cell.goals_against) for cell in large.pairings if cell.agent == "random"}
    assert set(small.pairings) < set(large.pairings)
    assert goals["heuristic"] != goals["heuristic (2)"]


def test_it_goes_on_past_an_agent_that_always_fails():
    result = tournament("football", {"a": "random", "bad": lambda o, m: 1 / 0, "b": "random"}, games=4, half_length=3)
    last = result.standings[-1]
    assert (last.agent, last.score, last.forfeits) == ("bad", 0, 8)
    assert last.forfeit_reason == "ZeroDivisionError: division by zero"
    assert -2000 < last.ci95[0] < last.rating < 0
    assert [standing.forfeits for standing in result.standings[:2]] == [0, 0]


def test_precision_plays_each_pairing_until_it_is_that_sure_and_hardly_longer():
    result = tournament(GAME, FIELD, precision=0.03, batch=2000)
    margins = [max(cell.ci95[1] - cell.score, cell.score - cell.ci95[0]) for cell in result.pairings]
    assert 0.025 < min(margins) <= max(margins) <= 0.03
    assert len({cell.games for cell in result.pairings}) > 1


@pytest.mark.parametrize("length", [{"games": 60}, {"precision": 0.06}], ids=str)
def test_a_resumed_tournament_plays_nothing_twice_and_ends_the_same(length, tmp_path, monkeypatch):
    monkeypatch.setattr("bordsport.agents.arena.tournament.save", lambda *_: None)
    seeds, play_pairs = [], batches.play_pairs

    def spy(game, first, second, batch, *more):
        seeds.extend(batch.tolist())
        return play_pairs(game, first, second, batch, *more)

    def interrupt(_):
        if len(seeds) > sum(cell.games for cell in whole.pairings) / 5:
            raise KeyboardInterrupt

    whole = tournament(GAME, FIELD, records=tmp_path / "whole.jsonl", **length)
    monkeypatch.setattr(batches, "play_pairs", spy)
    options = {"out": tmp_path / "out", "records": tmp_path / "out/games.jsonl"} | length
    with pytest.raises(KeyboardInterrupt):
        tournament(GAME, FIELD, progress=interrupt, **options)
    told = []
    resumed = tournament(GAME, FIELD, resume=True, progress=told.append, **options)
    assert timeless(resumed) == timeless(whole)
    assert tournament(GAME, FIELD, resume=True, **options) == resumed
    assert len(seeds) == len(set(seeds)) == sum(told) / 2 == sum(cell.games for cell in whole.pairings) / 4
    assert options["records"].read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_stored_results_are_never_overwritten_or_mixed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "idle.py").write_text("def act(observation, mask): return 0")
    options = {"game": GAME, "first": "random", "second": "idle.py:act", "games": 2, "out": "out", "resume": True}

    def refused(message, **changes):
        with pytest.raises(InputError, match=message):
            match(**options | changes)

    match(**options, progress=lambda _: refused("in use by another process"))
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    refused("already holds results", resume=False)
    refused("differs in seed: it was begun with 0, not 1", seed=1)
    refused("differs in games", games=4)
    refused("differs in options", periods=2)
    refused("differs in agents", first="heuristic")
    refused("is in the way", out=".")
    refused("name the folder", out=None)
    refused("idle.py exists", records="idle.py")
    refused("no folder", records="absent/games.jsonl")
    refused("must end in .jsonl", records="out/progress.sqlite")
    (tmp_path / "idle.py").write_text("def act(observation, mask): return 1")
    refused("differs in agent 2's source")
    assert before == {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    (tmp_path / "out/progress.sqlite").write_text("damaged" * 100)
    refused("cannot use .*not a database")


def test_names_stay_text_in_the_files_and_the_picture(tmp_path):
    names = ["=1+1", "<b>", r"$\nonsense$", '@a,"b"', "two\nlines"]
    result = tournament(GAME, dict.fromkeys(names, "random"), games=2, out=tmp_path, records=tmp_path / "all.jsonl")
    shown = {"=1+1", "<b>", r"$\nonsense$", '@a,"b"', r"two\nlines"}
    in_csv = {"'=1+1", "<b>", r"$\nonsense$", '\'@a,"b"', r"two\nlines"}
    for file, column in (("ratings.csv", "agent"), ("scores.csv", "agent"), ("scores.csv", "opponent")):
        rows = list(csv.DictReader((tmp_path / file).read_text(encoding="utf-8").splitlines()))
        assert {row[column] for row in rows} == in_csv
    stored = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert {standing["agent"] for standing in stored["standings"]} == set(names)
    labels = [text for text in plot_tournament(result).findobj(Text) if text.get_text()[3:] in shown]
    assert {text.get_text()[3:] for text in labels if not text.get_parse_math()} == shown
    assert (tmp_path / "tournament.png").read_bytes().startswith(b"\x89PNG")
    assert check_records(tmp_path / "all.jsonl") == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": ["random"]}, "2 to 50 agents, not 1"),
        ({"agents": ["random"] * 51}, "2 to 50 agents, not 51"),
        ({"agents": "random"}, "must be a list"),
        ({"agents": ["random", "pele"]}, "unknown hockey agent 'pele'"),
        ({"agents": ["random", 3]}, "not int"),
        ({"games": 7}, "games must be even"),
        ({"games": 0}, "games must be a whole number"),
        ({"games": 10, "precision": 0.1}, "not both"),
        ({"precision": 0}, "precision must be"),
        ({"precision": float("nan")}, "precision must be"),
        ({"batch": 3}, "batch must be even"),
        ({"batch": 10**6}, "batch may be at most"),
        ({"jobs": 0}, "jobs"),
        ({"seed": -1}, "seed must be"),
        ({"halves": 2}, "unknown key 'halves'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        tournament(GAME, **{"agents": FIELD, "out": tmp_path / "out"} | options)
    assert not (tmp_path / "out").exists()


def test_an_agent_that_cannot_reach_the_workers_is_named_as_such():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be pickled"):
        tournament(GAME, ["random", lambda o, m: int(lock.locked())], games=2, jobs=2)
