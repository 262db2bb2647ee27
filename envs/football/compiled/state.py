"""One Football match as a record with the fields of `FootballState`, and the small steps that all rules share.

The match is kept as the player to move sees it: side `OWN` attacks up the board, and side `OTHER` down. A slot is one
of a team's 11 places, and a point is a place on the board. `ratings` holds the footballers' skills.
"""

from ...core.arrays import Ints
from ...core.compiled.chance import below, random_bits
from ...core.compiled.state import RecordState, Struct, record_of
from ...core.compiler import inlined
from ..actions import BENCH, SLOTS
from ..board import DEFAULT_BOARD
from ..context import Rules
from ..pitch import Pitch
from ..squad import RATINGS
from ..start import set_out
from ..state import NOBODY, OTHER, OWN, FootballState

_ANY_RULES = Rules(advanced=True, half_length=1, off_ball_fouls=False, row_tackles=False)
_SAMPLE = set_out(_ANY_RULES, Pitch(DEFAULT_BOARD), ())
MATCH = record_of(_SAMPLE, "dice")
SKILL_COUNT = len(RATINGS)
SQUAD_SKILLS = (SLOTS + BENCH) * SKILL_COUNT  # the numbers that one side has in `ratings`


class FootballRecords(RecordState, FootballState):
    """A batch of matches as an array of `MATCH` records. Python reads it as it does a `FootballState`."""

    sample, record, script_field = _SAMPLE, MATCH, "dice"


@inlined
def roll(match: Struct, dice: Ints) -> int:
    """Roll the die. The match's n-th roll is `dice[n]` if that is scripted, and else depends on its seed and n."""
    number = match.rolls
    match.rolls += 1
    if number < len(dice) and dice[number] > 0:
        return dice[number]
    return below(random_bits(match.dice_key, number), 6) + 1


@inlined
def holder(match: Struct) -> int:
    """Return the own slot that has the ball, or NOBODY. To have the ball is to stand on its point (F1)."""
    return match.on_ball[OWN]


@inlined
def is_shared(match: Struct) -> bool:
    """Return whether both sides have a piece on the ball's point."""
    return match.on_ball[OWN] != NOBODY and match.on_ball[OTHER] != NOBODY


@inlined
def own_rating(match: Struct, slot: int, skill: int) -> int:
    """Return how good the footballer in an own slot is at a `Skill`."""
    return match.ratings[OWN, slot, skill]


@inlined
def slot_at(match: Struct, side: int, point: int) -> int:
    """Return the slot of the side's piece that stands on `point`, or NOBODY."""
    for slot in range(SLOTS):
        if match.pieces[side, slot] == point:
            return slot
    return NOBODY


@inlined
def is_empty(match: Struct, point: int) -> bool:
    """Return whether neither side has a piece on `point`."""
    return slot_at(match, OWN, point) == NOBODY and slot_at(match, OTHER, point) == NOBODY


@inlined
def put_ball(match: Struct, point: int) -> None:
    """Place the ball and note who stands there. Call it after placing the pieces."""
    match.ball = point
    for side in range(2):
        match.on_ball[side] = slot_at(match, side, point)


@inlined
def take_off(pitch: Struct, match: Struct, side: int, slot: int) -> None:
    """Take a piece out of the match, along with its skills, any yellow card and any injury."""
    match.pieces[side, slot] = pitch.off
    match.yellow[side, slot] = False
    for skill in range(SKILL_COUNT):
        match.ratings[side, slot, skill] = 0
    if match.on_ball[side] == slot:
        match.on_ball[side], match.injured[side] = NOBODY, False


@inlined
def forget_turn(pitch: Struct, match: Struct) -> None:
    """Set all that a turn remembers to the values that it has between turns."""
    match.points = match.passed = 0
    match.locked = match.in_air = match.may_head = False
    match.offside_line = pitch.ranks - 1
    match.runner = NOBODY


@inlined
def turn_round(pitch: Struct, match: Struct) -> None:
    """Give the decision to the other player: swap the two sides, and turn the board by half a circle."""
    pieces, yellow, ratings, bench, turned = match.pieces, match.yellow, match.ratings, match.bench, pitch.turned
    match.to_move ^= 1
    match.ball = turned[match.ball]
    for slot in range(SLOTS):
        pieces[OWN, slot], pieces[OTHER, slot] = turned[pieces[OTHER, slot]], turned[pieces[OWN, slot]]
        yellow[OWN, slot], yellow[OTHER, slot] = yellow[OTHER, slot], yellow[OWN, slot]
    own, other = ratings[OWN].flat, ratings[OTHER].flat
    for number in range(SQUAD_SKILLS):
        own[number], other[number] = other[number], own[number]
    for place in range(BENCH):
        bench[OWN, place], bench[OTHER, place] = bench[OTHER, place], bench[OWN, place]
    on_ball, injured, left = match.on_ball, match.injured, match.substitutions
    on_ball[OWN], on_ball[OTHER] = on_ball[OTHER], on_ball[OWN]
    injured[OWN], injured[OTHER] = injured[OTHER], injured[OWN]
    left[OWN], left[OTHER] = left[OTHER], left[OWN]
