"""A batch of Football matches, and the small operations on it that many rules share.

The state is kept as the player to move sees it: side `OWN` attacks up the board, and side `OTHER` down. So no rule asks
who is moving, and `turn_round` is all that happens when the decision passes to the other player.

As in the manual, a point is a place on the board, and a turn's `points` are what is left of its roll. A slot is one of
a team's eleven places. `rows` [K] are the row numbers of the matches that a function works on. F1 and so on are the
manual's rulings.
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
    """A batch of Football matches.

    An axis of 2 is by side, `OWN` and then `OTHER`, unless its comment says "by player". Numbers are int8 unless it
    says otherwise.
    """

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

    ratings: Ints  # [N, 2, 16, 8] skills by slot, then by bench place; zero where there is nobody
    yellow: Bools  # [N, 2, 11]
    injured: Bools  # [N, 2] the piece on the ball was hurt in the duel and has yet to go off
    bench: Ints  # [N, 2, 5] a Reserve
    substitutions: Ints  # [N, 2] left to make
    members: Ints  # [N, 2, 16] by player: who has each slot and bench place, as an index into the squad. For names.


def turn_round(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Give the decision to the other player, and turn the state to that player's view."""
    if not len(rows):
        return
    state.to_move[rows] ^= 1
    state.ball[rows] = pitch.turned.take(state.ball[rows])
    own = 2 * rows  # with the first two axes flattened, a match's own side is here and the other side next
    sides, swapped = np.concatenate([own, own + 1]), np.concatenate([own + 1, own])
    turned = pitch.turned.take(state.pieces.reshape(-1, SLOTS).take(swapped, axis=0))
    _by_side(state.pieces)[sides] = turned.view(_RECORD[SLOTS]).ravel()
    for field in state.ratings, state.yellow, state.bench:
        records = _by_side(field)
        records[sides] = records.take(swapped)
    for field in state.on_ball.ravel(), state.injured.ravel(), state.substitutions.ravel():
        field[sides] = field[swapped]


def _by_side(field: Array) -> Array:
    """View a field [N, 2, ...] of bytes as [2 N] records, one a side. numpy moves those much faster than rows."""
    return field.ravel().view(_RECORD[field.size // (2 * len(field))])


def forget_turn(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Set all that a turn remembers, its points included, to the values that hold between turns."""
    state.points[rows] = 0
    state.passed[rows] = 0
    state.locked[rows] = False
    state.offside_line[rows] = pitch.ranks - 1
    state.runner[rows] = NOBODY
    state.in_air[rows] = False
    state.may_head[rows] = False


def slot_at(pieces: Ints, points: Ints) -> Ints:
    """Return the slot [...] of the piece that stands on each of `points` [...], or NOBODY.

    `pieces` [..., 11] are the points of one side's pieces, which never share one.
    """
    is_there = (pieces == points[..., None]).view(np.int8)
    slots: Ints = (is_there @ _SLOT_NUMBERS) - 1  # the slots count from 1 in the sum, so nobody gives 0
    return slots


def put_ball(state: FootballState, rows: Ints, points: Ints) -> None:
    """Place the ball on `points` [K], and note who stands there. Call it after placing the pieces."""
    state.ball[rows] = points
    state.on_ball[rows] = slot_at(state.pieces.take(rows, axis=0), points[:, None])


def take_off(pitch: Pitch, state: FootballState, rows: Ints, sides: Ints | int, slots: Ints) -> None:
    """Take the piece in `slots` [K] of `sides` out of the match, with its skills, any yellow card and any injury."""
    state.pieces[rows, sides, slots] = pitch.off
    state.ratings[rows, sides, slots] = 0
    state.yellow[rows, sides, slots] = False
    put_ball(state, rows, state.ball[rows])
    state.injured[rows] &= state.on_ball.take(rows, axis=0) != NOBODY


def own_ratings(state: FootballState, rows: Ints, slots: Ints) -> Ints:
    """Return the skills [K, 8], in the order of `Skill`, of the mover's piece in each of `slots` [K]."""
    ratings: Ints = state.ratings.reshape(-1, len(RATINGS)).take(rows * (2 * (SLOTS + BENCH)) + slots, axis=0)
    return ratings


def is_shared(state: FootballState, rows: Ints) -> Bools:
    """Return [K]: whether both sides have a piece on the ball's point."""
    on_ball = state.on_ball.take(rows, axis=0)
    shared: Bools = np.minimum(on_ball[:, OWN], on_ball[:, OTHER]) != NOBODY
    return shared


def holders(state: FootballState, rows: Ints) -> Ints:
    """Return the mover's slot [K] that has the ball, or NOBODY. Having the ball means standing on its point (F1)."""
    slots: Ints = state.on_ball[:, OWN][rows]
    return slots
