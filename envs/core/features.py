"""Features: what a network reads of a position and of each legal action, in named columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar

import numpy as np

from .arrays import Bools, Floats, Ints
from .layout import Field, Layout


@dataclass(frozen=True)
class Features:
    """The features of N positions and of their K legal actions, which are in order of position and then of action."""

    state: Floats  # [N, S] the S features of each position
    rows: Ints  # [K] the position that each legal action belongs to
    actions: Ints  # [K] the number of each legal action
    per_action: Floats  # [K, D] the D features of each legal action
    state_names: tuple[str, ...]  # [S] the names of the columns of `state`
    action_names: tuple[str, ...]  # [D] the names of the columns of `per_action`


@dataclass(frozen=True)
class Feature(Field):
    """A field of a network's input.

    The network reads its quantity as `(clip(quantity, low, high) - centre) * scale`.
    """

    centre: float = 0
    scale: float = 1


class FeatureLayout(Layout):
    """Features laid end to end.

    `names` has a name for each column, and `low` and `high` bound the columns after scaling. `scaling` [4, size] has
    the bounds before scaling, the centres and the scales, for compiled code.
    """

    def __init__(self, *features: Feature) -> None:
        super().__init__(*features)
        self.names = tuple(
            f"{feature.name}{list(index) or ''}" for feature in features for index in np.ndindex(feature.shape)
        )
        sizes = [prod(feature.shape) for feature in features]
        centre = np.array([feature.centre for feature in features], np.float32).repeat(sizes)
        scale = np.array([feature.scale for feature in features], np.float32).repeat(sizes)
        self.scaling: Floats = np.array([self.low, self.high, centre, scale])  # [4, size]
        self.low, self.high = (self.low - centre) * scale, (self.high - centre) * scale


class FeatureMaker(ABC):
    """Makes one game's features from its flat observations. `Game.feature_maker` gives one."""

    state_layout: ClassVar[FeatureLayout]
    action_layout: ClassVar[FeatureLayout]

    def __init__(self, game: Any) -> None:
        self._width, self._action_count, self._threads = game.layout.size, game.action_count, game.threads

    def __call__(self, observations: Floats, masks: Bools) -> Features:
        """Make the features of the movers' observations [N, F] and their masks [N, A], which may allow nothing.

        This is the path of our own loops, and checks only enough to keep compiled code within its arrays. Users call
        `features`.
        """
        legal = masks.reshape(-1).nonzero()[0]
        rows = legal // self._action_count
        actions = legal - rows * self._action_count
        state, per_action = self._make(self._for_kernel(observations), rows, actions)
        return Features(state, rows, actions, per_action, self.state_layout.names, self.action_layout.names)

    def state(self, observations: Floats) -> Floats:
        """Return the state features [N, S] of observations [N, F]. They are all that a value network needs."""
        none = np.empty(0, np.intp)
        return self._make(self._for_kernel(observations), none, none)[0]

    @abstractmethod
    def _make(self, observations: Floats, rows: Ints, actions: Ints) -> tuple[Floats, Floats]:
        """Return the state features [N, S], and the features [K, D] of `actions` [K] in the positions `rows` [K].

        A number outside the observation space is an InputError.
        """

    def _for_kernel(self, observations: Floats) -> Floats:
        """Return the one kind of array that the kernels are compiled for. They check no shape, so this does."""
        return np.require(observations, np.float32, ("C", "A", "W")).reshape(len(observations), self._width)
