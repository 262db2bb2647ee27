"""A game whose matches are records, and whose rules are kernels."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..compiler import unchecked
from ..events import Event
from ..game import Game
from ..scene import Scene
from ..state import State
from ..svg import Picture
from .log import LogFormat
from .state import RecordState

_FLOAT = np.dtype(np.float32)
_LOGGED_AT_ONCE = 8192  # matches
_NO_MASKS, _NO_OBSERVATIONS, _MOVERS = np.empty((0, 0), bool), np.empty((0, 0), np.float32), np.empty(0, np.int8)


class CompiledGame(Game[Any]):
    """It comes before the numpy game among a class's bases, and leaves to that game all that need not be quick.

    `kernels` has these functions of a batch, which take `setting` first. An empty array stands for "not wanted".

    - `step(setting, matches, scripts, actions, log, masks, observations)` plays in the live ones, and then looks.
    - `look(setting, matches, players, masks, observations)` fills the last two. Without players, the movers observe.
    """

    backend = "numba"
    state_class: ClassVar[type[RecordState]]
    log_format: ClassVar[LogFormat]

    def __init__(self, game: Game[Any], kernels: ModuleType, setting: Any) -> None:
        """`setting` is the rule options as the kernels take them."""
        vars(self).update(vars(game))
        self._numpy, self.kernels, self.setting = game, kernels, setting
        self._script_shape = self.adopt(game.new(np.zeros(1, np.uint64))).scripts.shape[1:]
        self._unheard, self._as_batch = self.log_format.empty(), list(np.arange(self.action_count)[:, None])
        self._quick_step: Callable[..., None] = self._first_quick_step

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._numpy,)

    def on(self, backend: str) -> Any:
        return self if isinstance(backend, str) and backend == self.backend else self._numpy.on(backend)

    def fastest(self) -> Any:
        return self

    def adopt(self, state: State) -> Any:
        return state if isinstance(state, RecordState) else self.state_class.of(state)

    @abstractmethod
    def begin(self, state: RecordState) -> None:
        """Start matches that are blank but for their seeds."""

    @abstractmethod
    def most_events(self, state: RecordState) -> int:
        """The room that one step's log needs for each match. `_step` adds spare room, as one match may need more."""

    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> Any:
        if start:
            return self.adopt(self._numpy.new(seeds, start))
        records = np.zeros(len(seeds), self.state_class.record)
        state = self.state_class(records, np.zeros((len(seeds), *self._script_shape), np.uint8))
        state.seed[:] = seeds
        self.begin(state)
        return state

    def legal(self, state: Any) -> Bools:
        masks = np.empty((len(state), self.action_count), bool)
        self.kernels.look(self.setting, state.records, _MOVERS, masks, _NO_OBSERVATIONS)
        return masks

    def observe(self, state: Any, players: Ints | None = None) -> Floats:
        observations = np.empty((len(state), self.layout.size), np.float32)
        players = _MOVERS if players is None else _one_each(players, state, np.int8)
        self.kernels.look(self.setting, state.records, players, _NO_MASKS, observations)
        return observations

    def step(self, state: Any, actions: Ints, events: list[Event] | None = None) -> None:
        self._step(state, actions, events, _NO_MASKS)

    def play(self, state: Any, actions: Ints, events: list[Event] | None = None) -> Bools:
        masks = np.empty((len(state), self.action_count), bool)
        self._step(state, actions, events, masks)
        return masks

    def step_one(self, state: Any, action: int, masks: Bools) -> Floats | None:
        seen = np.empty((1, self.layout.size), _FLOAT)
        self._quick_step(self.setting, state.records, state.scripts, self._as_batch[action], self._unheard, masks, seen)
        return seen

    def _first_quick_step(self, *arguments: Any) -> None:
        self._quick_step = unchecked(self.kernels.step, *arguments)
        self._quick_step(*arguments)

    def _step(self, state: RecordState, actions: Ints, events: list[Event] | None, masks: Bools) -> None:
        records, scripts, actions = state.records, state.scripts, _one_each(actions, state, np.intp)
        if events is None:  # a log of its own, since threads that wrote to one would slow each other
            self.kernels.step(self.setting, records, scripts, actions, self.log_format.empty(), masks, _NO_OBSERVATIONS)
            return
        for rows in blocks(len(state), _LOGGED_AT_ONCE):
            log = self.log_format.empty((rows.stop - rows.start + 8) * self.most_events(state))
            part = records[rows], scripts[rows], actions[rows]
            self.kernels.step(self.setting, *part, log, masks[rows], _NO_OBSERVATIONS)
            events += self.log_format.events(log, rows.start)

    def rebuild(self, observations: Floats, seeds: Keys) -> Any:
        return self.adopt(self._numpy.rebuild(observations, seeds))

    def position(self, state: State, row: int) -> dict[str, Any]:
        return self._numpy.position(one_match(state, row), 0)

    def describe(self, state: State, row: int, action: int) -> str:
        return self._numpy.describe(one_match(state, row), 0, action)

    def text(self, state: State, row: int) -> str:
        return self._numpy.text(one_match(state, row), 0)

    def picture(self, state: State, row: int, scene: Scene) -> Picture:
        return self._numpy.picture(one_match(state, row), 0, scene)


def one_match(state: State, row: int) -> Any:
    """A copy of one match, as the numpy engine's state."""
    return state.take(np.array([row])).as_numpy()


def _one_each(values: Ints, state: State, dtype: type) -> Array:
    """A kernel checks no bounds, and would be compiled again for an array that is read-only or of another type."""
    return np.array(values, dtype).reshape(len(state))
