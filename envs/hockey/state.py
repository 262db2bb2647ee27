"""Hockey's state and actions.

A *rink* is one player's six cards: three midfielders and two defenders face up, and a goalie face down. A *rink number*
is 2 × row + player, which is the rink's index in `rinks.reshape(-1, PLACES)`.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..core.arrays import Ints, Keys, row_starts
from ..core.state import State

MAX_PERIODS = 20
FULL_DECK = 39  # cards left after the deal and the first draw
MOST_GOALS_A_PERIOD = 5  # a goal from an open position, and then one for every nine cards


class Action(IntEnum):
    """What the mover does with the drawn card: discard it, knock out the opponent's card in a place, or shoot."""

    NOTHING = 0
    MIDFIELD_0 = 1
    MIDFIELD_1 = 2
    MIDFIELD_2 = 3
    DEFENCE_0 = 4
    DEFENCE_1 = 5
    SHOOT = 6


# A place in a rink has the number of the action that empties it. Places 0 and 7 are always empty; they
# make a rink eight bytes, which is one machine word to copy and one byte of flags to look up.
PLACES = 8
MIDFIELD, DEFENCE, FACE_UP, GOALIE = slice(1, 4), slice(4, 6), slice(1, 6), 6


@dataclass(kw_only=True)
class HockeyState(State):
    """A batch of Hockey matches. The fields are uint8, but for those that hold a player."""

    period: Ints  # [N] from 1
    opener: Ints  # [N] the player who began this period
    drawn: Ints  # [N] the card that the player to move holds
    rinks: Ints  # [N, 2, PLACES] cards by player and place; the goalie is hidden
    deck: Ints  # [N, 52] hidden; the first `deck_size` cards remain, with the top card last
    deck_size: Ints  # [N]
    unseen: Ints  # [N, 16] by rank: how many are in the deck or in goal (0, 1 and 15 are spare)
    script: Ints  # [N, K, 52] decks given in advance, by period and in the order of `deck`; zeros where none is


def blank(seeds: Keys) -> HockeyState:
    """Return a match for each of `seeds` [N], before the first deal and with no cards on the table."""

    def zeros(*shape: int, dtype: type = np.uint8) -> Ints:
        return np.zeros((len(seeds), *shape), dtype)

    return HockeyState(
        seed=seeds.copy(),
        to_move=zeros(dtype=np.int8),
        score=zeros(2),
        done=zeros(dtype=bool),
        result=zeros(dtype=np.int8),
        period=zeros(),
        opener=zeros(dtype=np.int8),
        drawn=zeros(),
        rinks=zeros(2, PLACES),
        deck=zeros(52),
        deck_size=zeros(),
        unseen=zeros(16),
        script=zeros(0, 52),
    )


def rink_numbers(players: Ints) -> Ints:
    """Return the rink numbers [N] of `players` [N], who are one in each match of a batch."""
    return row_starts(len(players), 2) + players


def opposing_rinks(players: Ints) -> Ints:
    """Return the rink numbers [N] of the opponents of `players` [N]."""
    return row_starts(len(players), 2, 1) - players


def rinks_of(state: HockeyState, numbers: Ints) -> Ints:
    """Return a copy [K, PLACES] of the rinks with these rink `numbers` [K]."""
    return state.rinks.reshape(-1, PLACES).take(numbers, axis=0)
