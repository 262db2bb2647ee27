"""The priorities that Football's scripted agents give to actions, and tables of them for moves and passes.

P is the number of points on the board. Tables by point have one more entry, for a piece that has left the match.
"""

from collections.abc import Sequence

import numpy as np

from ....envs.core.arrays import Bools, Ints
from ....envs.core.chance import below, random_bits
from ....envs.football.actions import ACTION_COUNT
from ....envs.football.passes import LONG_PASS_COST
from ....envs.football.pitch import Pitch

# An action's priority is one of these tiers, plus less than TIER to order the actions within it. From the lowest up:
# never; end the turn; move up in support; carry the ball into a tackle; get it off a shared point; carry it forward;
# get back onside; run to just ahead of the ball; chase it, or run another errand; attempt a goal; pass forward; and
# bring the keeper home.
TIER = 256
NEVER, END, SUPPORT, BARGE, ESCAPE, CARRY, ONSIDE, RUN, ERRAND, ATTEMPT, PASS, KEEPER_HOME = range(0, 12 * TIER, TIER)
USELESS = -16 * TIER  # It keeps a move below NEVER, whatever is added to it.
GOOD_SHOT = 3  # An attempt on goal is good if it scores against this many faces of the keeper's die.

# [256, A] random numbers from 1 to 7, by the last byte of a decision's key. They are added to 8 times the priority.
TIE_BREAKS = 1 + below(random_bits(np.zeros((256, 1), np.uint64), np.arange(256 * ACTION_COUNT).reshape(256, -1)), 7)
TIE_BREAKS = TIE_BREAKS.astype(np.int16)


class Routes:
    """Priorities that depend only on the board, worked out once.

    `aims` are the points that an agent may want the ball at. Elsewhere an aim is an index into them. A piece has 16
    moves: a step in each direction, and then the jumps. The ball has 9 outlets: its neighbours, and then a long pass.
    """

    def __init__(self, pitch: Pitch, aims: Sequence[int]) -> None:
        distance, self._width = pitch.distance, pitch.off + 1
        self.to_aim: Ints = distance[list(aims)]  # [aim, point]: the distance between them

        # [target, from, move]: the nearer a move ends, the better. Running past the target's rank invites offside.
        after = distance[:, pitch.landing]
        target_rank = pitch.rank[:, None, None]
        overshoots = (pitch.rank[:, None] <= target_rank) & (pitch.rank[pitch.landing] > target_rank)
        closer = (after < distance[:, :, None]) & ~overshoots
        self._towards: Ints = np.where(closer, 16 * np.maximum(14 - after, 0), USELESS).astype(np.int16).reshape(-1, 16)

        # [aim, ball, from, move]: RUN for the moves that end next to the ball and nearer the aim.
        gains = self.to_aim[:, None, pitch.landing] < self.to_aim[:, :, None, None]
        self._runs: Ints = np.where(gains & (after == 1), RUN, USELESS).astype(np.int16).reshape(-1, 16)

        # [aim, point]: the next point on the straightest way to the aim.
        offsets = pitch.coordinates[pitch.neighbour].astype(int) - pitch.coordinates[list(aims), None, None]
        detour = 1000 * self.to_aim[:, pitch.neighbour].astype(int) + (offsets**2).sum(axis=-1)
        self.ahead: Ints = pitch.neighbour[np.arange(pitch.off + 1), detour.argmin(axis=-1)].astype(np.intp)

        # [ball, outlet]: the point that the ball goes to, and whether a pass there is safe from offside.
        self.outlets: Ints = np.column_stack([pitch.neighbour, pitch.turned]).astype(np.intp)
        self.not_forward: Bools = pitch.rank[self.outlets] <= pitch.rank[:, None]

        # A play is wanted if it gains ground, and a little if it only takes the ball off a shared point.
        gain = self.to_aim[:, :, None] - self.to_aim[:, self.outlets]
        gains = gain > [0] * 8 + [LONG_PASS_COST]  # A long pass must gain more than its points would on foot.
        straight = self.outlets == self.ahead[:, :, None]
        is_short, plays = np.arange(9) < 8, []  # [shared, kind of play, aim, ball, outlet]
        for shared in False, True:
            escapes = is_short & shared
            escape = (ESCAPE + 1 + np.sign(gain)) * escapes
            to_pass = np.where(gains, PASS, escape + 4 * escapes)  # An escape by a free pass beats one by a carry.
            plays.append([to_pass, np.where(gains, CARRY + straight, escape), BARGE * gains])
        self._plays: Ints = np.array(plays, np.int16).transpose(1, 2, 3, 0, 4).reshape(3, -1, 9)

    def plays(self, aims: Ints, balls: Ints, shared: Bools) -> Ints:
        """Return the priorities [3, N, 9] by outlet of a pass to a free team-mate, a carry, and a carry into a tackle.

        The arguments are [N]. `shared` says whether an opponent is on the ball's point too.
        """
        rows: Ints = (aims * self._width + balls) * 2 + shared
        return self._plays.take(rows, axis=1)

    def towards(self, targets: Ints, pieces: Ints) -> Ints:
        """Return [N, 11, 16]: a bonus below TIER for each move of `pieces` [N, 11] towards `targets`, or USELESS."""
        rows: Ints = targets * self._width + pieces
        return self._towards.take(rows, axis=0)

    def runs(self, aims: Ints, balls: Ints, pieces: Ints) -> Ints:
        """Return [N, 11, 16]: RUN for each move of `pieces` [N, 11] to just ahead of the ball, and else USELESS."""
        rows: Ints = ((aims * self._width + balls) * self._width)[:, None] + pieces
        return self._runs.take(rows, axis=0)
