"""The record that feature code takes as `pitch`: the compiled rules' tables of the board, and a few more."""

import numpy as np

from ...core.arrays import Array
from ..actions import DIRECTIONS
from ..board import MAX_FILES
from ..compiled.pitch import PITCH, POINTS, pitch_record
from ..context import Rules
from ..pitch import Pitch
from .layouts import BANDS

PAD = 2 * (MAX_FILES + 1)  # before and after a map of the points, so that a look past an edge stays within it

_NAMES = list(PITCH.names or ())
_TABLES = np.dtype(
    [
        *((name, PITCH[name]) for name in _NAMES),
        ("band", np.uint8, POINTS),  # the point's rank, scaled as if the board had BANDS ranks
        ("width", np.int8, POINTS),  # twice the files from the middle one
        ("window", np.uint8, (POINTS, 13, 5)),  # by the ball's point: the points that `_windows` describes
        ("shift", np.uint8, (8, 2)),  # by direction: PAD + how much a step and a jump add to a point's number
        ("lines", np.uint8, (8, 2, POINTS)),  # 255 where that step or jump can be made from a point, and else 0
    ],
    align=True,
)


def feature_tables(rules: Rules, pitch: Pitch) -> Array:
    """Return an array that holds the one record of tables for these rule options and this board."""
    record, points = np.zeros(1, _TABLES), slice(pitch.off + 1)
    record[_NAMES] = pitch_record(rules, pitch)
    record["band"][0, : pitch.off] = np.arange(pitch.off) // pitch.files * BANDS // pitch.ranks
    record["width"][0, points] = np.abs(2 * pitch.file - (pitch.files - 1))
    record["window"][0, points] = _windows(pitch)
    record["shift"] = PAD + np.outer(np.dot(DIRECTIONS, (1, pitch.files)), (1, 2))
    record["lines"][0, :, :, points] = 255 * (np.stack([pitch.neighbour.T, pitch.behind.T], axis=1) != pitch.off)
    return record


def _windows(pitch: Pitch) -> Array:
    """Return the points [P + 1, 13, 5] that the features show piece by piece, for each point of the ball.

    They are three windows, each 5 files wide: 5 ranks around the ball, 4 before the own goal, and 4 before the
    opponent's. Their files run from the touchline that the ball is nearer to, so a position and its mirror image look
    the same. A place outside the board is `off`.
    """
    file, rank = pitch.coordinates.T.astype(np.intp)[:, :, None, None]
    around_ball = np.arange(13)[:, None] < 5
    across = np.where(2 * file < pitch.files, 1, -1) * np.arange(-2, 3)
    along = np.array([*range(-2, 3), *range(4), *range(pitch.ranks - 4, pitch.ranks)])[:, None]
    files, ranks = across + np.where(around_ball, file, pitch.files // 2), along + rank * around_ball
    inside = (files >= 0) & (files < pitch.files) & (ranks >= 0) & (ranks < pitch.ranks)
    return np.where(inside, ranks * pitch.files + files, pitch.off)
