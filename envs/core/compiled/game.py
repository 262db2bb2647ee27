"""The base of a game whose matches are records, and whose rules are kernels: compiled functions of a whole batch."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..checks import whole_number
from ..compiler import unchecked
from ..events import Event
from ..game import Game
from ..scene import Scene
from ..state import State
from ..svg import Picture
from ..threads import MAX_THREADS, run_tasks, share_rows
from .log import LogFormat
from .state import RecordState

_FLOAT, _BOOL = np.dtype(np.float32), np.dtype(bool)
_LOGGED_AT_ONCE = 8192  # events are logged for this many matches at a time, which bounds the log's size
_SPARE_LOG_ROOM = 8  # in matches, for the rare step that has more events than `most_events`
# A kernel takes an empty array in place of an argument that is not wanted.
_NO_MASKS, _NO_OBSERVATIONS, _MOVERS = np.empty((0, 0), bool), np.empty((0, 0), np.float32), np.empty(0, np.int8)


class CompiledGame(Game[Any]):
    """A `Game` that plays with kernels, and leaves all that need not be quick to the numpy game that it wraps.

    A subclass lists this class first among its bases, and the numpy game's class second. `Game` describes the methods.
    The module `kernels` must have three functions. They skip an output that is an empty array:

    - `look(setting, matches, players, masks, observations)` fills the last two. If `players` is empty, each match's
      mover observes.
    - `step(setting, matches, scripts, actions, log, masks, observations)` plays an action in each match that has not
      ended, and then fills the last two for the movers.
    - `redraw(matches, seeds)` draws all that the matches hide anew.
    """

    backend = "numba"
    state_class: ClassVar[type[RecordState]]
    log_format: ClassVar[LogFormat]
    least_share: ClassVar[int]  # A thread is given at least so many matches to step or to observe.

    def __init__(self, game: Game[Any], kernels: ModuleType, setting: Any) -> None:
        """Wrap the numpy `game`. `setting` is its rule options, in the form that the kernels take."""
        vars(self).update(vars(game))  # The methods inherited from the numpy game need its attributes.
        self._numpy, self.kernels, self.setting = game, kernels, setting
        self._script_shape = self.adopt(game.new(np.zeros(1, np.uint64))).scripts.shape[1:]
        # `step_one` reuses these, to save making arrays: a log without room, and each action as a batch of one.
        self._no_log, self._as_batch = self.log_format.empty(), list(np.arange(self.action_count)[:, None])
        self._quick_step: Callable[..., None] = self._first_quick_step

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._numpy,), {"threads": self.threads}

    def on(self, backend: str) -> Any:
        """Return this game on the named back end."""
        return self if isinstance(backend, str) and backend == self.backend else self._numpy.on(backend)

    def fastest(self) -> Any:
        """Return this game, since it is already compiled."""
        return self

    def with_threads(self, threads: int) -> Any:
        """Return this game with so many threads. It is a copy, unless it has that many already."""
        if (threads := whole_number("threads", threads, 1, MAX_THREADS)) == self.threads:
            return self
        twin = self._numpy.on(self.backend)
        twin.threads = threads
        return twin

    def adopt(self, state: State) -> Any:
        """Return `state` as records. A numpy engine's state is copied."""
        return state if isinstance(state, RecordState) else self.state_class.of(state)

    @abstractmethod
    def begin(self, state: RecordState) -> None:
        """Start matches that are blank but for their seeds."""

    @abstractmethod
    def most_events(self, state: RecordState) -> int:
        """Return how many events the log should have room for, for one step of one match."""

    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> Any:
        """Begin a match for each of `seeds` [N]. Start options, such as a position, are read by the numpy game."""
        if start:
            return self.adopt(self._numpy.new(seeds, start))
        records = np.zeros(len(seeds), self.state_class.record)
        state = self.state_class(records, np.zeros((len(seeds), *self._script_shape), np.uint8))
        state.seed[:] = seeds
        self.begin(state)
        return state

    def legal(self, state: Any) -> Bools:
        """Return the masks of legal actions [N, A]."""
        masks = np.empty((len(state), self.action_count), bool)
        self._look(state.records, _MOVERS, masks, _NO_OBSERVATIONS)
        return masks

    def observe(self, state: Any, players: Ints | None = None) -> Floats:
        """Return the observations [N, F] of `players` [N], or by default of each match's mover."""
        observations = np.empty((len(state), self.layout.size), np.float32)
        players = _MOVERS if players is None else _one_each(players, state, np.int8)
        self._look(state.records, players, _NO_MASKS, observations)
        return observations

    def _look(self, *batches: Array) -> None:
        """Run the kernel `look` on the threads. `batches` are its arguments after the setting."""
        share_rows(self.threads, self.least_share, partial(self.kernels.look, self.setting), *batches)

    def step(self, state: Any, actions: Ints, events: list[Event] | None = None) -> None:
        """Play `actions` [N] in place, and append what happens to `events` if that is given."""
        self._step(state, actions, events, _NO_MASKS)

    def play(self, state: Any, actions: Ints, events: list[Event] | None = None) -> Bools:
        """Do as `step` does, and return the masks [N, A] that follow, from the same call of the kernel."""
        masks = np.empty((len(state), self.action_count), bool)
        self._step(state, actions, events, masks)
        return masks

    def step_one(self, state: Any, action: int, masks: Bools) -> Floats | None:
        """Play `action` in a batch of one match, refill `masks` [1, A], and return the observation [1, F]."""
        seen = np.empty((1, self.layout.size), _FLOAT)
        self._quick_step(self.setting, state.records, state.scripts, self._as_batch[action], self._no_log, masks, seen)
        return seen

    def after_one(self, state: Any, action: int) -> tuple[Any, Bools]:
        """Return a copy of a batch of one match in which `action` has been played, and its mask [1, A]."""
        later, masks, actions = state.copy(), np.empty((1, self.action_count), _BOOL), self._as_batch[action]
        self._quick_step(self.setting, later.records, later.scripts, actions, self._no_log, masks, _NO_OBSERVATIONS)
        return later, masks

    def _first_quick_step(self, *arguments: Any) -> None:
        """Take the first step, and have all later ones skip numba's check of the arguments' types."""
        self._quick_step = unchecked(self.kernels.step, *arguments)
        self._quick_step(*arguments)

    def _step(self, state: RecordState, actions: Ints, events: list[Event] | None, masks: Bools) -> None:
        """Run the kernel `step`. It fills `masks` [N, A], unless that is empty."""
        batches = state.records, state.scripts, _one_each(actions, state, np.intp), masks
        if events is None:
            share_rows(self.threads, self.least_share, self._step_and_log, *batches)
            return

        def events_in(rows: slice) -> list[Event]:
            room = (rows.stop - rows.start + _SPARE_LOG_ROOM) * self.most_events(state)
            records, scripts, own_actions, own_masks = (batch[rows] for batch in batches)
            return self.log_format.events(
                self._step_and_log(records, scripts, own_actions, own_masks, room), rows.start
            )

        # These blocks decide how the events are grouped, so they are the same for any number of threads.
        for told in run_tasks(self.threads, [partial(events_in, rows) for rows in blocks(len(state), _LOGGED_AT_ONCE)]):
            events += told

    def _step_and_log(self, records: Array, scripts: Array, actions: Ints, masks: Bools, room: int = 0) -> Array:
        """Call the kernel `step` once, and return its log, which has `room` for so many events."""
        log = self.log_format.empty(room)  # Even one without room is written to, so threads must not share it.
        self.kernels.step(self.setting, records, scripts, actions, log, masks, _NO_OBSERVATIONS)
        return log

    def rebuild(self, observations: Floats, seeds: Keys) -> Any:
        """Return matches that fit `observations` [N, F], with what they hide drawn from `seeds` [N]."""
        return self.adopt(self._numpy.rebuild(observations, seeds))

    def redraw(self, state: Any, seeds: Keys) -> None:
        """Draw all that the matches hide anew from uint64 `seeds` [N], in place, and drop their scripts."""
        seeds = seeds.reshape(len(state.records))  # the kernel checks no bounds
        share_rows(self.threads, self.least_share, self.kernels.redraw, state.records, seeds)
        if state.scripts.size:
            setattr(state, state.script_field, state.scripts[:, :0])

    def position(self, state: State, row: int) -> dict[str, Any]:
        """Return the match in `row` as plain data."""
        return self._numpy.position(one_match(state, row), 0)

    def describe(self, state: State, row: int, action: int) -> str:
        """Return a legal action of the match in `row` in words."""
        return self._numpy.describe(one_match(state, row), 0, action)

    def text(self, state: State, row: int) -> str:
        """Return the match in `row` as text."""
        return self._numpy.text(one_match(state, row), 0)

    def picture(self, state: State, row: int, scene: Scene) -> Picture:
        """Draw the match in `row`."""
        return self._numpy.picture(one_match(state, row), 0, scene)


def one_match(state: State, row: int) -> Any:
    """Return a copy of the match in `row`, as a numpy engine's state with one match."""
    return state.take(np.array([row])).as_numpy()


def _one_each(values: Ints, state: State, dtype: type) -> Array:
    """Return a copy of `values` with this dtype. Raises `ValueError` unless there is one for each match.

    A kernel checks no bounds, and numba would compile it again for an array that is read-only or of another type.
    """
    return np.array(values, dtype).reshape(len(state))
