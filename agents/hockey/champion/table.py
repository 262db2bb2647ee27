"""The cards on the table as one player sees them, and as they lie after each play."""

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
BITS = 1 << np.arange(5)  # a set of places as one number

_IN_SET = np.zeros((32, PLACES), bool)
_IN_SET[:, FACE_UP] = np.arange(32)[:, None] & BITS > 0
LEGAL = allowed(_IN_SET[:, None], _IN_SET[None]).copy()  # [32, 32, 7] by the sets of standing and of beaten places

_LEFT_STANDING = np.arange(len(Action))[:, None] != np.arange(PLACES)[FACE_UP]
_AT_LEAST = (np.arange(ACE + 2) <= RANKS[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Table:
    """Positions without the score or a drawn card."""

    theirs: Ints  # [N, 5] the ranks in the rink that the player attacks, 0 where empty
    own: Ints  # [N, 5]
    unseen: Floats  # [N, 13]
    deck: Ints  # [N]
    refilling: Bools  # [N] a shot has been taken: `deck` is what the refill will leave, and its cards are yet unseen

    @classmethod
    def seen_in(cls, observations: Floats) -> Self:
        theirs, own, deck = (integers(observations, name) for name in ("their_rink", "own_rink", "deck_size"))
        return cls(theirs, own, LAYOUT.read(observations, "unseen"), deck, np.zeros(len(deck), bool))

    def __len__(self) -> int:
        return len(self.deck)

    def take(self, rows: Ints) -> Self:
        return type(self)(*(array.take(rows, axis=0) for array in vars(self).values()))

    def at_least(self) -> Floats:
        """[N, 16] by rank: the chance that an unseen card is that high or higher."""
        counts = self.unseen @ _AT_LEAST
        chances: Floats = counts / np.maximum(counts[:, :1], 1)
        return chances

    def goal_probabilities(self, drawn: Ints) -> Array:
        chances: Array = 1 - self.at_least()[np.arange(len(self)), drawn + 1]
        return chances

    def legal(self, drawn: Ints) -> Bools:
        masks: Bools = LEGAL[(self.theirs > 0) @ BITS, (self.theirs <= drawn[:, None]) @ BITS]
        return masks

    def after(self, rows: Ints, actions: Ints) -> Self:
        """The table after each action in its row, still from the side of the player who acted."""
        table = self.take(rows)
        theirs, shot = table.theirs * _LEFT_STANDING.take(actions, axis=0), actions == Action.SHOOT
        deck = np.maximum(table.deck - shot * (1 + np.count_nonzero(theirs == 0, axis=1)), 0)
        return type(self)(theirs, table.own, table.unseen, deck, shot)


def integers(observations: Floats, name: str) -> Ints:
    return LAYOUT.read(observations, name).astype(np.intp)


def lead(observations: Floats) -> Ints:
    ahead: Ints = integers(observations, "own_goals") - integers(observations, "their_goals")
    return ahead
