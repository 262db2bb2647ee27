"""The rule options and a board's look-up tables as one record, which compiled rules take as `pitch`.

A record's size is fixed, so its tables have room for the largest board. One compilation then serves every board.
"""

from dataclasses import asdict

import numpy as np

from ...core.arrays import Array
from ..actions import DIRECTIONS, SLOTS
from ..board import MAX_POINTS
from ..context import Rules
from ..pitch import Pitch

POINTS = MAX_POINTS + 1  # the length of a table by point; the extra entry is for pieces that are off the board

# Each field is a copy of the attribute of `Rules` or `Pitch` with the same name, and is described there.
PITCH = np.dtype(
    [
        *((name, np.int64) for name in ("half_length", "files", "ranks", "off", "centre", "own_goal", "goal", "spot")),
        *((name, bool) for name in ("advanced", "off_ball_fouls", "row_tackles")),
        *((name, np.uint8, POINTS) for name in ("is_corner", "in_own_box", "in_box")),
        *((name, np.int8, POINTS) for name in ("file", "rank")),
        *((name, np.uint8, (POINTS, len(DIRECTIONS))) for name in ("neighbour", "behind")),
        ("turned", np.uint8, POINTS),
        ("corners", np.uint8, 2),
        ("start", np.uint8, (2, SLOTS)),
        ("shot_loss", np.int16, POINTS),
        ("distance", np.int16, (POINTS, POINTS)),
        ("bearing", np.int8, (POINTS, POINTS)),
    ],
    align=True,
)


def pitch_record(rules: Rules, pitch: Pitch) -> Array:
    """Return an array that holds one `PITCH` record. Entries beyond this board's size are zero."""
    record, values = np.zeros(1, PITCH), asdict(rules) | vars(pitch)
    for name in PITCH.names or ():
        used = tuple(slice(length) for length in np.shape(values[name]))
        record[name][0, ...][used] = values[name]  # the `...` gives a view even of a single number
    return record
