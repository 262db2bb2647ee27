"""Lets compiled code read and write a row of numbers by the names of its layout's fields.

Such a row is a numpy record with one entry for each field, and the entry `columns`, which overlays all of them.
"""

import numpy as np

from .arrays import Floats
from .compiled.state import Struct
from .compiler import inlined
from .layout import Layout


def record_type(layout: Layout) -> np.dtype[np.void]:
    """Return the dtype with which `np.frombuffer` views float32 rows of this layout as such records."""
    return np.dtype(
        {
            "names": [*layout.fields, "columns"],
            "formats": [*((np.float32, field.shape) for field in layout.fields.values()), (np.float32, layout.size)],
            "offsets": [*(4 * part.start for part in layout.slices.values()), 0],
        },
        align=True,
    )


@inlined
def within(row: Struct, low: Floats, high: Floats) -> bool:
    """Return whether each number in the record `row` is within its bounds in `low` and `high`. NaN is not."""
    inside = True
    for column in range(len(row.columns)):
        inside &= (low[column] <= row.columns[column]) & (row.columns[column] <= high[column])
    return inside


@inlined
def clear(row: Struct) -> None:
    """Set every number in the record `row` to zero."""
    for column in range(len(row.columns)):
        row.columns[column] = 0


@inlined
def rescale(row: Struct, scaling: Floats) -> None:
    """Turn the quantities in the record `row` into a network's inputs, in place.

    `scaling` [4, size] has each column's low and high bound, centre and scale. A quantity is clipped to its bounds,
    less the centre, times the scale.
    """
    for column in range(len(row.columns)):
        clipped = min(max(row.columns[column], scaling[0, column]), scaling[1, column])
        row.columns[column] = (clipped - scaling[2, column]) * scaling[3, column]
