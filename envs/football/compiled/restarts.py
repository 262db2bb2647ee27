"""Dead balls (kick-off, goal kick, free kick, corner and penalty), and the roll that begins every turn."""

from ...core.arrays import Array, Ints
from ...core.compiled.log import note
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import SLOTS, STRIKERS
from ..squad import Skill
from ..state import NOBODY, OWN, Phase, Restart
from .events import Kind, tell
from .offside import offside_line
from .passes import may_receive_goal_kick
from .placing import clear_box, put_taker
from .stage import DECISION, SUBSTITUTIONS
from .state import holder, own_rating, put_ball, roll


@inlined
def set_up(pitch: Struct, match: Struct, log: Array) -> int:
    """Place the pieces and the ball for the mover's restart, or ask the mover how. Return the next stage."""
    if match.restart == Restart.KICK_OFF:
        line_up(pitch, match)
    elif match.restart == Restart.GOAL_KICK:
        put_ball(match, pitch.own_goal)
    elif match.restart == Restart.CORNER:
        match.phase = Phase.CORNER
        return DECISION
    elif match.phase == Phase.TAKER or holder(match) == NOBODY:
        match.phase = Phase.TAKER  # after offside, or if the piece that was given the kick has left (F15)
        return DECISION
    elif match.restart == Restart.PENALTY:
        set_up_penalty(pitch, match, log)
    return SUBSTITUTIONS


@inlined
def line_up(pitch: Struct, match: Struct) -> None:
    """Put the pieces that are still playing on their starting points, and the ball in the centre."""
    for side in range(2):
        for slot in range(SLOTS):
            if match.pieces[side, slot] != pitch.off:
                match.pieces[side, slot] = pitch.start[side, slot]
    put_ball(match, pitch.centre)


@inlined
def set_up_penalty(pitch: Struct, match: Struct, log: Array) -> None:
    """Clear the box for a penalty by the piece on the ball, and log it."""
    clear_box(pitch, match)
    tell(match, log, Kind.PENALTY, OWN, holder(match))


@inlined
def pick_taker(pitch: Struct, match: Struct, log: Array, taker: int) -> int:
    """Bring the own slot `taker` to the ball, and return the next stage. He changes places with a team-mate there."""
    if holder(match) != NOBODY:
        match.pieces[OWN, holder(match)] = match.pieces[OWN, taker]
    put_taker(pitch, match, taker, match.ball)
    if match.restart == Restart.PENALTY:
        set_up_penalty(pitch, match, log)
    return SUBSTITUTIONS


@inlined
def corner(pitch: Struct, match: Struct, which: int) -> int:
    """Send the shooter and the ball to the left corner (`which` is 0) or the right (1), and return the next stage.

    An ordinary turn follows (F14).
    """
    put_taker(pitch, match, holder(match), pitch.corners[which])
    return SUBSTITUTIONS


@inlined
def begin_turn(pitch: Struct, match: Struct, dice: Ints, log: Array) -> int:
    """Begin a turn, which takes a minute (F9), and return DECISION.

    Its points are one die, plus the kicker's skill after a goal kick or a free kick has been awarded.
    """
    match.points = die = roll(match, dice)
    match.minute += 1
    match.phase = Phase.PLAY
    if pitch.advanced:
        match.offside_line = offside_line(pitch, match)

    if match.restart == Restart.KICK_OFF:  # F7: a striker must step to the centre, if one is left
        for slot in STRIKERS:
            if match.pieces[OWN, slot] != pitch.off:
                match.phase = Phase.KICK_OFF
    elif match.restart == Restart.GOAL_KICK:  # F7: the keeper must kick, if a team-mate is within reach
        match.points += own_rating(match, holder(match), Skill.DISTRIBUTION)
        for slot in range(SLOTS):
            if may_receive_goal_kick(pitch, match, slot):
                match.phase = Phase.GOAL_KICK
    elif match.restart == Restart.FREE_KICK:
        match.points += own_rating(match, holder(match), Skill.FREE_KICK)

    event = note(log, Kind.TURN, match.to_move)
    event.minute, event.restart, event.die, event.points = match.minute, match.restart, die, match.points
    match.restart = Restart.NONE
    return DECISION
