"""A game's chance made explicit for OpenSpiel: one die or card at a time, with its probability, in place of a seed."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeAlias, TypeVar

from .state import State

S = TypeVar("S", bound=State)

Odds: TypeAlias = list[tuple[int, float]]  # each possible outcome, in rising order, and its probability


class ChanceNodes(ABC, Generic[S]):
    """Plays one match with chance outcomes that the caller supplies. An *outcome* is the number of a die or card.

    It holds no rules: it tries the game's own step with the outcomes so far. If they suffice, the result is the match
    at its next decision or its end. If not, it is the odds of one more outcome. Neither depends on what the state
    hides.
    """

    outcome_count: ClassVar[int]  # every outcome is below this
    most_decisions: int  # the most that one match can have
    most_outcomes: int  # likewise

    @abstractmethod
    def begin(self, outcomes: tuple[int, ...]) -> S | Odds:
        """Return a new match that begins with these outcomes, or the odds of the next outcome that it needs."""

    @abstractmethod
    def follow(self, state: S, action: int, outcomes: tuple[int, ...]) -> S | Odds:
        """Return the match after a legal action and these outcomes, or the odds of the next. `state` is unchanged."""

    @abstractmethod
    def describe(self, outcome: int) -> str:
        """Put an outcome into words."""
