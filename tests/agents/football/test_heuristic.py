"""The heuristic's habits on scripted positions, and its results."""

import pickle

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.arena.match import match
from bordsport.agents.football.scripted.heuristic import Heuristic
from bordsport.envs import InputError
from bordsport.envs.core.matches import Matches
from bordsport.envs.games import make_game
from tests.agents.football.relay import Relay
from tests.agents.football.watch import choice, watch
from tests.envs.football.scripted import Table, duel
from tests.envs.football.test_offside import HIGH_LINE
from tests.envs.football.test_reference import SETUPS


def plays(table, *wanted):
    return choice("heuristic", table) in map(table.action, wanted)


def test_it_tackles_with_the_better_tackler():
    assert plays(Table({7: "c5", 2: "e5"}, {7: "d6"}, ball="d6"), "step e5 d6")


def test_it_chases_by_jumping_where_that_is_quicker():
    assert plays(Table({7: "d4"}, {7: "d7", 6: "d5"}, ball="d7"), "jump d4 d6")


def test_it_tackles_along_a_row_only_under_that_rule():
    row = {7: "a6"}, {5: "b6", 6: "c6", 7: "d6"}
    assert plays(Table(*row, ball="d6", row_tackles=True), "jump a6 d6")
    table = Table(*row, ball="d6", off_ball_fouls=True)
    assert table.allows("jump a6 c6")  # the same action is now a foul
    assert not plays(table, "jump a6 c6")


def test_it_relays_the_ball_along_its_team_mates():
    table = Table({7: "d5", 6: "d4"}, ball="d5", points=1)
    assert plays(table, "jump d4 d6")
    assert plays(table.play("jump d4 d6"), "pass d6")


def test_it_gets_back_onside_before_it_passes_forward():
    table = Table({7: "d5", 6: "d6", 9: "d9"}, HIGH_LINE, ball="d5")
    assert plays(table, "step d9 d8")
    assert plays(table.play("step d9 d8"), "pass d6")


def test_it_brings_its_keeper_home_first():
    assert plays(Table({0: "d2", 7: "d5"}, {7: "d6"}, ball="d6"), "step d2 d1")


def test_it_shoots_when_the_chance_is_good():
    assert plays(Table({10: "d9"}, ball="d9", points=5), "shoot")
    assert plays(Table({10: "d9"}, ball="d9", points=4), "carry d10")
    assert plays(Table({10: "d8"}, {0: "c11"}, ball="d8", points=0), "shoot")


def test_it_takes_a_poor_chance_on_the_last_play():
    assert plays(Table({10: "d9"}, ball="d9", points=0, ratings={10: {"shot": 10}}), "end")
    assert plays(Table({10: "d9"}, ball="d9", points=0, ratings={10: {"shot": 10}}, minute=90), "shoot")


def test_it_sends_a_header_into_the_box_for_a_corner():
    table = Table({5: "a11", 9: "d9"}, ball="a11", points=2)
    assert plays(table, "step d9 d10")
    assert plays(table.play("step d9 d10"), "pick 9")


def test_its_goal_kick_finds_the_furthest_unmarked_team_mate():
    table = Table({10: "d10", 7: "d6"}, {7: "d6", 6: "d7"}, ball="d10", dice=[6, 6]).play("shoot").no_changes()
    assert plays(table, "pick 6")


def test_its_best_taker_takes_a_free_kick():
    assert plays(Table({7: "d6", 9: "f9"}, HIGH_LINE, ball="d6").play("pass d7"), "pick 7")


def test_its_only_tactical_change_is_a_missing_keeper():
    assert plays(duel([6, 2], own=6), "end")
    table = duel([6, 2], own=6, against={0: None})
    assert table.play(choice("heuristic", table)).at(1, 0) == "d11"


def test_it_routs_random():
    result = match("football", "heuristic", "random", games=60)
    assert result.score >= 0.99
    assert result.goals_for >= 8


def test_it_scores_against_itself():
    result = match("football", "heuristic", "heuristic", games=30)
    assert result.goals_for + result.goals_against >= 1


def test_it_holds_its_own_against_the_relay_rule():
    game = make_game("football")
    assert match(game, "heuristic", Relay(game), games=40).score >= 0.5


@pytest.mark.parametrize(
    "setup", ["advanced=False off_ball_fouls=True row_tackles=True", "small board", "lopsided board"]
)
def test_it_plays_clean_and_wins_under_other_rules(setup):
    game = make_game("football", **SETUPS[setup] | {"off_ball_fouls": True, "half_length": 12})
    _, events, results = watch(Heuristic(game), load_agent("random", game), 16)
    assert events["foul off the ball"] == events["offside"] == 0
    assert events["goal"] >= 8
    assert np.mean(results) > 0.5


@pytest.mark.parametrize("name", ["heuristic", "long-ball", "fortress"])
def test_a_choice_depends_on_its_own_match_alone_and_survives_pickling(name):
    agent = load_agent(name, "football")
    copy = pickle.loads(pickle.dumps(agent))
    matches = Matches(agent.game, np.arange(40, dtype=np.uint64))
    for step in range(120):
        seen = matches.observe(), matches.mask, matches.keys()
        for array in seen[::2]:
            array.flags.writeable = False
        chosen = agent.choose(*seen)
        assert copy.choose(*(array[[step % 40]] for array in seen)) == chosen[step % 40]
        matches.play(chosen)


def test_it_refuses_hockey():
    with pytest.raises(InputError, match="plays football, not hockey"):
        Heuristic(make_game("hockey"))
