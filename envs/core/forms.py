"""The forms that an observation can take for a learner, chosen by an env's `observation=`.

Each is made from the flat one.
"""

from abc import ABC, abstractmethod

import numpy as np

from .arrays import Array, Floats
from .layout import Layout


class Form(ABC):
    """One way to present observations."""

    low: Floats  # the bounds of one observation, in its shape
    high: Floats

    @abstractmethod
    def encode(self, observations: Floats) -> Floats:
        """Turn flat observations [N, F], which the caller has checked, into this form, [N, *shape]."""

    @abstractmethod
    def could_be(self, observations: Array) -> bool:
        """Return whether a batch could be in this form, without having been normalised or otherwise changed."""


class Flat(Form):
    """The game's own observations, unchanged: whole numbers within the layout's bounds."""

    def __init__(self, layout: Layout) -> None:
        self.low, self.high = layout.low, layout.high

    def encode(self, observations: Floats) -> Floats:
        """Return the flat observations [N, F] as they are."""
        return observations

    def could_be(self, observations: Array) -> bool:
        """Tell whether a batch holds only whole numbers within the bounds."""
        whole = observations == np.rint(observations)
        return bool((whole & (observations >= self.low) & (observations <= self.high)).all())


class Scaled(Form):
    """Maps each field's `usual` range to -1 to 1.

    The map is the same under all rule options, so a model carries over.
    """

    def __init__(self, layout: Layout) -> None:
        fields = layout.fields.values()
        low = np.concatenate([np.broadcast_to(field.usual_range[0], field.shape).ravel() for field in fields])
        high = np.concatenate([np.broadcast_to(field.usual_range[1], field.shape).ravel() for field in fields])
        self._flat = Flat(layout)
        self._centre, self._spread = ((low + high) / 2).astype(np.float32), ((high - low) / 2).astype(np.float32)
        self.low, self.high = np.minimum(self.encode(layout.low), 0), np.maximum(self.encode(layout.high), 0)

    def encode(self, observations: Floats) -> Floats:
        """Return flat observations [N, F] shifted and scaled, in a new array."""
        scaled: Floats = observations - self._centre
        scaled /= self._spread
        return scaled

    def could_be(self, observations: Array) -> bool:
        """Tell whether undoing the scaling turns a batch into flat observations."""
        return self._flat.could_be((observations * self._spread + self._centre).round(3))
