import pytest

from bordsport.agents.hockey.analysis.advice import advise_hockey
from bordsport.envs import InputError


def by_words(advice):
    return {play.words: play for play in advice.plays}


def test_the_rulebooks_example_allows_the_3_and_the_8():
    advice = advise_hockey(8, "3,8,J", "K,6")
    words = [play.words for play in advice.plays]
    assert words[0] == "knock out the centre midfielder (8)"
    assert set(words[1:]) == {"knock out the left midfielder (3)", "discard"}
    assert [play.worth for play in advice.plays] == sorted((play.worth for play in advice.plays), reverse=True)


@pytest.mark.parametrize(
    ("more", "chance"),
    [
        ({}, 29 / 48),  # 32 cards up to the 9, less the 9, the 3 and the 6; the jack is gone too
        ({"seen": "A A K 2"}, 28 / 44),
        ({"own_midfield": "2,2,-", "own_defence": "9,10", "deck": 5}, 26 / 44),
    ],
)
def test_the_chance_of_a_goal_counts_every_card_named(more, chance):
    plays = by_words(advise_hockey(9, "3,-,J", "-,6", **more))
    assert plays.pop("shoot").goal_chance == pytest.approx(chance)
    assert {play.goal_chance for play in plays.values()} == {0}


@pytest.mark.parametrize(
    ("score", "shoot", "other"), [("1-1", 0.5 + 29 / 96, 0.5), ("1:2", 29 / 96, 0), ((3, 2), 1, 1)]
)
def test_the_last_card_is_worth_what_its_shot_is(score, shoot, other):
    advice = advise_hockey(9, "3,-,J", "-,6", deck=0, period=3, score=score)
    assert advice.plays[0].words == "shoot"
    assert [play.worth for play in advice.plays] == pytest.approx([shoot, other, other, other])
    assert not advice.exact


def test_with_every_card_named_nothing_is_assumed_and_the_end_is_exact():
    seen = [2, 4, 5, 7, 8, 10, 12] * 4 + [3, 6, 9, 11] * 3 + [14]  # leaves K, A, A
    more = {"own_midfield": "K,-,K", "own_defence": "K,9", "score": "2-2", "period": 3, "deck": 1}
    advice = advise_hockey("A", "3,-,J", "-,6", seen=seen, **more)
    assert (advice.exact, advice.assumed) == (True, ())
    assert (advice.plays[0].words, advice.plays[0].worth) == ("shoot", 1)


def test_it_names_what_it_assumes():
    assert advise_hockey(9, "3,-,J", "-,6").assumed == (
        "the deck holds 20 more",
        "the score is 0-0",
        "it is period 1 of 3",
        "your own rink is full, of any cards",
        "the discards not named (21) may be any of the other cards",
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"drawn": "K", "midfield": "K,-,K", "seen": "konge,13"}, "5 cards of rank K"),
        ({"drawn": "6h", "defence": "-,6♥"}, "6H is named 2 times"),
        ({"midfield": "3,8,J"}, "opposing left defender cannot be gone"),
        ({"midfield": "3,8,-"}, "opposing left defender cannot be gone"),
        ({"own_midfield": "-,2,2", "own_defence": "2,-"}, "your own right defender cannot be gone"),
        ({"own_midfield": "2,2,2"}, "both your own midfield and your own defence"),
        ({"midfield": "3,J"}, "3 places, not 2"),
        ({"deck": 38}, "at most 37"),
        ({"deck": -1}, "from 0 to 39"),
        ({"seen": [2, 4, 5, 7, 8, 10, 12, 13, 14] * 4 + [3, 6] * 3}, "42 cards seen are too many"),
        ({"score": "two"}, "write the score as 2-1"),
        ({"score": "6-0", "period": 1}, "goals by period 1"),
        ({"period": 4}, "from 1 to 3"),
    ],
)
def test_an_impossible_table_is_refused_with_the_reason(change, reason):
    with pytest.raises(InputError, match=reason):
        advise_hockey(**{"drawn": 9, "midfield": "3,-,J", "defence": "-,6"} | change)
