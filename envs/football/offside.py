"""Offside, as ruling F11 reads it: a forward pass is stopped if an own piece stands beyond the offside line."""

from typing import Any

import numpy as np

from ..core.arrays import Ints
from .actions import KEEPER, SLOTS
from .context import Context, Stage
from .pitch import Pitch
from .state import NOBODY, OTHER, OWN, FootballState, Phase, Restart, holders, put_ball

_SLOTS = np.arange(SLOTS, dtype=np.int8)


def offside_line(pitch: Pitch, state: FootballState, rows: Ints) -> Ints:
    """Return the offside line [K], which is the rank of the rearmost opposing outfield piece."""
    outfield = state.pieces.take(rows, axis=0)[:, OTHER, KEEPER + 1 :]
    line: Ints = pitch.rank.take(outfield.T).max(axis=0)
    return line


def is_offside(slot: Any, rank: Any, line: Any, passer: Any, runner: Any) -> Any:
    """Return whether the own piece in `slot`, which stands on `rank`, makes a forward pass offside.

    A piece on the `line` is onside. So are the slot `passer`, and the slot `runner`, which crossed the line in the play
    just before. The arguments are numbers, or arrays that broadcast.
    """
    return (rank > line) & (slot != passer) & (slot != runner)


def note_runner(context: Context, rows: Ints, slots: Ints, origins: Ints, targets: Ints) -> None:
    """Record as the runner each of `slots` [K] whose move from `origins` to `targets` crosses the offside line.

    The runner is onside for the very next play.
    """
    state, rank = context.state, context.pitch.rank
    line = state.offside_line[rows]
    crosses = (rank.take(origins) <= line) & (rank.take(targets) > line)
    state.runner[rows] = NOBODY
    state.runner[rows[crosses]] = slots[crosses]


def whistle_offside(context: Context, rows: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Stop the passes to `targets` [K] that are offside, and give the other side a free kick.

    Returns the rows and the targets of the passes that go ahead.
    """
    state, pitch = context.state, context.pitch
    line = state.offside_line[rows]
    ranks = pitch.rank.take(state.pieces.take(rows, axis=0)[:, OWN].T)  # [11, K]
    if not np.count_nonzero(ranks > line):
        return rows, targets
    offending = is_offside(_SLOTS[:, None], ranks, line, holders(state, rows), state.runner[rows])
    forward = pitch.rank.take(targets) > pitch.rank.take(state.ball[rows])
    offside = forward & offending.any(axis=0)
    if not np.count_nonzero(offside):
        return rows, targets

    # The kick is on the line, in the file of the offender nearest the goal line.
    stopped, offenders = rows[offside], (ranks * offending)[:, offside].argmax(axis=0)
    files = pitch.file.take(state.pieces[stopped, OWN, offenders])
    points = line[offside].astype(np.intp) * pitch.files + files
    context.tell("offside", stopped, slot=offenders, point=points)
    put_ball(state, stopped, points)
    state.restart[stopped] = Restart.FREE_KICK
    state.restarter[stopped] ^= 1
    state.phase[stopped] = Phase.TAKER
    context.send(stopped, Stage.CLOCK)
    return rows[~offside], targets[~offside]
