"""A row of a layout as compiled code sees it: a record with the fields by name, and with all of them as `columns`."""

import numpy as np

from .arrays import Floats
from .compiled.state import Struct
from .compiler import inlined
from .layout import Layout


def record_type(layout: Layout) -> np.dtype[np.void]:
    """The type with which `np.frombuffer` views float32 rows as such records."""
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
    """Whether each number is within its bounds. NaN is not."""
    inside = True
    for column in range(len(row.columns)):
        inside &= (low[column] <= row.columns[column]) & (row.columns[column] <= high[column])
    return inside


@inlined
def clear(row: Struct) -> None:
    for column in range(len(row.columns)):
        row.columns[column] = 0


@inlined
def rescale(row: Struct, scaling: Floats) -> None:
    """Turn quantities into what a network reads, by a `FeatureLayout.scaling`."""
    for column in range(len(row.columns)):
        clipped = min(max(row.columns[column], scaling[0, column]), scaling[1, column])
        row.columns[column] = (clipped - scaling[2, column]) * scaling[3, column]
