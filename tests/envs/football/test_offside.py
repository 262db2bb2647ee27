"""Offside, on scripted positions. Player 1's rearmost outfield piece stands on rank 8."""

import pytest

from tests.envs.football.scripted import Table

HIGH_LINE = dict(enumerate(["a8", "g8", "a7", "g7", "a6", "g6", "a5", "g5", "b5", "f5"], 1))
EVERY_SLOT = list(range(196, 207))


def attack(own, ball="d6", other=None, **more):
    return Table({7: ball} | own, HIGH_LINE | (other or {}), ball=ball, **more)


@pytest.mark.parametrize("play", ["pass d7", "pass c7"])
def test_offside_on_any_forward_pass_with_a_piece_beyond_the_line(play):
    table = attack({9: "f9", 10: "d7"}).play(play)
    assert (table["to_move"], table["ball"], table.legal) == (1, "f8", EVERY_SLOT)


@pytest.mark.parametrize("play", ["pass c6", "pass d5", "carry d7"])
def test_no_offside_on_a_square_pass_a_back_pass_or_a_carry(play):
    assert attack({9: "f9"}).play(play)["to_move"] == 0


def test_the_basic_rules_have_no_offside():
    assert attack({9: "f9"}, advanced=False).play("pass d7")["ball"] == "d7"


def test_a_run_across_the_line_is_onside_for_the_next_play_only():
    assert attack({9: "e8"}, "d8").play("step e8 e9", "pass e9")["to_move"] == 0
    assert attack({9: "e8"}, "d8").play("step e8 e9", "step d1 d2", "pass e9")["to_move"] == 1


def test_a_move_beyond_the_line_is_no_run():
    assert attack({9: "f9"}, "d8").play("step f9 e9", "pass e9")["to_move"] == 1


def test_free_kick_after_offside_is_taken_by_any_piece():
    table = attack({9: "f9"}, dice=[2]).play("pass d7", "pick 7").no_changes()
    assert (table.at(1, 7), table["ball"], table.turn) == ("f8", "f8", (1, 2 + 3))


def test_the_taker_changes_places_with_a_team_mate_on_the_point():
    table = attack({9: "g9"}).play("pass d7", "pick 7")
    assert (table.at(1, 7), table.at(1, 2)) == ("g8", "a5")


def test_f11_a_long_pass_can_be_offside():
    table = attack({9: "d9"}, "d3").play("long pass")
    assert (table["to_move"], table["ball"]) == (1, "d8")


def test_f11_a_goal_kick_cannot_be_offside():
    table = Table({10: "d10", 1: "c5", 2: "e5"}, {9: "c1", 10: "d8"}, ball="d10", dice=[6, 1], points=0)
    assert table.play("shoot").no_changes().play("pick 10").turn == (1, 1)


def test_f11_a_cross_cannot_be_offside():
    assert attack({9: "d10"}, "a11", dice=[1]).play("pick 9")["score"] == [1, 0]


def test_f11_level_is_onside_and_the_passer_is_never_offside():
    assert attack({9: "f8"}).play("pass d7")["ball"] == "d7"
    assert attack({}, "d9").play("pass d10")["ball"] == "d10"


@pytest.mark.parametrize(("offenders", "kick"), [({5: "b9", 9: "f10"}, "f8"), ({5: "f9", 9: "b9"}, "f8")])
def test_f11_the_kick_is_in_the_file_of_the_offender_nearest_the_goal_line_then_the_lowest_slot(offenders, kick):
    assert attack(offenders).play("pass d7")["ball"] == kick


def test_f11_the_kick_is_never_a_penalty():
    table = attack({9: "c11"}, other={1: "a10"}, dice=[2]).play("pass d7", "pick 7").no_changes()
    assert (table["ball"], table.turn) == ("c10", (1, 5))


def test_f16_an_opponent_makes_way_towards_its_own_goal_line_and_then_to_its_left():
    table = attack({9: "e9", 10: "e8"}).play("pass d7", "pick 7")
    assert (table.at(1, 7), table.at(0, 10)) == ("e8", "d7")
