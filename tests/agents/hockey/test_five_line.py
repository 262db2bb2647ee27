import pytest

from bordsport.agents import load_agent, match
from tests.agents.hockey.positions import seen

OPEN, CLOSED = (0, 3, 4, 0, 5), (2, 2, 3, 3, 4)
UNSEEN = [*range(6, 15)] * 3


def play(drawn, theirs, deck=20, own=CLOSED):
    return load_agent("five-line", "hockey").act(*seen(drawn, theirs, own, UNSEEN[: deck + 2]))[0]


@pytest.mark.parametrize(
    ("deck", "own", "lowest"),
    [(13, CLOSED, 8), (12, CLOSED, 10), (5, OPEN, 10), (4, OPEN, 2), (2, CLOSED, 10), (1, CLOSED, 2)],
)
def test_at_an_open_rink_it_shoots_or_discards(deck, own, lowest):
    assert [play(card, OPEN, deck, own) for card in range(2, 15)] == [0] * (lowest - 2) + [6] * (15 - lowest)


@pytest.mark.parametrize(
    ("drawn", "theirs", "action"),
    [
        (12, (3, 0, 11, 6, 9), 5),  # the higher defender
        (8, (3, 0, 7, 6, 9), 4),
        (12, (12, 5, 9, 13, 6), 3),  # the higher of the two in front of the 6
        (4, (3, 8, 11, 13, 6), 1),  # any way in is better than none
        (9, (0, 4, 7, 13, 10), 3),
        (9, (0, 4, 7, 10, 10), 0),  # a defender as low is bare
    ],
)
def test_at_a_closed_rink_it_goes_for_the_defenders(drawn, theirs, action):
    assert play(drawn, theirs) == action


def test_beats_the_heuristic():
    assert match("hockey", "five-line", "heuristic", games=8000, seed=7).ci95[0] > 0.52
