"""Injuries and substitutions. An injury forces a substitution, and a tactical one may be made at any dead ball."""

from ...core.arrays import Array
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import BENCH, KEEPER, SLOTS
from ..state import OTHER, OWN, Phase, Reserve
from .clock import count_pieces
from .events import Kind, tell
from .placing import nearest_empty
from .stage import DECISION, INJURIES, NEXT_SIDE, RESTART
from .state import SKILL_COUNT, forget_turn, holder, take_off, turn_round


@inlined
def may_replace(match: Struct, side: int, slot: int, place: int) -> bool:
    """Return whether `side` has a substitution left, and the reserve in bench `place` can play in `slot`.

    F19: only keepers play in the keeper's slot, and they play nowhere else.
    """
    role = Reserve.KEEPER if slot == KEEPER else Reserve.OUTFIELD
    return match.substitutions[side] > 0 and match.bench[side, place] == role


@inlined
def may_substitute(pitch: Struct, match: Struct, side: int, slot: int, place: int) -> bool:
    """Return whether, at a dead ball, `side` may take off `slot` for the reserve in bench `place`.

    F18: the piece that takes the restart stays on. F19: a side without a keeper may take off any piece for one.
    """
    takes_restart = match.restarter == (match.to_move ^ side) and slot == match.on_ball[side]
    if match.pieces[side, slot] == pitch.off or takes_restart:
        return False
    new_keeper = match.pieces[side, KEEPER] == pitch.off and may_replace(match, side, KEEPER, place)
    return new_keeper or may_replace(match, side, slot, place)


@inlined
def can_substitute(pitch: Struct, match: Struct, side: int) -> bool:
    """Return whether `side` has any legal substitution at this dead ball."""
    if match.substitutions[side] > 0:
        for number in range(SLOTS * BENCH):
            if may_substitute(pitch, match, side, number // BENCH, number % BENCH):
                return True
    return False


@inlined
def injuries(pitch: Struct, match: Struct, log: Array) -> int:
    """Deal with one injured piece, first on the side whose turn it was (F17), and return the next stage.

    Its side is asked for a substitute, or it leaves if there is none. The match comes back to this stage until nobody
    is injured, and then its pieces are counted.
    """
    if not match.injured[OWN]:
        if not match.injured[OTHER]:
            return count_pieces(pitch, match, log)
        turn_round(pitch, match)
    forget_turn(pitch, match)
    replaced = False
    for place in range(BENCH):
        replaced |= may_replace(match, OWN, holder(match), place)
    tell(match, log, Kind.INJURY, OWN, holder(match)).replaced = replaced
    if replaced:
        match.phase = Phase.INJURY
        return DECISION
    take_off(pitch, match, OWN, holder(match))
    return INJURIES


@inlined
def ask_side_to_move(pitch: Struct, match: Struct) -> int:
    """Ask the side to move whether it will substitute, unless it cannot (F18). Return the next stage."""
    if not pitch.advanced:
        return RESTART
    match.phase = Phase.SUBSTITUTION
    return DECISION if can_substitute(pitch, match, OWN) else NEXT_SIDE


@inlined
def ask_next_side(pitch: Struct, match: Struct) -> int:
    """Ask the other side once the restarting side is done, and go on to the restart once both are (F18).

    Returns DECISION if a side is asked, and else RESTART.
    """
    first = match.restarter == match.to_move  # the side that has just finished was the first
    asked = first and can_substitute(pitch, match, OTHER)
    if asked or not first:
        turn_round(pitch, match)
    return DECISION if asked else RESTART


@inlined
def substitute(pitch: Struct, match: Struct, log: Array, slot: int, place: int) -> None:
    """Bring on the reserve in bench `place`. He takes over the own `slot` and its point, but no card (F18)."""
    member = match.members[match.to_move, SLOTS + place]
    tell(match, log, Kind.SUBSTITUTION, OWN, slot).substitute = member

    # F19: a keeper who comes on for an outfield piece enters slot 0, on the keeper point or the nearest empty one.
    if match.bench[OWN, place] == Reserve.KEEPER and slot != KEEPER:
        take_off(pitch, match, OWN, slot)
        match.pieces[OWN, KEEPER] = nearest_empty(pitch, match, OWN, pitch.own_goal, False)
    entered = KEEPER if match.bench[OWN, place] == Reserve.KEEPER else slot

    match.members[match.to_move, entered] = member
    for skill in range(SKILL_COUNT):
        match.ratings[OWN, entered, skill] = match.ratings[OWN, SLOTS + place, skill]
        match.ratings[OWN, SLOTS + place, skill] = 0
    match.bench[OWN, place] = Reserve.NONE.value
    match.yellow[OWN, entered] = match.injured[OWN] = False
    match.substitutions[OWN] -= 1
