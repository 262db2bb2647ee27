"""Sets of a side's slots as bit masks, and quick sums over them."""

import numpy as np

from ...envs.core.arrays import Array, Ints
from ...envs.football.actions import SLOTS

BIT = np.append(1 << np.arange(SLOTS), 0).astype(np.int16)  # by slot; the last entry serves NOBODY
_LOW = 6  # a set is looked up in two halves, which keeps the tables small


class Fold:
    """`operation` over the `values` [11, N] of any set of slots, and `empty` for the empty set."""

    def __init__(self, operation: np.ufunc, values: Array, empty: int) -> None:
        self._operation = operation
        self._halves = []
        for part in values[:_LOW], values[_LOW:]:
            table = np.full((1 << len(part), values.shape[1]), empty, values.dtype)
            for bit, value in enumerate(part):
                operation(table[: 1 << bit], value, out=table[1 << bit : 2 << bit])
            self._halves.append(table)

    def __call__(self, places: tuple[Ints, Ints]) -> Array:
        folded: Array = self._operation(self._halves[0].take(places[0]), self._halves[1].take(places[1]))
        return folded


def places(sets: Ints, rows: Ints, count: int) -> tuple[Ints, Ints]:
    """Where any Fold over `count` matches has its answers for `sets`, which belong to the matches `rows`."""
    return (sets & (1 << _LOW) - 1) * np.intp(count) + rows, (sets >> _LOW) * np.intp(count) + rows


def closure(neighbours: Ints) -> Ints:
    """[11, N]: all the slots that each is linked to by a chain of `neighbours` [11, N], itself included."""
    linked = neighbours | BIT[:SLOTS, None]
    for slot in range(SLOTS):
        linked |= (linked >> slot & 1) * linked[slot]
    return linked
