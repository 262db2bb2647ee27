"""The end of a turn, the duel for a ball that both sides stand on, and the fouls, dives and cards that come of it."""

from ...core.arrays import Array, Ints
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..duel import DIVE_MARGIN, FREE_KICK_MARGIN, RED_MARGIN, YELLOW_MARGIN
from ..squad import Skill
from ..state import OTHER, OWN, Restart
from .events import Kind, shown, tell
from .stage import CLOCK, DUEL, INJURIES
from .state import holder, is_shared, roll, take_off


@inlined
def end_turn(match: Struct) -> int:
    """End the turn, which is always a choice (F2). Return DUEL if both sides stand on the ball, and else CLOCK."""
    if is_shared(match):
        return DUEL
    match.restarter ^= 1
    return CLOCK


@inlined
def duel(pitch: Struct, match: Struct, dice: Ints, log: Array) -> int:
    """Fight the duel until it is no longer tied, and return the next stage.

    Each side adds a die to its piece's `tackle`, or to its `header` if the ball is in the air (F13). The winner has the
    next turn, unless the margin makes it a foul. F20: the own side rolls first, then the other, and then each side that
    rolled a 1 rolls for an injury.
    """
    skill = Skill.HEADER.value if match.in_air else Skill.TACKLE.value
    own, other = match.ratings[OWN, holder(match), skill], match.ratings[OTHER, match.on_ball[OTHER], skill]
    lead = 0
    while lead == 0:
        own_die, other_die = roll(match, dice), roll(match, dice)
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
    match.restarter = match.to_move ^ winner  # OWN is 0 and OTHER is 1, so this is the winner's player
    if not pitch.advanced:
        return CLOCK
    if abs(lead) >= FREE_KICK_MARGIN:
        foul(pitch, match, log, winner, abs(lead))
    return INJURIES


@inlined
def foul(pitch: Struct, match: Struct, log: Array, winner: int, margin: int) -> None:
    """Award the free kick or penalty, and any card, for a duel that the side `winner` won by a wide `margin`.

    The winner has fouled, unless the margin is so wide that the loser has dived.
    """
    dive = margin >= DIVE_MARGIN
    offender = 1 - winner if dive else winner
    slot = match.on_ball[offender]
    event = tell(match, log, Kind.DIVE if dive else Kind.FOUL, offender, slot)
    event.point, event.off_ball = shown(pitch, match, match.ball), False

    # F15: it is a penalty only in the offender's own box.
    in_box = pitch.in_own_box[match.ball] if offender == OWN else pitch.in_box[match.ball]
    match.restart = Restart.PENALTY if in_box else Restart.FREE_KICK
    match.restarter = match.to_move ^ offender ^ 1  # the offender's opponent
    if dive or margin == YELLOW_MARGIN:
        book(pitch, match, log, offender, slot)
    elif margin == RED_MARGIN:
        send_off(pitch, match, log, offender, slot)


@inlined
def book(pitch: Struct, match: Struct, log: Array, side: int, slot: int) -> None:
    """Show a piece a yellow card. A second one sends it off."""
    second = match.yellow[side, slot]
    event = tell(match, log, Kind.CARD, side, slot)
    event.yellow, event.red = True, second
    match.yellow[side, slot] = True
    if second:
        take_off(pitch, match, side, slot)


@inlined
def send_off(pitch: Struct, match: Struct, log: Array, side: int, slot: int) -> None:
    """Show a piece a straight red card. It is not replaced, even if it is injured (F17)."""
    event = tell(match, log, Kind.CARD, side, slot)
    event.yellow, event.red = False, True
    take_off(pitch, match, side, slot)
