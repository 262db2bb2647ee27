import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bordsport.agents import match
from bordsport.agents.analysis import average, read_sample, samples, simulate
from bordsport.agents.football.analysis.lens import FootballLens
from bordsport.envs import InputError, make_game
from bordsport.envs.records import read_record, read_records, record_match, replay

RULES = {"hockey": {"periods": 2}, "football": {"half_length": 6}}


@pytest.fixture(scope="module", params=list(RULES))
def game(request):
    return make_game(request.param, **RULES[request.param])


@pytest.fixture(scope="module")
def played(game):
    return simulate(game, "heuristic", "random", games=61)


@pytest.fixture(scope="module")
def recorded(game, tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "matches.jsonl"
    match(game, "heuristic", "random", games=6, records=path)
    return path


def test_the_three_frames_agree(played):
    matches, decisions, events = played.matches.set_index("match"), played.decisions(), played.events()
    assert len(played) == matches.seed.nunique() == 61
    assert decisions.groupby("match").size().tolist() == matches.moves.tolist()
    goals = events[events.kind == "goal"]
    assert (goals.player == 0).sum() == matches.goals_for.sum() > matches.goals_against.sum()
    shots = events[events.kind == "shot"]
    assert (len(shots), shots.goal.sum()) == (matches.shots.sum(), len(goals))
    for frame in decisions, events:
        assert frame.agent.tolist() == [("heuristic", "random")[player] for player in frame.player]
        scores = matches.score[frame.match].to_numpy()
        assert frame.outcome.tolist() == np.where(frame.player, 1 - scores, scores).tolist()


def test_attempts_score_as_often_as_their_chances_say(game):
    played = simulate(game, "heuristic", games=1000)
    attempts = played.decisions([], where=lambda rows: rows.goal_chance > 0)
    attempts = attempts.merge(played.events("shot")[["match", "move", "goal"]])
    luck = average(attempts.assign(luck=attempts.goal - attempts.goal_chance), "luck").iloc[0]
    assert -0.05 < luck.low < 0 < luck.high < 0.05


def test_a_sample_is_the_same_in_any_batches_and_begins_a_longer_one(game, played, monkeypatch):
    monkeypatch.setattr(samples, "BATCH", 40)
    longer = simulate(game, "heuristic", "random", games=70)
    assert longer.matches.head(61).equals(played.matches)
    assert longer.decisions(where=lambda rows: rows.match <= 61).equals(played.decisions())
    assert longer.position(50, 9) == played.position(50, 9)


def test_frames_of_records_tell_what_a_replay_tells(game, recorded):
    read, record = read_sample(recorded), read_record(recorded, 4)
    steps = list(replay(record))
    decisions, events = (frame[frame.match == 4] for frame in (read.decisions(), read.events()))
    assert list(zip(decisions.move, decisions.player, decisions.action, strict=True)) == [s[:3] for s in steps[1:]]
    assert decisions.agent.tolist() == [record.players[step.player] for step in steps[1:]]
    opening = game.opening(steps[0].matches.state, 0)
    told = [(step.number, event["player"], event["kind"]) for step in steps for event in step.events or opening]
    assert list(zip(events.move, events.player, events.kind, strict=True)) == told
    assert read.position(4, 10) == game.position(steps[9].matches.state, 0)
    assert read.matches.score.tolist() == [(1 + record.result) / 2 for record in read_records(recorded)]


def test_records_may_be_unfinished_forfeited_or_under_other_rules(game, recorded, tmp_path):
    whole = read_record(recorded)
    records = [
        record_match(game, whole.seed, whole.actions[:5]),
        record_match(make_game(game.name), 1, []),
        record_match(game, whole.seed, whole.actions[:7], forfeit="gave up"),
    ]
    (path := tmp_path / "mixed.jsonl").write_text("".join(record.to_json() + "\n" for record in records))
    read = read_sample(path)
    assert read.matches.moves.tolist() == [5, 0, 7]
    assert read.matches.score.fillna(-1).tolist() == [-1, -1, (1 + records[2].result) / 2]
    assert read.decisions().match.tolist() == [1] * 5 + [3] * 7


def test_records_that_do_not_fit_are_refused(recorded, tmp_path):
    whole, path = read_record(recorded), tmp_path / "wrong.jsonl"
    illegal = int(np.flatnonzero(~next(replay(whole)).matches.mask[0])[0])
    changes = [{"actions": (illegal,)}, {"actions": (*whole.actions, 0)}, {"score": (50, 0)}, {"result": None}]
    for change in changes:
        path.write_text(replace(whole, **change).to_json())
        with pytest.raises(InputError, match=r"wrong\.jsonl: match 1 does not fit the rules"):
            read_sample(path)
    path.write_text("\n")
    with pytest.raises(InputError, match="holds no match"):
        read_sample(path)


def test_football_events_name_points_from_the_players_side_and_spell_out_codes():
    played = simulate("football", "heuristic", games=8, half_length=20)
    first_steps = played.events("step", where=lambda rows: rows.move == 1)
    assert set(first_steps.player) == {0, 1}
    assert set(zip(first_steps.member, first_steps.origin, first_steps.target, strict=True)) <= {
        ("Target striker", "c5", "d6"),
        ("Poacher", "e5", "d6"),
    }
    turns = played.events("turn")
    assert turns.minute.tolist() == list(range(1, 41)) * 8
    assert set(turns.restart[turns.minute.isin([1, 21])]) == {"kick_off"}
    assert {"shoot", "goal_kick", "no_substitute"} <= set(played.decisions().kind)


def test_every_documented_football_event_is_known():
    table = (Path(__file__).parents[3] / "docs/football.md").read_text(encoding="utf-8").split("| Kind |")[1]
    kinds = {kind for row in table.splitlines()[2:] if "|" in row for kind in re.findall("`(.*?)`", row.split("|")[1])}
    assert kinds == set(FootballLens.event_kinds)


def test_a_kind_that_never_happened_gives_an_empty_frame():
    offsides = simulate("football", "heuristic", games=2, half_length=1, advanced=False).events("offside")
    assert isinstance(offsides, pd.DataFrame)
    assert offsides.query("player == 0").empty


def test_mistakes_are_named(game, played):
    with pytest.raises(InputError, match=r"a kind of event must be one of .*'shot'"):
        played.events("shots")
    with pytest.raises(InputError, match="a field must be one of"):
        played.decisions(["luck"])
    with pytest.raises(InputError, match="move must be a whole number from 1"):
        played.position(1, 5000)
    with pytest.raises(InputError, match="unknown key 'place' in start"):
        simulate(game, "random", start={"place": 1})
