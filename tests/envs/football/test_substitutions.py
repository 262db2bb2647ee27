"""Injuries and substitutes, on scripted positions."""

from tests.envs.football.scripted import Table, duel

OUTFIELD_RESERVES = 1, 2, 3, 4


def free_kick_for_player_1(*dice, **more):
    return duel([6, 2, *dice], own=6, **more)


def test_a_one_in_a_duel_stands_and_calls_for_an_injury_die():
    assert duel([1, 2, 2, 6]).turn == (1, 6)


def test_injury_forces_a_substitution():
    table = duel([1, 2, 1, 6])
    assert (table["to_move"], table.legal) == (0, [209 + 5 * 7 + place for place in OUTFIELD_RESERVES])
    assert table.play("substitute 7 1").turn == (1, 6)
    assert table.at(0, 7) == "d6"


def test_a_side_has_three_substitutions_and_a_reserve_comes_on_once():
    table = free_kick_for_player_1().play("substitute 1 1")
    assert not table.allows("substitute 2 1")
    assert table.play("substitute 2 2")["to_move"] == 1
    assert table.play("substitute 3 3")["to_move"] == 0


def test_the_basic_rules_have_no_substitutions():
    table = Table({10: "d10"}, ball="d10", dice=[1, 2], advanced=False).play("shoot")
    assert table.turn == (1, 2)


def test_f15_the_substitute_for_a_fouled_piece_takes_its_kick():
    table = duel([6, 1, 1, 2]).play("substitute 7 2").no_changes()
    assert table.turn == (1, 2 + 1)


def test_f15_a_taker_is_picked_if_the_fouled_piece_has_left():
    table = duel([5, 1, 1, 4], own=6, substitutions=[3, 0])
    assert (table.at(1, 7), table["to_move"]) == (None, 1)
    assert table.legal == [196 + slot for slot in range(11) if slot != 7]
    table.play("pick 5").no_changes()
    assert (table.at(1, 5), table.at(0, 6), table.turn) == ("d6", "c5", (1, 4 + 2))


def test_f17_injuries_are_settled_first_for_the_side_whose_turn_it_was():
    table = duel([1, 1, 1, 1, 6], own=6, to_move=1)
    assert table["to_move"] == 1
    assert table.play("substitute 7 1")["to_move"] == 0
    assert table.play("substitute 6 1").turn == (0, 6)


def test_f17_cards_come_before_injuries_so_a_sent_off_piece_is_not_replaced():
    table = duel([1, 3, 1, 6, 1, 2, 2], own=2)
    assert (table.at(0, 2), table["to_move"]) == (None, 1)
    assert not table.play("end").allows("substitute 2 1")


def test_f17_the_count_of_pieces_comes_before_the_restart():
    table = duel([6, 1, 2], own=2, at="d2", also=dict.fromkeys([3, 4, 5, 6]))
    assert (table.rewards, table["score"]) == ([-1, 1], [0, 0])


def test_f17_an_injury_is_settled_before_the_clock():
    table = duel([1, 2, 1], minute=90)
    assert table.rewards is None
    assert table.play("substitute 7 1").rewards == [0, 0]


def test_f18_the_restarting_side_substitutes_first_and_the_roll_comes_last():
    table = free_kick_for_player_1(4)
    assert table.turn == (1, 0)
    assert table.play("substitute 1 1").turn == (1, 0)
    assert table.play("end").turn == (0, 0)
    assert table.play("end").turn == (1, 4 + 3)


def test_f18_the_taker_stays_on():
    table = free_kick_for_player_1()
    assert not table.allows("substitute 7 1")
    assert table.play("end").allows("substitute 6 1")


def test_f18_a_substitute_takes_over_slot_and_point_with_no_card():
    table = duel([6, 2], own=2)
    assert table.booked() == [(0, 2)]
    table.play("end", "substitute 2 4")
    assert (table.at(0, 2), table.booked()) == ("d6", [])


def test_f18_a_side_with_no_legal_substitution_is_not_asked():
    table = free_kick_for_player_1(4, substitutions=[3, 0])
    assert table.turn == (0, 0)
    assert free_kick_for_player_1(4, substitutions=[0, 0]).turn == (1, 4 + 3)


def test_f19_keepers_play_in_slot_0_only():
    table = free_kick_for_player_1()
    assert [slot for slot in range(11) if table.allows(f"substitute {slot} 0")] == [0]
    assert not any(table.allows(f"substitute 0 {place}") for place in OUTFIELD_RESERVES)


def test_f19_a_side_without_a_keeper_may_give_up_an_outfield_piece_for_one():
    table = free_kick_for_player_1(against={0: None}).play("substitute 4 0")
    assert (table.at(1, 0), table.at(1, 4)) == ("d11", None)
    table = free_kick_for_player_1(against={0: None}, also={9: "d11"}).play("substitute 4 0")
    assert table.at(1, 0) == "e11"
