"""Offside, as ruling F11 reads it."""

from ...core.arrays import Array
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER, SLOTS
from ..state import NOBODY, OTHER, OWN, Phase, Restart
from .events import Kind, shown, tell
from .state import holder, put_ball


@inlined
def offside_line(pitch: Struct, match: Struct) -> int:
    """The rank of the rearmost opposing outfield piece. It cannot change within a turn."""
    line = -1
    for slot in range(KEEPER + 1, SLOTS):
        line = max(line, pitch.rank[match.pieces[OTHER, slot]])
    return line


@inlined
def offender(pitch: Struct, match: Struct, target: int) -> int:
    """Who makes a pass to `target` offside, or NOBODY. Of several, it is the one nearest the goal line."""
    found, furthest = NOBODY, match.offside_line
    if pitch.rank[target] > pitch.rank[match.ball]:
        for slot in range(SLOTS):
            rank = pitch.rank[match.pieces[OWN, slot]]
            if rank > furthest and slot != holder(match) and slot != match.runner:
                found, furthest = slot, rank
    return found


@inlined
def offside(pitch: Struct, match: Struct, log: Array, target: int) -> bool:
    """Stop a pass to `target` if it is offside. The free kick is on the line, in the offender's file."""
    slot = offender(pitch, match, target)
    if slot == NOBODY:
        return False
    point = match.offside_line * pitch.files + pitch.file[match.pieces[OWN, slot]]
    tell(match, log, Kind.OFFSIDE, OWN, slot).point = shown(pitch, match, point)
    put_ball(match, point)
    match.restart, match.phase = Restart.FREE_KICK, Phase.TAKER
    match.restarter ^= 1
    return True
