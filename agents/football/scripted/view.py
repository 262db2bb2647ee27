"""A batch of Football observations, read as numbered points on the board, for the scripted agents."""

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
    """What the side to move sees in N matches. It attacks up the board.

    Attributes are [N] unless a comment gives another shape. The holder is the own piece on the ball's point.
    """

    def __init__(self, pitch: Pitch, observations: Floats, masks: Bools) -> None:
        self.pitch, self.observations, self.masks = pitch, observations, masks
        self.rows = np.arange(len(masks))
        self.advanced, self.off_ball_fouls, self.row_tackles = self.read("options").T > 0
        self.ratings = self.read("ratings")  # [N, side, slot or bench place, skill]
        self._own_skills: dict[Skill, Ints] = {}
        self.points = self.read("points").astype(np.int16)  # left to spend in the turn
        self.ball = pitch.points(self.read("ball"))

        files, ranks = self.read("pieces").transpose(3, 1, 0, 2).astype(np.int16, order="C")
        self.own, self.other = np.where(files < 0, pitch.off, ranks * pitch.files + files).astype(np.intp)  # [N, 11]
        self.holder, marker = self.read("on_ball").T.astype(np.intp, order="C")  # a slot, or NOBODY
        self.is_holder: Bools = self.own == self.ball[:, None]  # [N, 11]
        self.has_ball: Bools = self.holder != NOBODY
        self.shared: Bools = self.has_ball & (marker != NOBODY)  # Both sides are on the ball's point.
        self.may_play: Bools = self.has_ball & (self.read("locked") == 0)  # It may pass, carry or shoot.
        self.in_corner = (pitch.is_corner.take(self.ball) & self.may_play).nonzero()[0]  # the rows where it may cross

        self.line = self.read("offside_line").astype(np.int8)  # the furthest rank that is onside
        self.beyond: Bools = (ranks[OWN] > self.line[:, None]) & ~self.is_holder  # [N, 11]
        self.all_onside: Bools = self.beyond @ _ONES == 0
        passer, runner = self.holder[:, None], self.read("runner")[:, None]
        offending = is_offside(_SLOT_NUMBERS, ranks[OWN], self.line[:, None], passer, runner)
        self.may_pass_forward: Bools = offending @ _ONES == 0

        # Who stands on each point, with all N boards end to end. Nobody stands on the point `off`.
        self._first_cell = self.rows * (pitch.off + 1)
        self._mates = np.full(len(masks) * (pitch.off + 1), NOBODY, np.int8)
        self._mates[self.own + self._first_cell[:, None]] = _SLOT_NUMBERS
        self._opponents = np.zeros(len(self._mates), bool)
        self._opponents[self.other + self._first_cell[:, None]] = True
        self._mates[pitch.off :: pitch.off + 1], self._opponents[pitch.off :: pitch.off + 1] = NOBODY, False

    def read(self, name: str) -> Array:
        """Return the named field of the observations."""
        return LAYOUT.read(self.observations, name)

    def skill(self, skill: Skill) -> Ints:
        """Return one skill [N, 11] of each own piece."""
        if skill not in self._own_skills:
            self._own_skills[skill] = self.ratings[:, OWN, :SLOTS, skill].astype(np.int16)
        return self._own_skills[skill]

    def holder_skill(self, skill: Skill) -> Ints:
        """Return one skill [N] of the holder. It is meaningless where there is no holder."""
        skills: Ints = self.skill(skill).take(SLOTS * self.rows + self.holder)
        return skills

    def mate_on(self, points: Ints) -> Ints:
        """Return the own slot on each of `points` [N, ...], or NOBODY."""
        return self._mates.take(self._cells(points))

    def opponent_on(self, points: Ints) -> Bools:
        """Return whether an opponent stands on each of `points` [N, ...]."""
        return self._opponents.take(self._cells(points))

    def scoring_faces(self, totals: Ints) -> Ints:
        """Return how many of the six faces of the keeper's die would let in attempts with these totals [..., N]."""
        home = self.other[:, KEEPER] == self.pitch.goal
        return scoring_faces(totals, self.ratings[:, OTHER, KEEPER, Skill.SAVE], home).astype(np.int16)

    def _cells(self, points: Ints) -> Ints:
        """Return the indices of `points` [N, ...] in the boards that lie end to end."""
        cells: Ints = points + self._first_cell.reshape(-1, *[1] * (points.ndim - 1))
        return cells
