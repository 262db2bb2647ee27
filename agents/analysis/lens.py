"""The lens: what the analysis tools must know of a game beyond the `Game` interface. Each game has its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.checks import InputError
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import STOP
from ..core.catalog import catalog_for

if TYPE_CHECKING:  # pandas is slow to import, and a review of one match does without it
    from pandas import DataFrame


class Lens(ABC):
    """One game's defaults for analysis, and the means to put its actions and events into words and figures."""

    agent: ClassVar[str]  # who plays the Monte Carlo rollouts, unless the user names another
    rollouts: ClassVar[int]  # how many of them follow each action, by default
    fields: ClassVar[tuple[str, ...]]  # the observation's fields that a frame of decisions has by default
    event_kinds: ClassVar[tuple[str, ...]]
    theme_names: ClassVar[tuple[str, ...]]  # the kinds of decision by which a summary splits a player's losses
    theme_fields: ClassVar[tuple[str, ...]]  # the observation's fields that `themes` reads

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        """Return the probability [N, A] that each action scores. It is 0 for all but legal attempts on goal."""

    @abstractmethod
    def kinds(self, matches: Matches, actions: Ints) -> Array:
        """Return the name [N] of each action's kind, such as "shoot", in the match where it is about to be played."""

    @abstractmethod
    def details(self, event: Event) -> dict[str, Array]:
        """Return an event's details, with their codes spelt out as names."""

    @abstractmethod
    def themes(self, decisions: "DataFrame", events: "Callable[[list[str]], DataFrame]") -> Array:
        """Return the theme [N] of each row in a frame of whole matches' decisions, as one of `theme_names`.

        Each match's rows are in order. The frame has the `theme_fields`, and the judge's choice as `best`. `events`
        returns the same matches' events of the given kinds.
        """

    def exact(self, match: Matches) -> Array | None:
        """Return the values [A] of one match's actions under best play, or None if it cannot be solved."""
        return None

    def postponing_actions(self, matches: Matches) -> Ints:
        """Return the action [N] that puts off a choice which the player will be offered again, or STOP for none."""
        return np.full(len(matches), STOP)


def lens_for(game: Game[Any]) -> Lens:
    """Make a game's lens. Raises an InputError if it has none."""
    if (entry := catalog_for(game).lens) is None:
        raise InputError(f"{game.name} offers no analysis of its decisions and events")
    lens: Lens = resolve_name(entry)(game)
    return lens
