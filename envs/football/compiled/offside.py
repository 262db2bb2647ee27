"""Offside, as ruling F11 reads it: a forward pass is stopped if an own piece stands beyond the offside line."""

from ...core.arrays import Array
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER, SLOTS
from ..state import NOBODY, OTHER, OWN, Phase, Restart
from .events import Kind, shown, tell
from .state import holder, put_ball


@inlined
def offside_line(pitch: Struct, match: Struct) -> int:
    """Return the offside line, which is the rank of the rearmost opposing outfield piece."""
    line = -1
    for slot in range(KEEPER + 1, SLOTS):
        line = max(line, pitch.rank[match.pieces[OTHER, slot]])
    return line


@inlined
def offender(pitch: Struct, match: Struct, target: int) -> int:
    """Return the own slot that makes a pass to the point `target` offside, or NOBODY.

    Of several, it is the one nearest the goal line. The passer is onside, and so is the runner, who crossed the line in
    the play just before.
    """
    found, furthest = NOBODY, match.offside_line
    if pitch.rank[target] > pitch.rank[match.ball]:
        for slot in range(SLOTS):
            rank = pitch.rank[match.pieces[OWN, slot]]
            if rank > furthest and slot != holder(match) and slot != match.runner:
                found, furthest = slot, rank
    return found


@inlined
def offside(pitch: Struct, match: Struct, log: Array, target: int) -> bool:
    """Stop a pass to the point `target` if it is offside, and return whether it was.

    The other side gets a free kick on the offside line, in the offender's file.
    """
    slot = offender(pitch, match, target)
    if slot == NOBODY:
        return False
    point = match.offside_line * pitch.files + pitch.file[match.pieces[OWN, slot]]
    tell(match, log, Kind.OFFSIDE, OWN, slot).point = shown(pitch, match, point)
    put_ball(match, point)
    match.restart, match.phase = Restart.FREE_KICK, Phase.TAKER
    match.restarter ^= 1
    return True
