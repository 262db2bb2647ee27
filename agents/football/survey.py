"""What a glance at the board tells: who can pass to whom, who gets where how soon, and what a shot is worth.

Arrays here have the match last, as in [11, N] by slot and [P + 1, N] by point, which is what makes them quick.
"""

import numpy as np

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.actions import KEEPER, SLOTS
from ...envs.football.observation import LAYOUT
from ...envs.football.pitch import Pitch
from ...envs.football.squad import Rating
from ...envs.football.state import OTHER, OWN
from .slot_sets import BIT, Fold, closure, places

FAR = 6  # more moves than this are not told apart
HOPELESS = -12  # a shot's margin where there is none to take


class Survey:
    """N matches, for the side to move."""

    def __init__(self, pitch: Pitch, observations: Floats) -> None:
        self.pitch, self.count = pitch, len(observations)
        self.observations = observations
        self.rows = np.arange(self.count)
        self._bytes = np.ascontiguousarray(observations.astype(np.int16).astype(np.int8).T)
        self.points, self.line, self.ratings = self.read("points"), self.read("offside_line"), self.read("ratings")
        self.holder, self.marker = self.read("on_ball")
        self.ball = pitch.points(self.read("ball").T.astype(np.intp))
        pieces = self.read("pieces").astype(np.intp)
        self.pieces: Ints = np.where(pieces[:, :, 0] < 0, pitch.off, pieces[:, :, 1] * pitch.files + pieces[:, :, 0])
        self.cells = self.pieces * self.count + self.rows  # [2, 11, N] where the pieces are in a flattened map
        self.ball_cells = self.ball * self.count + self.rows
        self.keepers_home = self.pieces[:, KEEPER] == np.array([[pitch.own_goal], [pitch.goal]])

        # [2, P + 1, N] by side: the slot on each point, as a number and as a set, and the set of those beside it.
        self.slot_on = np.full((2, pitch.off + 1, self.count), -1, np.int8)
        for side in OWN, OTHER:
            self.slot_on[side].reshape(-1)[self.cells[side]] = np.arange(SLOTS, dtype=np.int8)[:, None]
        self.slot_on[:, pitch.off] = -1
        self.standing = self.slot_on >= 0
        self.set_on = np.left_shift(self.standing, self.slot_on * self.standing, dtype=np.int16)
        self.beside = np.bitwise_or.reduce(self.set_on.take(pitch.neighbour.T, axis=1), axis=1)

        # [P + 1, N] steps and jumps to each point from the nearest own piece, the nearest opponent and the ball.
        at_ball = np.zeros_like(self.standing[OWN])
        at_ball.reshape(-1)[self.ball_cells] = True
        self.own_way, self.their_way, self.ball_way = self._moves_from(np.stack([*self.standing, at_ball]))

        # [11, N] by slot. A margin is what a shot from there has over the keeper's `save`, before any points.
        self.neighbours = self.beside[OWN].take(self.cells[OWN])
        self.margins = self.margin(self.ratings[OWN, :SLOTS, Rating.SHOT], self.pieces[OWN], self.rows)
        self.ranks = pitch.rank.take(self.pieces[OWN])
        self.to_ball = np.where(self.pieces[OWN] == pitch.off, FAR, self.ball_way.take(self.cells[OWN]))
        self.beyond = np.bitwise_or.reduce((self.ranks > self.line) * BIT[:SLOTS, None], axis=0)

        self.around = Fold(np.bitwise_or, self.neighbours, 0)
        self.best_margin = Fold(np.maximum, self.margins, HOPELESS)
        self.furthest = Fold(np.maximum, self.ranks, 0)
        self.safest = Fold(np.maximum, self.their_way.take(self.cells[OWN]), 0)
        self.their_margin, self.their_furthest = self._threats()

    def read(self, name: str) -> Array:
        """A field of the observation as int8, with the match last. Not for the clock and score, which are larger."""
        return self._bytes[LAYOUT.slices[name]].reshape(*LAYOUT.fields[name].shape, self.count)

    def places(self, sets: Ints, rows: Ints) -> tuple[Ints, Ints]:
        return places(sets, rows, self.count)

    def rating(self, side: int, rating: Rating, slots: Ints, rows: Ints) -> Ints:
        """The ratings of these slots, or bench places after them, in these matches; 0 for NOBODY."""
        by_slot = np.ascontiguousarray(self.ratings[side, :, rating])
        found: Ints = by_slot.take(slots * np.intp(self.count) + rows) * (slots >= 0)
        return found

    def margin(self, ratings: Ints, points: Ints, rows: Ints) -> Ints:
        """Of an own attempt from these points. An empty goal counts as a keeper with a `save` of -5."""
        save = np.where(self.keepers_home[OTHER], self.ratings[OTHER, KEEPER, Rating.SAVE], np.int8(-5))
        return _margin(self.pitch, ratings, points, save.take(rows))

    def _moves_from(self, sources: Array) -> Ints:
        """A breadth-first search from each of several sets of points [S, P + 1, N], among the standing pieces."""
        pitch, taken = self.pitch, self.standing[OWN] | self.standing[OTHER]
        free = np.packbits(~taken, axis=-1)  # eight matches to a byte
        can_jump = ~free.take(pitch.neighbour.T, axis=0)
        front = reached = np.packbits(sources, axis=-1)
        ways = np.unpackbits(~reached, axis=-1)
        for _ in range(FAR - 1):
            arrivals = front.take(pitch.neighbour.T, axis=1) | front.take(pitch.behind.T, axis=1) & can_jump
            new = np.bitwise_or.reduce(arrivals, axis=1)
            reached, front = reached | new, new & free
            ways += np.unpackbits(~reached, axis=-1)
        return np.ascontiguousarray(ways[..., : self.count]).view(np.int8)

    def _threats(self) -> tuple[Fold, Fold]:
        """By set of opponents: the best shot, and the furthest rank, that their free passes would reach."""
        points = self.pitch.turned.take(self.pieces[OTHER])
        save = np.where(self.keepers_home[OWN], self.ratings[OWN, KEEPER, Rating.SAVE], np.int8(-5))
        margins = _margin(self.pitch, self.ratings[OTHER, :SLOTS, Rating.SHOT], points, save)
        chains = self.places(closure(self.beside[OTHER].take(self.cells[OTHER])), self.rows)
        best_margins = Fold(np.maximum, margins, HOPELESS)(chains)
        best_ranks = Fold(np.maximum, self.pitch.rank.take(points), 0)(chains)
        return Fold(np.maximum, best_margins, HOPELESS), Fold(np.maximum, best_ranks, 0)


def _margin(pitch: Pitch, ratings: Ints, points: Ints, save: Ints) -> Ints:
    loss = np.append(np.minimum(pitch.shot_loss[:-1], 60), 60).astype(np.int8)
    margins: Ints = np.maximum(ratings - loss.take(points) - save, np.int8(HOPELESS))
    return margins
