"""The named slices of a flat observation."""

from collections import namedtuple
from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Any

import numpy as np

from .arrays import Array


@dataclass(frozen=True)
class Field:
    name: str
    shape: tuple[int, ...]  # () for one number
    low: int
    high: int
    meaning: str
    _: KW_ONLY
    usual: tuple[Any, Any] | None = None  # in default matches; either end may be a list

    @property
    def usual_range(self) -> tuple[Any, Any]:
        return self.usual or (self.low, self.high)


class Layout:
    """Fields laid end to end. `layout.read(observations, "name")` gives one of them."""

    def __init__(self, *fields: Field) -> None:
        self.fields = {field.name: field for field in fields}
        sizes = [prod(field.shape) for field in fields]
        self.size = sum(sizes)
        self.slices = {field.name: slice(sum(sizes[:i]), sum(sizes[: i + 1])) for i, field in enumerate(fields)}
        self.low = np.repeat([field.low for field in fields], sizes).astype(np.float32)
        self.high = np.repeat([field.high for field in fields], sizes).astype(np.float32)

    def starts(self) -> Any:
        """Where each field begins, as a named tuple, which compiled code can read."""
        make: Any = namedtuple
        return make("Starts", self.slices)(*(part.start for part in self.slices.values()))

    def read(self, observations: Array, name: str) -> Array:
        """A view of one field: [..., F] -> [..., *field.shape]."""
        return observations[..., self.slices[name]].reshape(observations.shape[:-1] + self.fields[name].shape)
