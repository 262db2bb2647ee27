"""A value for every legal action, from one play's look ahead. The search itself gives one for a few of them only."""

import numpy as np

from .....envs.core.arrays import Array, Floats
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel
from .....envs.football.actions import ACTION_COUNT
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import DECISION
from .....envs.football.compiled.state import holder
from .....envs.football.state import Phase
from ..nnue.equity import equity, goal_value
from ..nnue.inference import evaluate, make_base, value
from .beam import ends_turn
from .endings import choose_dead_ball, ending_worth, make_without_dice
from .workspace import CHILD, ROOT

_ACTIONS = int(ACTION_COUNT)
_FREE_PASS = 0.012  # goals that each costs, or nothing would speak against passing in circles
_OFFSIDE = 0.3  # goals below the position's own value


@kernel
def action_values(
    setting: Array,
    boards: Array,
    networks: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    values: Floats,
) -> None:
    """Fill `values` [N, A] in the value network's unit, about a goal. An illegal action gets -inf."""
    pitch, board, network, work = setting[0], boards[0], networks[0], works[0]
    for action in range(_ACTIONS):
        work.barred[action] = False
    for row in range(len(matches)):
        nodes[ROOT] = matches[row]
        if matches[row].phase > Phase.GOAL_KICK:
            choose_dead_ball(pitch, board, network, work, nodes, log)
            for action in range(_ACTIONS):
                work.worths[action] = _in_goals(pitch, board, matches[row], work.worths[action])
        else:
            _look_ahead(pitch, board, network, work, nodes, log)
        for action in range(_ACTIONS):
            values[row, action] = work.worths[action]


@inlined
def _in_goals(pitch: Struct, board: Struct, match: Struct, worth: float) -> float:
    return (worth - equity(pitch, board, match, 0)) / goal_value(pitch, board, match)


@inlined
def _look_ahead(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> None:
    """A free pass is worth the best play that it leads to, also by way of further free passes."""
    root, child = nodes[ROOT], nodes[CHILD]
    evaluate(pitch, board, network, work, root, False)
    make_base(work)
    offside, passed_to = value(work, root.points) - _OFFSIDE, 1 << max(holder(root), 0)
    for action in range(_ACTIONS):
        work.worths[action] = -np.inf

    node, count = ROOT, ROOT + 1
    while node < count:
        passes, earlier = 0, node
        while earlier != ROOT:
            passes, earlier = passes + 1, work.parent[earlier]
        legal(pitch, nodes[node], work.mask)
        for action in range(_ACTIONS):
            if not work.mask[action]:
                continue
            opening, worth = action if node == ROOT else work.opening[node], offside
            nodes[CHILD] = nodes[node]
            if ends_turn(root, action):
                ending = ending_worth(pitch, board, network, work, nodes, log, node, action)
                worth = _in_goals(pitch, board, root, ending)
            elif make_without_dice(pitch, child, log, action) == DECISION:
                if child.points != root.points:
                    evaluate(pitch, board, network, work, child, True)
                    worth = value(work, child.points)
                elif not passed_to >> holder(child) & 1:
                    passed_to |= 1 << holder(child)
                    nodes[count], work.parent[count], work.opening[count] = nodes[CHILD], node, opening
                    count += 1
            work.worths[opening] = max(work.worths[opening], worth - _FREE_PASS * passes)
        node += 1
