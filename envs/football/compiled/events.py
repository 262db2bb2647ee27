"""Football's events as compiled rules record them: the kinds, the details that each has, and helpers to write them."""

from enum import IntEnum

import numpy as np

from ...core.arrays import Array
from ...core.compiled.log import LogFormat, note
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..state import OWN

Kind = IntEnum(
    "Kind",
    "STEP JUMP CARRY SHORT_PASS LONG_PASS GOAL_KICK CROSS OFFSIDE SHOT GOAL SAVE CORNER PENALTY TIE DUEL FOUL DIVE "
    "CARD INJURY SUBSTITUTION TURN HALF_TIME FULL_TIME ABANDONED",
)
_PLAYS = Kind.STEP, Kind.JUMP, Kind.CARRY, Kind.SHORT_PASS, Kind.LONG_PASS, Kind.GOAL_KICK, Kind.CROSS

# The first argument lists the details of each kind of event, and the others give each detail's type.
LOG = LogFormat(
    {
        **dict.fromkeys(_PLAYS, ("slot", "origin", "target", "member")),
        **dict.fromkeys((Kind.OFFSIDE, Kind.DIVE), ("slot", "point", "member")),
        Kind.SHOT: ("slot", "origin", "attempt", "total", "die", "save", "member"),
        Kind.GOAL: ("slot", "score", "member"),
        **dict.fromkeys((Kind.SAVE, Kind.CORNER, Kind.PENALTY), ("slot", "member")),
        **dict.fromkeys((Kind.TIE, Kind.DUEL), ("slot", "opponent", "point", "dice", "ratings", "in_air", "member")),
        Kind.FOUL: ("slot", "point", "off_ball", "member"),
        Kind.CARD: ("slot", "red", "yellow", "member"),
        Kind.INJURY: ("slot", "replaced", "member"),
        Kind.SUBSTITUTION: ("slot", "substitute", "member"),
        Kind.TURN: ("minute", "restart", "die", "points"),
        Kind.HALF_TIME: ("score",),
        **dict.fromkeys((Kind.FULL_TIME, Kind.ABANDONED), ("score", "result")),
    },
    **dict.fromkeys(("slot", "member", "opponent", "substitute", "origin", "target", "point"), np.int16),
    **dict.fromkeys(("attempt", "total", "die", "save", "minute", "restart", "points", "result"), np.int16),
    **dict.fromkeys(("score", "dice", "ratings"), (np.int16, 2)),
    **dict.fromkeys(("in_air", "off_ball", "red", "yellow", "replaced"), bool),
)


@inlined
def tell(match: Struct, log: Array, kind: Kind, side: int, slot: int) -> Struct:
    """Log an event about the piece in a side's `slot`, and return its record for the caller to complete.

    The event's `member` is that footballer's index in his squad.
    """
    player = match.to_move ^ side  # OWN is 0 and OTHER is 1
    event = note(log, kind, player)
    event.slot, event.member = slot, match.members[player, slot]
    return event


@inlined
def shown(pitch: Struct, match: Struct, point: int) -> int:
    """Return `point`, which is in the mover's view, in player 0's view, as events give it."""
    return pitch.turned[point] if match.to_move else point


@inlined
def tell_play(pitch: Struct, match: Struct, log: Array, kind: Kind, slot: int, origin: int, target: int) -> None:
    """Log that the own piece in `slot` moved or played the ball from the point `origin` to the point `target`."""
    event = tell(match, log, kind, OWN, slot)
    event.origin, event.target = shown(pitch, match, origin), shown(pitch, match, target)


@inlined
def add_score(match: Struct, event: Struct) -> None:
    """Copy the match's score into an event."""
    event.score[0], event.score[1] = match.score[0], match.score[1]
