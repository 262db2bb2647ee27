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


def set_up(context: Context, games: Ints) -> None:
    """Place pieces and ball for the restart of the side to move, or ask it how."""
    for kind, chosen in _by_restart(context.state, games):
        _SET_UP[kind](context, chosen)


def restart(context: Context, games: Ints) -> None:
    """Begin a turn, which takes a minute (F9) and has a die's points. A penalty is no turn."""
    state = context.state
    kinds = state.restart[games]
    dead_ball = np.count_nonzero(kinds)
    if dead_ball and (penalties := kinds == Restart.PENALTY.value).any():
        penalty(context, games[penalties])
        games, kinds = games[~penalties], kinds[~penalties]

    die = roll(state, games)
    state.points[games] = die
    state.minute[games] += 1
    state.phase[games] = Phase.PLAY.value
    if context.rules.advanced:
        state.offside_line[games] = offside_line(context.pitch, state, games)
    if dead_ball:
        for kind, chosen in _by_restart(state, games):
            if kind in _BEGIN:
                _BEGIN[kind](context.pitch, state, chosen)
        state.restart[games] = Restart.NONE.value
    if context.events is not None:
        context.tell("turn", games, minute=state.minute[games], restart=kinds, die=die, points=state.points[games])


def legal_takers(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K, 11] any piece at all."""
    playing: Bools = state.pieces[games, OWN] != pitch.off
    return playing


def pick_taker(context: Context, games: Ints, actions: Ints) -> None:
    """The picked piece goes to the ball, and changes places with an own piece that is there."""
    state, takers = context.state, SLOT[actions]
    there = holders(state, games)
    swap = there != NOBODY
    state.pieces[games[swap], OWN, there[swap]] = state.pieces[games[swap], OWN, takers[swap]]
    put_taker(context.pitch, state, games, takers, state.ball[games])
    _taker_ready(context, games)


def corner(context: Context, games: Ints, actions: Ints) -> None:
    """The shooter goes out to take it. F14: an ordinary turn follows."""
    corners = context.pitch.corners.take(actions - Action.CORNER.value)
    put_taker(context.pitch, context.state, games, holders(context.state, games), corners)
    _placed(context, games)


def _by_restart(state: FootballState, games: Ints) -> list[tuple[int, Ints]]:
    kinds = state.restart[games]
    return [(kind, games[kinds == kind]) for kind in np.bincount(kinds).nonzero()[0].tolist()]


def _line_up(context: Context, games: Ints) -> None:
    state, pitch = context.state, context.pitch
    state.pieces[games] = np.where(state.pieces.take(games, axis=0) == pitch.off, pitch.off, pitch.start)
    state.ball[games] = pitch.centre
    state.on_ball[games] = NOBODY
    _placed(context, games)


def _ball_to_keeper(context: Context, games: Ints) -> None:
    put_ball(context.state, games, np.full(len(games), context.pitch.own_goal))
    _placed(context, games)


def _ask_corner(context: Context, games: Ints) -> None:
    context.state.phase[games] = Phase.CORNER.value


def _find_taker(context: Context, games: Ints) -> None:
    """The piece that was given the kick takes it. The side picks one after offside, or if that piece has left (F15)."""
    state = context.state
    picks = (state.phase[games] == Phase.TAKER.value) | (holders(state, games) == NOBODY)
    state.phase[games[picks]] = Phase.TAKER.value
    _taker_ready(context, games[~picks])


def _taker_ready(context: Context, games: Ints) -> None:
    state = context.state
    if len(penalties := games[state.restart[games] == Restart.PENALTY.value]):
        clear_box(context.pitch, state, penalties)
        context.tell("penalty", penalties, slot=holders(state, penalties))
    _placed(context, games)


def _placed(context: Context, games: Ints) -> None:
    context.send(games, Stage.SUBSTITUTIONS if context.rules.advanced else Stage.RESTART)


def _begin_kick_off(pitch: Pitch, state: FootballState, games: Ints) -> None:
    """F7: a striker must step to the centre, if one is left."""
    strikers = state.pieces.take(games, axis=0)[:, OWN, STRIKERS[0] :]
    state.phase[games[(strikers != pitch.off).any(axis=1)]] = Phase.KICK_OFF.value


def _begin_goal_kick(pitch: Pitch, state: FootballState, games: Ints) -> None:
    """F7: the keeper must kick, if a team-mate is within reach."""
    state.points[games] += own_ratings(state, games, holders(state, games))[:, Skill.DISTRIBUTION]
    state.phase[games[legal_goal_kicks(pitch, state, games).any(axis=1)]] = Phase.GOAL_KICK.value


def _begin_free_kick(pitch: Pitch, state: FootballState, games: Ints) -> None:
    state.points[games] += own_ratings(state, games, holders(state, games))[:, Skill.FREE_KICK]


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
