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
from ....envs.hockey.state import FACE_UP, FULL_DECK, PLACES, Action
from ...core.thread_pools import one_blas_thread

RANKS = np.arange(LOWEST, ACE + 1)
MIRROR = [2, 1, 0, 4, 3]  # a rink's places from right to left
DEALING_ORDER = [3, 4, 0, 1, 2]  # The defence gets its cards first (ruling H3).
MOST_SHOWN = 6  # the cards that a shot turns face up: the goalie, and one for each of five places
BITS = 1 << np.arange(5)  # A set of places is one number, with these bits.

_IN_SET = np.zeros((32, PLACES), bool)
_IN_SET[:, FACE_UP] = (np.arange(32)[:, None] & BITS) > 0
# [32, 32, 7]: the legal actions, by the set of opposing places that hold a card and the set that the drawn card beats.
LEGAL = allowed(_IN_SET[:, None], _IN_SET[None]).copy()
# By the set of places that hold a card: the fewest turns in which that rink can be shot at, with the shot's own turn.
TURNS_TO_SHOOT = np.where(LEGAL[:, 0, Action.SHOOT], 1, np.where(_IN_SET[:, FACE_UP].all(axis=1), 3, 2))

_LEFT_STANDING = np.arange(len(Action))[:, None] != np.arange(PLACES)[FACE_UP]  # [action, place]
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23)  # Their square roots are the steps of a lattice.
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

    @one_blas_thread()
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

    def turned(self) -> Self:
        """Return the same tables from the other player's side. None may be refilling."""
        return type(self)(self.own, self.theirs, self.unseen, self.deck, self.refilling)

    def settled(self) -> Bools:
        """Flag [N] where the deck is too small for another shot by either side, given that the opponent draws next."""
        own_turns = TURNS_TO_SHOOT[((self.theirs > 0) | self.refilling[:, None]) @ BITS]
        flags: Bools = (self.deck < 2 * own_turns) & (self.deck < 2 * TURNS_TO_SHOOT[(self.own > 0) @ BITS] - 1)
        return flags

    def refilled(self, shown: Ints) -> Self:
        """Return these refilling tables after their refill, which turns the ranks `shown` [N, 6] face up.

        The first is the old goalie. The others fill the gaps in the order of the rules, and any spare are ignored.
        """
        gaps = self.theirs == 0
        numbers = gaps[:, DEALING_ORDER].cumsum(axis=1)[:, np.argsort(DEALING_ORDER)]
        theirs = np.where(gaps, np.take_along_axis(shown, numbers, axis=1), self.theirs)
        unseen = self.unseen - rank_counts(np.column_stack([shown[:, 0], theirs * gaps]))
        return type(self)(theirs, self.own, unseen, self.deck, ~self.refilling)


def rank_counts(cards: Ints) -> Floats:
    """Count the cards of each rank: ranks [..., places], with 0 for no card, give counts [..., 13]."""
    starts = (ACE + 1) * np.arange(cards[..., 0].size).reshape(*cards.shape[:-1], 1)
    tally = np.bincount((starts + cards).ravel(), minlength=starts.size * (ACE + 1))
    counts: Floats = tally.reshape(*cards.shape[:-1], ACE + 1)[..., LOWEST:].astype(np.float32)
    return counts


def sample_cards(unseen: Floats, samples: int, cards: int, generator: np.random.Generator) -> Ints:
    """Return `samples` ways [N, samples, cards] to turn up so many of each row's `unseen` cards [N, 13], as ranks.

    Each way is a fair draw without replacement, so a mean over them is unbiased. Together they are spread evenly, as
    the points of a randomly shifted lattice. If `samples` is a multiple of the number of unseen cards, each of those
    comes first equally often. Where the cards run out, the rest are of no use.
    """
    steps = np.array([1 / samples, *np.sqrt(_PRIMES[: cards - 1])])
    points = (generator.random((len(unseen), 1, cards)) + np.arange(samples)[:, None] * steps) % 1
    up_to_rank = unseen.cumsum(axis=1).astype(np.int8)
    left = np.maximum(up_to_rank[:, -1:, None] - np.arange(cards), 1)
    places = (points * left).astype(np.int8)  # among the cards that are left, from the lowest
    for card in reversed(range(cards - 1)):  # Put each card back, so that the places are among all the unseen cards.
        places[..., card + 1 :] += places[..., card + 1 :] >= places[..., card, None]
    return np.asarray(LOWEST + sum(places >= up_to_rank[:, rank, None, None] for rank in range(len(RANKS) - 1)))


def dealt(cards: Ints) -> Table:
    """Return the tables at the start of a period, whose face-up `cards` [N, 10] are `theirs` and then `own`."""
    decks = np.full(len(cards), FULL_DECK + 1)
    return Table(cards[:, :5], cards[:, 5:], 4 - rank_counts(cards), decks, np.zeros(len(cards), bool))


def sample_deals(count: int, generator: np.random.Generator) -> Table:
    """Return an even `count` of fair deals. Half are the others with the rinks swapped, which steadies a mean."""
    (cards,) = sample_cards(np.full((1, len(RANKS)), 4, np.float32), count // 2, 10, generator)
    return dealt(np.vstack([cards, np.roll(cards, 5, axis=1)]))


def integers(observations: Floats, name: str) -> Ints:
    """Return the named field of flat observations, as integers."""
    return LAYOUT.read(observations, name).astype(np.intp)


def lead(observations: Floats) -> Ints:
    """Return how many goals [N] the observer is ahead by."""
    ahead: Ints = integers(observations, "own_goals") - integers(observations, "their_goals")
    return ahead
