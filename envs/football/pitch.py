"""A board's look-up tables, from which the rules read all geometry."""

import numpy as np

from ..core.arrays import Bools, Ints
from .board import Board

SHOT_LOSS = 2  # what a shot or header loses for each line to the goal


class Pitch:
    """The tables of one board, as seen by a side that attacks up it.

    A point is numbered `rank * files + file`, from 0 to P - 1. A table by point has P + 1 entries: the last is for
    `off`, the point of a piece that has left the match. A line joins two neighbouring points, and distances count
    lines. Directions are the eight of `actions.DIRECTIONS`.
    """

    def __init__(self, board: Board) -> None:
        self.files, self.ranks = board.files, board.ranks
        self.off = off = board.size
        points = np.arange(off)

        self.file: Ints = np.append(points % board.files, -1).astype(np.int8)
        self.rank: Ints = np.append(points // board.files, -1).astype(np.int8)
        self.coordinates: Ints = np.stack([self.file, self.rank], axis=1)
        self.turned: Ints = np.append(points[::-1], off).astype(np.uint8)  # the point as the other side sees it
        self.distance: Ints = board.distances  # [P + 1, P + 1]

        self.centre = off // 2
        self.own_goal = board.point(board.keeper_point)  # a goal is its keeper's point
        self.goal = int(self.turned[self.own_goal])  # the goal that this side attacks
        self.spot = int(self.turned[board.point(board.penalty_spot)])  # where this side takes its penalties
        self.corners: Ints = np.array([off - board.files, off - 1], np.uint8)  # left and right, on the far goal line
        self.is_corner: Bools = np.isin(np.arange(off + 1), self.corners)
        self.in_own_box: Bools = np.isin(np.arange(off + 1), [board.point(name) for name in board.box])
        self.in_box: Bools = self.in_own_box[self.turned]  # the opponent's penalty box
        own_start = np.array([board.point(name) for name in board.start], np.uint8)
        self.start: Ints = np.stack([own_start, self.turned[own_start]])  # [2, 11] each side's points at kick-off
        self.shot_loss: Ints = SHOT_LOSS * np.maximum(self.distance[self.goal], 1)  # for a shot from each point (F6)

        # [P + 1, 8, L] the points along the straight line in each direction, nearest first, then `off`.
        rays = [board.neighbours]
        while len(rays) < max(board.files, board.ranks) - 1:
            rays.append(board.neighbours[rays[-1], np.arange(8)])
        self.ray: Ints = np.stack(rays, axis=2).astype(np.uint8)
        self.neighbour: Ints = self.ray[:, :, 0].copy()  # [P + 1, 8] where a step lands
        self.behind: Ints = self.ray[:, :, 1].copy()  # [P + 1, 8] where a jump lands
        self.landing: Ints = np.concatenate([self.neighbour, self.behind], axis=1)  # [P + 1, 16] both together

        # A set of directions is one byte, with bit d for direction d.
        self.lines: Ints = _as_bits(self.neighbour != off)  # [P + 1] the directions in which a line leaves the point
        self.long_lines: Ints = _as_bits(self.behind != off)  # those that go straight on for a second point
        # [P + 1, P + 1] the direction from a point to its neighbour, or the empty set if they are not neighbours.
        self.line_to: Ints = _as_bits(self.neighbour[:, None] == np.arange(off + 1)[:, None])
        self.line_to[:, off] = 0

        # [P + 1, P + 1] the direction of the straight line from one point to another, or -1.
        self.bearing: Ints = np.full((off + 1, off + 1), -1, np.int8)
        self.bearing[np.arange(off + 1)[:, None, None], self.ray] = np.arange(8)[:, None]
        self.bearing[:, off] = -1

    def points(self, coordinates: Ints) -> Ints:
        """Return the points [...] at `coordinates` [..., 2], which are file and rank. (-1, -1) gives `off`."""
        points = (coordinates[..., 1] * self.files + coordinates[..., 0]).astype(np.intp)
        return np.where(points < 0, self.off, points)


def _as_bits(directions: Bools) -> Ints:
    """Pack flags by direction [..., 8] into one byte each [...]."""
    return np.packbits(directions, axis=-1, bitorder="little")[..., 0]
