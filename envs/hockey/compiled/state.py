"""A Hockey match as a record, with the fields of `HockeyState`, and its events."""

from enum import IntEnum

import numpy as np

from ...core.compiled.log import LogFormat
from ...core.compiled.state import RecordState, record_of
from ..state import HockeyState, blank

_SAMPLE = blank(np.zeros(1, np.uint64))
MATCH = record_of(_SAMPLE, "script")


class HockeyRecords(RecordState, HockeyState):
    """A batch of Hockey matches as the compiled rules keep it, with one record for each match."""

    sample, record, script_field = _SAMPLE, MATCH, "script"


class Kind(IntEnum):
    """The kinds of event. In lower case, their names are those that `Event.kind` has."""

    NOTHING = 0
    KNOCKOUT = 1
    SHOT = 2
    GOAL = 3
    PERIOD_END = 4
    FULL_TIME = 5


LOG = LogFormat(
    {
        **dict.fromkeys((Kind.NOTHING, Kind.KNOCKOUT, Kind.SHOT), ("card", "place", "target")),
        Kind.GOAL: ("score",),
        **dict.fromkeys((Kind.PERIOD_END, Kind.FULL_TIME), ("period", "score")),
    },
    card=np.uint8,
    target=np.uint8,
    period=np.uint8,
    score=(np.uint8, 2),
    place=np.intp,
)
