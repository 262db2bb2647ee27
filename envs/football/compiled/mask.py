"""The mask of one match's legal actions: what each rule allows, laid out by action number."""

from ...core.arrays import Bools
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import ACTION_COUNT, BENCH, SLOTS, STRIKERS, Action
from ..passes import CARRY_COST, STRAY_COST
from ..shots import MIN_TOTAL
from ..squad import Skill
from ..state import NOBODY, OWN, Phase
from .moves import WAYS, legal_moves
from .passes import may_pass_long, may_receive_goal_kick
from .shots import cross_total, total
from .state import holder, slot_at
from .substitutions import may_replace, may_substitute

# The first action of each kind, as a plain number.
_END, _STEP, _, _CARRY, _SHORT_PASS, _LONG_PASS, _SHOOT, _HEADER, _PICK, _CORNER, _SUBSTITUTE = map(int, Action)
_ACTIONS = int(ACTION_COUNT)


@inlined
def legal(pitch: Struct, match: Struct, mask: Bools) -> None:
    """Fill `mask` [A] with whether each action is legal. A match that has ended has none."""
    for action in range(_ACTIONS):
        mask[action] = False
    if match.done:
        return
    if match.phase != Phase.PLAY:
        legal_choices(pitch, match, mask)
        return
    mask[_END] = True  # F2
    if match.points > 0:
        legal_moves(pitch, match, mask)
    if holder(match) != NOBODY and not match.locked:  # F1, F5
        legal_ball_plays(pitch, match, mask)


@inlined
def legal_ball_plays(pitch: Struct, match: Struct, mask: Bools) -> None:
    """Mark in `mask` [A] the legal plays of the ball, given that the mover has it and may play it.

    They are carries, short passes and shots, and under the advanced rules also headers, long passes and crosses.
    """
    for direction in range(WAYS):
        target = pitch.neighbour[match.ball, direction]
        if target != pitch.off:
            receiver = slot_at(match, OWN, target)
            if receiver == NOBODY:
                mask[_CARRY + direction] = match.points >= CARRY_COST
                mask[_SHORT_PASS + direction] = match.points >= STRAY_COST
            else:
                has_passed = (match.passed >> receiver) & 1  # `passed` has a bit for each slot
                mask[_SHORT_PASS + direction] = not has_passed  # F3
    mask[_SHOOT] = total(pitch, match, Skill.SHOT) >= MIN_TOTAL
    if pitch.advanced:
        mask[_HEADER] = match.may_head and total(pitch, match, Skill.HEADER) >= MIN_TOTAL
        mask[_LONG_PASS] = may_pass_long(pitch, match)
        if pitch.is_corner[match.ball]:  # F13: a cross goes to any point of the box
            for slot in range(SLOTS):
                in_box = pitch.in_box[match.pieces[OWN, slot]]
                mask[_PICK + slot] = bool(in_box) and cross_total(pitch, match, slot) >= MIN_TOTAL


@inlined
def legal_choices(pitch: Struct, match: Struct, mask: Bools) -> None:
    """Mark in `mask` [A] the legal actions in any phase but open play."""
    if match.phase == Phase.KICK_OFF:  # F7: only the strikers' steps to the centre
        for slot in STRIKERS:
            if match.pieces[OWN, slot] != pitch.off:
                to_centre = pitch.bearing[pitch.start[OWN, slot], pitch.centre]
                mask[_STEP + WAYS * slot + to_centre] = True
    elif match.phase == Phase.GOAL_KICK:
        for slot in range(SLOTS):
            mask[_PICK + slot] = may_receive_goal_kick(pitch, match, slot)
    elif match.phase == Phase.TAKER:
        for slot in range(SLOTS):
            mask[_PICK + slot] = match.pieces[OWN, slot] != pitch.off
    elif match.phase == Phase.CORNER:
        mask[_CORNER] = mask[_CORNER + 1] = True
    elif match.phase == Phase.SUBSTITUTION:
        mask[_END] = True
        for number in range(SLOTS * BENCH):
            mask[_SUBSTITUTE + number] = may_substitute(pitch, match, OWN, number // BENCH, number % BENCH)
    else:  # Phase.INJURY, where the injured piece is the one on the ball
        for place in range(BENCH):
            mask[_SUBSTITUTE + BENCH * holder(match) + place] = may_replace(match, OWN, holder(match), place)
