"""The search over a batch, for agents."""

import numpy as np

from .....envs.core.arrays import Array, Bools, Ints
from .....envs.core.compiled.chance import random_bits
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel
from .....envs.football.state import OTHER, Phase
from ..nnue.stakes import lead
from ..nnue.tables import GOAL_WORTH
from .beam import first_action, search
from .dead_balls import weigh_dead_ball
from .workspace import ROOT


@kernel
def choose(
    setting: Array,
    boards: Array,
    networks: Array,
    styles: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    masks: Bools,
    actions: Ints,
    worths: Array,
) -> None:
    """Fill `actions` [N], and `worths` [N, A] with the expected score, or -inf where the search has not looked."""
    pitch, board, network, style, work = setting[0], boards[0], networks[0], styles[0], works[0]
    for row in range(len(matches)):
        nodes[ROOT] = matches[row]
        for action in range(masks.shape[1]):
            work.barred[action] = not masks[row, action]
        if matches[row].phase > Phase.GOAL_KICK:
            actions[row] = weigh_dead_ball(pitch, board, network, work, nodes, log)
        else:
            search(pitch, board, network, style, work, nodes, log, _turn_key(matches[row]))
            actions[row] = first_action(work)
        for action in range(masks.shape[1]):
            worths[row, action] = work.worths[action] - GOAL_WORTH * lead(matches[row])


@inlined
def _turn_key(match: Struct) -> np.uint64:
    """Random bits that stay the same all through a turn, so that a play that is overlooked stays so."""
    key = np.uint64(match.minute)
    for point in match.pieces[OTHER]:
        key = random_bits(key, point)
    return key
