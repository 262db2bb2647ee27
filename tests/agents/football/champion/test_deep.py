"""`champion:deep` looks at the reply. `tests/agents/core/test_judge.py` has the contract of its values."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import action_worths, advise_football
from bordsport.agents.analysis.review import RecordReview
from bordsport.agents.football.champion.deep import DeepChampion
from bordsport.agents.football.champion.search.replay import OUTCOME, replay_lines
from bordsport.agents.football.champion.search.replies import as_lines
from bordsport.agents.football.champion.search.workspace import MAX_OUTCOMES, workspace
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.actions import Action
from bordsport.envs.football.compiled.state import MATCH
from bordsport.envs.records import record_match
from bordsport.scripts.cli import app
from bordsport.scripts.page.coach import Reviewer
from tests.agents.core.test_judge import OFFSIDE
from tests.agents.football.champion.test_champion import OWN, THEIRS

GAME = make_game("football").fastest()
PIECES = [
    ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5"],
    ["d11", "f9", "d10", "c9", "b9", "e10", "e8", "d3", "c10", "c5", "d4"],
]
THREAT = {"to_move": 0, "pieces": PIECES, "ball": "c5", "points": 2, "minute": 78}  # Their strikers are near the goal.


def start(position):
    return Matches(GAME, as_seeds(0), {"position": {"to_move": 0} | position})


def best_turn(name, position):
    table = start(position)
    return load_agent(name, GAME).best_turns(table.observe()[0], table.mask[0], 1)[0]


def score_after_the_reply(position, actions):
    """Play a turn in minute 78, and return the mover's mean score if `champion` has the reply, over its six rolls."""
    table = start(position)
    for action in actions:
        table.play(np.array([action]))
    after = GAME.position(table.state, 0)
    assert (after["to_move"], after["minute"]) == (1, 79)
    return 1 - np.mean([best_turn("champion", after | {"points": roll}).value for roll in range(1, 7)])


def test_it_sees_a_reply_that_the_network_misses():
    quick, deep = (best_turn(name, THREAT) for name in ("champion", "champion:deep"))
    assert quick.value > score_after_the_reply(THREAT, quick.actions) + 0.01
    assert deep.value == pytest.approx(score_after_the_reply(THREAT, deep.actions), abs=0.004)
    assert deep.value > score_after_the_reply(THREAT, quick.actions) + 0.01


def replayed(position, turns):
    values, shape = np.empty(len(turns)), (len(turns), MAX_OUTCOMES)
    outcomes, next_turns = np.zeros(shape, OUTCOME), np.zeros(shape, MATCH)
    tables, matches = load_agent("champion", GAME)._tables, start(position).state.records.repeat(len(turns))
    replay_lines(GAME.setting, *tables, *workspace(), matches, as_lines(turns, 20), values, outcomes, next_turns)
    return values, outcomes, next_turns


def test_a_replayed_line_has_the_searchs_value_and_its_illegal_actions_are_skipped():
    position = {"pieces": [OWN, THEIRS], "ball": "c4", "points": 4, "minute": 40}
    turn, illegal = best_turn("champion", position), Action.SUBSTITUTE
    values, _, _ = replayed(position, [turn.actions, [illegal, *turn.actions], [illegal], [Action.END]])
    assert values[:2] == pytest.approx([turn.value] * 2)
    assert values[2] == values[3] < turn.value
    assert replayed(OFFSIDE, [[Action.SHORT_PASS]])[0] == -np.inf


def test_a_duels_outcomes_give_the_next_turn_to_either_side_and_add_up_to_its_value():
    position = {"pieces": [OWN, [*THEIRS[:10], "d7"]], "ball": "d7", "points": 1, "minute": 40}
    (value,), (outcomes,), (next_turns,) = replayed(position, [[Action.END]])
    probabilities, expected = outcomes["probability"], outcomes["expected"].mean(axis=1)
    assert probabilities.sum() == pytest.approx(1)
    assert set(next_turns["to_move"][probabilities > 0]) == {0, 1}
    assert probabilities @ np.where(next_turns["to_move"] == 0, expected, 1 - expected) == pytest.approx(
        value, abs=2e-3
    )


def test_advice_is_its_own_and_the_quicker_champion_plays_the_rollouts(tmp_path):
    advice, deep = advise_football(THREAT), best_turn("champion:deep", THREAT)
    assert ([play.action for play in advice.line], advice.worth) == (deep.actions, deep.value)
    assert advice.stand_in is None
    (tmp_path / "position.json").write_text(json.dumps(THREAT))
    told = CliRunner().invoke(app, ["advise", "football", str(tmp_path / "position.json"), "--rollouts", "4"]).stdout
    assert "over 4 matches that champion played on" in told


@pytest.mark.parametrize("form", ["name", "object", "attribute"])
def test_it_plays_no_rollouts_however_it_is_given(form, tmp_path, monkeypatch):
    (tmp_path / "deep.py").write_text(
        "from bordsport.agents import load_agent\nagent = load_agent('champion:deep', 'football')"
    )
    deep = {
        "name": "Champion:deep",
        "object": load_agent("champion:deep", GAME),
        "attribute": f"{tmp_path / 'deep.py'}:agent",
    }[form]
    minutes, search = set(), DeepChampion._search_with_replies

    def noted(self, game, record, mask):
        minutes.add(int(record["minute"][0]))
        return search(self, game, record, mask)

    monkeypatch.setattr(DeepChampion, "_search_with_replies", noted)
    position = THREAT | {"minute": 88}
    assert advise_football(position, agent=deep, rollouts=2).stand_in == "champion"
    action_worths(GAME, position, agent=deep, actions=[Action.END], rollouts=2)
    action_worths(GAME, position, opponent=deep, actions=[Action.END], rollouts=2)
    assert minutes == {88}


def test_a_review_lists_its_losses_and_its_better_turns(tmp_path):
    position = THREAT | {"ball": "c4"}  # To end the turn here starts no duel.
    record, deep = (
        record_match(GAME, 0, [Action.END], start={"position": position}),
        best_turn("champion:deep", position),
    )
    (tmp_path / "match.jsonl").write_text(record.to_json())
    found = json.loads(CliRunner().invoke(app, ["review", str(tmp_path / "match.jsonl"), "--json"]).stdout)
    (mistake,) = found["mistakes"]
    assert mistake["loss"] == pytest.approx(deep.value - score_after_the_reply(position, [Action.END]), abs=0.004)
    assert mistake["loss"] != found["moves"][0]["loss"]
    assert mistake["best_turn"] == advise_football(position).play

    reviewer = Reviewer(record, record.players)
    assert [play["action"] for play in reviewer.mistake(0)["better"]] == deep.actions
    assert [each["loss"] for each in reviewer.go_on()["mistakes"]] == pytest.approx([mistake["loss"]])


def test_its_second_opinion_replaces_the_quick_judges_loss():
    def second_opinion(actions):
        review = RecordReview(record_match(GAME, 0, actions, start={"position": THREAT}))
        return review.second_opinion(0, len(actions), loss=0.5)

    quick, deep = (best_turn(name, THREAT) for name in ("champion", "champion:deep"))
    assert second_opinion(deep.actions) == (0, deep.actions)
    assert 0.01 < second_opinion(quick.actions)[0] < 0.03


def test_its_name_works_in_a_stored_match_and_no_other_setting_does(tmp_path):
    def play(**more):
        return match("football", "champion:deep", "heuristic", games=2, half_length=1, out=tmp_path, **more)

    assert play().score == play(resume=True).score
    with pytest.raises(InputError, match="champion takes only the setting deep, so 'champion:wide' is no agent"):
        load_agent("champion:wide", "football")
    with pytest.raises(InputError, match="champion takes no setting"):
        load_agent("champion:deep", "hockey")
