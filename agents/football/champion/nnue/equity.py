"""Playing for the win. A position is worth its par by score and clock, plus its stake times the network's value.

So the network's unit is about a goal at any score, and worths are expected scores, in which a goal counts a little
besides.
"""

from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .tables import GOAL_BONUS, MAX_LEAD


@inlined
def lead(match: Struct) -> int:
    """The mover's."""
    return match.score[match.to_move] - match.score[1 - match.to_move]


@inlined
def minutes_left(pitch: Struct, match: Struct) -> int:
    return 2 * pitch.half_length - match.minute


@inlined
def equity(pitch: Struct, board: Struct, match: Struct, goals: int) -> float:
    """For the mover, if it had so many more goals."""
    return par_for(board, minutes_left(pitch, match), lead(match) + goals)


@inlined
def par_for(board: Struct, minutes: int, ahead: int) -> float:
    return board.par[minutes, MAX_LEAD + max(-MAX_LEAD, min(ahead, MAX_LEAD))] + GOAL_BONUS * ahead


@inlined
def goal_value(pitch: Struct, board: Struct, match: Struct) -> float:
    """The mean of what a goal for would gain and a goal against would cost."""
    return (equity(pitch, board, match, 1) - equity(pitch, board, match, -1)) / 2


@inlined
def stance(pitch: Struct, board: Struct, match: Struct) -> float:
    """From -1, when only a goal against matters, to 1, when only a goal for does."""
    return (equity(pitch, board, match, 1) - equity(pitch, board, match, 0)) / goal_value(pitch, board, match) - 1
