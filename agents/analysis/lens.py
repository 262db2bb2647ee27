"""What analysis must know of each game beyond the Game interface."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any, ClassVar

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.checks import InputError
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ..core.catalog import catalog_for


class Lens(ABC):
    agent: ClassVar[str]  # who plays the Monte Carlo rollouts, unless the user says
    rollouts: ClassVar[int]  # and how many
    fields: ClassVar[tuple[str, ...]]  # of the observation, in a frame of decisions
    event_kinds: ClassVar[tuple[str, ...]]

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        """[N, A]: the chance that each action scores. It is 0 for all but legal attempts on goal."""

    @abstractmethod
    def kinds(self, matches: Matches, actions: Ints) -> Array:
        """[N]: the name of each action's kind."""

    @abstractmethod
    def details(self, event: Event) -> dict[str, Array]:
        """An event's details with codes spelt out."""

    def exact(self, match: Matches) -> Array | None:
        """[A]: the worth of one match's actions under best play, if it can be solved."""
        return None


def lens_for(game: Game[Any]) -> Lens:
    if (entry := catalog_for(game).lens) is None:
        raise InputError(f"{game.name} offers no analysis of its decisions and events")
    lens: Lens = resolve_name(entry)(game)
    return lens
