"""Offside, as ruling F11 reads it."""

from typing import Any

import numpy as np

from ..core.arrays import Ints
from .actions import KEEPER, SLOTS
from .context import Context, Stage
from .pitch import Pitch
from .state import NOBODY, OTHER, OWN, FootballState, Phase, Restart, holders, put_ball

_SLOTS = np.arange(SLOTS, dtype=np.int8)


def offside_line(pitch: Pitch, state: FootballState, games: Ints) -> Ints:
    """[K] the rank of the rearmost opposing outfield piece. It cannot change within a turn."""
    outfield = state.pieces.take(games, axis=0)[:, OTHER, KEEPER + 1 :]
    line: Ints = pitch.rank.take(outfield.T).max(axis=0)
    return line


def is_offside(slot: Any, rank: Any, line: Any, passer: Any, runner: Any) -> Any:
    """Whether an own piece makes a forward pass offside. It takes numbers or arrays.

    Level with the line is onside, and so are the passer and a piece that crossed the line in the play just before.
    """
    return (rank > line) & (slot != passer) & (slot != runner)


def note_runner(context: Context, games: Ints, slots: Ints, origins: Ints, targets: Ints) -> None:
    """A piece that crosses the line is onside for the very next play."""
    state, rank = context.state, context.pitch.rank
    line = state.offside_line[games]
    crosses = (rank.take(origins) <= line) & (rank.take(targets) > line)
    state.runner[games] = NOBODY
    state.runner[games[crosses]] = slots[crosses]


def whistle_offside(context: Context, games: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Stop the passes to `targets` that are offside, and return the games and targets of the rest."""
    state, pitch = context.state, context.pitch
    line = state.offside_line[games]
    ranks = pitch.rank.take(state.pieces.take(games, axis=0)[:, OWN].T)  # [11, K]
    if not np.count_nonzero(ranks > line):
        return games, targets
    offending = is_offside(_SLOTS[:, None], ranks, line, holders(state, games), state.runner[games])
    offside = offending.any(axis=0) & (pitch.rank.take(targets) > pitch.rank.take(state.ball[games]))
    if not np.count_nonzero(offside):
        return games, targets

    # The kick is on the line, in the file of the offender nearest the goal line.
    stopped, offenders = games[offside], (ranks * offending)[:, offside].argmax(axis=0)
    files = pitch.file.take(state.pieces[stopped, OWN, offenders])
    points = line[offside].astype(np.intp) * pitch.files + files
    context.tell("offside", stopped, slot=offenders, point=points)
    put_ball(state, stopped, points)
    state.restart[stopped] = Restart.FREE_KICK
    state.restarter[stopped] ^= 1
    state.phase[stopped] = Phase.TAKER
    context.send(stopped, Stage.CLOCK)
    return games[~offside], targets[~offside]
