"""Football by rules of thumb. Each rule gives some actions an urge, and the legal action with the highest is played.

From the highest down: bring the keeper home; pass for free to gain ground; shoot, head or cross if the chance is
good; chase the ball and tackle; run to just ahead of the ball; get back onside; carry; get the ball off a shared
point; carry it into a tackle; move up in support; end the turn.

`compiled_heuristic.py` has the same rules for one match at a time, and is the easier to read. A test holds them equal.
"""

from abc import abstractmethod
from typing import Any, Generic, TypeVar, cast

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ....envs.football.actions import ACTION_COUNT, BENCH, KEEPER, SLOTS, Action, span
from ....envs.football.game import Football
from ....envs.football.pitch import SHOT_LOSS
from ....envs.football.squad import Skill
from ....envs.football.state import NOBODY, OWN, Phase, Reserve, Restart
from ...core.agent import NativeAgent
from .routes import (
    ATTEMPT,
    END,
    ERRAND,
    GOOD_CHANCE,
    KEEPER_HOME,
    LEVEL,
    NEVER,
    ONSIDE,
    PASS,
    SUPPORT,
    TIE_BREAKS,
    Routes,
)
from .view import View

V = TypeVar("V", bound=View)

MOVES, CARRIES, PASSES = slice(Action.STEP, Action.CARRY), span(Action.CARRY), span(Action.SHORT_PASS)
PICKS, SUBSTITUTES = span(Action.PICK), span(Action.SUBSTITUTE)


class RulesOfThumb(NativeAgent, Generic[V]):
    """The rules that all styles share. A style overrides the public methods, and may `look` at more than a View."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        if not isinstance(game, Football):
            raise InputError(f"this agent plays football, not {game.name}")
        super().__init__(game, seed)
        self.pitch = game.pitch
        self.routes = Routes(self.pitch, self.aims())

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        urges = self.urges(self.look(observations, masks))
        np.maximum(urges, NEVER, out=urges)
        urges *= 8
        urges += TIE_BREAKS.take(keys.astype(np.uint8), axis=0)
        urges *= masks
        chosen: Ints = urges.argmax(axis=1)
        return chosen

    @abstractmethod
    def look(self, observations: Floats, masks: Bools) -> V:
        """What the rules are applied to."""

    def aims(self) -> list[int]:
        """The points that the ball may be taken towards."""
        return [self.pitch.goal]

    def aim(self, view: V) -> Ints:
        """[N] which of `aims` it is now."""
        return np.zeros_like(view.ball)

    def urges(self, view: V) -> Ints:
        """[N, A] int16, also for actions that are not legal."""
        urges = np.zeros((len(view.ball), ACTION_COUNT), np.int16)
        urges[:, Action.END] = END
        aim = self.aim(view)
        self._moves(view, aim, urges)
        self._passes_and_carries(view, aim, urges)
        self._attempts(view, urges)
        self._restarts(view, aim, urges)
        return urges

    def errands(self, view: V, aim: Ints) -> tuple[Ints, Ints]:
        """Where each piece should head, and the urge to: both [N, 11]."""
        pitch, has_ball = self.pitch, view.has_ball[:, None]
        line = view.line.astype(np.intp)
        ahead = self.routes.ahead[aim, view.ball]
        ahead = np.minimum(ahead, line * pitch.files + pitch.file.take(ahead))
        targets = np.repeat(np.where(view.has_ball, ahead, view.ball)[:, None], SLOTS, axis=1)
        urges = np.where(has_ball, SUPPORT, ERRAND + view.rating(Skill.TACKLE))

        # Once the ball is past the line it is quicker to carry it on than to wait for the others to come back.
        games, slots = (view.beyond & has_ball).nonzero()
        targets[games, slots] = line[games] * pitch.files + pitch.file.take(view.own[games, slots])
        urges[games, slots] = np.where(pitch.rank.take(view.ball[games]) < line[games], ONSIDE, SUPPORT)

        if len(games := view.in_corner):
            in_time = pitch.distance[pitch.spot].take(view.own[games]) <= view.points[games, None]
            in_time &= view.advanced[games, None]  # the basic rules have no cross
            targets[games] = np.where(in_time, pitch.spot, targets[games])
            urges[games] = np.where(in_time, ERRAND + view.rating(Skill.HEADER)[games], urges[games])
        return targets, urges

    def runners(self, view: V, aim: Ints) -> Bools:
        """[N, 11] who may run to just ahead of the ball, for a free pass."""
        return (view.may_play & view.all_onside)[:, None] & ~view.is_holder

    def _moves(self, view: V, aim: Ints, urges: Ints) -> None:
        pitch, routes = self.pitch, self.routes
        targets, errands = self.errands(view, aim)
        targets[view.is_holder] = pitch.off
        targets[:, KEEPER], errands[:, KEEPER] = pitch.own_goal, KEEPER_HOME
        moves = routes.towards(targets, view.own)
        moves += errands.repeat(16).reshape(moves.shape)

        runners = np.where(self.runners(view, aim), view.own, pitch.off)
        runners[:, KEEPER] = pitch.off
        runs = routes.runs(aim, view.ball, runners)
        runs += view.rating(Skill.SHOT).repeat(16).reshape(runs.shape)
        np.maximum(moves, runs, out=moves)

        if view.off_ball_fouls.any():
            landing = routes.landing.take(view.own, axis=0)
            moves *= ~view.opponent_on(landing) | (landing == view.ball[:, None, None])
        if view.row_tackles.any():
            self._row_tackles(view, moves)
        urges[:, MOVES].reshape(-1, 2, SLOTS, 8)[:] = moves.reshape(-1, SLOTS, 2, 8).swapaxes(1, 2)

    def _row_tackles(self, view: V, moves: Ints) -> None:
        """A jump along an unbroken row to the ball is as good as any tackle."""
        ray = self.pitch.ray.take(view.ball, axis=0)
        mates = view.mate_on(ray)
        in_row = np.logical_and.accumulate((mates != NOBODY) | view.opponent_on(ray), axis=2)
        in_row &= (mates > KEEPER) & (~view.has_ball & view.row_tackles)[:, None, None]
        games, directions, along = in_row[:, :, 2:].nonzero()
        moves[games, mates[games, directions, along + 2], 8 + (directions + 4) % 8] = ATTEMPT - 16

    def _passes_and_carries(self, view: V, aim: Ints, urges: Ints) -> None:
        outlets = self.routes.outlets.take(view.ball, axis=0)
        mates, marked = view.mate_on(outlets), view.opponent_on(outlets)
        passes, carries, barges = self.routes.plays(aim, view.ball, view.shared)
        passes += view.rating(Skill.SHOT).take(mates + SLOTS * view.rows[:, None])
        onside = self.routes.not_forward.take(view.ball, axis=0) | view.may_pass_forward[:, None]
        urges[:, PASSES.start : Action.LONG_PASS + 1] = passes * ((mates > KEEPER) & ~marked & onside)
        urges[:, CARRIES] = (np.where(marked, barges, carries) * (view.holder > KEEPER)[:, None])[:, :8]

    def _attempts(self, view: V, urges: Ints) -> None:
        pitch = self.pitch
        loss = pitch.shot_loss.take(view.ball)
        last_play = (view.read("minute") % view.read("half_length") == 0) & (view.points == 0)
        enough = np.where(last_play | (loss == SHOT_LOSS), 1, GOOD_CHANCE)  # any chance, if no better can come
        for action, rating in (Action.SHOOT, Skill.SHOT), (Action.HEADER, Skill.HEADER):
            if view.masks[:, action].any():
                faces = view.scoring_faces(view.points + view.holders(rating) - loss)
                urges[:, action] = (ATTEMPT + faces) * (faces >= enough)

        if view.masks[view.in_corner, PICKS].any():
            totals = view.rating(Skill.HEADER) - pitch.shot_loss.take(view.own)
            faces = view.scoring_faces(totals.T + view.points + view.holders(Skill.CROSS)).T
            wanted = (faces > 0) & ~view.opponent_on(view.own)
            urges[:, PICKS] = (np.where(faces >= GOOD_CHANCE, PASS + 64, ATTEMPT) + faces) * wanted

    def _restarts(self, view: V, aim: Ints, urges: Ints) -> None:
        """A kick-off is a chase like any other, and either corner will do."""
        phase = view.read("phase")
        if len(games := (phase == Phase.GOAL_KICK.value).nonzero()[0]):
            nearness = LEVEL - self.routes.to_aim[aim[games, None], view.own[games]]
            urges[games, PICKS] = PASS * ~view.opponent_on(view.own)[games] + nearness
        if len(games := (phase == Phase.TAKER.value).nonzero()[0]):
            rating = np.where(view.read("restart")[games] == Restart.PENALTY, Skill.PENALTY, Skill.FREE_KICK)
            urges[games, PICKS] = END + view.ratings[games, OWN, :SLOTS, rating]
            urges[games, Action.PICK + KEEPER] = NEVER

        # The best reserve replaces an injured piece. The only tactical change is a keeper for a side without one.
        injury = phase == Phase.INJURY.value
        if len(games := (injury | (view.own[:, KEEPER] == self.pitch.off)).nonzero()[0]):
            ability = view.ratings[games, OWN][:, :, [Skill.SHOT, Skill.TACKLE, Skill.SAVE]].sum(axis=2)
            needed = injury[games, None] | (view.read("bench")[games, OWN] == Reserve.KEEPER)
            changes = (ERRAND + ability[:, None, SLOTS:] - ability[:, :SLOTS, None]) * needed[:, None]
            urges[games, SUBSTITUTES] = changes.reshape(-1, SLOTS * BENCH)


class Heuristic(RulesOfThumb[View]):
    """Relays the ball towards goal along its team-mates."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        super().__init__(game, seed)
        self._compiled = None
        if game.backend == "numba" and type(self) is Heuristic:  # a subclass has rules of its own
            from .compiled_heuristic import CompiledHeuristic

            self._compiled = CompiledHeuristic(cast(Football, game), self.routes)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self._compiled:
            return self._compiled.choose(observations, masks, keys)
        return super().choose(observations, masks, keys)

    def look(self, observations: Floats, masks: Bools) -> View:
        return View(self.pitch, observations, masks)
