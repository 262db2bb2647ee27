"""The decisions between turns, by value: corners, takers and substitutes."""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .....envs.football.actions import ACTION_COUNT, KEEPER, SLOTS, Action
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import SUBSTITUTIONS
from .....envs.football.compiled.state import take_off
from .....envs.football.state import OWN, Phase
from ..nnue.stakes import minutes_left, stake
from .endings import ending_worth, settled_worth
from .workspace import DEAD_BALL, ROOT

_ACTIONS, _END = int(ACTION_COUNT), int(Action.END)
_NOISE = 0.02  # goals: a substitution that seems to gain less than this is the network's error as likely as not


@subroutine
def weigh_dead_ball(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> int:
    """Fill `work.worths` for the actions in `nodes[ROOT]`, and give the best of them."""
    price = _price(pitch, board, network, work, nodes, log) if nodes[ROOT].phase == Phase.SUBSTITUTION else 0.0
    legal(pitch, nodes[ROOT], work.mask)
    chosen, best = _END, -np.inf
    for action in range(_ACTIONS):
        work.worths[action] = -np.inf
        if work.mask[action] and not work.barred[action]:
            worth = ending_worth(pitch, board, network, work, nodes, log, ROOT, action) - price * (action != _END)
            work.worths[action] = worth
            if worth > best:
                chosen, best = action, worth
    return chosen


@inlined
def _price(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> float:
    """Of a tactical substitution: what an outfield piece is worth, times the risk of an injury with none left."""
    match, without = nodes[ROOT], nodes[DEAD_BALL]
    whole, losses, pieces = ending_worth(pitch, board, network, work, nodes, log, ROOT, _END), 0.0, 0
    for slot in range(KEEPER + 1, SLOTS):
        if match.pieces[OWN, slot] != pitch.off and slot != match.on_ball[OWN]:
            nodes[DEAD_BALL] = nodes[ROOT]
            take_off(pitch, without, OWN, slot)
            losses += whole - settled_worth(pitch, board, network, work, without, log, SUBSTITUTIONS, match.to_move)
            pieces += 1
    risk = board.short_handed[minutes_left(pitch, match), match.substitutions[OWN]]
    return risk * max(losses, 0.0) / pieces + _NOISE * stake(pitch, board, match)
