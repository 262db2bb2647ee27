"""The array types in use, and quick operations on the rows of a batch.

Docstrings throughout give shapes in brackets: N matches, K of them that are picked out, A actions, and F numbers in a
flat observation.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[Any]  # any integer type; the narrow ones keep a game's state small
Keys: TypeAlias = NDArray[np.uint64]


@lru_cache(maxsize=16)
def row_starts(count: int, width: int, column: int = 0) -> Ints:
    """Return [count]: the index of `column` in each row of a flattened [count, width] array. It is read-only."""
    starts = np.arange(column, count * width, width)
    starts.flags.writeable = False
    return starts


def blocks(count: int, most: int) -> list[slice]:
    """Split the rows 0 to `count` into the fewest slices of at most `most` rows each, all about equally long."""
    parts = (count + most - 1) // most
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def put_rows(array: Array, rows: Ints, new: Array) -> None:
    """Do `array[rows] = new` for a C-contiguous `array`, more quickly than numpy does when there are many rows."""
    if array.ndim == 1 or len(rows) < 128:
        array[rows] = new
    elif array.size:  # numpy copies a row several times as fast if it is one item
        item = np.dtype((np.void, array[0].nbytes))
        np.frombuffer(array.data, item)[rows] = new.astype(array.dtype, copy=False).reshape(-1).view(item)
