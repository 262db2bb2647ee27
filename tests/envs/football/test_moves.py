"""Steps, jumps, carries and short passes, on scripted positions."""

import pytest

from tests.envs.football.scripted import Table


def test_rulebook_example_of_a_turn():
    table = Table({6: "c4", 7: "d5", 10: "e5"}, {6: "e6"}, ball="c4", points=3)
    left = [table.play(play)["points"] for play in ("pass d5", "carry d6", "jump e5 e7", "pass e7")]
    assert left == [3, 1, 0, 0]
    assert (table["ball"], table.at(0, 7), table.at(0, 10)) == ("e7", "d6", "e7")


@pytest.mark.parametrize("side", [0, 1])
def test_directions_run_clockwise_from_the_acting_sides_forward(side):
    reached = [
        Table({7: "d4"}, {7: "d8"}, ball="d6", to_move=side).play(1 + 8 * 7 + direction).at(side, 7)
        for direction in range(8)
    ]
    assert " ".join(reached) == ["d5 e5 e4 e3 d3 c3 c4 c5", "d7 c7 c8 c9 d9 e9 e8 e7"][side]


def test_step_costs_one_point_and_stays_on_the_board():
    table = Table({7: "a6"}, ball="d6", points=1)
    assert table.allows("step a6 b7")
    assert not table.allows(1 + 8 * 7 + 6)
    assert table.play("step a6 b6")["points"] == 0
    assert not table.allows("step b6 c6")


def test_jump_clears_one_piece_of_either_side():
    table = Table({7: "d5", 6: "c5", 5: "d4"}, {7: "d6", 6: "e5", 5: "f5"}, ball="a6", points=2)
    assert table.allows("jump d5 b5")
    assert not table.allows("jump d5 f7")  # nothing to jump over
    assert not table.allows("jump d5 f5")  # somebody is behind
    assert table.play("jump d5 d7").at(0, 7) == "d7"
    assert table["points"] == 1


def test_carry_costs_two_points():
    table = Table({7: "d5"}, ball="d5", points=3).play("carry d6")
    assert (table["ball"], table.at(0, 7), table["points"]) == ("d6", "d6", 1)
    assert not table.allows("carry d7")


@pytest.mark.parametrize(("to", "cost"), [("c6", 0), ("d6", 1), ("e6", 1), ("c5", 0)])
def test_short_pass_is_free_only_to_a_team_mates_point(to, cost):
    table = Table({7: "d5", 6: "c6", 5: "c5"}, {7: "e6", 6: "c5"}, ball="d5", points=1).play(f"pass {to}")
    assert (table["ball"], table["points"], table.at(0, 7)) == (to, 1 - cost, "d5")


def test_turns_alternate_and_a_turns_points_are_one_die():
    table = Table(ball="d6", dice=[5, 2])
    assert table.play("end").turn == (1, 5)
    assert table.play("end").turn == (0, 2)


def test_f1_a_piece_may_walk_off_the_ball():
    table = Table({7: "d5"}, ball="d5").play("step d5 d6")
    assert table["ball"] == "d5"
    assert not table.allows("pass d6")


def test_f1_a_tackler_who_walks_off_has_no_duel():
    table = Table({7: "d5"}, {7: "d6"}, ball="d6", dice=[2]).play("step d5 d6", "step d6 d7", "end")
    assert table.turn == (1, 2)


def test_f1_team_mates_never_share_a_point():
    table = Table({7: "d5", 6: "d6", 5: "d7"}, ball="d5", off_ball_fouls=True)
    assert not any(map(table.allows, ["step d6 d5", "jump d7 d5", "carry d6"]))


def test_f2_points_may_be_left_and_ending_is_always_explicit():
    assert Table(ball="d6", points=6, dice=[2]).play("end").turn == (1, 2)
    table = Table({7: "d4"}, ball="d6", points=1).play("step d4 d5")
    assert (table.turn, table.legal) == ((0, 0), [0])


def test_f3_a_free_pass_may_not_return_until_a_paid_play():
    table = Table({7: "d5", 6: "d6", 5: "e6"}, ball="d5").play("pass d6")
    assert not table.allows("pass d5")
    table.play("pass e6")
    assert not table.allows("pass d5")
    assert not table.allows("pass d6")
    assert table.play("step d1 d2", "pass d5")["ball"] == "d5"
    assert not table.allows("pass e6")


def test_f4_a_carry_goes_in_any_direction():
    table = Table({7: "d5"}, ball="d5", points=2)
    assert all(table.allows(177 + direction) for direction in range(8))


def test_f8_the_foul_off_the_ball_is_hidden_by_default():
    table = Table({7: "d5", 6: "c5"}, {7: "d6", 6: "b5"}, ball="a6")
    assert not table.allows("step d5 d6")
    assert not table.allows("jump d5 b5")


@pytest.mark.parametrize("foul", ["step d5 d6", "jump d5 b5"])
def test_f8_the_foul_off_the_ball_costs_a_point_and_the_piece(foul):
    table = Table({7: "d5", 6: "c5"}, {7: "d6", 6: "b5"}, ball="a6", points=3, off_ball_fouls=True).play(foul)
    assert (table.at(0, 7), table.turn) == (None, (0, 2))
    assert (table.at(1, 7), table.at(1, 6)) == ("d6", "b5")


WALL = {1: "a1", 2: "a2", 3: "b1", 4: "b2", 5: "a3", 6: "c1", 7: "c3", 9: "g6"}


@pytest.mark.parametrize("row_tackles", [False, True])
@pytest.mark.parametrize("jump", ["jump a4 a1", "jump d4 a1"])
def test_row_tackles_break_the_wall(row_tackles, jump):
    table = Table(WALL, {9: "a4", 10: "d4"}, ball="a1", to_move=1, points=1, row_tackles=row_tackles)
    assert table.allows(jump) == row_tackles
    if row_tackles:
        assert "a1" in table.play(jump)["pieces"][1]
        assert table["points"] == 0


def test_row_tackles_need_an_unbroken_row_that_ends_at_the_ball():
    mixed_row = {7: "b6", 6: "c6"}, {7: "d6", 6: "e6"}
    assert Table(*mixed_row, ball="f6", row_tackles=True).play("jump b6 f6").at(0, 7) == "f6"
    assert not Table(*mixed_row, ball="g6", row_tackles=True).allows("jump b6 g6")
    assert Table(*mixed_row, ball="g6", row_tackles=True).play("jump c6 a6").at(0, 6) == "a6"
