"""Attempts on goal, and saves: shots, headers, crosses and penalties."""

from ...core.arrays import Array, Ints
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER
from ..shots import Attempt
from ..squad import Skill
from ..state import OTHER, OWN, Restart
from .dice import roll
from .events import Kind, add_score, shown, tell
from .passes import play_ball
from .stage import CLOCK, DUEL
from .state import holder, own_rating


@inlined
def total(pitch: Struct, match: Struct, rating: int) -> int:
    """For the piece on the ball: points left + the rating - 2 a line to the goal (F6, F12)."""
    return match.points + own_rating(match, holder(match), rating) - pitch.shot_loss[match.ball]


@inlined
def cross_total(pitch: Struct, match: Struct, receiver: int) -> int:
    """Points left + the crosser's `cross` + the receiver's `header` - 2 a line from him to the goal."""
    power = match.points + own_rating(match, holder(match), Skill.CROSS) + own_rating(match, receiver, Skill.HEADER)
    return power - pitch.shot_loss[match.pieces[OWN, receiver]]


@inlined
def cross(pitch: Struct, match: Struct, dice: Ints, log: Array, receiver: int) -> int:
    """The receiver heads at once. F13: if he shares his point, the turn ends in a heading duel instead."""
    power = cross_total(pitch, match, receiver)
    play_ball(pitch, match, log, Kind.CROSS, match.pieces[OWN, receiver], 0)
    match.in_air = True
    return DUEL if match.locked else attempt(pitch, match, dice, log, Attempt.HEADER, power)


@inlined
def penalty(pitch: Struct, match: Struct, dice: Ints, log: Array) -> int:
    """F20: the taker rolls, and then the keeper. F9: it takes no time."""
    power = roll(match, dice) + total(pitch, match, Skill.PENALTY)
    return attempt(pitch, match, dice, log, Attempt.PENALTY, power)


@inlined
def attempt(pitch: Struct, match: Struct, dice: Ints, log: Array, how: int, power: int) -> int:
    """The keeper saves with a six, or by reaching the total. F14: to equal it gives a corner, also with a six."""
    home = match.pieces[OTHER, KEEPER] == pitch.goal
    die = roll(match, dice) if home else 0  # F20: a keeper who is off the keeper point does not roll
    save, shooter = match.ratings[OTHER, KEEPER, Skill.SAVE.value], holder(match)
    event = tell(match, log, Kind.SHOT, OWN, shooter)
    event.origin, event.attempt = shown(pitch, match, match.ball), how
    event.total, event.die, event.save = power, die, save

    if not home or (die < 6 and die + save < power):
        match.score[match.to_move] += 1
        match.restart, match.restarter = Restart.KICK_OFF, 1 - match.to_move
        add_score(match, tell(match, log, Kind.GOAL, OWN, shooter))
    elif pitch.advanced and die + save == power:
        match.restart, match.restarter = Restart.CORNER, match.to_move
        tell(match, log, Kind.CORNER, OWN, shooter)
    else:
        match.restart, match.restarter = Restart.GOAL_KICK, 1 - match.to_move
        tell(match, log, Kind.SAVE, OTHER, KEEPER)
    return CLOCK
