"""Attempts on goal, and saves: shots, headers, crosses and penalties.

An attempt's total is the turn's points left, plus the footballer's skill, less 2 for each line to the goal. The keeper
answers it with a die and his skill `save`. Each attempt returns the next stage.
"""

from ...core.arrays import Array, Ints
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER
from ..shots import Attempt
from ..squad import Skill
from ..state import OTHER, OWN, Restart
from .events import Kind, add_score, shown, tell
from .passes import play_ball
from .stage import CLOCK, DUEL
from .state import holder, own_rating, roll


@inlined
def total(pitch: Struct, match: Struct, skill: int) -> int:
    """Return the total of an attempt in which the piece on the ball uses this `Skill` (F6, F12)."""
    return match.points + own_rating(match, holder(match), skill) - pitch.shot_loss[match.ball]


@inlined
def cross_total(pitch: Struct, match: Struct, receiver: int) -> int:
    """Return the total of a cross to the own slot `receiver`.

    It is the points left, plus the crosser's `cross` and the receiver's `header`, less 2 for each line from the
    receiver to the goal.
    """
    power = match.points + own_rating(match, holder(match), Skill.CROSS) + own_rating(match, receiver, Skill.HEADER)
    return power - pitch.shot_loss[match.pieces[OWN, receiver]]


@inlined
def cross(pitch: Struct, match: Struct, dice: Ints, log: Array, receiver: int) -> int:
    """Cross to the own slot `receiver`, who heads at once. If he shares his point, a heading duel follows (F13)."""
    power = cross_total(pitch, match, receiver)
    play_ball(pitch, match, log, Kind.CROSS, match.pieces[OWN, receiver], 0)
    match.in_air = True
    return DUEL if match.locked else attempt(pitch, match, dice, log, Attempt.HEADER, power)


@inlined
def penalty(pitch: Struct, match: Struct, dice: Ints, log: Array) -> int:
    """Take the penalty. The taker adds a die to his total, and then the keeper rolls (F20). It takes no time (F9)."""
    power = roll(match, dice) + total(pitch, match, Skill.PENALTY)
    return attempt(pitch, match, dice, log, Attempt.PENALTY, power)


@inlined
def attempt(pitch: Struct, match: Struct, dice: Ints, log: Array, how: int, power: int) -> int:
    """Roll for the keeper against an attempt, and award a goal, a corner or a goal kick.

    `how` is the kind of `Attempt`, and `power` is its total. The keeper saves with a six, or if his die and `save`
    reach the total. F14: if they just equal it, it is a corner, also with a six.
    """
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
