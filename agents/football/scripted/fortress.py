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
from .heuristic import CARRIES, PASSES, Heuristic, RulesOfThumb
from .routes import ERRAND, KEEPER_HOME, LEVEL, NEVER
from .view import View

INTRUDER = 10  # an opponent in the wall or behind it counts as this many moves of work


class Fortress(NativeAgent):
    """Plays like the heuristic whenever it does not lead."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        super().__init__(game, seed)
        self.wall = _Wall(game, seed)
        self.heuristic = Heuristic(game, seed)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        score = LAYOUT.read(observations, "score")
        leads = score[:, OWN] > score[:, OTHER]
        chosen = np.zeros(len(masks), np.intp)
        for agent, games in (self.wall, np.flatnonzero(leads)), (self.heuristic, np.flatnonzero(~leads)):
            if len(games):
                chosen[games] = agent.choose(observations[games], masks[games], keys[games])
        return chosen


class _Plan(View):
    """A view with the corner that takes less work to wall off, and how far that work has come."""

    def __init__(self, pitch: Pitch, observations: Floats, masks: Bools, walls: Ints) -> None:
        super().__init__(pitch, observations, masks)
        corners = np.array([0, pitch.files - 1])
        points = np.broadcast_to(walls, (len(masks), *walls.shape))  # [N, 2, W]
        to_fill = pitch.distance[points[..., None], self.own[:, None, None]].min(axis=3) * (points != pitch.off)
        intruders = self.opponent_on(points).sum(axis=2) + self.opponent_on(np.tile(corners, (len(masks), 1)))
        work = to_fill.sum(axis=2) + pitch.distance[self.ball[:, None], corners] + INTRUDER * intruders
        self.side = work.argmin(axis=1)
        self.corner, wall = corners[self.side], walls[self.side]
        self.gaps = np.where((self.mate_on(wall) == NOBODY) & ~self.opponent_on(wall), wall, pitch.off)  # [N, W]
        self.in_wall: Bools = (self.own[:, :, None] == wall[:, None]).any(axis=2)  # [N, 11]
        self.built: Bools = (self.gaps == pitch.off).all(axis=1) & (intruders[self.rows, self.side] == 0)
        self.ball_in: Bools = (self.ball == self.corner) & ~self.opponent_on(self.corner)


class _Wall(RulesOfThumb[_Plan]):
    """Builds the wall first, and then runs the heuristic's relay backwards with the pieces that it can spare."""

    def __init__(self, game: Game[Any], seed: int) -> None:
        super().__init__(game, seed)
        walls = np.sort(self.routes.landing[self.aims()[1:]]).astype(np.intp)
        self.walls = walls[:, (walls != self.pitch.off).any(axis=0)]  # [2, W], padded with `off`

    def look(self, observations: Floats, masks: Bools) -> _Plan:
        return _Plan(self.pitch, observations, masks, self.walls)

    def aims(self) -> list[int]:
        return [self.pitch.goal, 0, self.pitch.files - 1]

    def aim(self, view: _Plan) -> Ints:
        """Upfield until the wall stands, which keeps the opponents out of it."""
        aim: Ints = (1 + view.side) * (view.built | view.ball_in)
        return aim

    def errands(self, view: _Plan, aim: Ints) -> tuple[Ints, Ints]:
        """A spare piece tackles if it can this turn, and else fills the nearest gap."""
        targets, urges = super().errands(view, aim)
        distance = self.pitch.distance
        gap = np.take_along_axis(view.gaps, distance[view.own[:, :, None], view.gaps[:, None]].argmin(axis=2), axis=1)
        tackles = (distance[view.ball[:, None], view.own] <= view.points[:, None]) & ~view.has_ball[:, None]
        tackles &= ~view.ball_in[:, None] & ~view.in_wall
        builds = (gap != self.pitch.off) & ~tackles & ~view.in_wall
        stays = ~tackles & ~builds & (view.in_wall | view.ball_in[:, None])
        targets = np.where(stays, self.pitch.off, np.where(builds, gap, targets))
        return targets, np.where(builds, ERRAND, urges + LEVEL * tackles)

    def runners(self, view: _Plan, aim: Ints) -> Bools:
        return (view.may_play & view.built)[:, None] & ~view.is_holder & ~view.in_wall

    def urges(self, view: _Plan) -> Ints:
        """The ball goes in only behind a finished wall, and then nothing moves."""
        urges = super().urges(view)
        into_corner = self.pitch.neighbour.take(view.ball, axis=0) == view.corner[:, None]
        urges[:, PASSES] = np.where(into_corner, KEEPER_HOME * view.built[:, None], urges[:, PASSES])
        urges[(view.in_wall & view.is_holder).any(axis=1) & view.built, CARRIES] = NEVER
        urges[view.ball_in & view.built, Action.STEP : Action.PICK] = NEVER
        return urges
