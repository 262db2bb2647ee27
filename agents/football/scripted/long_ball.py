"""The `long-ball` style: over the midfield with long passes, then down a wing to cross for a header."""

import numpy as np

from ....envs.core.arrays import Bools, Ints
from ....envs.football.actions import KEEPER, Action
from ....envs.football.passes import LONG_PASS_COST
from ....envs.football.squad import Skill
from ....envs.football.state import NOBODY
from .heuristic import Heuristic
from .routes import KEEPER_HOME, LEVEL, NEVER, PASS
from .view import View

HOOF = PASS + LEVEL // 8  # above any short pass
FIRST_CHOICE = KEEPER_HOME - 1


class LongBall(Heuristic):
    """Under the basic rules, which have no play in the air, it is the plain heuristic."""

    def aims(self) -> list[int]:
        return [self.pitch.goal, *self.pitch.corners]

    def aim(self, view: View) -> Ints:
        """The nearer corner, unless the ball is in front of goal already."""
        _, left, right = self.routes.to_aim[:, view.ball]
        in_front = self.routes.to_aim[0].take(view.ball) + 1 < np.minimum(left, right)
        return np.where(view.advanced & ~in_front, 1 + (right < left), 0)

    def errands(self, view: View, aim: Ints) -> tuple[Ints, Ints]:
        """Whoever can get there with points to spare for the pass runs to where a long pass would land."""
        targets, urges = super().errands(view, aim)
        landing = self.pitch.turned.take(view.ball)
        on = self._launching(view) & view.all_onside & (view.mate_on(landing) == NOBODY) & ~view.opponent_on(landing)
        way = self.pitch.distance[landing[:, None], view.own]
        goes = on[:, None] & (way <= view.points[:, None] - LONG_PASS_COST)
        goes &= (self.pitch.rank.take(landing) <= view.line + 1)[:, None]  # one rank beyond, he is a runner
        return np.where(goes, landing[:, None], targets), np.where(goes, HOOF, urges)

    def urges(self, view: View) -> Ints:
        """A long pass to a team-mate comes first. From deep, one to nobody is better than a relay."""
        urges = super().urges(view)
        landing = self.pitch.turned.take(view.ball)
        deep = self.pitch.rank.take(landing) - self.pitch.rank.take(view.ball) > LONG_PASS_COST + 1
        urge = np.where(view.mate_on(landing) > KEEPER, FIRST_CHOICE, HOOF * deep)
        urges[:, Action.LONG_PASS] = np.where(self._launching(view) & view.may_pass_forward, urge, NEVER)

        total = view.points + view.holders(Skill.HEADER) - self.pitch.shot_loss.take(view.ball)
        urges[view.scoring_faces(total) > 0, Action.HEADER] = FIRST_CHOICE
        return urges

    def _launching(self, view: View) -> Bools:
        """Whether an outfield piece has the ball in its own half."""
        own_half = self.pitch.rank.take(view.ball) < self.pitch.ranks // 2
        launching: Bools = view.advanced & view.may_play & (view.holder > KEEPER) & own_half
        return launching
