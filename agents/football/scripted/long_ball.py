"""The `long-ball` style: over the midfield with long passes, then down a wing to cross for a header."""

import numpy as np

from ....envs.core.arrays import Bools, Ints
from ....envs.football.actions import KEEPER, Action
from ....envs.football.passes import LONG_PASS_COST
from ....envs.football.squad import Skill
from ....envs.football.state import NOBODY
from .heuristic import Heuristic
from .routes import KEEPER_HOME, NEVER, PASS, TIER
from .view import View

LONG_BALL = PASS + TIER // 8  # This priority is above any short pass's.
FIRST_CHOICE = KEEPER_HOME - 1


class LongBall(Heuristic):
    """`long-ball`. Under the basic rules, which have no play in the air, it is the plain heuristic."""

    def aims(self) -> list[int]:
        """Return the goal, and the left and right corners beside it."""
        return [self.pitch.goal, *self.pitch.corners]

    def aim(self, view: View) -> Ints:
        """Aim for the nearer corner, unless the ball is in front of goal already."""
        _, left, right = self.routes.to_aim[:, view.ball]
        in_front = self.routes.to_aim[0].take(view.ball) + 1 < np.minimum(left, right)
        return np.where(view.advanced & ~in_front, 1 + (right < left), 0)

    def errands(self, view: View, aim: Ints) -> tuple[Ints, Ints]:
        """Send to where a long pass would land each piece that can get there with points to spare for the pass."""
        targets, priorities = super().errands(view, aim)
        landing = self.pitch.turned.take(view.ball)
        vacant = (view.mate_on(landing) == NOBODY) & ~view.opponent_on(landing)
        wanted = self._launching(view) & view.all_onside & vacant
        distance = self.pitch.distance[landing[:, None], view.own]
        goes = wanted[:, None] & (distance <= view.points[:, None] - LONG_PASS_COST)
        goes &= (self.pitch.rank.take(landing) <= view.line + 1)[:, None]  # A runner may be one rank past the line.
        return np.where(goes, landing[:, None], targets), np.where(goes, LONG_BALL, priorities)

    def priorities(self, view: View) -> Ints:
        """Put first a header that can score and a long pass to a team-mate. From deep, one to nobody beats a relay."""
        priorities = super().priorities(view)
        landing = self.pitch.turned.take(view.ball)
        deep = self.pitch.rank.take(landing) - self.pitch.rank.take(view.ball) > LONG_PASS_COST + 1
        priority = np.where(view.mate_on(landing) > KEEPER, FIRST_CHOICE, LONG_BALL * deep)
        priorities[:, Action.LONG_PASS] = np.where(self._launching(view) & view.may_pass_forward, priority, NEVER)

        total = view.points + view.holder_skill(Skill.HEADER) - self.pitch.shot_loss.take(view.ball)
        priorities[view.scoring_faces(total) > 0, Action.HEADER] = FIRST_CHOICE
        return priorities

    def _launching(self, view: View) -> Bools:
        """Flag the matches [N] in which an outfield piece could play a long pass from its own half."""
        own_half = self.pitch.rank.take(view.ball) < self.pitch.ranks // 2
        launching: Bools = view.advanced & view.may_play & (view.holder > KEEPER) & own_half
        return launching
