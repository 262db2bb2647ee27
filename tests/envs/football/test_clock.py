"""Kick-off, the clock and the end of a match, on scripted positions."""

import pytest

from tests.envs.football.scripted import STARTS, Table, duel


@pytest.mark.parametrize(("dice", "first"), [([4, 2], 0), ([2, 4], 1), ([3, 3, 6, 6, 1, 2], 1)])
def test_f20_the_higher_opening_roll_kicks_off_and_player_0_rolls_first(dice, first):
    table = Table.opening([*dice, 5])
    assert (table.turn, table["minute"], table["ball"], table["pieces"]) == ((first, 5), 1, "d6", STARTS)


def test_f7_a_kick_off_begins_with_a_strikers_step_and_f18_nobody_substitutes_before_the_first():
    table = Table.opening([4, 2, 5])
    assert table.legal == [table.action("step c5 d6"), table.action("step e5 d6")]
    assert table.play("step c5 d6").allows("end")


def test_f7_a_kick_off_without_strikers_is_an_ordinary_turn():
    table = Table({10: "d10"}, {9: None, 10: None}, ball="d10", dice=[1]).play("shoot").no_changes()
    assert (table["score"], table["to_move"]) == ([1, 0], 1)
    assert table.allows("end")


def test_f9_each_roll_for_points_is_a_minute():
    assert Table(ball="d6", minute=10).play("end", "end")["minute"] == 12


@pytest.mark.parametrize("first", [0, 1])
def test_f9_the_other_side_kicks_off_the_second_half_and_equal_goals_is_a_draw(first):
    table = Table.opening([3, 2 + 2 * first, 1, 1, 5], half_length=2)
    table.play(table.legal[0], "end", "end").no_changes()
    assert (table.turn, table["minute"], table["pieces"]) == ((1 - first, 5), 3, STARTS)
    assert table.play(table.legal[0], "end").rewards is None
    assert table.play("end").rewards == [0, 0]


def test_f9_the_last_turns_shot_is_settled():
    table = Table({10: "d10"}, ball="d10", minute=90, dice=[1]).play("shoot")
    assert (table["score"], table.rewards) == ([1, 0], [1, -1])


def test_f9_a_penalty_is_still_taken_and_takes_no_time():
    table = duel([2, 6, 6, 1], other=6, at="c10", minute=90).no_changes()
    assert (table["score"], table["minute"], table.rewards) == ([1, 0], 90, [1, -1])
    assert duel([2, 6, 6, 1], other=6, at="c10", minute=20).play("end", "end")["minute"] == 20


def test_f9_other_restarts_lapse():
    assert duel([6, 2], own=6, minute=90).rewards == [0, 0]
    assert Table({10: "d10"}, ball="d10", minute=90, points=3, dice=[4]).play("shoot").rewards == [0, 0]
    assert duel([6, 2], own=6, minute=45)["pieces"] == STARTS


def test_f10_a_side_with_fewer_than_seven_pieces_loses_at_once():
    table = Table(
        {7: "d5", 8: "c5", 1: None, 2: None, 3: None}, {7: "d6"}, ball="a6", score=[3, 0], off_ball_fouls=True
    )
    assert table.play("step d5 d6").rewards is None
    assert table.play("step c5 d6").rewards == [-1, 1]


def test_f10_it_is_a_draw_if_both_sides_fall_below_seven():
    four_off = dict.fromkeys([1, 2, 3, 4])
    table = duel([1, 1, 1, 1], own=6, also=four_off, against=four_off, score=[1, 0], substitutions=[0, 0])
    assert table.rewards == [0, 0]
