"""Attempts on goal, and saves: shots, headers, crosses and penalties."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Bools, Floats, Ints
from .actions import KEEPER, SLOT, SLOTS
from .context import Context, Stage
from .dice import roll
from .passes import play_ball
from .pitch import Pitch
from .squad import Skill
from .state import OTHER, OWN, FootballState, Restart, holders, own_ratings

MIN_TOTAL = 1  # F6, F13


class Attempt(IntEnum):
    SHOT = 0
    HEADER = 1
    PENALTY = 2


def is_goal(total: Any, save: Any, die: Any) -> Any:
    """The keeper saves with a six, or if die + `save` reaches the total. A die of 0 is a keeper who is away.

    It takes numbers or arrays.
    """
    return (die == 0) | ((die < 6) & (die + save < total))


_FACES = is_goal(np.arange(7)[:, None], 0, np.arange(1, 7)).sum(axis=1)  # by the total less `save`


def scoring_faces(total: ArrayLike, save: ArrayLike, keeper_home: ArrayLike = True) -> Ints:
    """`goal_chance` in sixths: how many faces of the keeper's die would let the attempt in."""
    total = np.asarray(total)
    margin = (total - np.asarray(save)).astype(np.intp)
    return np.where(keeper_home, _FACES.take(margin, mode="clip"), 6 * (total >= MIN_TOTAL))


def goal_chance(total: ArrayLike, save: ArrayLike, keeper_home: ArrayLike = True) -> Floats:
    """The chance that an attempt with this total scores against a keeper's `save` rating. Broadcasts.

    `keeper_home` is whether the keeper is on the keeper point. A total too low to be allowed has no chance.
    """
    return np.asarray(scoring_faces(total, save, keeper_home) / 6, np.float32)


def totals(pitch: Pitch, state: FootballState, games: Ints) -> Ints:
    """[K, 8] for each rating of the piece on the ball: points left + the rating - 2 a line to the goal."""
    left = state.points[games] - pitch.shot_loss.take(state.ball[games])
    total: Ints = own_ratings(state, games, holders(state, games)) + left[:, None]
    return total


def cross_totals(pitch: Pitch, state: FootballState, games: Ints) -> Ints:
    """[K, 11] for each receiver: points left + the crosser's `cross` + his own `header` - 2 a line to the goal."""
    power = state.points[games] + own_ratings(state, games, holders(state, games))[:, Skill.CROSS]
    own = state.pieces[games, OWN]
    total: Ints = power[:, None] + state.ratings[games, OWN, :SLOTS, Skill.HEADER] - pitch.shot_loss.take(own)
    return total


def legal_crosses(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K, 11] for games where the ball may be played from a corner point. F13: to any point of the box."""
    legal: Bools = pitch.in_box.take(state.pieces[games, OWN]) & (cross_totals(pitch, state, games) >= MIN_TOTAL)
    return legal


def shoot(context: Context, games: Ints, actions: Ints) -> None:
    _attempt(context, games, totals(context.pitch, context.state, games)[:, Skill.SHOT], Attempt.SHOT)


def header(context: Context, games: Ints, actions: Ints) -> None:
    """Straight after a long pass. F12: it loses two a line, as a shot does."""
    _attempt(context, games, totals(context.pitch, context.state, games)[:, Skill.HEADER], Attempt.HEADER)


def cross(context: Context, games: Ints, actions: Ints) -> None:
    """The receiver heads at once. F13: if he shares his point, the turn ends in a heading duel instead."""
    state, receivers = context.state, SLOT[actions]
    total = cross_totals(context.pitch, state, games)[np.arange(len(games)), receivers]
    play_ball(context, "cross", games, state.pieces[games, OWN, receivers], in_air=True)
    marked = state.locked[games]
    _attempt(context, context.divert(games, marked, Stage.DUEL), total[~marked], Attempt.HEADER)


def penalty(context: Context, games: Ints) -> None:
    """F20: the taker rolls, and then the keeper. F9: it takes no time."""
    total = roll(context.state, games) + totals(context.pitch, context.state, games)[:, Skill.PENALTY]
    _attempt(context, games, total, Attempt.PENALTY)


def _attempt(context: Context, games: Ints, total: Ints, attempt: Attempt) -> None:
    """The keeper rolls to save. F14: to equal the total gives a corner, also with a six."""
    state = context.state
    home = state.pieces[games, OTHER, KEEPER] == context.pitch.goal
    die = np.zeros(len(games), np.intp)
    die[home] = roll(state, games[home])  # F20: a keeper who is off the keeper point does not roll
    save = state.ratings[games, OTHER, KEEPER, Skill.SAVE]
    goal = is_goal(total, save, die)
    corner = home & (die + save == total) & context.rules.advanced

    shooters = state.to_move[games]
    state.score[games, shooters] += goal
    state.restart[games] = np.where(goal, Restart.KICK_OFF, np.where(corner, Restart.CORNER, Restart.GOAL_KICK))
    state.restarter[games] = shooters ^ ~corner
    context.send(games, Stage.CLOCK)

    if context.events is not None:
        slots, origins, saved = holders(state, games), state.ball[games], ~goal & ~corner
        how = np.full(len(games), attempt.value)
        context.tell("shot", games, slot=slots, origin=origins, attempt=how, total=total, die=die, save=save)
        context.tell("goal", games[goal], slot=slots[goal], score=state.score[games[goal]])
        context.tell("save", games[saved], OTHER, slot=np.full(np.count_nonzero(saved), KEEPER))
        context.tell("corner", games[corner], slot=slots[corner])
