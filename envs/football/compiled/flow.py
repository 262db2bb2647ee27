"""One step of one match: its action is played, and then all that follows from it up to the next decision."""

from ...core.arrays import Array, Ints
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import BENCH_PLACE, DIRECTION, KIND, SLOT, Action
from ..shots import Attempt
from ..squad import Skill
from ..state import Phase, Restart
from .clock import clock
from .duel import duel, end_turn
from .moves import move
from .passes import carry, goal_kick, long_pass, short_pass
from .restarts import begin_turn, corner, pick_taker, set_up
from .shots import attempt, cross, penalty, total
from .stage import CLOCK, DECISION, DUEL, INJURIES, NEXT_SIDE, SET_UP, SUBSTITUTIONS
from .substitutions import ask_next_side, ask_side_to_move, injuries, substitute


@inlined
def play(pitch: Struct, match: Struct, dice: Ints, log: Array, action: int) -> None:
    """Play a legal `action` in a match that has not ended, and go on until a player must decide or the match ends."""
    stage = act(pitch, match, dice, log, action)
    while stage != DECISION:
        stage = go_on(pitch, match, dice, log, stage)


@inlined
def act(pitch: Struct, match: Struct, dice: Ints, log: Array, action: int) -> int:
    """Carry out the action itself, and return the stage that follows it, or DECISION if there is none."""
    kind, slot, direction = KIND[action], SLOT[action], DIRECTION[action]
    if kind == Action.STEP or kind == Action.JUMP:
        move(pitch, match, log, slot, direction, kind == Action.JUMP)
    elif kind == Action.END:
        return end_turn(match) if match.phase == Phase.PLAY else NEXT_SIDE
    elif kind == Action.CARRY:
        carry(pitch, match, log, direction)
    elif kind == Action.SHORT_PASS:
        return short_pass(pitch, match, log, direction)
    elif kind == Action.LONG_PASS:
        return long_pass(pitch, match, log)
    elif kind == Action.SHOOT:
        return attempt(pitch, match, dice, log, Attempt.SHOT, total(pitch, match, Skill.SHOT))
    elif kind == Action.HEADER:
        return attempt(pitch, match, dice, log, Attempt.HEADER, total(pitch, match, Skill.HEADER))
    elif kind == Action.CORNER:
        return corner(pitch, match, action - Action.CORNER.value)
    elif kind == Action.SUBSTITUTE:
        substitute(pitch, match, log, slot, BENCH_PLACE[action])
        return INJURIES if match.phase == Phase.INJURY else SUBSTITUTIONS
    elif match.phase == Phase.GOAL_KICK:  # only PICK is left, and the phase says what the picked piece does
        goal_kick(pitch, match, log, slot)
    elif match.phase == Phase.TAKER:
        return pick_taker(pitch, match, log, slot)
    else:
        return cross(pitch, match, dice, log, slot)
    return DECISION


@inlined
def go_on(pitch: Struct, match: Struct, dice: Ints, log: Array, stage: int) -> int:
    """Run one of the stages between two turns, and return the next, or DECISION. F17 gives their order."""
    if stage == DUEL:
        return duel(pitch, match, dice, log)
    if stage == INJURIES:
        return injuries(pitch, match, log)
    if stage == CLOCK:
        return clock(pitch, match, log)
    if stage == SET_UP:
        return set_up(pitch, match, log)
    if stage == SUBSTITUTIONS:
        return ask_side_to_move(pitch, match)
    if stage == NEXT_SIDE:
        return ask_next_side(pitch, match)
    if match.restart == Restart.PENALTY:  # the only stage left is RESTART
        return penalty(pitch, match, dice, log)
    return begin_turn(pitch, match, dice, log)
