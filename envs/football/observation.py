"""The observation: the whole public state in small whole numbers, as a side that attacks up the board sees it."""

from functools import cache

import numpy as np

from ..core.arrays import Array, Floats, Ints, Keys, blocks
from ..core.layout import Field, Layout
from .actions import BENCH, SLOTS
from .board import DEFAULT_BOARD, MAX_FILES, MAX_RANKS, MIN_FILES, MIN_RANKS
from .clock import MIN_PIECES
from .context import Rules
from .dice import Dice
from .offside import offside_line
from .pitch import Pitch
from .squad import MAX_RATING, RATINGS
from .state import (
    MAX_HALF_LENGTH,
    MAX_HEAD_START,
    OTHER,
    OWN,
    SLOT_BIT,
    SLOTS_IN,
    SUBSTITUTIONS,
    FootballState,
    Phase,
    Reserve,
    Restart,
    turn_round,
)


def _codes(names: type[Phase] | type[Restart] | type[Reserve]) -> str:
    """List an enum's values with their names, for a field's description."""
    return ", ".join(f"{code.value} {code.name.lower().replace('_', ' ')}" for code in names)


_FAR = [DEFAULT_BOARD.files - 1, DEFAULT_BOARD.ranks - 1]

# An axis of 2 comes first and is by side: the observer's, then the opponent's. Files and ranks count from 0.
LAYOUT = Layout(
    Field("score", (2,), 0, 2 * MAX_HALF_LENGTH + MAX_HEAD_START, "goals", usual=(0, 10)),
    Field("minute", (), 0, 2 * MAX_HALF_LENGTH, "turns begun", usual=(0, 90)),
    Field("half_length", (), 1, MAX_HALF_LENGTH, "the rule option", usual=(0, 90)),
    Field("options", (3,), 0, 1, "the rule options `advanced`, `off_ball_fouls` and `row_tackles`"),
    Field(
        "board",
        (2,),
        min(MIN_FILES, MIN_RANKS),
        max(MAX_FILES, MAX_RANKS),
        "the number of files and of ranks",
        usual=(0, [14, 22]),
    ),
    Field("to_move", (), 0, 1, "1 if the observer decides now"),
    Field("second_kick_off", (), 0, 1, "1 if the observer kicks off the second half"),
    Field("phase", (), 0, max(Phase), f"what is being decided: {_codes(Phase)}"),
    Field("restart", (), 0, max(Restart), f"the restart that is to come: {_codes(Restart)}"),
    Field("restarter", (), 0, 1, "1 if the turn, or the one to come, is the observer's"),
    Field("points", (), 0, 6 + MAX_RATING, "points left in the turn", usual=(0, 11)),
    Field("ball", (2,), 0, MAX_RANKS - 1, "file and rank", usual=(0, _FAR)),
    Field(
        "pieces",
        (2, SLOTS, 2),
        -1,
        MAX_RANKS - 1,
        "file and rank by side and slot; both -1 if the piece is off",
        usual=(-1, _FAR),
    ),
    Field("on_ball", (2,), -1, SLOTS - 1, "each side's slot on the ball's point, or -1"),
    Field("passed", (SLOTS,), 0, 1, "the moving side's slots that have passed for free since its last paid play (F3)"),
    Field("locked", (), 0, 1, "1 if a play made the ball's point shared, so that the ball cannot be played (F5)"),
    Field(
        "offside_line",
        (),
        0,
        MAX_RANKS - 1,
        "the furthest rank that is onside for the moving side; between turns and in the basic rules, the goal line",
        usual=(0, _FAR[1]),
    ),
    Field("runner", (), -1, SLOTS - 1, "the moving side's slot that crossed that line in the last play, or -1 (F11)"),
    Field("in_air", (), 0, 1, "1 if a duel now would be a heading duel (F13)"),
    Field("may_head", (), 0, 1, "1 if the piece on the ball has just received a long pass, alone on his point"),
    Field("yellow", (2, SLOTS), 0, 1, "yellow cards by side and slot"),
    Field("injured", (2,), 0, 1, "1 if the side's piece on the ball is injured and has yet to go off"),
    Field("substitutions", (2,), 0, SUBSTITUTIONS, "substitutions left"),
    Field("bench", (2, BENCH), 0, max(Reserve), f"who is in each bench place: {_codes(Reserve)}"),
    Field(
        "ratings",
        (2, SLOTS + BENCH, len(RATINGS)),
        0,
        MAX_RATING,
        f"by side, for the slots and then the bench: {', '.join(RATINGS)}; zero where there is nobody",
        usual=(0, 10),
    ),
)

_AT = LAYOUT.slices
_BLOCK = 1024  # observations written at once; the passes over them then stay in the CPU's cache

# The fields that the state holds under the same name and with the same values.
_NUMBERS = ("phase", "restart", "points", "on_ball", "offside_line", "runner", "substitutions", "bench", "ratings")
_FLAGS = ("locked", "in_air", "may_head", "yellow", "injured")


def observe(rules: Rules, pitch: Pitch, state: FootballState, players: Ints | None = None) -> Floats:
    """Return the flat observations [N, F] of `players` [N], or else of the players to move."""
    observations = np.empty((len(state), LAYOUT.size), np.float32)
    if len(state) <= _BLOCK:
        _write(rules, pitch, state, players, observations)
        return observations
    for rows in blocks(len(state), _BLOCK):
        with state.window(rows) as part:
            _write(rules, pitch, part, None if players is None else players[rows], observations[rows])
    return observations


def _write(rules: Rules, pitch: Pitch, state: FootballState, players: Ints | None, observations: Floats) -> None:
    """Fill `observations` [N, F]. They are put together as bytes, in the order of `LAYOUT`, and widened in one pass."""
    count = len(state)
    head = np.zeros((_AT["ball"].start, count), np.int8)  # the fields before the ball, transposed
    head[_AT["options"].start : _AT["to_move"].stop] = _constants(rules, pitch.files, pitch.ranks)
    if players is not None and len(waiting := (state.to_move != players).nonzero()[0]):
        state = state.copy()
        _change_view(pitch, state, waiting)
        head[_AT["to_move"], waiting] = False
    head[_AT["second_kick_off"].start :] = (
        state.second_kick_off == state.to_move,
        state.phase,
        state.restart,
        state.restarter == state.to_move,
        state.points,
    )
    parts = (
        head.T,
        pitch.coordinates.take(state.ball, axis=0),
        pitch.coordinates.take(state.pieces, axis=0).reshape(count, 4 * SLOTS),
        state.on_ball,
        SLOTS_IN.take(state.passed, axis=0).view(np.int8),
        np.array([state.locked, state.offside_line, state.runner, state.in_air, state.may_head], np.int8).T,
        state.yellow.reshape(count, 2 * SLOTS).view(np.int8),
        state.injured.view(np.int8),
        state.substitutions,
        state.bench.reshape(count, 2 * BENCH),
        state.ratings.reshape(count, 2 * (SLOTS + BENCH) * len(RATINGS)),
    )
    observations[...] = np.concatenate(parts, axis=1)

    # The first four numbers may not fit in a byte.
    own = np.arange(0, 2 * count, 2) + state.to_move
    observations[:, 0], observations[:, 1] = state.score.take(own), state.score.take(own ^ 1)
    observations[:, 2], observations[:, 3] = state.minute, rules.half_length


@cache
def _constants(rules: Rules, files: int, ranks: int) -> Ints:
    """Return the column [6, 1] of the fields `options`, `board` and `to_move`, as the player to move sees them."""
    return np.array([rules.advanced, rules.off_ball_fouls, rules.row_tackles, files, ranks, True], np.int8)[:, None]


def rebuild(rules: Rules, pitch: Pitch, observations: Floats, seeds: Keys) -> FootballState:
    """Make matches that look like unchecked `observations` [N, F] to player 0. `seeds` [N] decide the coming dice.

    Names are not observed, so each side gets those of its first lineup.
    """
    count = len(observations)
    small = observations.astype(np.int16)

    def read(name: str, dtype: type = np.int8) -> Array:
        return LAYOUT.read(small, name).astype(dtype)

    state = FootballState(
        **vars(Dice.unrolled(seeds)),
        seed=seeds.copy(),
        to_move=np.zeros(count, np.int8),
        score=read("score", np.int16),
        done=np.zeros(count, bool),
        result=np.zeros(count, np.int8),
        minute=read("minute", np.int16),
        second_kick_off=1 - read("second_kick_off"),
        restarter=1 - read("restarter"),
        ball=pitch.points(LAYOUT.read(small, "ball")).astype(np.uint8),
        pieces=pitch.points(LAYOUT.read(small, "pieces")).astype(np.uint8),
        passed=LAYOUT.read(small, "passed") @ SLOT_BIT,
        members=np.tile(np.arange(SLOTS + BENCH, dtype=np.int8), (count, 2, 1)),
        **{name: read(name) for name in _NUMBERS},
        **{name: read(name, bool) for name in _FLAGS},
    )
    if len(waiting := (read("to_move") == 0).nonzero()[0]):
        _change_view(pitch, state, waiting)
    _notice_endings(rules, pitch, state)
    return state


def _notice_endings(rules: Rules, pitch: Pitch, state: FootballState) -> None:
    """Set `done` and `result` in rebuilt matches, since an observation states neither.

    Full time looks like a last turn with no points left. Two things can tell them apart: only a turn has an offside
    line, and in a turn the player to move is the restarter.
    """
    idle = ((state.phase == Phase.PLAY) & (state.points == 0)).nonzero()[0]
    if not len(idle):
        return
    too_few = np.count_nonzero(state.pieces[idle] != pitch.off, axis=2) < MIN_PIECES
    no_line = rules.advanced & (state.offside_line[idle] != offside_line(pitch, state, idle))
    no_turn = no_line | (state.restarter[idle] != state.to_move[idle])
    full_time, abandoned = no_turn & (state.minute[idle] == 2 * rules.half_length), too_few.any(axis=1)
    for_mover = too_few[:, OTHER].astype(int) - too_few[:, OWN]  # the result of an abandoned match
    by_score = np.sign(state.score[idle, 0] - state.score[idle, 1]) * full_time
    state.done[idle] = full_time | abandoned
    state.result[idle] = np.where(abandoned, for_mover * (1 - 2 * state.to_move[idle]), by_score)


def _change_view(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Turn the matches in `rows` to the other side's view in the middle of a turn, so with the offside line too."""
    turn_round(pitch, state, rows)
    state.offside_line[rows] = pitch.ranks - 1 - state.offside_line[rows]
