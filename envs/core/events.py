"""What happened in a step, for commentary and statistics. Events tell only what both players see."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, Ints


class Event(NamedTuple):
    """One kind of thing that happened in some matches of a batch. It shares no memory with the state."""

    kind: str
    rows: Ints  # [K] row numbers in the batch
    player: Ints  # [K] who did it
    details: dict[str, Array]  # each [K, ...]


def events_of(events: Iterable[Event], row: int) -> list[dict[str, Any]]:
    """Return the events of the match in `row`, in order, as JSON-ready dicts of `kind`, `player` and the details."""
    return [
        {"kind": event.kind, "player": int(event.player[at])}
        | {name: values[at].tolist() for name, values in event.details.items()}
        for event in events
        for at in np.flatnonzero(event.rows == row)
    ]
