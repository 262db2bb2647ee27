"""Football's `heuristic`, and what all its scripted agents share. They play the legal action of the highest priority.

From the highest priority down: bring the keeper home; pass for free to gain ground; shoot, head or cross if a goal is
likely; chase the ball and tackle; run to just ahead of the ball; get back onside; carry; get the ball off a shared
point; carry it into a tackle; move up in support; end the turn.

An aim is a point that the ball is taken towards. An errand is a point that one piece heads for, with its priority.
`compiled_heuristic.py` makes the same choices for one match at a time, and is the easier to read.
"""

from abc import abstractmethod
from typing import Any, Generic, TypeVar, cast

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ....envs.core.matches import Matches
from ....envs.core.threads import share_rows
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
    GOOD_SHOT,
    KEEPER_HOME,
    NEVER,
    ONSIDE,
    PASS,
    SUPPORT,
    TIE_BREAKS,
    TIER,
    Routes,
)
from .view import View

V = TypeVar("V", bound=View)

MOVES, CARRIES, PASSES = slice(Action.STEP, Action.CARRY), span(Action.CARRY), span(Action.SHORT_PASS)
PICKS, SUBSTITUTES = span(Action.PICK), span(Action.SUBSTITUTE)
_LEAST_SHARE = 1024  # of matches for one thread. With fewer, numpy's calls are too short to run side by side.


class ScriptedAgent(NativeAgent, Generic[V]):
    """The heuristics that all scripted agents share. A subclass changes its style by overriding the public methods."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        if not isinstance(game, Football):
            raise InputError(f"this agent plays football, not {game.name}")
        super().__init__(game, seed)
        self.pitch = game.pitch
        self.routes = Routes(self.pitch, self.aims())

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal action [N] of the highest priority. `keys` break ties."""
        return np.concatenate(share_rows(self.game.threads, _LEAST_SHARE, self._best, observations, masks, keys))

    def _best(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        priorities = self.priorities(self.look(observations, masks))
        np.maximum(priorities, NEVER, out=priorities)
        priorities *= 8
        priorities += TIE_BREAKS.take(keys.astype(np.uint8), axis=0)
        priorities *= masks
        chosen: Ints = priorities.argmax(axis=1)
        return chosen

    @abstractmethod
    def look(self, observations: Floats, masks: Bools) -> V:
        """Read the observations into a `View`, or into a subclass that has more of what this style needs."""

    def aims(self) -> list[int]:
        """Return the points that the ball may be taken towards."""
        return [self.pitch.goal]

    def aim(self, view: V) -> Ints:
        """Return each match's present aim [N], as an index into `aims`."""
        return np.zeros_like(view.ball)

    def priorities(self, view: V) -> Ints:
        """Return the priority [N, A] of every action, legal or not, as int16."""
        priorities = np.zeros((len(view.ball), ACTION_COUNT), np.int16)
        priorities[:, Action.END] = END
        aim = self.aim(view)
        self._moves(view, aim, priorities)
        self._passes_and_carries(view, aim, priorities)
        self._attempts(view, priorities)
        self._restarts(view, aim, priorities)
        return priorities

    def errands(self, view: V, aim: Ints) -> tuple[Ints, Ints]:
        """Return the point that each piece should head for, and the priority of doing so. Both are [N, 11]."""
        pitch, has_ball = self.pitch, view.has_ball[:, None]
        line = view.line.astype(np.intp)

        # With the ball, move up ahead of it, but not past the offside line. Without it, chase, the best tackler first.
        ahead = self.routes.ahead[aim, view.ball]
        ahead = np.minimum(ahead, line * pitch.files + pitch.file.take(ahead))
        targets = np.repeat(np.where(view.has_ball, ahead, view.ball)[:, None], SLOTS, axis=1)
        priorities = np.where(has_ball, SUPPORT, ERRAND + view.skill(Skill.TACKLE))

        # Once the ball is past the line it is quicker to carry it on than to wait for the others to come back.
        rows, slots = (view.beyond & has_ball).nonzero()
        targets[rows, slots] = line[rows] * pitch.files + pitch.file.take(view.own[rows, slots])
        priorities[rows, slots] = np.where(pitch.rank.take(view.ball[rows]) < line[rows], ONSIDE, SUPPORT)

        # With the ball in a corner, whoever can reach the penalty spot in this turn goes there to head a cross.
        if len(rows := view.in_corner):
            in_time = pitch.distance[pitch.spot].take(view.own[rows]) <= view.points[rows, None]
            in_time &= view.advanced[rows, None]  # The basic rules have no cross.
            targets[rows] = np.where(in_time, pitch.spot, targets[rows])
            priorities[rows] = np.where(in_time, ERRAND + view.skill(Skill.HEADER)[rows], priorities[rows])
        return targets, priorities

    def runners(self, view: V, aim: Ints) -> Bools:
        """Flag the pieces [N, 11] that may run to just ahead of the ball, to receive a free pass."""
        return (view.may_play & view.all_onside)[:, None] & ~view.is_holder

    def _moves(self, view: V, aim: Ints, priorities: Ints) -> None:
        """Fill in the priorities of steps and jumps: each gets the higher of its piece's errand and a run."""
        pitch, routes = self.pitch, self.routes
        targets, errands = self.errands(view, aim)
        targets[view.is_holder] = pitch.off  # No move leads towards `off`, so the holder stays.
        targets[:, KEEPER], errands[:, KEEPER] = pitch.own_goal, KEEPER_HOME
        moves = routes.towards(targets, view.own)  # [N, slot, 16]
        moves += errands.repeat(16).reshape(moves.shape)

        runners = np.where(self.runners(view, aim), view.own, pitch.off)
        runners[:, KEEPER] = pitch.off
        runs = routes.runs(aim, view.ball, runners)
        runs += view.skill(Skill.SHOT).repeat(16).reshape(runs.shape)
        np.maximum(moves, runs, out=moves)

        if view.off_ball_fouls.any():  # It is then a foul to land on an opponent away from the ball.
            landing = pitch.landing.take(view.own, axis=0)
            moves *= ~view.opponent_on(landing) | (landing == view.ball[:, None, None])
        if view.row_tackles.any():
            self._row_tackles(view, moves)
        # The actions are ordered by step or jump, then by slot, and then by direction.
        priorities[:, MOVES].reshape(-1, 2, SLOTS, 8)[:] = moves.reshape(-1, SLOTS, 2, 8).swapaxes(1, 2)

    def _row_tackles(self, view: V, moves: Ints) -> None:
        """Raise the priority in `moves` [N, 11, 16] of a jump along an unbroken row to the ball, above any tackle's."""
        ray = self.pitch.ray.take(view.ball, axis=0)  # [N, direction, distance]: the points in line with the ball
        mates = view.mate_on(ray)
        in_row = np.logical_and.accumulate((mates != NOBODY) | view.opponent_on(ray), axis=2)
        in_row &= (mates > KEEPER) & (~view.has_ball & view.row_tackles)[:, None, None]
        rows, directions, along = in_row[:, :, 2:].nonzero()  # Nearer pieces have a plain step or jump.
        jumps_back = 8 + (directions + 4) % 8
        moves[rows, mates[rows, directions, along + 2], jumps_back] = ATTEMPT - 16

    def _passes_and_carries(self, view: V, aim: Ints, priorities: Ints) -> None:
        """Fill in the priorities of passes, which favour a good shooter, and of carries, which no keeper makes."""
        outlets = self.routes.outlets.take(view.ball, axis=0)
        mates, marked = view.mate_on(outlets), view.opponent_on(outlets)
        passes, carries, barges = self.routes.plays(aim, view.ball, view.shared)
        passes += view.skill(Skill.SHOT).take(mates + SLOTS * view.rows[:, None])
        onside = self.routes.not_forward.take(view.ball, axis=0) | view.may_pass_forward[:, None]
        priorities[:, PASSES.start : Action.LONG_PASS + 1] = passes * ((mates > KEEPER) & ~marked & onside)
        priorities[:, CARRIES] = (np.where(marked, barges, carries) * (view.holder > KEEPER)[:, None])[:, :8]

    def _attempts(self, view: V, priorities: Ints) -> None:
        """Fill in the priorities of shots, headers and crosses, by how many faces of the keeper's die they beat."""
        pitch = self.pitch
        loss = pitch.shot_loss.take(view.ball)
        last_play = (view.read("minute") % view.read("half_length") == 0) & (view.points == 0)
        enough = np.where(last_play | (loss == SHOT_LOSS), 1, GOOD_SHOT)  # Any shot will do if no better can come.
        for action, skill in (Action.SHOOT, Skill.SHOT), (Action.HEADER, Skill.HEADER):
            if view.masks[:, action].any():
                faces = view.scoring_faces(view.points + view.holder_skill(skill) - loss)
                priorities[:, action] = (ATTEMPT + faces) * (faces >= enough)

        if view.masks[view.in_corner, PICKS].any():
            totals = view.skill(Skill.HEADER) - pitch.shot_loss.take(view.own)
            faces = view.scoring_faces(totals.T + view.points + view.holder_skill(Skill.CROSS)).T
            wanted = (faces > 0) & ~view.opponent_on(view.own)
            priorities[:, PICKS] = (np.where(faces >= GOOD_SHOT, PASS + 64, ATTEMPT) + faces) * wanted

    def _restarts(self, view: V, aim: Ints, priorities: Ints) -> None:
        """Fill in the priorities of goal kicks, takers and substitutions.

        A goal kick goes to the free piece nearest the aim. A kick-off is a plain chase, and either corner will do.
        """
        phase = view.read("phase")
        if len(rows := (phase == Phase.GOAL_KICK.value).nonzero()[0]):
            nearness = TIER - self.routes.to_aim[aim[rows, None], view.own[rows]]
            priorities[rows, PICKS] = PASS * ~view.opponent_on(view.own)[rows] + nearness
        if len(rows := (phase == Phase.TAKER.value).nonzero()[0]):
            skill = np.where(view.read("restart")[rows] == Restart.PENALTY, Skill.PENALTY, Skill.FREE_KICK)
            priorities[rows, PICKS] = END + view.ratings[rows, OWN, :SLOTS, skill]
            priorities[rows, Action.PICK + KEEPER] = NEVER

        # The best reserve replaces an injured piece. The only tactical change is a keeper for a side without one.
        injury = phase == Phase.INJURY.value
        if len(rows := (injury | (view.own[:, KEEPER] == self.pitch.off)).nonzero()[0]):
            ability = view.ratings[rows, OWN][:, :, [Skill.SHOT, Skill.TACKLE, Skill.SAVE]].sum(axis=2)
            needed = injury[rows, None] | (view.read("bench")[rows, OWN] == Reserve.KEEPER)
            changes = (ERRAND + ability[:, None, SLOTS:] - ability[:, :SLOTS, None]) * needed[:, None]
            priorities[rows, SUBSTITUTES] = changes.reshape(-1, SLOTS * BENCH)


class Heuristic(ScriptedAgent[View]):
    """`heuristic`: it relays the ball towards goal along its team-mates."""

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        super().__init__(game, seed)
        self._compiled = None
        if game.backend == "numba" and type(self) is Heuristic:  # A subclass has priorities of its own.
            from .compiled_heuristic import CompiledHeuristic

            self._compiled = CompiledHeuristic(cast(Football, game), self.routes)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal action [N] of the highest priority, by compiled code on the numba back end."""
        if self._compiled:
            return self._compiled.choose(observations, masks, keys)
        return super().choose(observations, masks, keys)

    def play_turns(self, matches: Matches, rows: Ints) -> bool:
        """Play whole turns in `rows` as `Player.play_turns` describes, if it and the matches are both compiled."""
        return self._compiled is not None and self._compiled.play_turns(matches, rows)

    def look(self, observations: Floats, masks: Bools) -> View:
        """Read the observations into a plain `View`."""
        return View(self.pitch, observations, masks)
