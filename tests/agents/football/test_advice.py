import json
from dataclasses import replace

import numpy as np
import pytest

from bordsport.agents import Agent, load_agent, match
from bordsport.agents.analysis import advise_football
from bordsport.envs import InputError, make_game
from bordsport.envs.records import read_record, record_match, replay
from tests.envs.football.scripted import Table

TYPED = """\
# A relay in the last minute
To move: Player 0
Points: 3
Ball: D9
Score: 1–1
Minute: 90
Pieces:
\tplayer_1: d11, f11, b11, g10, a10, f10, b10, g9, a9, g8, off
\tplayer_0: d1 b1 f1 a2 g2 b2 f2 a3 g3 d9 d10

Yellow:
  player 1: 3 4
Phase: Play
In-air: no
"""
POSITION = Table(
    {9: "d9", 10: "d10"}, {10: None}, ball="d9", points=3, score=[1, 1], minute=90, yellow=[[], [3, 4]]
).env.position()


def advise(position, **keywords):
    return advise_football(position, **{"agent": "heuristic", "rollouts": 0} | keywords)


def scripted(*actions):
    class Scripted(Agent):
        def choose(self, observations, masks, keys):
            return np.array([next(action for action in actions if mask[action]) for mask in masks])

    return Scripted


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "matches.jsonl"
    match("football", "heuristic", "long-ball", games=2, half_length=6, records=path)
    return path


def test_the_line_has_words_costs_the_chance_and_the_worth():
    advice = advise(POSITION, rollouts=None)
    assert [(play.words, play.cost, play.points_left) for play in advice.line] == [
        ("Target striker passes d9-d10", 0, 3),
        ("Poacher shoots from d10", 3, 0),
    ]
    assert advice.goal_chance == 3 / 6  # 3 + 7 - 2 = 8 against a save of 4
    assert advice.worth == pytest.approx(0.75, abs=0.05)  # four standard errors
    assert advice.ci95 == pytest.approx((advice.worth - 0.025, advice.worth + 0.025), abs=0.002)
    assert advice.rollouts == 400


def test_the_champion_gives_its_own_worth_and_its_best_turns():
    advice = advise(POSITION, agent="champion", rollouts=None, turns=4)
    assert (advice.worth, advice.ci95, advice.rollouts) == (advice.turns[0].value, None, 0)
    assert advice.turns[0].actions == [play.action for play in advice.line]
    assert (advice.turns[0].play, advice.turns[0].goal_chance) == ("pass d10 shoot", 0.5)
    assert len(advice.turns) == 4
    for turn in advice.turns:  # It is the last minute of a tied match.
        assert turn.value == pytest.approx(0.5 + turn.goal_chance / 2, abs=0.02)
    assert advise(POSITION).turns == ()


def test_the_line_stops_where_the_turn_does():
    tackle = advise(Table({7: "d5"}, {7: "d6"}, ball="d6", points=1).env.position())
    assert ([play.cost for play in tackle.line], tackle.ends_in) == ([1, 0], "a duel")
    beyond = Table({7: "d5", 9: "d6", 10: "a11"}, {1: "f9", 2: "b9"}, ball="d5").env.position()
    offside = advise(beyond, agent=scripted(185, 0))
    assert (len(offside.line), offside.ends_in) == (1, "offside")
    half_time = advise(POSITION | {"minute": 45, "second_kick_off": 0}, agent=scripted(0))
    assert len(half_time.line) == 1


def test_a_penalty_has_the_takers_chance():
    advice = advise(Table(ball="c10", points=0, phase="taker", restart="penalty").env.position())
    assert advice.line[0].words == "Poacher takes the penalty on c10"
    assert advice.goal_chance == pytest.approx(27 / 36)


def test_a_point_in_a_record_is_a_move_or_a_minute(recorded):
    record = read_record(recorded, 2)
    positions = [record.game.position(step.matches.state, 0) for step in replay(record)]
    assert advise(recorded, match=2, move=12).position == positions[11]
    assert advise(recorded, match=2, minute=5).position == next(p for p in positions if p["minute"] == 5)


def test_the_dice_to_come_in_a_record_change_nothing(tmp_path):
    game, given = make_game("football"), []
    for seed, dice in (1, [1] * 9), (2, [6] * 9):
        record = record_match(game, seed, [], start={"position": POSITION, "dice": dice})
        (path := tmp_path / "unfinished.jsonl").write_text(record.to_json())
        given.append(advise(path, rollouts=100))
    assert given[0] == given[1] == advise(POSITION, rollouts=100)
    assert 0.6 < given[0].worth < 0.9


@pytest.mark.parametrize(
    "text",
    [
        TYPED,
        "\ufeff" + TYPED.replace("\n", "\r\n"),
        "format: 1\n" + TYPED.replace("1–1", "1:1").replace("off", "-"),
        TYPED.replace(": ", ":\N{NO-BREAK SPACE}"),
        json.dumps(POSITION),
        json.dumps(POSITION, indent="\t").replace("false\n", "false,\n"),
        repr(POSITION),
    ],
)
def test_a_position_file_may_be_typed_in_many_ways(text, tmp_path):
    (path := tmp_path / "position.txt").write_bytes(text.encode())
    assert advise(path).position == POSITION


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "this is no position"),
        ("My match\n" + TYPED, "line 3 is neither JSON nor YAML.*title or comment with #"),
        (TYPED + "ball: d10", "line 15: the key 'ball' is there twice"),
        (TYPED + "weather: wet", "unknown key 'weather'"),
        (TYPED + "format: 2", "reads format 1, not 2"),
        (TYPED.replace("D9", "h9"), "'h9' is not a point"),
        (TYPED.replace("Player 0", "2"), "to_move must be a whole number from 0 to 1"),
        (TYPED.replace("1–1", "-1 1"), "a score must be a whole number"),
        (TYPED.replace(", off", ""), "player_1's pieces must have 11 entries, not 10"),
        (TYPED.replace("player_1:", "blue:"), "pieces is given by player_0 and player_1"),
        ("a: &x [1, 2]\nb: [*x, *x]", "used twice"),
        ("a: " + "[" * 600, "neither JSON nor YAML"),
        ("#" * 20_001, "at most 20,000 bytes"),
        ("ball: \udce5", "not UTF-8"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_a_bad_file_is_refused_with_the_cause(text, message, tmp_path):
    (path := tmp_path / "position.txt").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(InputError, match=f"position.txt: .*{message}"):
        advise(path)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "the match is over, so name a minute"),
        ({"move": 1, "minute": 1}, "not both"),
        ({"minute": 13}, "the minute must be a whole number from 1 to 12"),
        ({"move": 0}, "the move must be a whole number from 1"),
        ({"move": 1, "advanced": False}, "holds its own rule options"),
        ({"move": 1, "rollouts": 1}, "one rollout gives no interval"),
        ({"move": 1, "turns": 0}, "turns must be a whole number from 1"),
    ],
)
def test_a_bad_point_in_a_record_is_refused(recorded, keywords, message):
    with pytest.raises(InputError, match=message):
        advise(recorded, **keywords)


def test_other_records_and_misplaced_keywords_are_refused(recorded, tmp_path):
    (path := tmp_path / "other.jsonl").write_text(record_match(make_game("hockey"), 0, []).to_json())
    with pytest.raises(InputError, match="the record is of hockey"):
        advise(path)
    path.write_text(replace(read_record(recorded), score=(9, 9)).to_json())
    with pytest.raises(InputError, match="does not fit the rules"):
        advise(path, move=1)
    with pytest.raises(InputError, match="this is no record"):
        advise(POSITION, minute=3)
    with pytest.raises(InputError, match="this is a hockey agent"):
        advise(POSITION, agent=load_agent("random", "hockey"))
