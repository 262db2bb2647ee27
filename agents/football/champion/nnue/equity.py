"""Match equity: the score that a side can expect against an equal from its lead and the clock alone.

The search plays for the win by valuing a position as

    value = equity + goal_value * advantage

The advantage is the NNUE's output, in goals, and `goal_value` converts goals into expected score at this lead and
clock. So one network serves at any score. The mover is the player to move, and `board` is a `tables.BOARD` record.
"""

from functools import cache

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .....envs.football.state import MAX_HALF_LENGTH

# Each goal of a lead adds this much to the equity. It keeps play sound in a match that is as good as decided.
GOAL_BONUS = 0.02
MAX_LEAD = 12  # A greater lead counts as no safer than this one.
MINUTES = 2 * MAX_HALF_LENGTH + 1  # Tables by minutes left have this many rows.
_GOALS_A_MINUTE = 0.045  # One side scores about this often when good players meet.


@cache
def equity_table() -> Array:
    """Return the expected score by [minutes left, MAX_LEAD + lead], if both sides score at the same steady rate."""
    table = np.empty((MINUTES, 2 * MAX_LEAD + 1))
    table[0] = (np.sign(np.arange(-MAX_LEAD, MAX_LEAD + 1)) + 1) / 2
    for minutes in range(1, MINUTES):
        table[minutes] = a_minute_later = table[minutes - 1]
        table[minutes, 1:-1] += _GOALS_A_MINUTE * np.diff(a_minute_later, 2)  # A goal moves the lead one up or down.
    return table


@inlined
def lead(match: Struct) -> int:
    """Return how many goals the mover is ahead by."""
    return match.score[match.to_move] - match.score[1 - match.to_move]


@inlined
def sign_of(player: int) -> int:
    """Return 1 for player 0 and -1 for player 1. It turns that player's gain into player 0's, and back."""
    return 1 - 2 * player


@inlined
def minutes_left(pitch: Struct, match: Struct) -> int:
    """Return the number of minutes, and so of turns, until full time."""
    return 2 * pitch.half_length - match.minute


@inlined
def equity(pitch: Struct, board: Struct, match: Struct, goals: int) -> float:
    """Return the mover's equity if its lead were `goals` greater than it is."""
    return equity_at(board, minutes_left(pitch, match), lead(match) + goals)


@inlined
def equity_at(board: Struct, minutes: int, ahead: int) -> float:
    """Return the equity of a side that is `ahead` goals up with `minutes` left, including the goal bonus."""
    return board.equity[minutes, MAX_LEAD + max(-MAX_LEAD, min(ahead, MAX_LEAD))] + GOAL_BONUS * ahead


@inlined
def goal_value(pitch: Struct, board: Struct, match: Struct) -> float:
    """Return the mean of the equity that the mover would gain by scoring and would lose by conceding."""
    return (equity(pitch, board, match, 1) - equity(pitch, board, match, -1)) / 2


@inlined
def stance(pitch: Struct, board: Struct, match: Struct) -> float:
    """Return how boldly the mover should play: from -1 when only conceding matters, to 1 when only scoring does."""
    return (equity(pitch, board, match, 1) - equity(pitch, board, match, 0)) / goal_value(pitch, board, match) - 1
