"""Football's particulars in the check of users' observations.

An observation states its board's size, but not its lines or marks. Those show only in what the mask allows and in
where the pieces stand at a restart, so that is where this module looks for signs of another board.
"""

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.observations import SAME_RULES, ObservationCheck, require
from .actions import SLOTS, Action, span
from .clock import MIN_PIECES
from .context import Rules
from .moves import legal_moves
from .observation import LAYOUT, rebuild
from .pitch import Pitch
from .shots import MIN_TOTAL
from .squad import Skill
from .state import OWN, Phase, slot_at

_MINUTE, _HALF_LENGTH, _TO_MOVE, _PHASE, _POINTS, _HOLDER = (
    LAYOUT.slices[name].start for name in ("minute", "half_length", "to_move", "phase", "points", "on_ball")
)
_ON_BALL = LAYOUT.slices["on_ball"]
_COORDINATES = slice(LAYOUT.slices["ball"].start, LAYOUT.slices["pieces"].stop)  # 23 files and ranks, in pairs
_ATTEMPTS = slice(int(Action.SHOOT), int(Action.PICK))  # the shot and the header

# Actions 1 to 192 are 24 sets of eight directions: each slot's steps, each slot's jumps, the carries and the short
# passes. A set is packed into a byte, with bit d for direction d, as in `Pitch.lines`.
_DIRECTED = slice(int(Action.STEP), int(Action.LONG_PASS))
_ORIGINS = np.r_[1 : 1 + SLOTS, 1 : 1 + SLOTS, 0, 0]  # where each set starts: 0 is the ball, and 1 + slot an own piece
_IS_JUMP = np.r_[[0] * SLOTS, [1] * SLOTS, 0, 0]
_DIAGONAL, _STRAIGHT = 0b10101010, 0b01010101
_MANY = 8  # if fewer diagonal steps than this are missing from a mask, a user may have barred them by coincidence


class FootballObservationCheck(ObservationCheck):
    """Tests observations against one board. It takes other rule options, since an observation states those."""

    def __init__(self, name: str, rules: Rules, pitch: Pitch) -> None:
        super().__init__(name, LAYOUT)
        self._rules, self._pitch = rules, pitch
        self.low[_MINUTE] = 1
        self.low[LAYOUT.slices["board"]] = self.high[LAYOUT.slices["board"]] = pitch.files, pitch.ranks
        self.high[_COORDINATES].reshape(-1, 2)[:] = pitch.files - 1, pitch.ranks - 1
        self.high[LAYOUT.slices["offside_line"]] = pitch.ranks - 1

        # The point at each [file, rank]. Index -1 is a piece that is off, and -1 is left where only one index is -1.
        self._point_at = np.full((pitch.files + 1, pitch.ranks + 1), -1, np.intp)
        self._point_at[pitch.file, pitch.rank] = np.arange(pitch.off + 1)
        # The directions without a line, by point, for a step and then for a jump; and where each set's table starts.
        self._no_line, self._table_starts = ~np.concatenate([pitch.lines, pitch.long_lines]), _IS_JUMP * (pitch.off + 1)
        # The diagonal lines by point, in one row for the even points and one for the odd, if they have any.
        parities = (pitch.file + pitch.rank) % 2 == np.arange(2)[:, None]
        diagonals = (pitch.lines & _DIAGONAL) * parities
        self._diagonals = diagonals[diagonals.any(axis=1)]

    def out_of_bounds(self, observation: Floats) -> str:
        """Say what is out of bounds in one observation [F], beginning with the size of its board."""
        size, stated = (self._pitch.files, self._pitch.ranks), LAYOUT.read(observation, "board")
        if (stated != size).any() and (stated >= LAYOUT.fields["board"].low).all():
            return "this is a board of {} by {} points (it says {:g} by {:g}); {}".format(*size, *stated, SAME_RULES)
        return super().out_of_bounds(observation)

    def waiting(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation in `seen` [N, F] is that of the player who is not to move."""
        waiting: Bools = seen[:, _TO_MOVE] == 0
        return waiting

    def may_be_over(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation has no points left, at full time or with a side too small to go on."""
        full_time = seen[:, _MINUTE] == 2 * seen[:, _HALF_LENGTH]
        playing = (LAYOUT.read(seen, "pieces")[..., 0] >= 0).sum(axis=2)
        over: Bools = (seen[:, _POINTS] == 0) & (full_time | (playing < MIN_PIECES).any(axis=1))
        return over

    def check_particulars(self, seen: Ints, masks: Bools | None) -> None:
        """Raise a Misfit if the fields of observations [N, F] contradict each other, the board or `masks` [N, A]."""
        minutes, full_time = seen[:, _MINUTE], 2 * seen[:, _HALF_LENGTH]
        require(minutes <= full_time, lambda row: f"it is in minute {minutes[row]} of {full_time[row]}")

        coordinates = seen[:, _COORDINATES]
        points: Ints = self._point_at[coordinates[:, ::2], coordinates[:, 1::2]]  # [N, 23] the ball, then the pieces
        require(points >= 0, "a piece that is off has -1 for both its file and its rank")
        pieces, balls = points[:, 1:].reshape(-1, 2, SLOTS), points[:, :1]
        require(slot_at(pieces, balls) == seen[:, _ON_BALL], "on_ball is not who stands on the ball's point")

        if np.count_nonzero(seen[:, _PHASE]):  # not all are `Phase.PLAY`
            self._check_restarts(seen, masks, pieces, balls[:, 0])
        if masks is not None:
            directions: Ints = np.packbits(masks[:, _DIRECTED], axis=1, bitorder="little")  # [N, 24]
            origins: Ints = points.take(_ORIGINS, axis=1)
            off_the_lines = directions & self._no_line.take(origins + self._table_starts)
            require(off_the_lines == 0, f"its mask allows a play along a line that this board lacks; {SAME_RULES}")
            self._check_diagonals(seen, directions[:, :SLOTS], origins[:, :SLOTS])
            if np.count_nonzero(masks[:, _ATTEMPTS]):
                self._check_attempts(seen, masks[:, _ATTEMPTS], balls[:, 0])

    def _check_restarts(self, seen: Ints, masks: Bools | None, pieces: Ints, balls: Ints) -> None:
        """Test kick-offs and goal kicks against the board's marks. `pieces` [N, 2, 11] and `balls` [N] are points."""
        pitch, phases = self._pitch, seen[:, _PHASE]
        if len(rows := (phases == Phase.KICK_OFF.value).nonzero()[0]):
            lined_up = (pieces[rows] == pitch.start) | (pieces[rows] == pitch.off)
            require(lined_up, f"at a kick-off the pieces are on this board's starting points; {SAME_RULES}", rows)
        if len(rows := (phases == Phase.GOAL_KICK.value).nonzero()[0]):
            keeper_points = np.where(seen[rows, _TO_MOVE], pitch.own_goal, pitch.goal)
            require(balls[rows] == keeper_points, f"a goal kick is from this board's keeper point; {SAME_RULES}", rows)
            if masks is not None:
                in_reach = pitch.distance[pitch.own_goal, pieces[rows, OWN]] <= seen[rows, _POINTS, None]
                cause = f"its mask allows a goal kick that is out of reach on this board; {SAME_RULES}"
                require(in_reach | ~masks[rows, span(Action.PICK)], cause, rows)

    def _check_attempts(self, seen: Ints, allowed: Bools, balls: Ints) -> None:
        """Require each shot and header that is `allowed` [N, 2] to be within range of this board's goal."""
        rows, is_header = allowed.nonzero()
        skills = np.where(is_header, Skill.HEADER.value, Skill.SHOT.value)
        skill = LAYOUT.read(seen, "ratings")[rows, OWN, seen[rows, _HOLDER], skills]
        totals = seen[rows, _POINTS] + skill - self._pitch.shot_loss[balls[rows]]
        require(totals >= MIN_TOTAL, f"its mask allows a shot that is out of range on this board; {SAME_RULES}", rows)

    def _check_diagonals(self, seen: Ints, steps: Ints, own: Ints) -> None:
        """Refuse masks from a board with fewer diagonals. `steps` [N, 11] are the directions from the points `own`.

        A user may bar legal actions, so a narrow mask proves nothing by itself. The sign of such a board is a mask with
        every legal straight step, but with no diagonal step from any even point, or none from any odd point.
        """
        diagonals = self._diagonals.take(own, axis=1)  # [parities, N, 11]
        used = (steps & diagonals).any(axis=2)
        if np.count_nonzero(used) == used.size or not np.count_nonzero(steps):
            return
        suspect = ~used.all(axis=0) & (steps & _STRAIGHT).any(axis=1) & (seen[:, _PHASE] == Phase.PLAY.value)
        if len(rows := suspect.nonzero()[0]):
            state = rebuild(self._rules, self._pitch, seen[rows].astype(np.float32), np.zeros(len(rows), np.uint64))
            legal, _ = legal_moves(self._rules, self._pitch, state, np.arange(len(rows)))
            same_straight_steps = ((legal ^ steps[rows]) & _STRAIGHT == 0).all(axis=1)
            legal_diagonals = np.bitwise_count(legal & diagonals[:, rows]).sum(axis=2)  # [parities, K]
            barred = ((legal_diagonals >= _MANY) & ~used[:, rows]).any(axis=0)
            require(~(same_straight_steps & barred), f"its mask is of a board with fewer diagonals; {SAME_RULES}", rows)
