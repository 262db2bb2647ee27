"""Sets of points as bitboards: a SIMD vector with a byte for each of 16 ranks, and in it a bit for each of 8 files.

A bitboard covers a window round the ball, which holds all of the default board. A cell is a place in that window,
numbered 8 × rank + file. Shifting each byte moves a set sideways, and `up` and `down` move it by a rank.

Every cell is taken to have eight neighbours, so the sets may be a little wrong on other boards. That is harmless: they
feed the NNUE and the search's pruning, and never the rules. `board` is a `tables.BOARD` record.
"""

from typing import TypeAlias

from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .....envs.football.actions import SLOTS
from .vectors import LANES, Vector, as_bits, down, load, padded, shuffled, take, up, where

Cells: TypeAlias = Vector  # a bitboard
FILES, RANKS = 8, LANES
OUTSIDE = FILES * RANKS  # the cell of every point outside the window


@inlined
def only(board: Struct, match: Struct, point: int) -> Cells:
    """Return the bitboard of one point, which is empty if the point is outside the window."""
    return load(board.only, board.cell[match.ball, point])


@inlined
def side_cells(board: Struct, match: Struct, side: int) -> Cells:
    """Return the bitboard of a side's pieces."""
    cells = load(board.only, OUTSIDE)
    for slot in range(SLOTS):
        cells |= only(board, match, match.pieces[side, slot])
    return cells


@inlined
def side_points(pitch: Struct, match: Struct, side: int) -> Vector:
    """Return a vector of a side's points by slot. The spare lanes look like pieces that have left the match."""
    return padded(match.pieces[side], SLOTS, pitch.off)


@inlined
def among(board: Struct, match: Struct, points: Vector, cells: Cells) -> Vector:
    """Return a flag for each of `points` that says whether it is in `cells`."""
    cell = take(board.cell[match.ball], points)
    file, rank = cell & (FILES - 1), (cell >> 3) & (RANKS - 1)
    file_bit = where(cell != OUTSIDE, shuffled(load(board.file_bit, 0), file), 0)
    return (shuffled(cells, rank) & file_bit) != 0


@inlined
def some(cells: Cells) -> bool:
    """Return whether the set has any cell in it."""
    return as_bits(cells != 0) != 0


@inlined
def spread(cells: Cells) -> Cells:
    """Return these cells and their neighbours."""
    wide = cells | (cells << 1) | (cells >> 1)
    return wide | up(wide) | down(wide)


@inlined
def one_move(cells: Cells, occupied: Cells) -> Cells:
    """Return these cells, and all that a step or a jump over an `occupied` cell leads to from them.

    Moves can be reversed, so these are also the cells from which one move leads to `cells`.
    """
    above, below = up(cells), down(cells)
    jumps_up = up((above & occupied) | _sideways_jumps(above, occupied))
    jumps_down = down((below & occupied) | _sideways_jumps(below, occupied))
    return spread(cells) | _sideways_jumps(cells, occupied) | jumps_up | jumps_down


@inlined
def _sideways_jumps(cells: Cells, occupied: Cells) -> Cells:
    """Return where jumps to the left and right land. With a shift of a rank before and after, they are diagonal."""
    return (((cells << 1) & occupied) << 1) | (((cells >> 1) & occupied) >> 1)


@inlined
def flood(cells: Cells, team: Cells) -> Cells:
    """Return these cells, and those of `team` that a series of passes between neighbours reaches from them."""
    while True:  # It makes two passes at a time, as the test costs more than a pass.
        near = cells | (spread(cells) & team)
        cells = near | (spread(near) & team)
        if not some(cells & ~near):
            return cells
