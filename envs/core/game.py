"""The interface between a game's engine and everything that runs it: adapters, the simulator, agents and the page."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from .arrays import Array, Bools, Floats, Ints, Keys
from .chance import Stream, stream
from .checks import InputError, one_of, whole_number
from .events import Event
from .features import FeatureMaker
from .forms import Flat, Form, Scaled
from .layout import Layout
from .libraries import explaining_missing_libraries
from .observations import ObservationCheck
from .scene import PLAYERS, Scene
from .state import State
from .svg import Picture
from .threads import MAX_THREADS

S = TypeVar("S", bound=State)

BACKENDS = ("numpy", "numba")


class Game(ABC, Generic[S]):
    """One game under one set of rule options, which are the constructor's keywords.

    It holds no match, and it pickles. Matches are a `State`, which is a batch of N. The *mover* is the player to move.
    A method that takes `state` and `row` is about the one match in that row. Shapes: A actions, F numbers in an
    observation.
    """

    name: ClassVar[str]  # in lower case, as users type it
    version: ClassVar[str]  # NAME_v0 and so on, as files store it; it changes when rules, actions or observations do
    action_count: ClassVar[int]
    start_options: ClassVar[tuple[str, ...]]  # the keys that `new` reads
    # The rule options that also take a file's path, each with the words that it does not read as one.
    file_options: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    statistics: ClassVar[Mapping[str, str]]  # what a match report counts: its label, and the kind of event
    layout: Layout
    forfeit_cost: int = 100  # in goals; a game sets it well above what the worst legal play loses in a whole match
    features_class: ClassVar[str]  # "module:Class" of its FeatureMaker, which only networks need
    chance_nodes_class: ClassVar[str] = ""  # "module:Class" of its ChanceNodes, for OpenSpiel and `Simulator.outcomes`
    notation_class: ClassVar[str] = ""  # "module:Class" of its Notation, without which a play is an action's number
    text_view_class: ClassVar[str] = ""  # "module:Class" of its TextView, without which it cannot be played as text
    backend: ClassVar[str] = "numpy"  # what runs the rules. It is no rule: the matches are the same on all.
    compiled_class: ClassVar[str]  # "module:Class" on numba. A subclass may change rules, so it does not inherit this.
    threads: int = 1  # among which it shares a large batch, as do the features and built-in agents that are made for it

    def on(self, backend: str) -> Self:
        """Return the same game on one of `BACKENDS`, or raise an InputError if it has no such back end.

        A state belongs to the back end that made it, and `adopt` carries it over.
        """
        if one_of("backend", backend, BACKENDS) == self.backend:
            return self
        if "compiled_class" not in vars(type(self)):
            raise InputError(f"{type(self).__name__} has no compiled rules of its own: use backend='numpy'")
        with explaining_missing_libraries():
            return cast(Self, resolve_name(self.compiled_class)(self))

    def fastest(self) -> Self:
        """Return the same game on the quickest back end that it has."""
        return self.on("numba") if "compiled_class" in vars(type(self)) else self

    def with_threads(self, threads: int) -> Self:
        """Return this game with so many `threads`, which change no result. On numpy, more than 1 is an InputError."""
        if whole_number("threads", threads, 1, MAX_THREADS) > 1:
            raise InputError(f"threads={threads} needs backend='numba', since the numpy engines use one core")
        return self

    def adopt(self, state: S) -> S:
        """Return matches from any back end as this one keeps them. They are copied only if they are from another."""
        return state.as_numpy()

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """Return all rule options as JSON-ready keywords that make this game again, without the need for any file."""

    def swapped_options(self) -> dict[str, Any]:
        """Return `options` with the two sides' teams exchanged. A game whose sides are always alike need not write it.

        A team is whatever the options give to one player and not to the other. `new` must put all of it in the state,
        so that this game can also play on from the other's states.
        """
        return self.options()

    @property
    def sides_differ(self) -> bool:
        """Whether the options give the two players different teams."""
        return self.swapped_options() != self.options()

    @abstractmethod
    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> S:
        """Start a match for each of `seeds` [N], at its first decision.

        `start` holds the options of an env's `reset`. A bad one is an InputError.
        """

    def drawn_start(self, seed: int, start: Mapping[str, Any]) -> dict[str, Any]:
        """Return, as further start options, what `new` draws from `seed` that a later release may draw otherwise.

        A record stores them, so that it opens all the same. Cards and dice are not among them, as they never change.
        """
        return {}

    @abstractmethod
    def legal(self, state: S) -> Bools:
        """Return the movers' masks [N, A] in a new C-contiguous array. A finished match allows nothing."""

    @abstractmethod
    def step(self, state: S, actions: Ints, events: list[Event] | None = None) -> None:
        """Play one action [N] in each match, in place, with all the chance that follows. Add to `events` if given.

        Nothing is checked here: every match must be live and every action legal.
        """

    def step_one(self, state: S, action: int, masks: Bools) -> Floats | None:
        """Play `action` in a batch of one match, and overwrite `masks` [1, A] with the next mover's.

        Returns the next mover's observation [1, F] if the back end made it on the way, and otherwise None.
        """
        self.step(state, np.array([action]))
        masks[:] = self.legal(state)
        return None

    def after_one(self, state: S, action: int) -> tuple[S, Bools]:
        """Return a copy of a batch of one live match in which a legal `action` has been played, and its mask [1, A]."""
        later = state.copy()
        return later, self.play(later, np.array([action]))

    def play(self, state: S, actions: Ints, events: list[Event] | None = None) -> Bools:
        """Do `step`, and return the new masks [N, A].

        On numba that is one pass, and finished matches ignore their actions.
        """
        self.step(state, actions, events)
        return self.legal(state)

    @abstractmethod
    def observe(self, state: S, players: Ints | None = None) -> Floats:
        """Return a new array [N, F] of all that is public, as `players` [N] or else the movers see it."""

    @abstractmethod
    def rebuild(self, observations: Floats, seeds: Keys) -> S:
        """Make matches that look like `observations` [N, F] to player 0. What is hidden is drawn from `seeds` [N].

        Nothing is checked here. Users call `Simulator.from_observations`.
        """

    def redraw(self, state: S, seeds: Keys) -> None:
        """Draw all that the matches hide anew from `seeds` [N], in place: the hidden cards and the coming dice.

        Each match's new seed is the stream RESAMPLE of the given one, so even its old seed draws another future. The
        result depends on nothing that was hidden before. A game overrides this to be quicker, or to keep what is public
        but not observed, such as names.
        """
        fresh = self.rebuild(self.observe(state, np.zeros(len(state), np.int8)), stream(seeds, Stream.RESAMPLE))
        fresh.done[:], fresh.result[:] = state.done, state.result
        state.put(np.arange(len(state)), fresh)

    def as_batch(self, observations: Any, masks: Any) -> tuple[Floats, Bools]:
        """Convert a user's observations to float32 [N, F] and masks to bool [N, A], both C-contiguous.

        Other shapes are an InputError. The numbers may be any: `check_observations` tests those too.
        """
        seen, legal = _as_array(observations, np.float32), _as_array(masks, bool)
        if seen.shape[1:] != (self.layout.size,) or legal.shape != (len(seen), self.action_count):
            raise InputError(
                f"{self.name} takes observations [N, {self.layout.size}] and masks [N, {self.action_count}], not "
                f"{list(seen.shape)} and {list(legal.shape)}; for one match, pass observation[None] and mask[None]"
            )
        return seen, legal

    def check_observations(self, observations: Any, masks: Any = None, *, as_mover: bool = False) -> Floats:
        """Test every row of a user's flat observations [N, F], and return them as a C-contiguous float32 array.

        A row that this game cannot have given is an InputError that names the row and the cause. Rule options that an
        observation states may differ from this game's, but the board may not.

        Without `masks` [N, A], either player's observation will do. With them, a row must be the mover's if its mask
        offers a choice, and a row whose mask is empty is skipped, since it needs no answer. A caller that reads every
        row as the mover's passes `as_mover`: then no row is skipped, and only a finished match's may be the other's.
        """
        if masks is not None:
            seen, masks = self.as_batch(observations, masks)
        elif (seen := _as_array(observations, np.float32)).shape[1:] != (self.layout.size,):
            raise InputError(
                f"{self.name} takes observations [N, {self.layout.size}], not {list(seen.shape)}; "
                "for one match, pass observation[None]"
            )
        self.observation_check(seen, masks, as_mover)
        return seen

    @cached_property
    def observation_check(self) -> ObservationCheck:
        """The tests that `check_observations` runs. A game returns a subclass with its own particulars."""
        return ObservationCheck(self.name, self.layout)

    def check_positions(self, state: S) -> None:
        """Raise a `Misfit` if a live match of a numpy `state` is in a position that `new` would refuse."""

    @explaining_missing_libraries()
    def feature_maker(self) -> FeatureMaker:
        """Return a new maker of a network's features. This imports numba."""
        maker: FeatureMaker = resolve_name(self.features_class)(self)
        return maker

    def forms(self) -> dict[str, Form]:
        """Return the forms that the observations can take, by the name that an env's `observation=` gives."""
        return {"flat": Flat(self.layout), "scaled": Scaled(self.layout)}

    def form(self, name: str) -> Form:
        """Return the form with this name, or raise an InputError that lists the game's forms."""
        forms = self.forms()
        return forms[one_of(f"observation, in {self.name},", name, forms)]

    @abstractmethod
    def position(self, state: S, row: int) -> dict[str, Any]:
        """Return one match's public state as JSON-ready data, which `new` takes back as the start option "position"."""

    @abstractmethod
    def describe(self, state: S, row: int, action: int) -> str:
        """Put a legal action into words, before it is played."""

    @abstractmethod
    def comment(self, event: Mapping[str, Any], names: tuple[str, str] = PLAYERS) -> str:
        """Return a line of commentary on one event from `events_of`, which calls the players by `names`.

        A name may be "You", so no verb may depend on it.
        """

    @abstractmethod
    def text(self, state: S, row: int) -> str:
        """Return one match as plain text, with nothing that is hidden from the players."""

    @abstractmethod
    def picture(self, state: S, row: int, scene: Scene) -> Picture:
        """Draw one match, with nothing that is hidden from the players. `scene` gives names and the latest events."""

    def opening(self, state: S, row: int) -> list[dict[str, Any]]:
        """Return what led to a new match's first decision, such as a roll, in the form of `events_of`."""
        return []


def _as_array(given: Any, dtype: type) -> Array:
    if isinstance(given, dict):
        raise InputError('expected arrays: pass seen["observation"] and seen["action_mask"], each as a batch')
    try:
        return np.ascontiguousarray(given, dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"expected arrays of flat observations and of masks: {error}") from None
