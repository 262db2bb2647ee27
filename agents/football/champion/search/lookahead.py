"""An advantage in goals for every legal action, by looking one paid play ahead. Distillation learns from these.

The agent's `action_values` are better, since they search the rest of the turn after each action. But distillation needs
millions of positions, and this is far quicker. `workspace.py` describes the records that the functions
take.
"""

from .....envs.core.arrays import Array, Floats
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import DECISION
from .....envs.football.compiled.state import holder
from ..nnue.equity import equity, goal_value
from ..nnue.inference import advantage, evaluate, set_base
from .endings import choose_dead_ball, ending_value, ends_turn, is_dead_ball, make_without_dice
from .workspace import ACTIONS, CHILD, ROOT, add_node, begin_search, credit_line

_FREE_PASS_COST = 0.012  # in goals. Without it, nothing would speak against passing in circles.
_OFFSIDE_COST = 0.3  # A pass that is offside, or only returns the ball, gets this much less than the position itself.


@kernel
def look_ahead(
    setting: Array,
    boards: Array,
    networks: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    values: Floats,
) -> None:
    """Fill `values` [N, A] with the mover's advantage after each action in `matches` [N], or -inf if it is illegal."""
    pitch, board, network, work = setting[0], boards[0], networks[0], works[0]
    for action in range(ACTIONS):
        work.barred[action] = False
    for row in range(len(matches)):
        nodes[ROOT] = matches[row]
        if is_dead_ball(matches[row]):
            choose_dead_ball(pitch, board, network, work, nodes, log)
            for action in range(ACTIONS):
                work.action_values[action] = _in_goals(pitch, board, matches[row], work.action_values[action])
        else:
            _one_paid_play(pitch, board, network, work, nodes, log)
        for action in range(ACTIONS):
            values[row, action] = work.action_values[action]


@inlined
def _in_goals(pitch: Struct, board: Struct, match: Struct, value: float) -> float:
    """Convert an expected score into the advantage in goals that would give it at this lead and clock."""
    return (value - equity(pitch, board, match, 0)) / goal_value(pitch, board, match)


@inlined
def _one_paid_play(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> None:
    """Fill `work.action_values` in goals. A free pass gets the best play that it leads to, after any further passes."""
    node, root, child = ROOT, nodes[ROOT], nodes[CHILD]
    begin_search(work)
    evaluate(pitch, board, network, work, root, False)
    set_base(work)
    wasted = advantage(work, root.points) - _OFFSIDE_COST
    passed_to = 1 << max(holder(root), 0)  # a bit for each slot that has had the ball

    while node < work.node_count:
        passes, earlier = 0, node
        while earlier != ROOT:
            passes, earlier = passes + 1, work.parent[earlier]
        legal(pitch, nodes[node], work.mask)
        for action in range(ACTIONS):
            if not work.mask[action]:
                continue
            goals, nodes[CHILD] = wasted, nodes[node]
            if ends_turn(root, action):
                value = ending_value(pitch, board, network, work, nodes, log, node, action)
                goals = _in_goals(pitch, board, root, value)
            elif make_without_dice(pitch, child, log, action) == DECISION:
                if child.points != root.points:  # It is a paid play.
                    evaluate(pitch, board, network, work, child, True)
                    goals = advantage(work, child.points)
                elif not passed_to & (1 << holder(child)):  # It is the first free pass to this team-mate.
                    passed_to |= 1 << holder(child)
                    add_node(work, nodes, node, action, CHILD)
            credit_line(work, node, action, goals - _FREE_PASS_COST * passes)
        node += 1
