"""Events as compiled rules tell them: one record each, in a log that Python sorts into batched `Event`s.

A log's first record is no event. It counts those that follow, and takes the writes when nobody listens.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from ..arrays import Array
from ..compiler import inlined
from ..events import Event
from .state import Struct

_KINDS = 32  # more than any game has


class LogFormat:
    """A game's events: the details of each kind, and each detail's type. Kinds are named in lower case."""

    def __init__(self, details: Mapping[Any, Sequence[str]], **types: Any) -> None:
        self.kinds = {int(kind): (kind.name.lower(), names) for kind, names in details.items()}
        heading = {"game": np.intp, "group": np.int32, "player": np.int8}
        self.record = np.dtype(list((heading | types).items()), align=True)

    def empty(self, room: int = 0) -> Array:
        """A log with room for so many events. One without room means that nobody listens."""
        log = np.empty(1 + room, self.record)
        log["game"][0] = 0
        return log

    def events(self, log: Array, first_game: int = 0) -> list[Event]:
        """The matches' first events by kind, then their second ones, and so on. So each match's are in order."""
        told = log[1 : 1 + log["game"][0]]
        told = told.take(told["group"].argsort(kind="stable"))
        games, players, sizes = told["game"] + first_game, told["player"], np.bincount(told["group"])
        events, start = [], 0
        for group in sizes.nonzero()[0].tolist():
            kind, names = self.kinds[group % _KINDS]
            rows = slice(start, start := start + sizes.item(group))
            events.append(Event(kind, games[rows], players[rows], {name: told[name][rows] for name in names}))
        return events


@inlined
def note(log: Array, kind: IntEnum, player: int) -> Struct:
    """A new event, whose details the caller fills in."""
    number = log[0].game + 1
    if number == len(log):
        return log[0]
    log[0].game = number
    log[number].group, log[number].player = kind, player
    return log[number]


@inlined
def assign_to_match(log: Array, before: int, game: int) -> None:
    """Give the events after the first `before` to the match in row `game` of the batch, and number them in order."""
    for order in range(log[0].game - before):
        event = log[1 + before + order]
        event.game = game
        event.group += order * _KINDS
