"""Luck has the mean zero, so a score without it is the same score, only surer."""

import json
from itertools import product

import numpy as np
import pytest

from bordsport.agents import load_agent, match, tournament
from bordsport.agents.analysis import average, read_sample, simulate
from bordsport.agents.core.luck import luck_by_move, luck_for
from bordsport.agents.core.random_play import random_decisions
from bordsport.envs import InputError, Simulator, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import Action
from tests.agents.football.champion.test_champion import OWN, THEIRS


def football_luck(action, scripts, rules=None, **position):
    """Of one step, for each script of dice."""
    game = make_game("football", **rules or {}).fastest()
    given = {"to_move": 0, "points": 3, "ball": "d8", "pieces": [OWN, THEIRS], "minute": 60} | position
    rows = np.zeros(len(scripts), np.intp)
    before = game.adopt(
        game.on("numpy").with_dice(game.on("numpy").new(as_seeds(0), {"position": given}), rows, scripts)
    )
    after, actions = before.copy(), rows + action
    game.step(after, actions)
    return luck_for(game).of_step(before, actions, after), after


def every_roll(count):
    return np.array(list(product(range(1, 7), repeat=count)), np.uint8)


@pytest.mark.parametrize("action", [Action.END, Action.SHOOT])
@pytest.mark.parametrize("rules", [{}, {"advanced": False}, {"squads": "random"}])
def test_over_all_rolls_the_luck_of_a_football_step_is_zero(action, rules):
    luck, after = football_luck(action, every_roll(2), rules, points=6)
    assert after.rolls.max() <= 2
    assert abs(luck.mean()) < 1e-6
    assert luck.std() > 0.003


@pytest.mark.parametrize("ball", ["d8", "d10"])  # the second is in the box
def test_so_is_that_of_a_duel_with_its_fouls_penalties_and_injuries(ball):
    scripts = np.random.default_rng(0).integers(1, 7, (30_000, 24), np.uint8)
    pieces = [[*OWN[:9], ball, "d7"], [*THEIRS[:1], ball, *THEIRS[2:]]]
    luck, _ = football_luck(Action.END, scripts, pieces=pieces, ball=ball, substitutions=[0, 0])
    assert abs(luck.mean()) < 4 * luck.std() / np.sqrt(len(luck))


def test_a_goal_is_lucky_and_a_save_is_not():
    luck, after = football_luck(Action.SHOOT, every_roll(2), points=6)
    scored = after.score[:, 0] > 0
    assert luck[scored].min() > 0 > luck[~scored].mean()


def test_in_hockey_it_is_zero_over_all_that_may_be_hidden():
    simulator, game = Simulator("hockey", "numba"), make_game("hockey").fastest()
    found, judge = random_decisions(game, as_seeds(0)), luck_for(game)
    last = np.flatnonzero((found.state.deck_size == 0) & (found.state.period == 1))
    for row in [0, *np.flatnonzero(found.mask[:, 6])[:3], *last]:
        before = simulator.game.rebuild(found.observe()[[row] * 3000], as_seeds(0, 3000))
        after, actions = before.copy(), np.full(3000, np.flatnonzero(found.mask[row])[-1])
        game.step(after, actions)
        luck = judge.of_step(before, actions, after)
        assert abs(luck.mean()) <= 4 * luck.std() / np.sqrt(len(luck)) + 1e-7


def sometimes_fails(game):
    agent = load_agent("heuristic", game)

    def act(observations, masks):
        return np.where(
            observations @ np.arange(observations.shape[1]) % 150 == 0,
            masks.argmin(axis=1),
            agent.act(observations, masks),
        )

    return act


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "games", "rules"),
    [
        ("hockey", 2000, {"periods": 2}),
        ("football", 600, {"half_length": 10}),
        ("football", 600, {"half_length": 10, "advanced": False, "row_tackles": True}),
    ],
)
def test_whole_matches_have_no_luck_on_average_even_with_forfeits(name, games, rules, tmp_path):
    game, file = make_game(name, **rules), tmp_path / "games.jsonl"
    result = match(game, sometimes_fails(game), "heuristic", games=games, batch=games, adjust_luck=True, records=file)
    assert result.forfeits[0] > games / 20
    frame = read_sample(file).adjusted()
    assert abs(frame["luck"].mean()) < 4 * frame["luck"].std() / np.sqrt(games / 2)
    own = np.where(frame["player_0"] == "act", frame["adjusted_score"], 1 - frame["adjusted_score"])
    assert own.mean() == pytest.approx(result.adjusted_score, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "other", "gain"), [("hockey", "ppo", 8), ("football", "long-ball", 1.5)])
def test_the_interval_narrows_and_the_plain_score_stays(name, other, gain):
    plain, adjusted = (match(name, "heuristic", other, games=600, batch=600, adjust_luck=way) for way in (False, True))
    assert (plain.score, plain.ci95, plain.adjusted_score) == (adjusted.score, adjusted.ci95, None)
    assert (np.ptp(plain.ci95) / np.ptp(adjusted.adjusted_ci95)) ** 2 > gain


def test_a_tournament_adjusts_scores_and_ratings_and_stops_sooner(tmp_path):
    options = {"precision": 0.03, "periods": 1}
    plain = tournament("hockey", ["heuristic", "five-line", "heuristic:12"], **options)
    found = tournament("hockey", ["heuristic", "five-line", "heuristic:12"], adjust_luck=True, out=tmp_path, **options)
    assert sum(row.games for row in found.standings) < sum(row.games for row in plain.standings) / 2
    assert all(np.ptp(row.adjusted_ci95) < np.ptp(row.ci95) for row in found.standings)
    cells = {(cell.agent, cell.opponent): cell.adjusted_score for cell in found.pairings}
    assert all(score + cells[other, own] == pytest.approx(1) for (own, other), score in cells.items())
    assert '"adjusted_ci95_high"' in (tmp_path / "scores.csv").read_text()
    assert json.loads((tmp_path / "results.json").read_text())["plan"]["adjust_luck"] is True


def test_a_resume_cannot_switch_it(tmp_path):
    match("hockey", "heuristic", "random", games=2, out=tmp_path)
    assert "adjusted" not in (tmp_path / "results.json").read_text()
    with pytest.raises(InputError, match="differs in adjust_luck"):
        match("hockey", "heuristic", "random", games=2, out=tmp_path, resume=True, adjust_luck=True)


def test_a_sample_can_be_averaged_without_its_luck_unless_that_was_scripted():
    frame = simulate("hockey", "heuristic", games=300, periods=1).adjusted()
    plain, adjusted = (average(frame, column).iloc[0] for column in ("score", "adjusted_score"))
    assert adjusted["high"] - adjusted["low"] < (plain["high"] - plain["low"]) / 2
    with pytest.raises(InputError, match="was given its dice"):
        simulate("football", "random", games=1, start={"dice": [6, 1]}, half_length=1).adjusted()


def test_a_match_with_no_moves_has_only_its_openings_luck():
    assert luck_by_move(make_game("hockey"), as_seeds(0, 2), np.zeros((2, 0), int)).shape == (2, 1)
