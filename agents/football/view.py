"""A batch of Football observations, read as points on the board."""

from functools import cached_property

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.football.actions import KEEPER, SLOTS
from ...envs.football.observation import LAYOUT
from ...envs.football.pitch import Pitch
from ...envs.football.squad import Rating
from ...envs.football.state import NOBODY, OTHER, OWN

SLOT_NUMBERS = np.arange(SLOTS)


class View:
    """What the side to move sees in N matches. It attacks up the board."""

    def __init__(self, pitch: Pitch, observations: Floats, masks: Bools) -> None:
        self.pitch, self.observations, self.masks = pitch, observations, masks
        self.rows = np.arange(len(masks))
        self.ratings = self.read("ratings")  # [N, 2, 16, 8]
        self.points = self.read("points").astype(np.int16)
        self.ball = pitch.points(self.read("ball"))

        pieces = pitch.points(self.read("pieces"))
        self.own, self.other = pieces[:, OWN], pieces[:, OTHER]  # [N, 11] points
        on_ball = self.read("on_ball").astype(np.intp)
        self.holder = on_ball[:, OWN]  # a slot, or NOBODY
        self.is_holder: Bools = self.holder[:, None] == SLOT_NUMBERS
        self.has_ball: Bools = self.holder != NOBODY
        self.shared: Bools = self.has_ball & (on_ball[:, OTHER] != NOBODY)
        self.may_play: Bools = self.has_ball & (self.read("locked") == 0)

        self.line = self.read("offside_line").astype(np.int8)
        self.beyond: Bools = (pitch.rank.take(self.own) > self.line[:, None]) & ~self.is_holder  # [N, 11]
        count = self.beyond.sum(axis=1)
        self.all_onside: Bools = count == 0
        runner = self.read("runner").astype(np.intp)
        self.may_pass_forward: Bools = count == ((runner != NOBODY) & (runner != self.holder))

        self._first_cell = self.rows * (pitch.off + 1)
        self._mates = np.full(len(masks) * (pitch.off + 1), NOBODY, np.int8)
        self._mates[self.own + self._first_cell[:, None]] = SLOT_NUMBERS
        self._opponents = np.zeros(len(self._mates), bool)
        self._opponents[self.other + self._first_cell[:, None]] = True
        self._mates[pitch.off :: pitch.off + 1], self._opponents[pitch.off :: pitch.off + 1] = NOBODY, False

    def read(self, name: str) -> Array:
        return LAYOUT.read(self.observations, name)

    def rating(self, rating: Rating) -> Ints:
        """[N, 11] by own slot."""
        return self.ratings[:, OWN, :SLOTS, rating].astype(np.int16)

    def mate_on(self, points: Ints) -> Ints:
        """The own slot on each of `points` [N, ...], or NOBODY."""
        return self._mates.take(self._cells(points))

    def opponent_on(self, points: Ints) -> Bools:
        return self._opponents.take(self._cells(points))

    def scoring_faces(self, totals: Ints) -> Ints:
        """How many of the six faces of the keeper's die would let in attempts with these totals [N, K]."""
        save, at_home = self._keeper
        faces: Ints = np.where(at_home, np.minimum(np.maximum(totals - save - 1, 0), 5), 6)
        return faces

    @cached_property
    def _keeper(self) -> tuple[Ints, Bools]:
        save = self.ratings[:, OTHER, KEEPER, Rating.SAVE, None].astype(np.int16)
        return save, self.other[:, KEEPER, None] == self.pitch.goal

    def _cells(self, points: Ints) -> Ints:
        cells: Ints = points + self._first_cell.reshape(-1, *[1] * (points.ndim - 1))
        return cells
