"""The look-up tables that the NNUE and the search need for one board. Compiled code calls this record `board`."""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.football.compiled.pitch import POINTS
from .....envs.football.pitch import Pitch
from .....envs.football.state import SUBSTITUTIONS
from ...substitutions import short_handed
from .bitboards import FILES, OUTSIDE, RANKS
from .equity import MAX_LEAD, MINUTES, equity_table
from .feature_set import REACH, SQUARE_FILES, SQUARE_RANKS

BANDS = 4  # The bands of files are those within 0, 1, 2 and any number of files of the goal.

# Bitboards cover a window of 8 files by 16 ranks round the ball, and a cell is a place in that window. The focus is the
# point that the features are relative to. Tables with 2 * POINTS rows are indexed by 2 * the ball's point + the side.
BOARD = np.dtype(
    [
        ("only", np.uint8, (OUTSIDE + 1, RANKS)),  # [cell]: the bitboard of that cell alone, which is empty for OUTSIDE
        ("window", np.uint8, (POINTS, RANKS)),  # [ball]: the bitboard of the cells that are on the board
        ("to_goal_line", np.uint8, (2 * POINTS, RANKS)),  # each rank's distance to the goal line that the side attacks
        ("near_goal", np.uint8, (2 * POINTS, BANDS)),  # the window's files in each band of that goal, as bits
        ("cell", np.uint8, (POINTS, POINTS)),  # [ball, point]: the point's cell, or OUTSIDE
        ("file_bit", np.uint8, (1, RANKS)),  # [0, file]: 1 << file
        ("shot_loss", np.int8, (2, POINTS)),  # [side, point]: the strength that a shot from there loses
        ("square", np.uint8, (POINTS, POINTS)),  # [focus, point]: the point's place on a board of 7 by 11
        ("offset", np.uint8, (POINTS, POINTS)),  # [focus, point]: its place in a grid of 9 by 9 round the focus
        ("equity", np.float64, (MINUTES, 2 * MAX_LEAD + 1)),  # [minutes left, MAX_LEAD + lead]: the expected score
        # [minutes left, substitutions left]: the share of those minutes for which using one now would cost a piece
        ("short_handed", np.float64, (MINUTES, SUBSTITUTIONS + 1)),
    ],
    align=True,
)


def board_record(pitch: Pitch) -> Array:
    """Return an array of one `BOARD` record, filled for this pitch."""
    record = np.zeros(1, BOARD)
    board, size = record[0], pitch.off
    files, ranks = pitch.file[:size].astype(int), pitch.rank[:size].astype(int)

    # The window is centred on the ball, as far as the edges of the board allow. Arrays here are [ball, point].
    first_file = np.clip(files - FILES // 2, 0, max(pitch.files - FILES, 0))[:, None]
    first_rank = np.clip(ranks - RANKS // 2, 0, max(pitch.ranks - RANKS, 0))[:, None]
    across, up = files - first_file, ranks - first_rank
    inside = (across >= 0) & (across < FILES) & (up >= 0) & (up < RANKS)
    board["only"] = np.packbits(np.eye(OUTSIDE + 1, OUTSIDE, dtype=bool), axis=1, bitorder="little")
    board["cell"] = OUTSIDE
    board["cell"][:size, :size] = np.where(inside, FILES * up + across, OUTSIDE)
    board["file_bit"] = 1 << (np.arange(RANKS) % FILES)
    board["window"] = np.bitwise_or.reduce(board["only"][board["cell"]], axis=1)
    for side, goal in enumerate((pitch.goal, pitch.own_goal)):
        board["to_goal_line"][side : 2 * size : 2] = abs(first_rank + np.arange(RANKS) - ranks[goal])
        band_of_file = abs(first_file + np.arange(FILES) - files[goal]).clip(max=BANDS - 1)
        in_band = band_of_file[:, None] <= np.arange(BANDS)[:, None]  # [ball, band, file]
        board["near_goal"][side : 2 * size : 2] = np.packbits(in_band, axis=2, bitorder="little")[..., 0]
    board["shot_loss"][:, : size + 1] = np.minimum([pitch.shot_loss, pitch.shot_loss[pitch.turned]], 60)  # fits int8

    # Files are mirrored if the focus is on the right half. Arrays here are [focus, point].
    mirrored = np.where(2 * files[:, None] >= pitch.files, pitch.files - 1 - files, files)
    square_ranks = _squeezed(ranks, pitch.ranks, SQUARE_RANKS, from_centre=False)
    square_files = _squeezed(mirrored, pitch.files, SQUARE_FILES, from_centre=True)
    board["square"][:size, :size] = SQUARE_FILES * square_ranks + square_files
    across = (mirrored - mirrored.diagonal()[:, None]).clip(-REACH, REACH) + REACH
    up = (ranks - ranks[:, None]).clip(-REACH, REACH) + REACH
    board["offset"][:size, :size] = (2 * REACH + 1) * up + across

    board["equity"], board["short_handed"] = equity_table(), short_handed()
    return record


def _squeezed(lines: Array, count: int, wanted: int, from_centre: bool) -> Array:
    """Map the numbers of files or ranks from a board that has `count` of them to one that has `wanted`.

    A line keeps its distance from the nearer edge, or with `from_centre` from the centre. An edge stays an edge.
    """
    half, middle = np.sign(2 * lines - (count - 1)), wanted // 2
    to_edge = np.minimum(lines, count - 1 - lines)
    if from_centre:
        return middle + half * np.where(to_edge == 0, middle, np.minimum(abs(lines - count // 2), middle - 1))
    return middle + half * np.maximum(middle - to_edge, 0)
