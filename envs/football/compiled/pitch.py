"""The rule options and a board's look-up tables as one record, which has room for the largest board."""

from dataclasses import asdict

import numpy as np

from ...core.arrays import Array
from ..actions import DIRECTIONS, SLOTS
from ..board import MAX_POINTS
from ..context import Rules
from ..pitch import Pitch

POINTS = MAX_POINTS + 1

# The names are those of `Rules` and `Pitch`.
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
    """[1]"""
    record, values = np.zeros(1, PITCH), asdict(rules) | vars(pitch)
    for name in PITCH.names or ():
        used = tuple(slice(length) for length in np.shape(values[name]))
        record[name][0, ...][used] = values[name]
    return record
