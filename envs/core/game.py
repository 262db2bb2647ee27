"""The interface between a game's engine and all that runs it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from .arrays import Bools, Floats, Ints, Keys
from .checks import InputError, one_of
from .events import Event
from .features import FeatureMaker
from .forms import Flat, Form, Scaled
from .layout import Layout
from .scene import PLAYERS, Scene
from .state import State
from .svg import Picture

S = TypeVar("S", bound=State)

BACKENDS = ("numpy", "numba")


class Game(ABC, Generic[S]):
    """One game under one set of rule options, which are the constructor's keywords. It holds no match and pickles."""

    name: ClassVar[str]  # in lower case, as users type it
    version: ClassVar[str]  # NAME_v0 and so on, as files store it; it changes when rules, actions or observations do
    action_count: ClassVar[int]
    start_options: ClassVar[tuple[str, ...]]  # the keys that `new` reads
    file_options: ClassVar[tuple[str, ...]] = ()  # the rule options that also take a file's path
    statistics: ClassVar[Mapping[str, str]]  # what a match report counts: its label, and the kind of event
    layout: Layout
    features_class: ClassVar[str]  # "module:Class" of its FeatureMaker, which only networks need
    chance_nodes_class: ClassVar[str] = ""  # "module:Class" of its ChanceNodes, without which OpenSpiel cannot load it
    backend: ClassVar[str] = "numpy"  # what runs the rules. It is no rule: the matches are the same on all.
    compiled_class: ClassVar[str]  # "module:Class" on numba. A subclass may change rules, so it does not inherit this.

    def on(self, backend: str) -> Self:
        """The same game on one of `BACKENDS`. A state belongs to the back end that made it: see `adopt`."""
        if one_of("backend", backend, BACKENDS) == self.backend:
            return self
        if "compiled_class" not in vars(type(self)):
            raise InputError(f"{type(self).__name__} has no compiled rules of its own: use backend='numpy'")
        return cast(Self, resolve_name(self.compiled_class)(self))

    def fastest(self) -> Self:
        """The same game on the quickest back end that it has."""
        return self.on("numba") if "compiled_class" in vars(type(self)) else self

    def adopt(self, state: S) -> S:
        """Matches from any back end as this one keeps them. They are copied only if they are from another."""
        return state.as_numpy()

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """All rule options as JSON-ready keywords that make this game again, without the need for any file."""

    @abstractmethod
    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> S:
        """A match for each seed, at its first decision. `start` is `reset`'s options; a bad one is an InputError."""

    @abstractmethod
    def legal(self, state: S) -> Bools:
        """[N, A] in a new C-contiguous array: what the player to move may do. A finished match allows nothing."""

    @abstractmethod
    def step(self, state: S, actions: Ints, events: list[Event] | None = None) -> None:
        """Play one action [N] in each match, in place, and add to `events` if given.

        Nothing is checked here: every match must be live and every action legal.
        """

    def step_one(self, state: S, action: int, masks: Bools) -> Floats | None:
        """`step` for a batch of one, which renews its `masks`. Gives `observe`'s result if it is at hand, or None."""
        self.step(state, np.array([action]))
        masks[:] = self.legal(state)
        return None

    def play(self, state: S, actions: Ints, events: list[Event] | None = None) -> Bools:
        """`step`, and then `legal`. On numba that is one pass, and finished matches ignore their actions."""
        self.step(state, actions, events)
        return self.legal(state)

    @abstractmethod
    def observe(self, state: S, players: Ints | None = None) -> Floats:
        """[N, F] in a new array: all that is public, from the side of `players` [N] or else of the player to move."""

    @abstractmethod
    def rebuild(self, observations: Floats, seeds: Keys) -> S:
        """Matches that look like `observations` [N, F] to player 0. What is hidden is drawn from `seeds` [N]."""

    def feature_maker(self) -> FeatureMaker:
        """What turns observations into a network's features. This is where numba is imported for them."""
        maker: FeatureMaker = resolve_name(self.features_class)(self)
        return maker

    def forms(self) -> dict[str, Form]:
        """Those that its observations can take, by the name that `observation=` gives."""
        return {"flat": Flat(self.layout), "scaled": Scaled(self.layout)}

    def form(self, name: str) -> Form:
        forms = self.forms()
        return forms[one_of(f"observation, in {self.name},", name, forms)]

    @abstractmethod
    def position(self, state: S, row: int) -> dict[str, Any]:
        """One match's public state as JSON-ready data, which `new` takes back as the start option "position"."""

    @abstractmethod
    def describe(self, state: S, row: int, action: int) -> str:
        """A legal action in words, before it is played."""

    @abstractmethod
    def comment(self, event: Mapping[str, Any], names: tuple[str, str] = PLAYERS) -> str:
        """A line of commentary on one row from `events_of`. No verb changes with a side's name, which may be You."""

    @abstractmethod
    def text(self, state: S, row: int) -> str:
        """One match as plain text, with nothing that is hidden from the players."""

    @abstractmethod
    def picture(self, state: S, row: int, scene: Scene) -> Picture:
        """One match as a picture, likewise with nothing that is hidden."""

    def opening(self, state: S, row: int) -> list[dict[str, Any]]:
        """What led to a new match's first decision, as rows like those of `events_of`."""
        return []
