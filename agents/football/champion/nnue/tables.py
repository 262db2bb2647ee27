"""What the search looks up: a board as the value network sees it, and what score and clock are worth."""

from functools import cache

import numpy as np

from .....envs.core.arrays import Array
from .....envs.football.compiled.pitch import POINTS
from .....envs.football.pitch import Pitch
from .....envs.football.state import MAX_HALF_LENGTH, SUBSTITUTIONS
from ...substitutions import short_handed
from .bitboards import FILES, OUTSIDE, RANKS
from .feature_set import REACH, SQUARE_FILES, SQUARE_RANKS

MAX_LEAD = 12  # a greater one is as safe
GOAL_BONUS = 0.02  # in expected score, for a goal in itself. It keeps play sound in a match that is as good as decided.
_GOALS_A_MINUTE = 0.045  # for one side, between good players
BANDS = 4
_MINUTES = 2 * MAX_HALF_LENGTH + 1

BOARD = np.dtype(
    [
        ("only", np.uint8, (OUTSIDE + 1, RANKS)),  # by cell: the set of just that one
        ("window", np.uint8, (POINTS, RANKS)),  # by the ball's point: the cells that are on the board
        ("to_goal_line", np.uint8, (2 * POINTS, RANKS)),  # by that and the side: for each of the window's ranks
        ("near_goal", np.uint8, (2 * POINTS, BANDS)),  # the files within 0, 1, 2 and any number of the goal's
        ("cell", np.uint8, (POINTS, POINTS)),  # by the ball's point and a piece's
        ("file_bit", np.uint8, (1, RANKS)),
        ("shot_loss", np.int8, (2, POINTS)),  # by side and point
        ("square", np.uint8, (POINTS, POINTS)),  # by the focus and a piece's point
        ("offset", np.uint8, (POINTS, POINTS)),
        ("par", np.float64, (_MINUTES, 2 * MAX_LEAD + 1)),  # by minutes left and lead: the expected score of equals
        ("short_handed", np.float64, (_MINUTES, SUBSTITUTIONS + 1)),  # see `short_handed`
    ],
    align=True,
)


def board_record(pitch: Pitch) -> Array:
    """[1]"""
    record = np.zeros(1, BOARD)
    board, size = record[0], pitch.off
    files, ranks = pitch.file[:size].astype(int), pitch.rank[:size].astype(int)

    first_file = np.clip(files - FILES // 2, 0, max(pitch.files - FILES, 0))[:, None]
    first_rank = np.clip(ranks - RANKS // 2, 0, max(pitch.ranks - RANKS, 0))[:, None]
    across, up = files - first_file, ranks - first_rank
    inside = (across >= 0) & (across < FILES) & (up >= 0) & (up < RANKS)
    board["only"] = np.packbits(np.eye(OUTSIDE + 1, OUTSIDE, dtype=bool), axis=1, bitorder="little")
    board["cell"] = OUTSIDE
    board["cell"][:size, :size] = np.where(inside, FILES * up + across, OUTSIDE)
    board["file_bit"] = 1 << np.arange(RANKS) % FILES
    board["window"] = np.bitwise_or.reduce(board["only"][board["cell"]], axis=1)
    for side, goal in enumerate((pitch.goal, pitch.own_goal)):
        board["to_goal_line"][side : 2 * size : 2] = abs(first_rank + np.arange(RANKS) - ranks[goal])
        wide = abs(first_file + np.arange(FILES) - files[goal]).clip(max=BANDS - 1)[:, None]
        near = np.packbits(wide <= np.arange(BANDS)[:, None], axis=2, bitorder="little")
        board["near_goal"][side : 2 * size : 2] = near[..., 0]
    board["shot_loss"][:, : size + 1] = np.minimum([pitch.shot_loss, pitch.shot_loss[pitch.turned]], 60)

    mirrored = np.where(2 * files[:, None] >= pitch.files, pitch.files - 1 - files, files)
    squares = SQUARE_FILES * _squeezed(ranks, pitch.ranks, SQUARE_RANKS)
    board["square"][:size, :size] = squares + _squeezed(mirrored, pitch.files, SQUARE_FILES, from_centre=True)
    across, up = mirrored - mirrored.diagonal()[:, None], ranks - ranks[:, None]
    board["offset"][:size, :size] = (
        (2 * REACH + 1) * (up.clip(-REACH, REACH) + REACH) + across.clip(-REACH, REACH) + REACH
    )
    board["par"], board["short_handed"] = _par(), short_handed()
    return record


def _squeezed(places: Array, count: int, wanted: int, from_centre: bool = False) -> Array:
    """Ranks keep their distance from the nearer goal line, and files theirs from the centre, but for the edges."""
    side, middle = np.sign(2 * places - (count - 1)), wanted // 2
    to_edge = np.minimum(places, count - 1 - places)
    by_centre = np.where(to_edge == 0, middle, np.minimum(abs(places - count // 2), middle - 1))
    squeezed: Array = middle + side * (by_centre if from_centre else np.maximum(middle - to_edge, 0))
    return squeezed


@cache
def _par() -> Array:
    par = np.empty((_MINUTES, 2 * MAX_LEAD + 1))
    par[0] = (np.sign(np.arange(-MAX_LEAD, MAX_LEAD + 1)) + 1) / 2
    for minutes in range(1, _MINUTES):
        par[minutes] = later = par[minutes - 1]
        par[minutes, 1:-1] += _GOALS_A_MINUTE * np.diff(later, 2)
    return par
