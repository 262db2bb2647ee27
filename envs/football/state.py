"""A batch of Football matches.

The state is kept as the player to move sees it: side `OWN` attacks up the board, and side `OTHER` down. So no rule
asks who is moving, and `turn_round` is all that happens when the decision passes to the other player.

As in the manual, a point is a place on the board, and a turn's `points` are what is left of its roll.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..core.arrays import Array, Bools, Ints
from ..core.state import State
from .actions import BENCH, SLOTS
from .dice import Dice
from .pitch import Pitch
from .squad import RATINGS

OWN, OTHER = 0, 1
NOBODY = -1  # in place of a slot

MAX_HALF_LENGTH = 500
MAX_HEAD_START = 99  # a position's score may exceed its minute by this much
SUBSTITUTIONS = 3

SLOT_BIT = (1 << np.arange(SLOTS)).astype(np.int16)
SLOTS_IN = (np.arange(1 << SLOTS)[:, None] & SLOT_BIT) > 0  # [2048, 11] a set of such bits, spelt out
_RECORD = {size: np.dtype((np.void, size)) for size in (BENCH, SLOTS, (SLOTS + BENCH) * len(RATINGS))}
_SLOT_NUMBERS = np.arange(1, SLOTS + 1, dtype=np.int8)


class Phase(IntEnum):
    """What is being decided. The first three are parts of a turn; the others come between turns."""

    PLAY = 0
    KICK_OFF = 1  # which striker steps to the centre
    GOAL_KICK = 2  # who receives it
    TAKER = 3  # who takes a free kick or a penalty
    CORNER = 4  # left or right
    SUBSTITUTION = 5  # whether to make a tactical one
    INJURY = 6  # who replaces an injured piece


class Restart(IntEnum):
    """How play will go on after the decisions between two turns."""

    NONE = 0  # with an ordinary turn
    KICK_OFF = 1
    GOAL_KICK = 2
    FREE_KICK = 3
    CORNER = 4
    PENALTY = 5


class Reserve(IntEnum):
    """Who sits in a place on the bench."""

    NONE = 0
    OUTFIELD = 1
    KEEPER = 2


@dataclass(kw_only=True)
class FootballState(State, Dice):
    """An axis of 2 is by side, `OWN` then `OTHER`, unless it says "by player". Numbers are int8 unless it says."""

    minute: Ints  # [N] int16: turns begun
    second_kick_off: Ints  # [N] the player who kicks off the second half
    phase: Ints  # [N] a Phase
    restart: Ints  # [N] a Restart; NONE during a turn
    restarter: Ints  # [N] the player whose turn it is, or will be after the restart

    ball: Ints  # [N] uint8 point
    pieces: Ints  # [N, 2, 11] uint8 point by slot, or `Pitch.off`
    on_ball: Ints  # [N, 2] the slot on the ball's point, or NOBODY

    # What a turn remembers. `forget_turn` shows the values between turns.
    points: Ints  # [N] left to spend
    passed: Ints  # [N] int16: a bit for each own slot that has passed for free since the last paid play (F3)
    locked: Bools  # [N] a play made the ball's point shared, so the ball cannot be played (F5)
    offside_line: Ints  # [N] the furthest rank that is onside
    runner: Ints  # [N] the own slot that crossed the offside line in the last play, or NOBODY (F11)
    in_air: Bools  # [N] a duel now would be a heading duel (F13)
    may_head: Bools  # [N] the last play was a long pass to a team-mate who is alone on his point

    ratings: Ints  # [N, 2, 16, 8] by slot, then by bench place; zero where there is nobody
    yellow: Bools  # [N, 2, 11]
    injured: Bools  # [N, 2] the piece on the ball was hurt in the duel and has yet to go off
    bench: Ints  # [N, 2, 5] a Reserve
    substitutions: Ints  # [N, 2] left to make
    members: Ints  # [N, 2, 16] by player: who has each slot and bench place, as an index into the squad. For names.


def turn_round(pitch: Pitch, state: FootballState, games: Ints) -> None:
    """Give the decision to the other player, and the state that player's view."""
    if not len(games):
        return
    state.to_move[games] ^= 1
    state.ball[games] = pitch.turned.take(state.ball[games])
    own = 2 * games
    sides, swapped = np.concatenate([own, own + 1]), np.concatenate([own + 1, own])
    turned = pitch.turned.take(state.pieces.reshape(-1, SLOTS).take(swapped, axis=0))
    _by_side(state.pieces)[sides] = turned.view(_RECORD[SLOTS]).ravel()
    for field in state.ratings, state.yellow, state.bench:
        records = _by_side(field)
        records[sides] = records.take(swapped)
    for field in state.on_ball.ravel(), state.injured.ravel(), state.substitutions.ravel():
        field[sides] = field[swapped]


def _by_side(field: Array) -> Array:
    """[N, 2, ...] bytes -> a view [2 N] with each side's as one record, which numpy moves much faster than a row."""
    return field.ravel().view(_RECORD[field.size // (2 * len(field))])


def forget_turn(pitch: Pitch, state: FootballState, games: Ints) -> None:
    state.points[games] = 0
    state.passed[games] = 0
    state.locked[games] = False
    state.offside_line[games] = pitch.ranks - 1
    state.runner[games] = NOBODY
    state.in_air[games] = False
    state.may_head[games] = False


def slot_at(pieces: Ints, points: Ints) -> Ints:
    """Which of a side's pieces [..., 11] stands on each of `points` [...], or NOBODY."""
    slots: Ints = (pieces == points[..., None]).view(np.int8) @ _SLOT_NUMBERS - 1
    return slots


def put_ball(state: FootballState, games: Ints, points: Ints) -> None:
    """Place the ball and note who stands there. Call it after placing the pieces."""
    state.ball[games] = points
    state.on_ball[games] = slot_at(state.pieces.take(games, axis=0), points[:, None])


def take_off(pitch: Pitch, state: FootballState, games: Ints, sides: Ints | int, slots: Ints) -> None:
    """A piece leaves the match, and its ratings, any yellow card and any injury with it."""
    state.pieces[games, sides, slots] = pitch.off
    state.ratings[games, sides, slots] = 0
    state.yellow[games, sides, slots] = False
    put_ball(state, games, state.ball[games])
    state.injured[games] &= state.on_ball.take(games, axis=0) != NOBODY


def own_ratings(state: FootballState, games: Ints, slots: Ints) -> Ints:
    """[K, 8] the ratings of one own piece in each game."""
    ratings: Ints = state.ratings.reshape(-1, len(RATINGS)).take(games * (2 * (SLOTS + BENCH)) + slots, axis=0)
    return ratings


def is_shared(state: FootballState, games: Ints) -> Bools:
    """[K] whether both sides have a piece on the ball's point."""
    on_ball = state.on_ball.take(games, axis=0)
    shared: Bools = np.minimum(on_ball[:, OWN], on_ball[:, OTHER]) != NOBODY
    return shared


def holders(state: FootballState, games: Ints) -> Ints:
    """[K] the own slot that has the ball. F1: having the ball means standing on its point."""
    slots: Ints = state.on_ball[:, OWN][games]
    return slots
