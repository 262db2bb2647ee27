import pytest

from bordsport.agents.hockey.analysis.typed_cards import read_card, read_cards
from bordsport.envs import InputError


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        ((11, None), ["J", "j", "11", 11, "knekt", " Knekt ", "Kn", "jack"]),
        ((10, None), ["10", "T", "t", "ti"]),
        ((12, None), ["Q", "D", "dame", "12"]),
        ((14, None), ["A", "ess", "E", "14", "1"]),
        ((8, None), ["åtte", "ÅTTER", "a\N{COMBINING RING ABOVE}tte"]),
        ((10, "H"), ["10H", "th", "10♥", "10♥\N{VARIATION SELECTOR-16}", "♡10", "H10", "10 h", "hjerter  ti"]),
        ((13, "D"), ["KD", "king of diamonds", "ruter konge", "ruterkonge"]),
        ((14, "S"), ["AS", "spar ess", "♠A"]),
    ],
)
def test_a_card_may_be_spelt_in_many_ways(card, spellings):
    assert {read_card(typed, "here") for typed in spellings} == {card}


@pytest.mark.parametrize("typed", ["", "-", "15", "joker", "DK", "9X", "9,10", None, True, 9.5])
def test_what_is_no_card_is_refused(typed):
    with pytest.raises(InputError, match=r"here: .* is no card"):
        read_card(typed, "here")


@pytest.mark.parametrize(
    "typed", ["3,-,J", "3, -, j", "3 - knekt", "3;;11", "3h,–,spar knekt", "3,0,J", "3 x, J", [3, None, "J"]]
)
def test_a_row_may_be_written_in_many_ways(typed):
    assert [card and card.rank for card in read_cards(typed, "here")] == [3, None, 11]


@pytest.mark.parametrize("typed", ["7 d", "D 7", "K D 5", "7 d 8 d", "7 d, 3 4"])
def test_a_d_that_may_be_a_suit_or_a_dame_is_refused(typed):
    with pytest.raises(InputError, match="may be one card or two"):
        read_cards(typed, "here")


def test_commas_and_suits_tell_a_diamond_from_a_dame():
    assert read_card("7 d", "here") == (7, "D")
    assert read_cards("7 d, 7, d", "here") == [(7, "D"), (7, None), (12, None)]
    assert read_cards("7h d -", "here") == [(7, "H"), (12, None), None]
