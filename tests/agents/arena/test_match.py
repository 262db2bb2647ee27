import tracemalloc

import numpy as np
import pytest

from bordsport.agents import load_agent, match, tournament
from bordsport.agents.arena import plan
from bordsport.agents.arena.match import play_series
from bordsport.agents.arena.statistics import score_interval
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import Stream
from bordsport.envs.records import check_records, read_records

GAMES = [make_game("hockey", periods=1), make_game("football", half_length=6)]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_the_summary_is_that_of_the_recorded_matches(game, tmp_path):
    result = match(game, "heuristic", "random", games=24, seed=3, records=tmp_path / "games.jsonl")
    records = list(read_records(tmp_path / "games.jsonl"))
    assert check_records(tmp_path / "games.jsonl") == result.games == 24
    assert [record.players[0] for record in records] == ["heuristic", "random"] * 12
    assert [record.seed for record in records[::2]] == [record.seed for record in records[1::2]]
    assert len({record.seed for record in records}) == 12
    results = np.reshape([record.result for record in records], (12, 2)) * [1, -1]
    assert [result.losses, result.draws, result.wins] == np.bincount(results.ravel() + 1, minlength=3).tolist()
    assert result.score == pytest.approx((result.wins + result.draws / 2) / 24)
    assert result.ci95 == score_interval(np.bincount(results.sum(axis=1) + 2, minlength=5))
    assert result.goals_for == np.mean([record.score[number % 2] for number, record in enumerate(records)])
    assert result.goals_against == np.mean([record.score[1 - number % 2] for number, record in enumerate(records)])


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_neither_the_batches_nor_the_order_of_the_agents_matter(game):
    agents = load_agent("heuristic", game), load_agent("random", game)
    result = play_series(game, *agents, 30, 1, Stream.SERIES)
    assert match(game, *agents, games=30, seed=1, batch=8) == result != match(game, *agents, games=30, seed=2)
    other = match(game, *agents[::-1], games=30, seed=1)
    assert (other.wins, other.losses, other.goals_for) == (result.losses, result.wins, result.goals_against)


def test_pairing_cancels_all_luck_between_equal_agents():
    result = match(GAMES[0], "heuristic", "heuristic", games=2000, batch=2000)
    assert result.wins == result.losses > 500
    assert result.ci95 == pytest.approx((0.5, 0.5), abs=0.002)


def test_a_short_match_reports_progress_ten_times():
    told = []
    match(GAMES[0], "random", "random", games=200, progress=told.append)
    assert told == [20] * 10


def test_ten_times_the_games_take_ten_times_the_steps_and_no_more_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(plan, "MOST_PAIRS", 64)
    monkeypatch.setattr(plan, "BATCHES_A_SERIES", 2)

    def cost(games):
        batches = []
        tracemalloc.start()
        match(GAMES[0], "random", "random", games=games, progress=batches.append, records=tmp_path / f"{games}")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return len(batches), peak

    (few, small), (many, large) = cost(256), cost(2560)
    assert many == 10 * few
    assert large < 1.25 * small


def test_a_precision_is_reached_as_in_a_tournament(tmp_path):
    result = match("hockey", "heuristic", "heuristic:10", precision=0.04, periods=1, out=tmp_path)
    cells = tournament("hockey", ["heuristic", "heuristic:10"], precision=0.04, periods=1).pairings
    assert result.games > 100
    assert max(result.score - result.ci95[0], result.ci95[1] - result.score) <= 0.04
    assert (result.games, result.ci95) in [(cell.games, cell.ci95) for cell in cells]
    assert match("hockey", "heuristic", "heuristic:10", precision=0.04, periods=1, out=tmp_path, resume=True) == result
    with pytest.raises(InputError, match="games or precision, not both"):
        match("hockey", "heuristic", "random", games=10, precision=0.1)
