"""Reviews of positions whose answer is known."""

import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import action_worths, read_sample, simulate
from bordsport.agents.analysis.lens import Lens
from bordsport.agents.analysis.review import RecordReview
from bordsport.agents.football.analysis.lens import FootballLens
from bordsport.envs import make_game
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.records import read_record, record_match
from bordsport.scripts.cli import app
from bordsport.scripts.page.coach import Reviewer
from tests.agents.football.champion.test_champion import OWN, THEIRS


def reviewed(record):
    review = RecordReview(record)
    assert list(review.work()) == list(range(1, len(record.actions) + 1))
    return review.result()


def test_in_hockeys_endgame_the_loss_is_the_exact_one():
    game, sample, losses = make_game("hockey", periods=1), simulate("hockey", "random", games=12, periods=1), []
    for row in sample.decisions().query("deck_size in (3, 7) and legal > 1").itertuples():
        position = sample.position(row.match, row.move)
        exact = action_worths(game, position).set_index("action")["worth"]
        (move,) = reviewed(record_match(game, 0, [row.action], start={"position": position})).moves
        assert move.loss == pytest.approx(exact.max() - exact[row.action], abs=1e-5)
        assert exact[move.best] == pytest.approx(exact.max(), abs=1e-5)
        losses.append(move.loss)
    assert max(losses) > 0.1


def football(actions, **position):
    given = {"to_move": 0, "points": 0, "ball": "d9", "minute": 90, "score": [1, 1]} | position
    given.setdefault("pieces", [[*OWN[:9], "d9", "d7"], ["a11", *THEIRS[1:]]])
    return reviewed(record_match(make_game("football"), 0, actions, start={"position": given}))


def test_an_open_goal_that_is_passed_up_in_the_last_minute_costs_half_a_win():
    found = football([Action.END])
    (move,) = found.costliest()
    assert (move.number, move.best, move.best_words) == (1, Action.SHOOT, "Target striker shoots from d9")
    assert (move.loss, move.chances, found.chances) == pytest.approx((0.5, 1, 0.5))
    assert [side.loss for side in found.players] + [found.players[0].luck] == pytest.approx([0.5, 0, 0])
    assert football([Action.SHOOT]).costliest() == []


def test_to_walk_away_from_it_is_the_mistake_and_not_the_end_of_the_turn():
    moves = football([Action.STEP + 8 * 9 + 2, Action.END], points=1).moves
    assert [move.loss for move in moves] == pytest.approx([0.5, 0])


def test_a_pass_that_is_offside_is_judged_too():
    pieces = [[*OWN[:8], "c11", "d8", "d7"], THEIRS]
    (move,) = football([Action.SHORT_PASS], pieces=pieces, ball="d8", points=5, minute=40).moves
    assert 0.01 < move.loss < 0.3


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rules"), [("hockey", {"periods": 1}), ("football", {"half_length": 8})])
def test_luck_and_play_explain_the_result(game, rules, tmp_path):
    match(game, "champion", "heuristic", games=10, records=tmp_path / "games.jsonl", **rules)
    sample = read_sample(tmp_path / "games.jsonl")
    frame, matches = sample.review(), sample.adjusted()
    assert (frame["loss"] >= 0).all()
    assert ((frame["loss"] > 0) == (frame["action"] != frame["best"])).all()
    losses = frame.groupby("agent")["loss"].sum()
    assert losses["champion"] < losses["heuristic"] / 5
    by_play = (frame["loss"] * (2 * frame["player"] - 1)).groupby(frame["match"]).sum().to_numpy()
    assert np.std(matches["adjusted_score"] - by_play) < np.std(matches["score"]) / 2
    alone = reviewed(read_record(tmp_path / "games.jsonl", 4))
    assert [move.loss for move in alone.moves] == pytest.approx(frame.query("match == 4")["loss"].tolist(), abs=1e-4)
    assert alone.players[0].luck == pytest.approx(matches["luck"][3], abs=1e-4)
    accounts = sample.accounts()
    assert accounts[["start", "luck", "play", "remainder"]].sum(axis=1).tolist() == pytest.approx(matches["score"])
    assert accounts["luck"].tolist() == pytest.approx(matches["luck"], abs=1e-4)
    assert accounts["play"].tolist() == pytest.approx(by_play, abs=1e-4)
    assert accounts["start"].between(0.4, 0.6).all()
    assert accounts["remainder"].std() < accounts["score"].std() / 2


def test_a_weaker_squad_begins_behind():
    squad = DEFAULT_SQUAD.to_data()
    for member in squad:
        member |= {skill: max(member[skill] - 2, 0) for skill in ("save", "shot", "tackle") if member[skill]}
    weak, even, strong = (
        reviewed(record_match(make_game("football", squads=squads), 0, []))
        for squads in ([squad, None], [None, None], [None, squad])
    )
    assert weak.account.start < 0.4 < even.account.start < 0.6 < strong.account.start
    assert f"Ann began at {100 * weak.account.start:.0f}." in weak.verdict("Ann")


@pytest.mark.slow
def test_a_substitution_that_is_put_off_again_and_again_is_charged_once(monkeypatch):
    def never_substitutes(observations, masks):
        may_substitute = masks[:, Action.END] & masks[:, Action.SUBSTITUTE :].any(axis=1)
        return np.where(may_substitute, Action.END, heuristic.act(observations, masks))

    def refusals():
        frame = sample.review()[sample.decisions()["kind"] == "no_substitute"]
        return frame[frame["loss"] > 0].groupby(["match", "player"])["loss"]

    heuristic = load_agent("heuristic", "football")
    sample = simulate("football", never_substitutes, games=1)
    charged = refusals()
    monkeypatch.setattr(FootballLens, "postponing_actions", Lens.postponing_actions)
    each_time = refusals()
    assert each_time.size().max() > 3
    assert charged.size().max() == 1
    assert charged.sum().tolist() == each_time.max().tolist()


def told_points(text):
    """The start, luck, each side's mistakes, remainder and result in a verdict."""
    (verdict,) = re.findall(r"began at .*makes \d+", text)
    return [int(points) * (-1 if word == "away" else 1) for word, points in re.findall(r"(\w+) (\d+)", verdict)]


def test_the_command(tmp_path):
    file = tmp_path / "games.jsonl"
    match("hockey", "heuristic", "random", games=2, periods=1, records=file)
    found = json.loads(CliRunner().invoke(app, ["review", str(file), "--match", "2", "--json"]).stdout)
    assert found["moves"][0].keys() >= {"number", "player", "action", "best", "loss"}
    assert [side["name"] for side in found["players"]] == ["random", "heuristic"]
    assert found["players"][0]["luck"] == -found["players"][1]["luck"]
    told = CliRunner().invoke(app, ["review", str(file)]).stdout
    assert ("100% |" in told, "cost random" in told, "Better: " in told) == (True, True, True)
    assert told.count("and the champion's is '") == told.count("Better: ")
    for number in 1, 2:
        arguments, record = ["review", str(file), "--match", str(number)], read_record(file, number)
        start, luck, own, theirs, error, result = points = told_points(CliRunner().invoke(app, arguments).stdout)
        parts = [start, luck, own + theirs, error]
        assert sum(parts) == result == 50 * (1 + record.result)
        account = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["account"]
        assert list(account) == ["start", "luck", "play", "remainder", "result"]
        assert [*parts, result] == pytest.approx([100 * each for each in account.values()], abs=2)
        reviewer = Reviewer(record, record.players)
        while "verdict" not in (on_the_page := reviewer.go_on()):
            pass
        assert told_points(on_the_page["verdict"]) == points


def test_a_forfeit_is_charged_to_play_and_an_unfinished_match_ends_at_its_chances():
    unfinished, forfeited = (reviewed(record_match(make_game("hockey"), 0, [], forfeit=why)) for why in (None, "no"))
    assert (unfinished.moves, unfinished.account.play) == ([], 0)
    assert 0.2 < unfinished.chances < 0.8
    assert forfeited.chances in (0, 1)
    assert forfeited.account.play == pytest.approx(forfeited.chances - unfinished.chances)
    assert (unfinished.account.remainder, forfeited.account.remainder) == pytest.approx((0, 0))
