"""Shots, saves, goal kicks and corners, on scripted positions."""

import pytest

from tests.envs.football.scripted import STARTS, Table


@pytest.mark.parametrize(("die", "goals"), [(1, 1), (2, 1), (3, 1), (4, 0), (5, 0), (6, 0)])
@pytest.mark.parametrize("advanced", [False, True])
def test_rulebook_example_of_a_shot(die, goals, advanced):
    table = Table({9: "c9", 10: "d10"}, ball="c9", points=3, dice=[die], advanced=advanced)
    assert table.play("pass d10", "shoot")["score"] == [goals, 0]


def test_a_shot_loses_two_a_line_and_nobody_blocks_it():
    for die, goals in (2, 1), (3, 0):  # 6 + 7 - 2 × 3 against die + 4
        table = Table({10: "d8"}, {2: "d9", 3: "d10"}, ball="d8", points=6, dice=[die], advanced=False)
        assert table.play("shoot")["score"] == [goals, 0]


def test_a_six_saves_any_shot():
    table = Table({10: "d10"}, ball="d10", points=6, dice=[6, 1]).play("shoot")
    assert (table["score"], table["ball"], table["to_move"]) == ([0, 0], "d11", 1)


def test_f20_a_keeper_off_the_keeper_point_neither_rolls_nor_saves():
    table = Table({10: "d8"}, {0: "c11"}, ball="d8", points=0, dice=[6, 1], advanced=False).play("shoot")
    assert (table["score"], table.turn) == ([1, 0], (1, 6))


def test_after_a_goal_both_sides_line_up_and_the_side_that_conceded_kicks_off():
    table = Table({10: "d10", 3: None}, ball="d10", points=6, dice=[1, 4]).play("shoot").no_changes()
    assert table["pieces"] == [[*STARTS[0][:3], None, *STARTS[0][4:]], STARTS[1]]
    assert (table["ball"], table.turn) == ("d6", (1, 4))


def test_f6_a_shot_needs_a_total_of_one():
    assert Table({10: "d7"}, ball="d7", points=2).allows("shoot")
    assert not Table({10: "d7"}, ball="d7", points=1).allows("shoot")


def test_f6_a_shots_distance_counts_as_at_least_one():
    assert Table({1: "d11"}, {0: "c11"}, ball="d11", points=0).allows("shoot")
    table = Table({10: "d11"}, ball="d11", points=1, dice=[3], advanced=False)  # 1 + 7 - 2 against 3 + 4
    assert table.play("shoot")["score"] == [0, 0]


def test_goal_kick_has_die_plus_distribution_and_costs_one_a_line():
    table = Table({10: "d10"}, {9: "d7", 10: "d5"}, ball="d10", points=0, dice=[6, 2]).play("shoot").no_changes()
    assert table.turn == (1, 5)
    assert not table.allows("pick 10")
    assert (table.play("pick 9")["ball"], table.turn) == ("d7", (1, 1))
    assert table.allows("step d5 d4")


def test_f7_a_goal_kicks_first_play_is_the_kick():
    table = Table({10: "d10"}, ball="d10", points=0, dice=[6, 1]).play("shoot").no_changes()
    assert table.legal == list(range(197, 207))


def test_f7_a_goal_kick_with_nobody_in_reach_is_an_ordinary_turn():
    far = dict(enumerate(["a6", "b6", "c6", "d6", "e6", "f6", "g6", "c5", "d5", "e5"], 1))
    table = Table({10: "d10"}, far, ball="d10", points=0, dice=[6, 1]).play("shoot").no_changes()
    assert table.turn == (1, 4)
    assert table.allows("end")
    assert table.allows("carry c10")


@pytest.mark.parametrize(("action", "corner"), [(207, "a11"), (208, "g11")])
def test_corner_when_the_totals_are_equal(action, corner):
    table = Table({10: "d10"}, ball="d10", points=3, dice=[4, 2]).play("shoot")
    assert (table["to_move"], table.legal) == (0, [207, 208])
    table.play(action).no_changes()
    assert (table["ball"], table.at(0, 10), table.turn) == (corner, corner, (0, 2))


def test_the_basic_rules_have_no_corner():
    table = Table({10: "d10"}, ball="d10", points=3, dice=[4, 2], advanced=False).play("shoot")
    assert (table["ball"], table.turn) == ("d11", (1, 5))


def test_f14_points_may_be_spent_before_the_corner_is_crossed():
    table = Table({10: "d10", 9: "c9"}, ball="d10", points=3, dice=[4, 4, 3]).play("shoot", 207).no_changes()
    assert not table.allows("pick 9")
    assert table.play("step c9 c10", "pick 9")["score"] == [1, 0]  # 3 + 2 + 6 - 2 against 3 + 4


def test_f14_equal_totals_give_a_corner_also_with_a_six():
    assert Table({10: "d10"}, ball="d10", points=5, dice=[6]).play("shoot").legal == [207, 208]


def test_f14_equal_totals_give_a_corner_after_a_header():
    table = Table({7: "d2", 9: "d10"}, ball="d2", points=4, dice=[2]).play("long pass", "header", 208)
    assert table.at(0, 9) == "g11"


def test_f16_pieces_on_the_corner_make_way_own_side_first():
    table = Table({10: "d10", 5: "a11"}, {5: "a11", 6: "d7"}, ball="d10", points=3, dice=[4])
    table.play("shoot", 207)  # b10 is the corner's only empty neighbour
    assert (table.at(0, 10), table.at(0, 5), table.at(1, 5)) == ("a11", "b10", "c11")
