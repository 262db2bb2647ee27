"""The styles play as they are named."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs.core.matches import Matches
from bordsport.envs.games import make_game
from tests.agents.football.watch import choice, watch
from tests.envs.football.scripted import STARTS, Table
from tests.envs.football.test_reference import SETUPS

WALLS = {"a1": {"a2", "b1", "b2", "a3", "c1", "c3"}, "g1": {"g2", "f1", "f2", "g3", "e1", "e3"}}


def play_turn(agent, table):
    """The actions of one whole turn."""
    minute, played = table["minute"], []
    while table["minute"] == minute and table["phase"] == "play":
        played.append(choice(agent, table))
        table.play(played[-1])
    return played


def test_long_ball_runs_to_meet_a_long_pass_and_heads_it():
    table = Table({7: "d2", 9: "d9"}, ball="d2", points=6, dice=[1])
    assert play_turn("long-ball", table) == [1 + 8 * 9, 193, 195]
    assert table["score"] == [1, 0]


def test_long_ball_goes_to_the_corner_and_crosses():
    table = Table({5: "a9", 9: "d9"}, {4: "d6", 8: "e6"}, ball="a9", points=5, dice=[1])
    assert play_turn("long-ball", table)[-1] == table.action("pick 9")
    assert table["score"] == [1, 0]


def test_long_ball_plays_in_the_air_far_more_than_the_heuristic():
    game = make_game("football", half_length=25)
    plain, aerial = (
        watch(load_agent(name, game), load_agent("heuristic", game), 30)[1] for name in ("heuristic", "long-ball")
    )
    assert aerial["long_pass"] > 5 * plain["long_pass"]
    assert aerial["cross"] > 1.5 * plain["cross"]
    assert aerial["offside"] == 0


def walled_in(**keys):
    """Player 0 leads, and has had ten turns in peace."""
    table = Table(dict(enumerate(STARTS[0])), ball="c5", score=[1, 0], dice=[3] * 40, **keys)
    fortress = load_agent("fortress", table.env.unwrapped.game)
    for _ in range(10):
        play_turn(fortress, table)
        table.play("end")
    return table, fortress


def test_fortress_walls_the_ball_in_when_ahead_and_then_stands_still():
    table, fortress = walled_in()
    assert WALLS[table["ball"]] <= set(table["pieces"][0])
    assert play_turn(fortress, table) == [0]


@pytest.mark.parametrize("row_tackles", [False, True])
def test_only_row_tackles_let_the_heuristic_through_the_wall(row_tackles):
    table, fortress = walled_in(row_tackles=row_tackles)
    heuristic, corner = load_agent("heuristic", fortress.game), table["ball"]
    while table["minute"] < 45 and corner not in table["pieces"][1]:
        table.play(choice((fortress, heuristic)[table["to_move"]], table))
    assert (corner in table["pieces"][1]) == row_tackles


def test_fortress_plays_like_the_heuristic_exactly_while_it_does_not_lead():
    game = make_game("football")
    fortress, heuristic = load_agent("fortress", game), load_agent("heuristic", game)
    matches, differences = Matches(game, np.arange(30, dtype=np.uint64)), 0
    for _ in range(150):
        seen = matches.observe(), matches.mask, matches.keys()
        own, other = game.layout.read(seen[0], "score").T
        chosen = heuristic.choose(*seen)
        differs = fortress.choose(*seen) != chosen
        assert not differs[own <= other].any()
        differences += differs.sum()
        matches.play(chosen)
    assert differences > 0


@pytest.mark.parametrize("name", ["long-ball", "fortress"])
@pytest.mark.parametrize(
    "setup", ["advanced=False off_ball_fouls=True row_tackles=True", "small board", "lopsided board"]
)
def test_styles_play_clean_and_win_under_other_rules(name, setup):
    game = make_game("football", **SETUPS[setup] | {"off_ball_fouls": True, "half_length": 12})
    _, events, results = watch(load_agent(name, game), load_agent("random", game), 16)
    assert events["foul off the ball"] == events["offside"] == 0
    assert np.mean(results) > 0.5
