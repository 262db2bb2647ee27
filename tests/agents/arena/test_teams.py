"""The score by seat, and matches in which each agent keeps its team."""

import json

import numpy as np
import pytest

from bordsport.agents import match, tournament
from bordsport.agents.analysis import read_sample
from bordsport.agents.arena.statistics import score_interval
from bordsport.envs import InputError, make_game
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.records import check_records, read_records

ELEVEN = [member.name for member in DEFAULT_SQUAD.members[:11]]
BACKWARDS = ELEVEN[:1] + ELEVEN[:0:-1]
STARS = [card | {"shot": 14, "tackle": 12, "save": 12} for card in DEFAULT_SQUAD.to_data()]
UNEQUAL = make_game("football", half_length=10, squads=[STARS, None], lineups=[None, BACKWARDS])


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def seat_figures(records):
    pairs = np.reshape([record.result for record in records], (-1, 2))
    return pytest.approx((pairs.mean() + 1) / 2), score_interval(np.bincount(pairs.sum(axis=1) + 2, minlength=5))


def test_a_game_says_whether_its_sides_differ_and_swaps_them():
    swapped = make_game(UNEQUAL, **UNEQUAL.swapped_options())
    assert swapped.squads == UNEQUAL.squads[::-1]
    assert swapped.swapped_options() == UNEQUAL.options()
    assert UNEQUAL.sides_differ
    assert make_game("football", lineups=[None, BACKWARDS]).fastest().sides_differ
    for alike in {}, {"squads": STARS}, {"lineups": BACKWARDS}, {"lineups": [ELEVEN, None]}, {"squads": "random"}:
        assert not make_game("football", **alike).sides_differ
    assert not make_game("hockey").sides_differ


def test_the_seat_score_shows_the_better_team_where_the_score_cannot(tmp_path):
    with pytest.warns(UserWarning, match="play alike"):
        result = match(UNEQUAL, "heuristic", "heuristic", games=60, records=tmp_path / "games.jsonl")
    assert result.score == 0.5
    assert result.seat_ci95[0] > 0.6
    assert (result.seat_score, result.seat_ci95) == seat_figures(read_records(tmp_path / "games.jsonl"))


def test_a_tournament_has_a_seat_score_for_all_games_and_for_each_pairing(tmp_path):
    result = tournament(UNEQUAL, ["heuristic", "long-ball", "random"], games=20, records=tmp_path / "games.jsonl")
    records = list(read_records(tmp_path / "games.jsonl"))
    assert (result.seat_score, result.seat_ci95) == seat_figures(records)
    for cell in result.pairings:
        theirs = [record for record in records if set(record.players) == {cell.agent, cell.opponent}]
        assert (cell.seat_score, cell.seat_ci95) == seat_figures(theirs)


def test_each_agent_keeps_its_team_in_the_score_the_records_and_the_luck(tmp_path):
    path = tmp_path / "games.jsonl"
    result = match(UNEQUAL, "heuristic", "heuristic-v0", games=60, own_teams=True, adjust_luck=True, records=path)
    assert result.ci95[0] > 0.6
    assert result.seat_ci95[0] < 0.5 < result.seat_ci95[1]
    assert check_records(path) == 60
    for record in read_records(path):
        teams = dict(zip(record.players, record.game.squads, strict=True))
        assert (teams["heuristic"], teams["heuristic-v0"]) == UNEQUAL.squads
    adjusted = read_sample(path).adjusted()["adjusted_score"].to_numpy()
    assert result.adjusted_score == pytest.approx((adjusted[::2] + 1 - adjusted[1::2]).mean() / 2)


def test_each_agent_keeps_its_lineup_and_the_random_squad_that_it_drew(tmp_path):
    game = make_game("football", half_length=2, squads="random", lineups=[BACKWARDS, None])
    assert game.sides_differ
    match(game, "heuristic", "random", games=8, own_teams=True, adjust_luck=True, records=tmp_path / "games.jsonl")
    assert check_records(tmp_path / "games.jsonl") == 8
    records = list(read_records(tmp_path / "games.jsonl"))
    for first, second in zip(records[::2], records[1::2], strict=True):
        assert first.game.squads == second.game.squads[::-1] == game.squads
    drawn = [json.loads(record.to_json())["start"]["ratings"] for record in records]
    assert drawn[::2] == [ratings[::-1] for ratings in drawn[1::2]]
    assert drawn[0] != drawn[2]


@pytest.mark.slow
def test_workers_a_time_limit_and_a_resume_change_nothing(tmp_path):
    def play(**more):
        return match(UNEQUAL, "random", first_legal, games=12, batch=4, **{"own_teams": True} | more)

    def interrupt(_):
        raise KeyboardInterrupt

    whole = play(records=tmp_path / "whole.jsonl")
    assert whole != play(own_teams=False)
    assert whole == play(jobs=2, move_time=600)
    stores = {"out": tmp_path / "out", "records": tmp_path / "out/games.jsonl"}
    with pytest.raises(KeyboardInterrupt):
        play(progress=interrupt, **stores)
    with pytest.raises(InputError, match="differs in own_teams"):
        play(resume=True, own_teams=False, **stores)
    assert play(resume=True, **stores) == whole
    assert stores["records"].read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


@pytest.mark.parametrize("game", [make_game("hockey", periods=1), make_game("football", half_length=5, squads=STARS)])
def test_own_teams_change_nothing_where_the_sides_are_alike(game):
    assert match(game, "heuristic", "random", games=8, own_teams=True) == match(game, "heuristic", "random", games=8)
    with pytest.raises(InputError, match="own_teams"):
        match(game, "heuristic", "random", own_teams="no")
