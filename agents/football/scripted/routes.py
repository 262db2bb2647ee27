"""How much a rule of thumb wants each action, and tables of the moves that lead somewhere."""

from collections.abc import Sequence

import numpy as np

from ....envs.core.arrays import Bools, Ints
from ....envs.core.chance import below, random_bits
from ....envs.football.actions import ACTION_COUNT
from ....envs.football.passes import LONG_PASS_COST
from ....envs.football.pitch import Pitch

# An action's urge is one of these levels, plus less than LEVEL to order the actions within it.
LEVEL = 256
NEVER, END, SUPPORT, BARGE, ESCAPE, CARRY, ONSIDE, RUN, ERRAND, ATTEMPT, PASS, KEEPER_HOME = range(0, 12 * LEVEL, LEVEL)
USELESS = -16 * LEVEL  # keeps a move below NEVER whatever is added to it
GOOD_CHANCE = 3  # in six

# [256, A] by a key's last byte: 1 to 7, which is added to 8 times the urge.
TIE_BREAKS = 1 + below(random_bits(np.zeros((256, 1), np.uint64), np.arange(256 * ACTION_COUNT).reshape(256, -1)), 7)
TIE_BREAKS = TIE_BREAKS.astype(np.int16)


class Routes:
    """Tables over a piece's 16 moves: the steps in each direction, then the jumps.

    `aims` are the points that a style may want the ball at. Elsewhere an aim is an index into them.
    """

    def __init__(self, pitch: Pitch, aims: Sequence[int]) -> None:
        distance = pitch.distance
        self.landing: Ints = np.hstack([pitch.neighbour, pitch.behind])  # [P + 1, 16]
        self.to_aim: Ints = distance[list(aims)]  # [aims, P + 1]

        # [target, from, 16] the nearer a move ends, the better. Running on past the target's rank invites offside.
        after = distance[:, self.landing]
        target_rank = pitch.rank[:, None, None]
        overshoots = (pitch.rank[:, None] <= target_rank) & (pitch.rank[self.landing] > target_rank)
        closer = (after < distance[:, :, None]) & ~overshoots
        self._towards: Ints = np.where(closer, 16 * np.maximum(14 - after, 0), USELESS).astype(np.int16).reshape(-1, 16)

        # [aim, ball, from, 16] the moves that end next to the ball and nearer the aim.
        gains = self.to_aim[:, None, self.landing] < self.to_aim[:, :, None, None]
        self._runs: Ints = np.where(gains & (after == 1), RUN, USELESS).astype(np.int16).reshape(-1, 16)

        # [aim, P + 1] the next point on the straightest way to the aim.
        offsets = pitch.coordinates[pitch.neighbour].astype(int) - pitch.coordinates[list(aims), None, None]
        detour = 1000 * self.to_aim[:, pitch.neighbour].astype(int) + (offsets**2).sum(axis=-1)
        self.ahead: Ints = pitch.neighbour[np.arange(pitch.off + 1), detour.argmin(axis=-1)].astype(np.intp)
        self._width = pitch.off + 1

        # [P + 1, 9] where the ball can be sent: to the eight neighbours, and by a long pass.
        self.outlets: Ints = np.column_stack([pitch.neighbour, pitch.turned]).astype(np.intp)
        self.not_forward: Bools = pitch.rank[self.outlets] <= pitch.rank[:, None]

        # A play is wanted if it gains ground, and a little if it only takes the ball off a shared point.
        gain = self.to_aim[:, :, None] - self.to_aim[:, self.outlets]
        gains = gain > [0] * 8 + [LONG_PASS_COST]  # a relay gains a line for each point
        straight = self.outlets == self.ahead[:, :, None]
        plays = [
            [np.where(gains, PASS, escape + 4 * (escape > 0)), np.where(gains, CARRY + straight, escape), BARGE * gains]
            for escape in (np.zeros_like(gain), (ESCAPE + 1 + np.sign(gain)) * ([1] * 8 + [0]))
        ]
        self._plays: Ints = np.array(plays, np.int16).transpose(1, 2, 3, 0, 4).reshape(3, -1, 9)

    def plays(self, aims: Ints, balls: Ints, shared: Bools) -> Ints:
        """[3, N, 9] by outlet, the urge to pass to a free team-mate, to carry, and to carry into a tackle."""
        rows: Ints = (aims * self._width + balls) * 2 + shared
        return self._plays.take(rows, axis=1)

    def towards(self, targets: Ints, pieces: Ints) -> Ints:
        """[N, 11, 16] for pieces [N, 11] that each head for a target: less than a LEVEL, or USELESS."""
        rows: Ints = targets * self._width + pieces
        return self._towards.take(rows, axis=0)

    def runs(self, aims: Ints, balls: Ints, pieces: Ints) -> Ints:
        """[N, 11, 16] RUN for a move to just ahead of the ball, else USELESS."""
        rows: Ints = ((aims * self._width + balls) * self._width)[:, None] + pieces
        return self._runs.take(rows, axis=0)
