"""Sets of points as bitboards: a byte for each of 16 ranks, with a bit for each of 8 files.

They cover a window round the ball, which holds all of the default board. A cell is 8 × rank + file in that window, and
has all eight lines. The sets only feed the value network, so on other boards they may be a little wrong.
"""

from typing import TypeAlias

from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .....envs.football.actions import SLOTS
from .vectors import LANES, Vector, as_bits, down, load, padded, shuffled, take, up, where

Cells: TypeAlias = Vector
FILES, RANKS = 8, LANES
OUTSIDE = FILES * RANKS  # the cell of every point outside the window


@inlined
def only(board: Struct, match: Struct, point: int) -> Cells:
    return load(board.only, board.cell[match.ball, point])


@inlined
def side_cells(board: Struct, match: Struct, side: int) -> Cells:
    cells = load(board.only, OUTSIDE)
    for slot in range(SLOTS):
        cells |= only(board, match, match.pieces[side, slot])
    return cells


@inlined
def side_points(pitch: Struct, match: Struct, side: int) -> Vector:
    """By slot. The spare lanes are like pieces that are off."""
    return padded(match.pieces[side], SLOTS, pitch.off)


@inlined
def among(board: Struct, match: Struct, points: Vector, cells: Cells) -> Vector:
    """A flag for each of these points."""
    places = take(board.cell[match.ball], points)
    files = where(places != OUTSIDE, shuffled(load(board.file_bit, 0), places & FILES - 1), 0)
    return shuffled(cells, places >> 3 & RANKS - 1) & files != 0


@inlined
def some(cells: Cells) -> bool:
    return as_bits(cells != 0) != 0


@inlined
def spread(cells: Cells) -> Cells:
    """These cells and their neighbours."""
    wide = cells | cells << 1 | cells >> 1
    return wide | up(wide) | down(wide)


@inlined
def one_move(cells: Cells, occupied: Cells) -> Cells:
    """Where a step or a jump leads from these cells, and so also from where one leads to them."""
    sideways = (cells << 1 & occupied) << 1 | (cells >> 1 & occupied) >> 1
    return spread(cells) | sideways | up(_onwards(up(cells), occupied)) | down(_onwards(down(cells), occupied))


@inlined
def _onwards(cells: Cells, occupied: Cells) -> Cells:
    """The files of the three jumps in which these cells have just moved a rank."""
    return cells & occupied | (cells << 1 & occupied) << 1 | (cells >> 1 & occupied) >> 1


@inlined
def flood(cells: Cells, team: Cells) -> Cells:
    """These cells, and the team's that free passes reach from them."""
    while True:  # two passes at a time, as the test costs more than a pass
        near = cells | spread(cells) & team
        cells = near | spread(near) & team
        if not some(cells & ~near):
            return cells
