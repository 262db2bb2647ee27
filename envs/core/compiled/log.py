"""The log in which compiled rules record events, one record each, and its conversion to batched `Event`s.

A log is an array of records. The first is no event: its field `row` counts the events that follow, and its other fields
take the writes for which there is no room. So a rule writes its events without asking whether they are wanted.

An event's `group` is `order * _KINDS + kind`, where `order` counts its match's earlier events in this step. Sorting by
it brings together events of one kind, and keeps each match's events in their order.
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
    """The record in which one game logs its events."""

    def __init__(self, details: Mapping[Any, Sequence[str]], **types: Any) -> None:
        """Take the names of the `details` for each kind of event, an `IntEnum`, and the dtype of each detail."""
        self.kinds = {int(kind): (kind.name.lower(), names) for kind, names in details.items()}
        heading = {"row": np.intp, "group": np.int32, "player": np.int8}
        self.record = np.dtype(list((heading | types).items()), align=True)

    def empty(self, room: int = 0) -> Array:
        """Return a log with room for this many events. One without room is for when events are not wanted."""
        log = np.empty(1 + room, self.record)
        log["row"][0] = 0
        return log

    def events(self, log: Array, first_row: int = 0) -> list[Event]:
        """Return the log's events, with each match's in their order. `first_row` is added to their row numbers.

        An `Event`'s kind is the name of the enum's member, in lower case.
        """
        logged = log[1 : 1 + log["row"][0]]
        logged = logged.take(logged["group"].argsort(kind="stable"))
        rows, players, sizes = logged["row"] + first_row, logged["player"], np.bincount(logged["group"])
        events, start = [], 0
        for group in sizes.nonzero()[0].tolist():
            kind, names = self.kinds[group % _KINDS]
            part = slice(start, start := start + sizes.item(group))
            events.append(Event(kind, rows[part], players[part], {name: logged[name][part] for name in names}))
        return events


@inlined
def event_count(log: Array) -> int:
    """Return how many events the log holds."""
    return log[0].row


@inlined
def note(log: Array, kind: IntEnum, player: int) -> Struct:
    """Add an event by `player` to the log, and return its record for the caller to fill in the details.

    If the log is full, the event is dropped, and the record returned is one that nobody reads.
    """
    number = event_count(log) + 1
    if number == len(log):
        return log[0]
    log[0].row = number
    log[number].group, log[number].player = kind, player
    return log[number]


@inlined
def assign_to_match(log: Array, before: int, row: int) -> None:
    """Mark the events after the log's first `before` as those of the match in `row`, and number them in order."""
    for order in range(event_count(log) - before):
        event = log[1 + before + order]
        event.row = row
        event.group += order * _KINDS
