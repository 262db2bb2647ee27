"""What the rules work on during one step: the matches, the options, and what is still to be done."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..core.arrays import Array, Bools, Ints
from ..core.events import Event
from .pitch import Pitch
from .state import OWN, FootballState

POINT_DETAILS = ("point", "origin", "target")


@dataclass(frozen=True, kw_only=True)
class Rules:
    advanced: bool
    half_length: int
    off_ball_fouls: bool
    row_tackles: bool


class Stage(IntEnum):
    """What comes between two turns, in the order of F17. A match passes through until it needs a decision."""

    DUEL = 0  # and its cards
    INJURIES = 1  # and then the count of pieces
    CLOCK = 2
    SET_UP = 3  # pieces and ball are placed for the restart
    SUBSTITUTIONS = 4
    NEXT_SIDE = 5  # to substitute
    RESTART = 6


class Context:
    """A rule is a function of the context and `games` [K], the rows that it applies to, without repeats."""

    __slots__ = ("events", "pitch", "rules", "state", "waiting")

    def __init__(self, rules: Rules, pitch: Pitch, state: FootballState, events: list[Event] | None = None) -> None:
        self.rules, self.pitch, self.state, self.events = rules, pitch, state, events
        self.waiting: dict[Stage, list[Ints]] = {}

    def send(self, games: Ints, stage: Stage) -> None:
        """Have these games go on to a stage later in this step."""
        if len(games):
            self.waiting.setdefault(stage, []).append(games)

    def divert(self, games: Ints, which: Bools, stage: Stage) -> Ints:
        """Send on the games where `which` holds, and return the others."""
        if not np.count_nonzero(which):
            return games
        self.send(games[which], stage)
        return games[~which]

    def tell(self, kind: str, games: Ints, sides: Ints | int = OWN, **details: Array) -> None:
        """Record an event if anyone listens. Points are turned to player 0's view, and a slot gains its member."""
        if self.events is None or not len(games):
            return
        mover = self.state.to_move[games]
        player = (mover ^ sides).astype(np.int8)
        for name in POINT_DETAILS:
            if name in details:
                details[name] = np.where(mover, self.pitch.turned.take(details[name]), details[name])
        if "slot" in details:
            details["member"] = self.state.members[games, player, details["slot"]]
        self.events.append(Event(kind, games, player, details))
