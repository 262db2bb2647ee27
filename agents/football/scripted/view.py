"""A batch of Football observations, read as points on the board."""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.football.actions import KEEPER, SLOTS
from ....envs.football.observation import LAYOUT
from ....envs.football.offside import is_offside
from ....envs.football.pitch import Pitch
from ....envs.football.shots import scoring_faces
from ....envs.football.squad import Skill
from ....envs.football.state import NOBODY, OTHER, OWN

_SLOT_NUMBERS, _ONES = np.arange(SLOTS, dtype=np.int8), np.ones(SLOTS, np.int8)


class View:
    """What the side to move sees in N matches. It attacks up the board."""

    def __init__(self, pitch: Pitch, observations: Floats, masks: Bools) -> None:
        self.pitch, self.observations, self.masks = pitch, observations, masks
        self.rows = np.arange(len(masks))
        self.advanced, self.off_ball_fouls, self.row_tackles = self.read("options").T > 0
        self.ratings = self.read("ratings")  # [N, 2, 16, 8]
        self._own_ratings: dict[Skill, Ints] = {}
        self.points = self.read("points").astype(np.int16)
        self.ball = pitch.points(self.read("ball"))

        files, ranks = self.read("pieces").transpose(3, 1, 0, 2).astype(np.int16, order="C")
        self.own, self.other = np.where(files < 0, pitch.off, ranks * pitch.files + files).astype(np.intp)  # [N, 11]
        self.holder, marker = self.read("on_ball").T.astype(np.intp, order="C")  # a slot, or NOBODY
        self.is_holder: Bools = self.own == self.ball[:, None]
        self.has_ball: Bools = self.holder != NOBODY
        self.shared: Bools = self.has_ball & (marker != NOBODY)
        self.may_play: Bools = self.has_ball & (self.read("locked") == 0)
        self.in_corner = (pitch.is_corner.take(self.ball) & self.may_play).nonzero()[0]  # row numbers

        self.line = self.read("offside_line").astype(np.int8)
        self.beyond: Bools = (ranks[OWN] > self.line[:, None]) & ~self.is_holder  # [N, 11]
        self.all_onside: Bools = self.beyond @ _ONES == 0
        passer, runner = self.holder[:, None], self.read("runner")[:, None]
        offending = is_offside(_SLOT_NUMBERS, ranks[OWN], self.line[:, None], passer, runner)
        self.may_pass_forward: Bools = offending @ _ONES == 0

        self._first_cell = self.rows * (pitch.off + 1)
        self._mates = np.full(len(masks) * (pitch.off + 1), NOBODY, np.int8)
        self._mates[self.own + self._first_cell[:, None]] = _SLOT_NUMBERS
        self._opponents = np.zeros(len(self._mates), bool)
        self._opponents[self.other + self._first_cell[:, None]] = True
        self._mates[pitch.off :: pitch.off + 1], self._opponents[pitch.off :: pitch.off + 1] = NOBODY, False

    def read(self, name: str) -> Array:
        return LAYOUT.read(self.observations, name)

    def rating(self, rating: Skill) -> Ints:
        """[N, 11] by own slot."""
        if rating not in self._own_ratings:
            self._own_ratings[rating] = self.ratings[:, OWN, :SLOTS, rating].astype(np.int16)
        return self._own_ratings[rating]

    def holders(self, rating: Skill) -> Ints:
        """[N] the rating of the own piece on the ball, where there is one."""
        ratings: Ints = self.rating(rating).take(SLOTS * self.rows + self.holder)
        return ratings

    def mate_on(self, points: Ints) -> Ints:
        """The own slot on each of `points` [N, ...], or NOBODY."""
        return self._mates.take(self._cells(points))

    def opponent_on(self, points: Ints) -> Bools:
        return self._opponents.take(self._cells(points))

    def scoring_faces(self, totals: Ints) -> Ints:
        """How many of the six faces of the keeper's die would let in attempts with these totals [..., N]."""
        home = self.other[:, KEEPER] == self.pitch.goal
        return scoring_faces(totals, self.ratings[:, OTHER, KEEPER, Skill.SAVE], home).astype(np.int16)

    def _cells(self, points: Ints) -> Ints:
        cells: Ints = points + self._first_cell.reshape(-1, *[1] * (points.ndim - 1))
        return cells
