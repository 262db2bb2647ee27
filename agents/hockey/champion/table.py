"""The cards on the table as one player sees them, and as they lie after each play.

A rink's five face-up places are numbered midfield 0-2 and then defence 0-1. The unseen cards are the deck and both
goalies.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.hockey.cards import ACE, LOWEST
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.rules import allowed
from ....envs.hockey.state import FACE_UP, PLACES, Action

RANKS = np.arange(LOWEST, ACE + 1)
MIRROR = [2, 1, 0, 4, 3]  # a rink's places from right to left
BITS = 1 << np.arange(5)  # A set of places is one number, with these bits.

_IN_SET = np.zeros((32, PLACES), bool)
_IN_SET[:, FACE_UP] = (np.arange(32)[:, None] & BITS) > 0
# [32, 32, 7]: the legal actions, by the set of opposing places that hold a card and the set that the drawn card beats.
LEGAL = allowed(_IN_SET[:, None], _IN_SET[None]).copy()

_LEFT_STANDING = np.arange(len(Action))[:, None] != np.arange(PLACES)[FACE_UP]  # [action, place]
_AT_LEAST = (np.arange(ACE + 2) <= RANKS[:, None]).astype(np.float32)  # [an unseen card's rank, a rank to reach]


@dataclass(frozen=True)
class Table:
    """A batch of positions from one player's side, without the score or a drawn card."""

    theirs: Ints  # [N, 5] the ranks in the rink that the player attacks, 0 where empty
    own: Ints  # [N, 5] the same for the player's own rink
    unseen: Floats  # [N, 13] the number of unseen cards of each rank, from 2 to ace
    deck: Ints  # [N] the number of cards in the deck
    refilling: Bools  # [N] whether a shot's refill is due. Its cards are then out of `deck`, but still in `unseen`.

    @classmethod
    def seen_in(cls, observations: Floats) -> Self:
        """Read the tables from flat observations [N, F]."""
        theirs, own, deck = (integers(observations, name) for name in ("their_rink", "own_rink", "deck_size"))
        return cls(theirs, own, LAYOUT.read(observations, "unseen"), deck, np.zeros(len(deck), bool))

    def __len__(self) -> int:
        return len(self.deck)

    def take(self, rows: Ints) -> Self:
        """Return a copy of these rows."""
        return type(self)(*(array.take(rows, axis=0) for array in vars(self).values()))

    def at_least(self) -> Floats:
        """Return [N, 16]: for each rank from 0 to 15, the probability that an unseen card is at least that high."""
        counts = self.unseen @ _AT_LEAST
        probabilities: Floats = counts / np.maximum(counts[:, :1], 1)
        return probabilities

    def goal_probabilities(self, drawn: Ints) -> Array:
        """Return the probability [N] that a shot with the rank `drawn` [N] scores: that the goalie is no higher."""
        probabilities: Array = 1 - self.at_least()[np.arange(len(self)), drawn + 1]
        return probabilities

    def legal(self, drawn: Ints) -> Bools:
        """Return the masks [N, 7] of the legal actions with a card of the rank `drawn` [N]."""
        masks: Bools = LEGAL[(self.theirs > 0) @ BITS, (self.theirs <= drawn[:, None]) @ BITS]
        return masks

    def after(self, rows: Ints, actions: Ints) -> Self:
        """Return K tables, after `actions` [K] are played in `rows` [K], still from the side of the acting player."""
        table = self.take(rows)
        theirs, shot = table.theirs * _LEFT_STANDING.take(actions, axis=0), actions == Action.SHOOT
        refill = 1 + np.count_nonzero(theirs == 0, axis=1)  # a new goalie, and a card for each gap
        return type(self)(theirs, table.own, table.unseen, np.maximum(table.deck - shot * refill, 0), shot)


def integers(observations: Floats, name: str) -> Ints:
    """Return the named field of flat observations, as integers."""
    return LAYOUT.read(observations, name).astype(np.intp)


def lead(observations: Floats) -> Ints:
    """Return how many goals [N] the observer is ahead by."""
    ahead: Ints = integers(observations, "own_goals") - integers(observations, "their_goals")
    return ahead
