"""A game's chance made explicit: one die or card at a time, each with its probability, in place of a seed."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeAlias, TypeVar

from .state import State

S = TypeVar("S", bound=State)

Odds: TypeAlias = list[tuple[int, float]]  # each possible outcome, in rising order, and its probability


class ChanceNodes(ABC, Generic[S]):
    """For one match at a time. It holds no rules: it tries the game's own step with the `outcomes` so far.

    `begin` and `follow` give the match at its next decision or its end, or else the odds of one more outcome.
    What they give depends on nothing that is hidden in the state.
    """

    outcome_count: ClassVar[int]
    most_decisions: int  # in a match
    most_outcomes: int

    @abstractmethod
    def begin(self, outcomes: tuple[int, ...]) -> S | Odds:
        """A new match."""

    @abstractmethod
    def follow(self, state: S, action: int, outcomes: tuple[int, ...]) -> S | Odds:
        """What comes of a legal action. `state` is unchanged."""

    @abstractmethod
    def describe(self, outcome: int) -> str:
        """An outcome in words."""
