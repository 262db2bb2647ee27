"""The end of a turn, the duel, and the fouls, dives and cards that come of it."""

from ...core.arrays import Array, Ints
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..duel import DIVE_MARGIN, FREE_KICK_MARGIN, RED_MARGIN, YELLOW_MARGIN
from ..squad import Skill
from ..state import OTHER, OWN, Restart
from .dice import roll
from .events import Kind, shown, tell
from .stage import CLOCK, DUEL, INJURIES
from .state import holder, is_shared, take_off


@inlined
def end_turn(match: Struct) -> int:
    """F2: always by choice. There is a duel if both sides are on the ball's point, and else it is the other's turn."""
    if is_shared(match):
        return DUEL
    match.restarter ^= 1
    return CLOCK


@inlined
def duel(pitch: Struct, match: Struct, dice: Ints, log: Array) -> int:
    """Die + `tackle` each, or + `header` if the ball is in the air (F13). The winner has the next turn."""
    rating = Skill.HEADER.value if match.in_air else Skill.TACKLE.value
    own, other = match.ratings[OWN, holder(match), rating], match.ratings[OTHER, match.on_ball[OTHER], rating]
    lead = 0
    while lead == 0:
        own_die, other_die = roll(match, dice), roll(match, dice)  # F20: then an injury die for each 1
        if pitch.advanced and own_die == 1 and roll(match, dice) == 1:
            match.injured[OWN] = True
        if pitch.advanced and other_die == 1 and roll(match, dice) == 1:
            match.injured[OTHER] = True
        lead = own_die + own - other_die - other

        event = tell(match, log, Kind.DUEL if lead else Kind.TIE, OWN, holder(match))
        event.opponent = match.members[1 - match.to_move, match.on_ball[OTHER]]
        event.point, event.in_air = shown(pitch, match, match.ball), match.in_air
        event.dice[OWN], event.dice[OTHER], event.ratings[OWN], event.ratings[OTHER] = own_die, other_die, own, other

    winner = OWN if lead > 0 else OTHER
    match.restarter = match.to_move ^ winner
    if not pitch.advanced:
        return CLOCK
    if abs(lead) >= FREE_KICK_MARGIN:
        foul(pitch, match, log, winner, abs(lead))
    return INJURIES


@inlined
def foul(pitch: Struct, match: Struct, log: Array, winner: int, margin: int) -> None:
    """Too wide a margin is the winner's foul, and a wider one still is the loser's dive."""
    dive = margin >= DIVE_MARGIN
    offender = 1 - winner if dive else winner
    slot = match.on_ball[offender]
    event = tell(match, log, Kind.DIVE if dive else Kind.FOUL, offender, slot)
    event.point, event.off_ball = shown(pitch, match, match.ball), False

    # F15: it is a penalty only in the offender's own box.
    in_box = pitch.in_own_box[match.ball] if offender == OWN else pitch.in_box[match.ball]
    match.restart = Restart.PENALTY if in_box else Restart.FREE_KICK
    match.restarter = match.to_move ^ offender ^ 1
    if dive or margin == YELLOW_MARGIN:
        book(pitch, match, log, offender, slot)
    elif margin == RED_MARGIN:
        send_off(pitch, match, log, offender, slot)


@inlined
def book(pitch: Struct, match: Struct, log: Array, side: int, slot: int) -> None:
    """A yellow card. The second is a red."""
    second = match.yellow[side, slot]
    event = tell(match, log, Kind.CARD, side, slot)
    event.yellow, event.red = True, second
    match.yellow[side, slot] = True
    if second:
        take_off(pitch, match, side, slot)


@inlined
def send_off(pitch: Struct, match: Struct, log: Array, side: int, slot: int) -> None:
    """A straight red card. F17: the piece is not replaced, even if it is injured."""
    event = tell(match, log, Kind.CARD, side, slot)
    event.yellow, event.red = False, True
    take_off(pitch, match, side, slot)
