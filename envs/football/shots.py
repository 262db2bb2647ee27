"""Attempts on goal, and saves: shots, headers, crosses and penalties.

An attempt's total is the turn's points left, plus the footballer's skill, less 2 for each line to the goal. The keeper
answers it with a die and his skill `save`.
"""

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

MIN_TOTAL = 1  # an attempt with a lower total is not allowed (F6, F13)


class Attempt(IntEnum):
    """The kinds of attempt, as the event `shot` gives them. A cross ends in a header."""

    SHOT = 0
    HEADER = 1
    PENALTY = 2


def is_goal(total: Any, save: Any, die: Any) -> Any:
    """Return whether an attempt with this `total` scores. It takes numbers, or arrays that broadcast.

    The keeper saves with a six, or if `die + save` reaches the total. A `die` of 0 stands for a keeper who is away from
    his goal.
    """
    return (die == 0) | ((die < 6) & (die + save < total))


# How many faces of the keeper's die let an attempt in, when its total exceeds `save` by 0 to 6.
_FACES = is_goal(total=np.arange(7)[:, None], save=0, die=np.arange(1, 7)).sum(axis=1)


def scoring_faces(total: ArrayLike, save: ArrayLike, keeper_home: ArrayLike = True) -> Ints:
    """Return how many of the six faces of the keeper's die let the attempt in. This is `goal_chance` in sixths."""
    total = np.asarray(total)
    margin = (total - np.asarray(save)).astype(np.intp)
    return np.where(keeper_home, _FACES.take(margin, mode="clip"), 6 * (total >= MIN_TOTAL))


def goal_chance(total: ArrayLike, save: ArrayLike, keeper_home: ArrayLike = True) -> Floats:
    """Return the probability that an attempt with this `total` scores against a keeper with the skill `save`.

    `keeper_home` says whether he stands on the keeper point. The arguments broadcast. A total that is too low to be
    allowed gives 0.
    """
    return np.asarray(scoring_faces(total, save, keeper_home) / 6, np.float32)


def totals(pitch: Pitch, state: FootballState, rows: Ints) -> Ints:
    """Return the total [K, 8] of an attempt by the piece on the ball, for each `Skill` that it could use."""
    left = state.points[rows] - pitch.shot_loss.take(state.ball[rows])
    total: Ints = own_ratings(state, rows, holders(state, rows)) + left[:, None]
    return total


def cross_totals(pitch: Pitch, state: FootballState, rows: Ints) -> Ints:
    """Return the total [K, 11] of a cross to each own slot.

    It is the points left, plus the crosser's `cross` and the receiver's `header`, less 2 for each line from the
    receiver to the goal.
    """
    power = state.points[rows] + own_ratings(state, rows, holders(state, rows))[:, Skill.CROSS]
    own = state.pieces[rows, OWN]
    total: Ints = power[:, None] + state.ratings[rows, OWN, :SLOTS, Skill.HEADER] - pitch.shot_loss.take(own)
    return total


def legal_crosses(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return which own slots [K, 11] may be crossed to, in matches where the ball may be played from a corner.

    F13: the receiver may stand anywhere in the box.
    """
    legal: Bools = pitch.in_box.take(state.pieces[rows, OWN]) & (cross_totals(pitch, state, rows) >= MIN_TOTAL)
    return legal


def shoot(context: Context, rows: Ints, actions: Ints) -> None:
    """Shoot at goal, which ends the turn."""
    _attempt(context, rows, totals(context.pitch, context.state, rows)[:, Skill.SHOT], Attempt.SHOT)


def header(context: Context, rows: Ints, actions: Ints) -> None:
    """Head at goal, straight after a long pass. It loses 2 for each line, as a shot does (F12)."""
    _attempt(context, rows, totals(context.pitch, context.state, rows)[:, Skill.HEADER], Attempt.HEADER)


def cross(context: Context, rows: Ints, actions: Ints) -> None:
    """Cross to the picked piece, who heads at once. If he shares his point, a heading duel follows instead (F13)."""
    state, receivers = context.state, SLOT[actions]
    total = cross_totals(context.pitch, state, rows)[np.arange(len(rows)), receivers]
    play_ball(context, "cross", rows, state.pieces[rows, OWN, receivers], in_air=True)
    marked = state.locked[rows]
    unmarked_rows = context.divert(rows, marked, Stage.DUEL)
    _attempt(context, unmarked_rows, total[~marked], Attempt.HEADER)


def penalty(context: Context, rows: Ints) -> None:
    """Take the penalty. The taker adds a die to his total, and then the keeper rolls (F20). It takes no time (F9)."""
    total = roll(context.state, rows) + totals(context.pitch, context.state, rows)[:, Skill.PENALTY]
    _attempt(context, rows, total, Attempt.PENALTY)


def _attempt(context: Context, rows: Ints, total: Ints, attempt: Attempt) -> None:
    """Roll for the keeper against `total` [K], and award a goal, a corner or a goal kick.

    F14: if the keeper's die and `save` just equal the total it is a corner, also with a six.
    """
    state = context.state
    home = state.pieces[rows, OTHER, KEEPER] == context.pitch.goal
    die = np.zeros(len(rows), np.intp)
    die[home] = roll(state, rows[home])  # F20: a keeper who is off the keeper point does not roll
    save = state.ratings[rows, OTHER, KEEPER, Skill.SAVE]
    goal = is_goal(total, save, die)
    corner = home & (die + save == total) & context.rules.advanced

    shooters = state.to_move[rows]
    state.score[rows, shooters] += goal
    state.restart[rows] = np.where(goal, Restart.KICK_OFF, np.where(corner, Restart.CORNER, Restart.GOAL_KICK))
    state.restarter[rows] = shooters ^ ~corner  # the other player, unless it is a corner
    context.send(rows, Stage.CLOCK)

    if context.events is not None:
        slots, origins, saved = holders(state, rows), state.ball[rows], ~goal & ~corner
        how = np.full(len(rows), attempt.value)
        context.tell("shot", rows, slot=slots, origin=origins, attempt=how, total=total, die=die, save=save)
        context.tell("goal", rows[goal], slot=slots[goal], score=state.score[rows[goal]])
        context.tell("save", rows[saved], OTHER, slot=np.full(np.count_nonzero(saved), KEEPER))
        context.tell("corner", rows[corner], slot=slots[corner])
