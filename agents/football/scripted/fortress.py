"""The `fortress` style: once ahead, it walls off one of its own corners and rolls the ball in behind the wall.

The wall is every point from which a step or a jump reaches the corner. Without `row_tackles` there is no way through.
"""

from typing import Any

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.game import Game
from ....envs.football.actions import Action
from ....envs.football.observation import LAYOUT
from ....envs.football.pitch import Pitch
from ....envs.football.state import NOBODY, OTHER, OWN
from ...core.agent import NativeAgent
from .heuristic import CARRIES, PASSES, Heuristic, ScriptedAgent
from .routes import ERRAND, KEEPER_HOME, NEVER, TIER
from .view import View

INTRUDER = 10  # An opponent in the wall or behind it counts as this many moves of work.


class Fortress(NativeAgent):
    """`fortress`: it builds the wall while it leads, and otherwise plays as `heuristic` does."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        super().__init__(game, seed)
        self.wall = _Wall(game, seed)
        self.heuristic = Heuristic(game, seed)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return actions [N], from the wall's builder where it leads and from the heuristic elsewhere."""
        score = LAYOUT.read(observations, "score")
        leads = score[:, OWN] > score[:, OTHER]
        chosen = np.zeros(len(masks), np.intp)
        for agent, rows in (self.wall, np.flatnonzero(leads)), (self.heuristic, np.flatnonzero(~leads)):
            if len(rows):
                chosen[rows] = agent.choose(observations[rows], masks[rows], keys[rows])
        return chosen


class _Plan(View):
    """A view with the own corner that takes fewer moves to wall off, and how far that work has come.

    `walls` [2, W] has the points of the left and the right corner's wall, padded with `off`.
    """

    def __init__(self, pitch: Pitch, observations: Floats, masks: Bools, walls: Ints) -> None:
        super().__init__(pitch, observations, masks)
        corners = np.array([0, pitch.files - 1])
        points = np.broadcast_to(walls, (len(masks), *walls.shape))  # [N, 2, W]
        to_fill = pitch.distance[points[..., None], self.own[:, None, None]].min(axis=3)  # from the nearest own piece
        to_fill *= points != pitch.off
        intruders = self.opponent_on(points).sum(axis=2) + self.opponent_on(np.tile(corners, (len(masks), 1)))
        work = to_fill.sum(axis=2) + pitch.distance[self.ball[:, None], corners] + INTRUDER * intruders
        self.side = work.argmin(axis=1)  # 0 for the left corner, and 1 for the right
        self.corner, wall = corners[self.side], walls[self.side]
        vacant = (self.mate_on(wall) == NOBODY) & ~self.opponent_on(wall)
        self.gaps = np.where(vacant, wall, pitch.off)  # [N, W] the wall's empty points, padded with `off`
        self.in_wall: Bools = (self.own[:, :, None] == wall[:, None]).any(axis=2)  # [N, 11]
        self.built: Bools = (self.gaps == pitch.off).all(axis=1) & (intruders[self.rows, self.side] == 0)
        self.ball_in: Bools = (self.ball == self.corner) & ~self.opponent_on(self.corner)


class _Wall(ScriptedAgent[_Plan]):
    """Builds the wall first, and then runs the heuristic's relay backwards with the pieces that it can spare."""

    def __init__(self, game: Game[Any], seed: int) -> None:
        super().__init__(game, seed)
        walls = np.sort(self.pitch.landing[self.aims()[1:]]).astype(np.intp)
        self.walls = walls[:, (walls != self.pitch.off).any(axis=0)]  # [2, W], padded with `off`

    def look(self, observations: Floats, masks: Bools) -> _Plan:
        """Read the observations, and pick the corner to wall off."""
        return _Plan(self.pitch, observations, masks, self.walls)

    def aims(self) -> list[int]:
        """Return the opposing goal, and its own left and right corners."""
        return [self.pitch.goal, 0, self.pitch.files - 1]

    def aim(self, view: _Plan) -> Ints:
        """Aim for the corner once its wall stands. Until then aim upfield, which draws the opponents away from it."""
        aim: Ints = (1 + view.side) * (view.built | view.ball_in)
        return aim

    def errands(self, view: _Plan, aim: Ints) -> tuple[Ints, Ints]:
        """Send a spare piece to tackle if it can in this turn, and else to the nearest gap. The wall's pieces stay."""
        targets, priorities = super().errands(view, aim)
        distance = self.pitch.distance
        to_gaps = distance[view.own[:, :, None], view.gaps[:, None]]  # [N, 11, W]
        gap = np.take_along_axis(view.gaps, to_gaps.argmin(axis=2), axis=1)
        tackles = (distance[view.ball[:, None], view.own] <= view.points[:, None]) & ~view.has_ball[:, None]
        tackles &= ~view.ball_in[:, None] & ~view.in_wall
        builds = (gap != self.pitch.off) & ~tackles & ~view.in_wall
        stays = ~tackles & ~builds & (view.in_wall | view.ball_in[:, None])
        targets = np.where(stays, self.pitch.off, np.where(builds, gap, targets))
        return targets, np.where(builds, ERRAND, priorities + TIER * tackles)

    def runners(self, view: _Plan, aim: Ints) -> Bools:
        """Let the spare pieces run for a pass, once the wall stands."""
        return (view.may_play & view.built)[:, None] & ~view.is_holder & ~view.in_wall

    def priorities(self, view: _Plan) -> Ints:
        """Pass the ball into the corner only behind a finished wall, and after that make no play at all."""
        priorities = super().priorities(view)
        into_corner = self.pitch.neighbour.take(view.ball, axis=0) == view.corner[:, None]
        priorities[:, PASSES] = np.where(into_corner, KEEPER_HOME * view.built[:, None], priorities[:, PASSES])
        priorities[(view.in_wall & view.is_holder).any(axis=1) & view.built, CARRIES] = NEVER
        priorities[view.ball_in & view.built, Action.STEP : Action.PICK] = NEVER
        return priorities
