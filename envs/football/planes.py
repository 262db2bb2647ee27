"""The observation as planes over the board, [channels, ranks, files], for convolutional networks."""

from dataclasses import dataclass
from math import prod

import numpy as np

from ..core.arrays import Array, Floats
from ..core.forms import Form
from ..core.layout import Field, Layout
from .actions import BENCH, KEEPER, SLOTS
from .observation import LAYOUT
from .pitch import Pitch
from .squad import MAX_RATING, RATINGS
from .state import MAX_HALF_LENGTH, OTHER, OWN, SUBSTITUTIONS, Phase, Reserve, Restart

_RATING_UNIT, _POINT_UNIT, _GOAL_UNIT, _MINUTE_UNIT = 10, 6, 5, 90


@dataclass(frozen=True)
class _Flags(Field):
    """A field of channels that hold only 0 and 1."""

    def __init__(self, name: str, shape: tuple[int, ...], meaning: str) -> None:
        super().__init__(name, shape, 0, 1, meaning)


# The channels in order. An axis of 2 is the observer's side and then the opponent's.
ON_POINTS = Layout(
    _Flags("pieces", (2,), "each side's pieces"),
    _Flags("slots", (SLOTS,), "the observer's piece in each slot, by which actions name it"),
    _Flags("their_keeper", (), "the opponent's keeper"),
    _Flags("ball", (), "the ball"),
    _Flags("yellow", (2,), "pieces with a yellow card"),
    _Flags("passed", (), "the moving side's pieces that have passed for free since its last paid play"),
    _Flags("runner", (), "its piece that crossed the offside line in the last play"),
    _Flags("offside_line", (), "the furthest rank that is onside for the moving side"),
    _Flags("boxes", (), "both penalty boxes"),
    Field("ratings", (2, len(RATINGS)), 0, MAX_RATING // _RATING_UNIT, "each piece's ratings, in tens"),
)
EVERYWHERE = Layout(
    Field("points", (), 0, 5, "points left, in sixes"),
    Field("score", (2,), 0, 220, "goals, in fives"),
    Field("minutes_left", (2,), 0, 2 * MAX_HALF_LENGTH // _MINUTE_UNIT + 1, "in the half and the match, in nineties"),
    Field("substitutions", (2,), 0, 1, "the share that is left"),
    Field("bench", (BENCH,), 0, 1, "the observer's bench places: a half for an outfield player, 1 for a keeper"),
    _Flags("phase", (len(Phase),), "one-hot"),
    _Flags("restart", (len(Restart),), "one-hot"),
    *(
        _Flags(name, LAYOUT.fields[name].shape, "as in the flat observation")
        for name in ("to_move", "restarter", "second_kick_off", "locked", "in_air", "may_head", "injured", "options")
    ),
)
_FLAG_CHANNELS = ON_POINTS.slices["ratings"].start


class Planes(Form):
    """The form "planes": the channels of `ON_POINTS`, which mark points, and then those of `EVERYWHERE`, which are
    constant.
    """

    def __init__(self, pitch: Pitch) -> None:
        self._pitch, self._shape = pitch, (ON_POINTS.size + EVERYWHERE.size, pitch.ranks, pitch.files)
        self.low = np.zeros(self._shape, np.float32)
        self.high = self.low + np.concatenate([ON_POINTS.high, EVERYWHERE.high])[:, None, None]

    def encode(self, observations: Floats) -> Floats:
        """Turn flat observations [N, F] into planes [N, channels, ranks, files]."""
        pitch = self._pitch
        planes = np.zeros((len(observations), self._shape[0], pitch.off), np.float32)
        self._mark_points(observations, planes)
        planes[:, ON_POINTS.size :] = _everywhere(observations)[:, :, None]
        return planes.reshape(-1, *self._shape)

    def could_be(self, observations: Array) -> bool:
        """Tell whether a batch of planes has only 0 and 1 in its flags, and no negative number."""
        flags = observations[:, :_FLAG_CHANNELS]
        return bool(((flags == 0) | (flags == 1)).all() and (observations >= 0).all())

    def _mark_points(self, observations: Floats, planes: Floats) -> None:
        """Write the channels of `ON_POINTS` into `planes` [N, channels, points], which holds zeros."""
        pitch, first = self._pitch, {name: part.start for name, part in ON_POINTS.slices.items()}

        def read(name: str) -> Array:
            return LAYOUT.read(observations, name)

        planes[np.arange(len(planes)), first["ball"], pitch.points(read("ball"))] = 1
        planes[:, first["offside_line"]] = pitch.rank[:-1] == read("offside_line")[:, None]
        planes[:, first["boxes"]] = (pitch.in_box | pitch.in_own_box)[:-1]
        pieces = pitch.points(read("pieces"))
        for side in OWN, OTHER:
            rows, slots = (pieces[:, side] != pitch.off).nonzero()
            points = pieces[rows, side, slots]
            moving = read("to_move")[rows] == (side == OWN)  # whether this is the side to move
            planes[rows, first["pieces"] + side, points] = 1
            if side == OWN:
                planes[rows, first["slots"] + slots, points] = 1
            else:
                planes[rows, first["their_keeper"], points] = slots == KEEPER
            planes[rows, first["yellow"] + side, points] = read("yellow")[rows, side, slots]
            planes[rows, first["passed"], points] += read("passed")[rows, slots] * moving
            planes[rows, first["runner"], points] += (read("runner")[rows] == slots) * moving
            ratings = first["ratings"] + side * len(RATINGS)
            planes[rows, ratings : ratings + len(RATINGS), points] = read("ratings")[rows, side, slots] / _RATING_UNIT


def _everywhere(observations: Floats) -> Floats:
    """Return the value [N, EVERYWHERE.size] of each channel that is the same at all points."""
    seen = {name: LAYOUT.read(observations, name) for name in LAYOUT.fields}
    left = 2 * seen["half_length"] - seen["minute"]
    in_half = np.where(seen["minute"] > seen["half_length"], left, left - seen["half_length"])
    values = seen | {
        "points": seen["points"] / _POINT_UNIT,
        "score": seen["score"] / _GOAL_UNIT,
        "minutes_left": np.column_stack([in_half, left]) / _MINUTE_UNIT,
        "substitutions": seen["substitutions"] / SUBSTITUTIONS,
        "bench": seen["bench"][:, OWN] / max(Reserve).value,
        "phase": seen["phase"][:, None] == np.arange(len(Phase)),
        "restart": seen["restart"][:, None] == np.arange(len(Restart)),
    }
    columns = [values[name].reshape(len(left), prod(field.shape)) for name, field in EVERYWHERE.fields.items()]
    return np.hstack(columns, dtype=np.float32)
