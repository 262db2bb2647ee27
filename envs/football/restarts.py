"""Dead balls (kick-off, goal kick, free kick, corner and penalty), and the roll that begins every turn."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import SLOT, STRIKERS, Action
from .context import Context, Stage
from .dice import roll
from .offside import offside_line
from .passes import legal_goal_kicks
from .pitch import Pitch
from .placing import clear_box, put_taker
from .shots import penalty
from .squad import Skill
from .state import NOBODY, OWN, FootballState, Phase, Restart, holders, own_ratings, put_ball


def set_up(context: Context, rows: Ints) -> None:
    """Place the pieces and the ball for the restart of the side to move, or ask that side how it wants them."""
    for kind, chosen in _by_restart(context.state, rows):
        _SET_UP[kind](context, chosen)


def restart(context: Context, rows: Ints) -> None:
    """Begin a turn, which takes a minute (F9) and gets a die's points, or take the penalty, which is no turn."""
    state = context.state
    kinds = state.restart[rows]
    any_dead_ball = np.count_nonzero(kinds)  # Restart.NONE is 0
    if any_dead_ball and (penalties := kinds == Restart.PENALTY.value).any():
        penalty(context, rows[penalties])
        rows, kinds = rows[~penalties], kinds[~penalties]

    die = roll(state, rows)
    state.points[rows] = die
    state.minute[rows] += 1
    state.phase[rows] = Phase.PLAY.value
    if context.rules.advanced:
        state.offside_line[rows] = offside_line(context.pitch, state, rows)
    if any_dead_ball:
        for kind, chosen in _by_restart(state, rows):
            if kind in _BEGIN:
                _BEGIN[kind](context.pitch, state, chosen)
        state.restart[rows] = Restart.NONE.value
    if context.events is not None:
        context.tell("turn", rows, minute=state.minute[rows], restart=kinds, die=die, points=state.points[rows])


def legal_takers(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return which own slots [K, 11] may take a free kick or a penalty. Any piece on the board may."""
    playing: Bools = state.pieces[rows, OWN] != pitch.off
    return playing


def pick_taker(context: Context, rows: Ints, actions: Ints) -> None:
    """Bring the picked piece to the ball. If an own piece stands there, the two change places."""
    state, takers = context.state, SLOT[actions]
    there = holders(state, rows)
    swap = there != NOBODY
    state.pieces[rows[swap], OWN, there[swap]] = state.pieces[rows[swap], OWN, takers[swap]]
    put_taker(context.pitch, state, rows, takers, state.ball[rows])
    _taker_ready(context, rows)


def corner(context: Context, rows: Ints, actions: Ints) -> None:
    """Send the shooter and the ball to the chosen corner. An ordinary turn follows (F14)."""
    corners = context.pitch.corners.take(actions - Action.CORNER.value)
    put_taker(context.pitch, context.state, rows, holders(context.state, rows), corners)
    _placed(context, rows)


def _by_restart(state: FootballState, rows: Ints) -> list[tuple[int, Ints]]:
    """Group `rows` by the restart to come, and return each `Restart` that occurs with its rows."""
    kinds = state.restart[rows]
    return [(kind, rows[kinds == kind]) for kind in np.bincount(kinds).nonzero()[0].tolist()]


def _line_up(context: Context, rows: Ints) -> None:
    """Put the pieces that are still playing on their starting points, and the ball in the centre."""
    state, pitch = context.state, context.pitch
    state.pieces[rows] = np.where(state.pieces.take(rows, axis=0) == pitch.off, pitch.off, pitch.start)
    state.ball[rows] = pitch.centre
    state.on_ball[rows] = NOBODY
    _placed(context, rows)


def _ball_to_keeper(context: Context, rows: Ints) -> None:
    put_ball(context.state, rows, np.full(len(rows), context.pitch.own_goal))
    _placed(context, rows)


def _ask_corner(context: Context, rows: Ints) -> None:
    context.state.phase[rows] = Phase.CORNER.value


def _find_taker(context: Context, rows: Ints) -> None:
    """Let the piece that was given the kick take it. After offside, or if it has left, the side picks one (F15)."""
    state = context.state
    picks = (state.phase[rows] == Phase.TAKER.value) | (holders(state, rows) == NOBODY)
    state.phase[rows[picks]] = Phase.TAKER.value
    _taker_ready(context, rows[~picks])


def _taker_ready(context: Context, rows: Ints) -> None:
    """Finish placing a free kick or a penalty whose taker is on the ball."""
    state = context.state
    if len(penalties := rows[state.restart[rows] == Restart.PENALTY.value]):
        clear_box(context.pitch, state, penalties)
        context.tell("penalty", penalties, slot=holders(state, penalties))
    _placed(context, rows)


def _placed(context: Context, rows: Ints) -> None:
    """Go on from a restart that has been placed. Only the advanced rules have substitutions."""
    context.send(rows, Stage.SUBSTITUTIONS if context.rules.advanced else Stage.RESTART)


def _begin_kick_off(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Make the first play a striker's step to the centre, if a striker is left (F7)."""
    strikers = state.pieces.take(rows, axis=0)[:, OWN, STRIKERS[0] :]
    state.phase[rows[(strikers != pitch.off).any(axis=1)]] = Phase.KICK_OFF.value


def _begin_goal_kick(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Add the keeper's `distribution` to the points, and make him kick if a team-mate is within reach (F7)."""
    state.points[rows] += own_ratings(state, rows, holders(state, rows))[:, Skill.DISTRIBUTION]
    state.phase[rows[legal_goal_kicks(pitch, state, rows).any(axis=1)]] = Phase.GOAL_KICK.value


def _begin_free_kick(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Add the taker's `free_kick` to the points."""
    state.points[rows] += own_ratings(state, rows, holders(state, rows))[:, Skill.FREE_KICK]


# For each kind of restart: how it is placed, and what it adds to the beginning of an ordinary turn.
_SET_UP = {
    Restart.KICK_OFF.value: _line_up,
    Restart.GOAL_KICK.value: _ball_to_keeper,
    Restart.FREE_KICK.value: _find_taker,
    Restart.CORNER.value: _ask_corner,
    Restart.PENALTY.value: _find_taker,
}
_BEGIN = {
    Restart.KICK_OFF.value: _begin_kick_off,
    Restart.GOAL_KICK.value: _begin_goal_kick,
    Restart.FREE_KICK.value: _begin_free_kick,
}
