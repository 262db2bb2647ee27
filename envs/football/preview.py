"""What one legal action in one match would cost, and where it would go."""

import numpy as np

from .actions import DIRECTION, KIND, SLOT, Action
from .context import Rules
from .moves import destinations
from .passes import CARRY_COST, LONG_PASS_COST, STRAY_COST
from .pitch import Pitch
from .state import OWN, FootballState, Phase


def ends(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> tuple[int, int]:
    """From which point to which the piece or the ball goes, in player 0's view. They are equal if nothing moves."""
    origin, target = _ends(rules, pitch, state, row, action)
    return (int(pitch.turned[origin]), int(pitch.turned[target])) if state.to_move[row] else (int(origin), int(target))


def cost(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> int:
    """The points that the action spends. An attempt on goal or a cross spends all that are left."""
    origin, target = _ends(rules, pitch, state, row, action)
    stray = STRAY_COST * (target not in state.pieces[row, OWN])
    match KIND[action]:
        case Action.STEP | Action.JUMP:
            return 1
        case Action.CARRY:
            return CARRY_COST
        case Action.SHORT_PASS:
            return stray
        case Action.LONG_PASS:
            return LONG_PASS_COST + stray
        case Action.PICK if state.phase[row] == Phase.GOAL_KICK:
            return int(pitch.distance[origin, target])
        case Action.SHOOT | Action.HEADER | Action.PICK:
            return int(state.points[row])
    return 0


def _ends(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> tuple[int, int]:
    """As `ends`, in the view of the side to move."""
    ball, piece = state.ball[row], state.pieces[row, OWN, SLOT[action]]
    match KIND[action]:
        case Action.STEP | Action.JUMP:
            return piece, destinations(rules, pitch, state, np.array([row]), np.array([piece]), np.array([action]))[0]
        case Action.CARRY | Action.SHORT_PASS:
            return ball, pitch.neighbour[ball, DIRECTION[action]]
        case Action.LONG_PASS:
            return ball, pitch.turned[ball]
        case Action.SHOOT | Action.HEADER:
            return ball, pitch.goal
        case Action.PICK:
            return (piece, ball) if state.phase[row] == Phase.TAKER else (ball, piece)
        case Action.CORNER:
            return ball, pitch.corners[action - Action.CORNER]
        case Action.SUBSTITUTE:
            return piece, piece
    return ball, ball
