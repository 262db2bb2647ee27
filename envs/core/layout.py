"""The named slices of a flat observation, or of any other row of numbers."""

from collections import namedtuple
from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Any

import numpy as np

from .arrays import Array


@dataclass(frozen=True)
class Field:
    """One named slice, whose numbers lie from `low` to `high`. The manual's tables show its `meaning`."""

    name: str
    shape: tuple[int, ...]  # () for one number
    low: int
    high: int
    meaning: str
    _: KW_ONLY
    usual: tuple[Any, Any] | None = None  # the range in default matches; either end may be a list, by last axis

    @property
    def usual_range(self) -> tuple[Any, Any]:
        """The lowest and the highest value in a default match."""
        return self.usual or (self.low, self.high)


class Layout:
    """Fields laid end to end in a row of `size` numbers.

    `slices` gives each field's columns by its name, and `low` and `high` [size] are the bounds of each column.
    """

    def __init__(self, *fields: Field) -> None:
        self.fields = {field.name: field for field in fields}
        sizes = [prod(field.shape) for field in fields]
        self.size = sum(sizes)
        self.slices = {field.name: slice(sum(sizes[:i]), sum(sizes[: i + 1])) for i, field in enumerate(fields)}
        self.low = np.repeat([field.low for field in fields], sizes).astype(np.float32)
        self.high = np.repeat([field.high for field in fields], sizes).astype(np.float32)

    def starts(self) -> Any:
        """Return the column at which each field begins, in a named tuple, since compiled code can read those."""
        make: Any = namedtuple
        return make("Starts", self.slices)(*(part.start for part in self.slices.values()))

    def read(self, observations: Array, name: str) -> Array:
        """Return the field `name` of flat `observations` [..., F], as a view.

        The result has the observations' leading axes, followed by the field's own shape.
        """
        return observations[..., self.slices[name]].reshape(observations.shape[:-1] + self.fields[name].shape)
