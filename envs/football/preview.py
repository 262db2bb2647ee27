"""What a legal action would cost and where it would go, found without playing it. The page and `describe` use this."""

import numpy as np

from .actions import DIRECTION, KIND, SLOT, Action
from .context import Rules
from .moves import destinations
from .passes import CARRY_COST, LONG_PASS_COST, STRAY_COST
from .pitch import Pitch
from .state import OWN, FootballState, Phase


def ends(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> tuple[int, int]:
    """Return the points from and to which `action` sends a piece or the ball in the match in `row`.

    They are in player 0's view, and equal if nothing moves.
    """
    origin, target = _ends_for_mover(rules, pitch, state, row, action)
    if state.to_move[row]:
        origin, target = pitch.turned[origin], pitch.turned[target]
    return int(origin), int(target)


def cost(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> int:
    """Return how many of the turn's points `action` spends in the match in `row`.

    An attempt on goal or a cross spends all that are left.
    """
    origin, target = _ends_for_mover(rules, pitch, state, row, action)
    stray_cost = STRAY_COST * (target not in state.pieces[row, OWN])
    match KIND[action]:
        case Action.STEP | Action.JUMP:
            return 1
        case Action.CARRY:
            return CARRY_COST
        case Action.SHORT_PASS:
            return stray_cost
        case Action.LONG_PASS:
            return LONG_PASS_COST + stray_cost
        case Action.PICK if state.phase[row] == Phase.GOAL_KICK:
            return int(pitch.distance[origin, target])
        case Action.SHOOT | Action.HEADER | Action.PICK:
            return int(state.points[row])
    return 0


def _ends_for_mover(rules: Rules, pitch: Pitch, state: FootballState, row: int, action: int) -> tuple[int, int]:
    """Return the action's origin and target as the side to move sees the board."""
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
