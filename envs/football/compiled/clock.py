"""Half-time, and the two ways in which a match ends: at full time, or when a side has too few pieces."""

from ...core.arrays import Array
from ...core.compiled.log import note
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import SLOTS
from ..clock import MIN_PIECES
from ..state import OTHER, OWN, Phase, Restart
from .events import Kind, add_score
from .stage import CLOCK, DECISION, RESTART, SET_UP
from .state import forget_turn, turn_round


@inlined
def clock(pitch: Struct, match: Struct, log: Array) -> int:
    """Close the turn, end the half if its time is up, and give the move to the side that restarts play.

    Returns the next stage. F9: after a half's last turn a penalty is still taken, but any other restart lapses.
    """
    forget_turn(pitch, match)
    if match.restart != Restart.PENALTY:
        if match.minute == 2 * pitch.half_length:
            finish(match, log, Kind.FULL_TIME, match.score[0] - match.score[1])
            return DECISION
        if match.minute == pitch.half_length:
            match.restart, match.restarter = Restart.KICK_OFF, match.second_kick_off
            add_score(match, note(log, Kind.HALF_TIME, match.to_move))
    if match.restarter != match.to_move:
        turn_round(pitch, match)
    return RESTART if match.restart == Restart.NONE else SET_UP


@inlined
def count_pieces(pitch: Struct, match: Struct, log: Array) -> int:
    """End the match if a side has fewer than seven pieces, and return the next stage.

    F10: that side loses, and if both have too few, it is a draw.
    """
    own = other = 0
    for slot in range(SLOTS):
        own += match.pieces[OWN, slot] != pitch.off
        other += match.pieces[OTHER, slot] != pitch.off
    if min(own, other) >= MIN_PIECES:
        return CLOCK
    for_mover = int(other < MIN_PIECES) - int(own < MIN_PIECES)
    forget_turn(pitch, match)
    finish(match, log, Kind.ABANDONED, -for_mover if match.to_move else for_mover)
    return DECISION


@inlined
def finish(match: Struct, log: Array, kind: Kind, lead: int) -> None:
    """End the match with an event of this kind. The sign of `lead`, which is player 0's, gives the result."""
    match.done, match.result = True, max(-1, min(lead, 1))
    match.phase, match.restart = Phase.PLAY, Restart.NONE
    event = note(log, kind, match.to_move)
    event.result = match.result
    add_score(match, event)
