"""A game's chance made explicit: the cards or dice that can follow an action, with probabilities, in place of a seed.

OpenSpiel takes them one at a time for one match. The simulator takes all of them at once for a batch.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from .arrays import Array, Bools, Ints, Keys
from .chance import random_bits
from .game import Game
from .state import State

S = TypeVar("S", bound=State)

Odds: TypeAlias = list[tuple[int, float]]  # each possible outcome, in rising order, and its probability


class Branches(NamedTuple, Generic[S]):
    """K ways in which chance can fall after an action in each of N matches. Several may end in the same position."""

    rows: Ints  # [K] in rising order: the match that each branch belongs to
    probabilities: Array  # [K] float64; those of one match add up to 1
    state: S  # the K matches at their next decisions or their ends. What they hide is arbitrary.
    exact: Bools  # [N] false where a match's branches are only a sample


class ChanceNodes(ABC, Generic[S]):
    """Plays matches with chosen chance outcomes. An *outcome* is here the number of one die or card.

    It holds no rules: it tries the game's own step with the outcomes so far. If they suffice, the result is the match
    at its next decision or its end. If not, one more outcome is needed. Neither depends on what the state hides.
    """

    outcome_count: ClassVar[int]  # every outcome is below this
    game: Game[Any]
    most_decisions: int  # the most that one match can have
    most_outcomes: int  # likewise

    @abstractmethod
    def begin(self, outcomes: tuple[int, ...]) -> S | Odds:
        """Return a new match that begins with these outcomes, or the odds of the next outcome that it needs."""

    @abstractmethod
    def follow(self, state: S, action: int, outcomes: tuple[int, ...]) -> S | Odds:
        """Return the match after a legal action and these outcomes, or the odds of the next. `state` is unchanged."""

    @abstractmethod
    def branches(self, state: S, actions: Ints, limit: int, keys: Keys) -> Branches[S]:
        """Return all that can follow legal `actions` [N] in live matches. `state` is unchanged.

        If a match can reach more than `limit` positions, its branches may be an unbiased sample, drawn from its entry
        in `keys` [N].
        """

    @abstractmethod
    def describe(self, outcome: int) -> str:
        """Put an outcome into words."""


def systematic_sample(weights: Array, draws: Ints, keys: Keys) -> Array:
    """Draw `draws` [K] times from each line of `weights` [K, C], and return each column's share of the draws [K, C].

    The draws are evenly spaced along the line's cumulative weights, from an offset that `keys` [K] decide. So a share
    has the column's probability as its mean, and is never further from it than one draw.
    """
    offsets = (random_bits(keys, 0) >> np.uint64(32)) / 2**32
    cumulative = weights.cumsum(axis=1, dtype=np.float64)
    cumulative /= cumulative[:, -1:].copy()
    drawn_so_far = np.floor(cumulative * draws[:, None] + offsets[:, None])
    shares: Array = np.diff(drawn_so_far, axis=1, prepend=0) / draws[:, None]
    return shares
