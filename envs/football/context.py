"""What the numpy rules work on during one step: the matches, the rule options, and the work still to be done.

A rule is a function of a `Context` and of `rows` [K], the row numbers of the K matches that it applies to, without
repeats. It changes those matches in place. A rule that plays an action also takes `actions` [K], one for each row.
Where a rule narrows the matches down, `subset` holds indices into `rows`.

"Own" means the side to move, a slot is one of a team's 11 places, and a point is a place on the board. A turn's
`points`, though, are what is left of its roll.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..core.arrays import Array, Bools, Ints
from ..core.events import Event
from .pitch import Pitch
from .state import OWN, FootballState

POINT_DETAILS = ("point", "origin", "target")  # the details of an event that are points on the board


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rule options, which docs/football.md describes. `half_length` is in minutes, and a turn takes one."""

    advanced: bool
    half_length: int
    off_ball_fouls: bool
    row_tackles: bool


class Stage(IntEnum):
    """The stages between two turns, in the order of F17. A match goes through them until a player must decide."""

    DUEL = 0  # the duel is fought, and any card is shown
    INJURIES = 1  # injured pieces go off, and then the pieces are counted
    CLOCK = 2  # a half ends if its time is up
    SET_UP = 3  # pieces and ball are placed for the restart
    SUBSTITUTIONS = 4  # the side to move is asked whether it will substitute
    NEXT_SIDE = 5  # the other side is asked, unless it has been
    RESTART = 6  # the next turn begins, or the penalty is taken


class Context:
    """One step of a batch of matches.

    `waiting` holds the rows that have been sent to each stage, which `flow.step` then runs in order. `events` collects
    what happens, or is None if nobody wants to know.
    """

    __slots__ = ("events", "pitch", "rules", "state", "waiting")

    def __init__(self, rules: Rules, pitch: Pitch, state: FootballState, events: list[Event] | None = None) -> None:
        self.rules, self.pitch, self.state, self.events = rules, pitch, state, events
        self.waiting: dict[Stage, list[Ints]] = {}

    def send(self, rows: Ints, stage: Stage) -> None:
        """Queue the matches in `rows` for a stage later in this step."""
        if len(rows):
            self.waiting.setdefault(stage, []).append(rows)

    def divert(self, rows: Ints, which: Bools, stage: Stage) -> Ints:
        """Queue for `stage` the rows where `which` [K] is true, and return the other rows."""
        if not np.count_nonzero(which):
            return rows
        self.send(rows[which], stage)
        return rows[~which]

    def tell(self, kind: str, rows: Ints, sides: Ints | int = OWN, **details: Array) -> None:
        """Record an event of this kind in each of `rows`, if events are wanted.

        `sides` says who did it, OWN or OTHER. Each detail is [K, ...]. Points are given in the mover's view and
        recorded in player 0's. With a `slot`, the event also gets `member`, the index in the squad of the footballer in
        that slot.
        """
        if self.events is None or not len(rows):
            return
        mover = self.state.to_move[rows]
        player = (mover ^ sides).astype(np.int8)
        for name in POINT_DETAILS:
            if name in details:
                details[name] = np.where(mover, self.pitch.turned.take(details[name]), details[name])
        if "slot" in details:
            details["member"] = self.state.members[rows, player, details["slot"]]
        self.events.append(Event(kind, rows, player, details))
