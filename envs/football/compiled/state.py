"""A Football match as a record, with the fields of `FootballState`, and what every rule does with one.

As there, it is kept as the player to move sees it: side `OWN` attacks up the board.
"""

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
RATING_COUNT = len(RATINGS)
SQUAD_RATINGS = (SLOTS + BENCH) * RATING_COUNT


class FootballRecords(RecordState, FootballState):
    sample, record, script_field = _SAMPLE, MATCH, "dice"


@inlined
def holder(match: Struct) -> int:
    """The own slot that has the ball, or NOBODY. F1: having the ball means standing on its point."""
    return match.on_ball[OWN]


@inlined
def is_shared(match: Struct) -> bool:
    """Whether both sides have a piece on the ball's point."""
    return match.on_ball[OWN] != NOBODY and match.on_ball[OTHER] != NOBODY


@inlined
def own_rating(match: Struct, slot: int, rating: int) -> int:
    return match.ratings[OWN, slot, rating]


@inlined
def slot_at(match: Struct, side: int, point: int) -> int:
    """Which of a side's pieces stands on a point, or NOBODY."""
    for slot in range(SLOTS):
        if match.pieces[side, slot] == point:
            return slot
    return NOBODY


@inlined
def is_empty(match: Struct, point: int) -> bool:
    return slot_at(match, OWN, point) == NOBODY and slot_at(match, OTHER, point) == NOBODY


@inlined
def put_ball(match: Struct, point: int) -> None:
    """Place the ball and note who stands there. Call it after placing the pieces."""
    match.ball = point
    for side in range(2):
        match.on_ball[side] = slot_at(match, side, point)


@inlined
def take_off(pitch: Struct, match: Struct, side: int, slot: int) -> None:
    """A piece leaves the match, and its ratings, any yellow card and any injury with it."""
    match.pieces[side, slot] = pitch.off
    match.yellow[side, slot] = False
    for rating in range(RATING_COUNT):
        match.ratings[side, slot, rating] = 0
    if match.on_ball[side] == slot:
        match.on_ball[side], match.injured[side] = NOBODY, False


@inlined
def forget_turn(pitch: Struct, match: Struct) -> None:
    match.points = match.passed = 0
    match.locked = match.in_air = match.may_head = False
    match.offside_line = pitch.ranks - 1
    match.runner = NOBODY


@inlined
def turn_round(pitch: Struct, match: Struct) -> None:
    """Give the decision to the other player, and the match that player's view."""
    pieces, yellow, ratings, bench, turned = match.pieces, match.yellow, match.ratings, match.bench, pitch.turned
    match.to_move ^= 1
    match.ball = turned[match.ball]
    for slot in range(SLOTS):
        pieces[OWN, slot], pieces[OTHER, slot] = turned[pieces[OTHER, slot]], turned[pieces[OWN, slot]]
        yellow[OWN, slot], yellow[OTHER, slot] = yellow[OTHER, slot], yellow[OWN, slot]
    own, other = ratings[OWN].flat, ratings[OTHER].flat
    for number in range(SQUAD_RATINGS):
        own[number], other[number] = other[number], own[number]
    for place in range(BENCH):
        bench[OWN, place], bench[OTHER, place] = bench[OTHER, place], bench[OWN, place]
    on_ball, injured, left = match.on_ball, match.injured, match.substitutions
    on_ball[OWN], on_ball[OTHER] = on_ball[OTHER], on_ball[OWN]
    injured[OWN], injured[OTHER] = injured[OTHER], injured[OWN]
    left[OWN], left[OTHER] = left[OTHER], left[OWN]
