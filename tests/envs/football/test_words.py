import json
from pathlib import Path

import numpy as np
import pytest

from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.events import events_of
from bordsport.envs.football.actions import Action
from bordsport.envs.football.game import Football
from bordsport.envs.football.shots import goal_chance
from tests.envs.football.test_position import GAME, PLAIN, moved, start
from tests.envs.football.varied import SMALL, decisions, uneven_squad

KINDS = {
    *("turn", "step", "jump", "carry", "short_pass", "long_pass", "goal_kick", "cross", "shot", "goal", "save"),
    *("corner", "duel", "tie", "foul", "dive", "card", "injury", "substitution", "offside", "penalty"),
    *("half_time", "full_time", "abandoned"),
}
CROSSING = {"pieces": moved(s8="g11", s9="c10"), "ball": "g11"}


def commentary(action, dice, **changes):
    state, events = GAME.new(as_seeds(0), {"position": PLAIN | changes, "dice": dice}), []
    GAME.step(state, np.array([action]), events)
    return [GAME.comment(event) for event in events_of(events, 0)]


@pytest.mark.parametrize(
    ("changes", "action", "words", "cost"),
    [
        ({}, Action.END, "end the turn", 0),
        ({}, Action.STEP + 8 * 9 + 1, "Target striker steps c5-d6", 1),
        ({"to_move": 1}, Action.STEP + 8 * 9 + 1, "Target striker steps e7-d6", 1),
        ({}, Action.JUMP + 8 * 6, "Holding midfielder jumps c4-c6", 1),
        ({}, Action.CARRY, "Poacher carries e5-e6", 2),
        ({}, Action.SHORT_PASS, "Poacher passes e5-e6", 1),
        ({}, Action.SHORT_PASS + 4, "Poacher passes e5-e4", 0),
        ({}, Action.LONG_PASS, "Poacher plays a long pass e5-c7", 3),
        ({"points": 6}, Action.SHOOT, "Poacher shoots from e5", 6),
        (CROSSING, Action.PICK + 9, "Right winger crosses g11-c10 to Target striker", 3),
        ({"phase": "goal_kick", "ball": "d1"}, Action.PICK + 1, "Keeper kicks out d1-b3 to Left back", 2),
        ({"phase": "taker", "points": 0}, Action.PICK + 7, "Playmaker takes the free kick on e5", 0),
        ({"phase": "corner", "points": 0}, Action.CORNER, "Poacher takes the corner from a11", 0),
        (
            {"phase": "substitution", "restart": "free_kick", "points": 0},
            Action.SUBSTITUTE + 5 * 9 + 4,
            "Reserve striker comes on for Target striker",
            0,
        ),
    ],
)
def test_an_action_in_words_and_its_cost(changes, action, words, cost):
    state = start(**changes)
    assert GAME.legal(state)[0, action]
    assert (GAME.describe(state, 0, action), GAME.cost(state, 0, action)) == (words, cost)


def test_commentary_on_a_duel():
    assert commentary(Action.END, [3, 2, 6, 2, 2], to_move=1, pieces=moved(1, s6="e5")) == [
        "duel on e5: 3+5 against 2+4, so Holding midfielder (player_1) beats Poacher",
        "minute 2: player_1 rolled 6",
    ]
    assert commentary(Action.END, [2, 3, 6, 1, 2], to_move=1, pieces=moved(1, s6="e5")) == [
        "duel on e5: 2+5 against 3+4, so Holding midfielder (player_1) ties with Poacher",
        "duel on e5: 6+5 against 1+4, so Holding midfielder (player_1) beats Poacher",
        "foul by Holding midfielder (player_1) on e5",
        "yellow card for Holding midfielder (player_1)",
    ]


def test_commentary_on_a_cross():
    assert commentary(Action.PICK + 9, [2], minute=90, **CROSSING) == [
        "Right winger crosses g11-c10",
        "Target striker heads from c10: 11 against 2+4",
        "goal for player_0 by Target striker: 1-0",
        "full time: 1-0",
    ]


def test_every_kind_of_event_has_a_comment_and_plays_are_told_as_they_were_described():
    game = Football(board=SMALL, squads=[uneven_squad(1), uneven_squad(2)], half_length=12, off_ball_fouls=True)
    told = set()
    for state, actions in decisions(game, 128, 100):
        words, events = game.describe(state, 0, actions[0]), []
        game.step(state, actions, events)
        for event in events:
            if event.kind not in told:
                row = json.loads(json.dumps(events_of([event], event.rows[0])[0]))
                assert game.comment(row)
                told.add(event.kind)
        first = events_of(events, 0)[:1]
        if first and "target" in first[0]:
            assert words.startswith(game.comment(first[0]))
    assert told == KINDS
    assert set(game.statistics.values()) <= KINDS


def test_the_table_as_text():
    assert GAME.text(start(pieces=moved(1, s9="e5"), yellow=[[], [10]]), 0).splitlines() == [
        "Minute 1 of 90   player_0 (O) 0-0 player_1 (x)",
        "11   .     .     :     x0    :     .     .",
        "10   .     .     :     :     :     .     .",
        " 9   .     x4    x3    .     x2    x1    .",
        " 8   x8    .     x7    .     x6    .     x5",
        " 7   .     .     xA    .     .     .     .",
        " 6   .     .     .     .     .     .     .",
        " 5   .     .     O9    .   (OAx9)  .     .",
        " 4   O5    .     O6    .     O7    .     O8",
        " 3   .     O1    O2    .     O3    O4    .",
        " 2   .     .     :     :     :     .     .",
        " 1   .     .     :     O0    :     .     .",
        "     a     b     c     d     e     f     g",
        "yellow cards: xA",
        "player_0 to play with 3 points",
    ]


@pytest.mark.parametrize("points", range(8))
def test_the_goal_chance_is_the_share_of_the_keepers_rolls_that_let_it_in(points):
    position = PLAIN | {"points": points, "ball": "d9", "pieces": moved(s10="d9")}
    state = GAME.new(as_seeds(0, 6), {"position": position})
    state.dice = np.arange(1, 7, dtype=np.uint8)[:, None]
    GAME.step(state, np.full(6, Action.SHOOT))
    assert goal_chance(points + 7 - 4, 4) == pytest.approx(state.score[:, 0].mean())


def test_an_empty_goal_lets_in_every_attempt_that_is_allowed():
    assert goal_chance([0, 1, 9], 4, keeper_home=False).tolist() == [0, 1, 1]


def test_the_manual_has_every_kind_of_event_and_key_of_a_position():
    manual = (Path(__file__).parents[3] / "docs" / "football.md").read_text(encoding="utf-8")
    assert [name for name in [*KINDS, *GAME.position(start(), 0)] if f"`{name}`" not in manual] == []
