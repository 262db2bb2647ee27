"""Tackles, duels, fouls, cards and penalties, on scripted positions."""

import pytest

from bordsport.envs.football.board import Board
from tests.envs.football.scripted import Table, duel


@pytest.mark.parametrize(
    ("ball", "tackle"), [("d6", "step d5 d6"), ("d6", "jump d4 d6"), ("d5", "carry d6")], ids=["step", "jump", "carry"]
)
def test_f4_a_tackle_by_step_jump_or_carry_leads_to_a_duel(ball, tackle):
    table = Table({7: "d5", 8: "d4"}, {7: "d6"}, ball=ball, dice=[4, 2, 5]).play(tackle, "end")
    assert table.turn == (0, 5)


@pytest.mark.parametrize(("dice", "winner"), [([2, 3], 0), ([2, 5], 1), ([2, 4, 3, 6], 1), ([2, 4, 4, 6, 3, 3], 0)])
def test_duel_is_die_plus_tackle_and_again_on_a_tie(dice, winner):
    table = duel([*dice, 6], own=2)
    assert (table.turn, table.at(0, 2), table.at(1, 7)) == ((winner, 6), "d6", "d6")


def test_duel_again_whenever_a_turn_ends_with_the_ball_there():
    assert duel([4, 2, 5, 2, 4, 3]).play("end").turn == (1, 3)


def test_f5_a_ball_that_became_shared_cannot_be_played_that_turn():
    tackled = Table({10: "d8", 9: "c9"}, {7: "d9"}, ball="d9").play("step d8 d9")
    passed = Table({10: "d9", 9: "c9"}, {7: "d9"}, ball="c9").play("pass d9")
    carried = Table({10: "d8", 9: "c9"}, {7: "d9"}, ball="d8").play("carry d9")
    for table in tackled, passed, carried:
        assert max(table.legal) < 177


def test_f5_a_side_that_starts_on_a_shared_ball_may_play_it():
    table = duel([4, 2, 5])
    assert table.allows("carry d7")
    assert table.play("step d1 d2", "pass d7")["ball"] == "d7"


def test_a_margin_of_four_is_no_foul():
    assert duel([6, 2, 3]).turn == (0, 3)


def test_foul_by_a_margin_of_five_gives_the_loser_a_free_kick():
    table = duel([6, 2, 2], own=6).no_changes()
    assert table.turn == (1, 2 + 3)
    assert table.booked() == []


def test_f15_both_pieces_stay_at_a_free_kick():
    table = duel([6, 2, 2], own=6).no_changes()
    assert (table.at(0, 6), table.at(1, 7), table["ball"]) == ("d6", "d6", "d6")
    assert table.allows("carry d5")


def test_yellow_card_by_a_margin_of_six():
    table = duel([6, 2, 2], own=2).no_changes()
    assert (table.turn, table.booked(), table.at(0, 2)) == ((1, 5), [(0, 2)], "d6")


def test_a_second_yellow_is_a_red():
    table = duel([6, 2, 2, 2, 6], own=2).no_changes().play("end")
    assert table.at(0, 2) is None


def test_red_card_by_a_margin_of_seven():
    table = duel([6, 1, 2, 2], own=2).no_changes()
    assert (table.turn, table.at(0, 2)) == ((1, 5), None)


def heading_duel_won_by_eight(start, at):
    return Table({7: start, 9: at}, {1: at}, ball=start, dice=[6, 1, 2, 4, 1]).play("long pass", "end").no_changes()


def test_dive_by_a_margin_of_eight_books_the_loser():
    table = heading_duel_won_by_eight("d4", "d8")
    assert (table.turn, table.booked()) == ((0, 4 + 1), [(1, 1)])


def test_f15_a_dive_is_a_penalty_only_in_the_divers_box():
    assert heading_duel_won_by_eight("d2", "d10")["score"] == [1, 0]
    assert heading_duel_won_by_eight("d10", "d2").turn == (0, 5)


def test_f15_a_foul_is_a_penalty_only_in_the_offenders_box():
    assert duel([6, 2, 2], own=6, at="d10").no_changes().turn == (1, 5)
    assert duel([6, 2, 2, 1], own=6, at="c2").no_changes()["score"] == [0, 1]


def test_the_basic_rules_have_no_fouls_or_injuries():
    table = duel([6, 1, 1], own=2, advanced=False)
    assert (table.turn, table.at(0, 2), table.at(1, 7)) == ((0, 1), "d6", "d6")


@pytest.mark.parametrize(("dice", "goals"), [([2, 3], 1), ([2, 5], 0), ([6, 5], 1), ([6, 6], 0)])
def test_f20_penalty_is_the_takers_die_plus_penalty_less_two_and_then_the_keepers_die(dice, goals):
    assert duel([2, 6, *dice], other=6, at="c10").no_changes()["score"] == [goals, 0]


@pytest.mark.parametrize(("die", "goals"), [(1, 1), (3, 0)])
def test_a_penalty_from_a_spot_further_out_loses_two_a_line(die, goals):
    board = Board().to_data() | {"penalty_spot": "d3", "box": [*Board().box, "d3"]}
    table = duel([2, 6, 2, die], other=6, at="c10", board=board)  # 2 + 8 - 2 × 2 against die + 4
    assert table.no_changes()["score"] == [goals, 0]


def test_f14_equal_totals_give_a_corner_after_a_penalty():
    assert duel([2, 6, 2, 4], other=6, at="c10").no_changes().legal == [207, 208]


def test_f16_the_box_is_cleared_for_a_penalty():
    table = duel([2, 6], other=6, at="c10", also={9: "d10", 10: "d11"}, against={0: "e9", 2: "e10"})
    assert (table["ball"], table.at(0, 7), table.at(1, 0)) == ("d10", "d10", "d11")
    assert (table.at(0, 9), table.at(0, 10)) == ("c9", "b9")
    assert (table.at(1, 2), table.at(1, 6)) == ("f9", "b11")


def test_f20_the_side_whose_turn_it_was_rolls_first_in_a_duel():
    assert duel([4, 2, 3], to_move=1).turn == (1, 3)


def test_f20_injury_rolls_follow_both_duel_dice_in_the_same_order():
    table = duel([1, 1, 2, 1], own=6, to_move=1)
    assert (table["to_move"], table.legal) == (0, [209 + 5 * 6 + place for place in (1, 2, 3, 4)])


def test_f20_an_injury_in_a_tied_round_waits_for_the_duels_end():
    table = duel([1, 1, 1, 2, 2, 4, 6])
    assert table["to_move"] == 0
    assert table.play("substitute 7 1").turn == (1, 6)
