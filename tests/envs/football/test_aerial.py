"""Long passes, headers and crosses, on scripted positions."""

import pytest

from tests.envs.football.scripted import Table


@pytest.mark.parametrize(("own", "other", "cost"), [({9: "e9"}, {}, 2), ({}, {}, 3), ({}, {9: "e9"}, 3)])
def test_long_pass_goes_to_the_point_mirrored_through_the_centre(own, other, cost):
    table = Table({7: "c3"} | own, other, ball="c3", points=cost).play("long pass")
    assert (table["ball"], table["points"]) == ("e9", 0)
    assert not Table({7: "c3"} | own, other, ball="c3", points=cost - 1).allows("long pass")


def test_the_keeper_plays_no_long_pass():
    assert not Table({0: "c3"}, ball="c3").allows("long pass")


def test_the_basic_rules_have_no_long_pass_or_cross():
    assert not Table({7: "c3"}, ball="c3", advanced=False).allows("long pass")
    assert not Table({5: "a11", 9: "d10"}, ball="a11", advanced=False).allows("pick 9")


def test_header_only_as_the_very_next_play_after_a_long_pass():
    table = Table({7: "d3", 9: "d9"}, ball="d3").play("long pass")
    assert table.allows("header")
    assert not table.play("step d1 d2").allows("header")
    assert not Table({9: "d9"}, ball="d9").allows("header")


def test_f6_a_header_needs_a_total_of_one():
    assert Table({7: "d4", 9: "d8"}, ball="d4", points=3).play("long pass").allows("header")
    assert not Table({7: "d4", 9: "d8"}, ball="d4", points=2).play("long pass").allows("header")


def test_f12_no_long_pass_from_the_halfway_rank():
    assert not Table({7: "b6"}, ball="b6").allows("long pass")
    assert Table({7: "b7"}, ball="b7").play("long pass")["ball"] == "f5"


@pytest.mark.parametrize(("die", "goals"), [(1, 1), (2, 0)])
def test_f12_a_header_loses_two_a_line(die, goals):
    table = Table({7: "d3", 9: "d9"}, ball="d3", points=6, dice=[die])  # 4 + 6 - 2 × 2 against die + 4
    assert table.play("long pass", "header")["score"] == [goals, 0]


@pytest.mark.parametrize(("die", "goals"), [(4, 1), (5, 0)])
def test_cross_is_points_left_plus_cross_plus_header_less_two_a_line(die, goals):
    table = Table({5: "g11", 9: "c10"}, ball="g11", points=1, dice=[die])  # 1 + 4 + 6 - 2 against die + 4
    assert table.play("pick 9")["score"] == [goals, 0]


@pytest.mark.parametrize("start", ["g1", "b9", "c11"])
def test_cross_only_from_an_opposing_corner_point(start):
    assert not Table({5: start, 9: "d10"}, ball=start).allows("pick 9")


def test_f13_a_cross_may_go_to_any_point_of_the_box():
    table = Table({5: "a11", 6: "c11", 7: "e11", 8: "d11", 9: "e10", 10: "d9"}, ball="a11")
    assert [action - 196 for action in table.legal if action >= 196] == [6, 7, 8, 9]


def test_f13_a_cross_needs_a_total_of_one():
    for points in 0, 1:  # the keeper crosses with 0, and a header of 2 loses 2
        table = Table({0: "a11", 9: "d10"}, ball="a11", points=points, ratings={9: {"header": 2}})
        assert table.allows("pick 9") == bool(points)


# With equal dice, slot 9 (tackle 4, header 6) beats slot 1 (tackle 5, header 3) in the air and loses on the ground.


def test_f13_a_cross_to_a_shared_point_ends_the_turn_in_a_heading_duel():
    table = Table({5: "a11", 9: "d10"}, {1: "d10"}, ball="a11", dice=[3, 3, 5]).play("pick 9")
    assert (table["ball"], table.turn, table["score"]) == ("d10", (0, 5), [0, 0])


def test_f13_the_ball_is_in_the_air_until_that_turns_duel_is_over():
    table = Table({7: "d4", 9: "d7"}, {1: "d8"}, ball="d4", dice=[3, 3, 5, 3, 3, 2])
    assert table.play("long pass", "step d7 d8", "end").turn == (0, 5)
    assert table.play("end").turn == (1, 2)


def test_f13_the_ball_comes_down_when_it_is_played_again():
    table = Table({7: "d4", 9: "d8"}, {1: "d9"}, ball="d4", dice=[3, 3, 5])
    assert table.play("long pass", "carry d9", "end").turn == (1, 5)


def test_f13_the_ball_comes_down_when_the_turn_ends_without_a_duel():
    table = Table({7: "d4", 9: "d8"}, {1: "d9"}, ball="d4", dice=[1, 3, 3, 5])
    assert table.play("long pass", "end", "step d9 d8", "end").turn == (1, 5)
