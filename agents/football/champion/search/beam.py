"""A beam search over the rest of a turn. No dice are rolled inside a turn, so each line is played out exactly.

An action either ends the turn, is a free pass, or is a paid play, which costs points. The search goes from the points
that the root has down to none. For each number it keeps a beam of candidates: the paid plays that leave so many points
and that the NNUE likes best. Its steps are:

1. Take the next candidate, and make it a node.
2. Evaluate that node, as the base for incremental updates.
3. Value each way to end the turn from there, and keep the best line.
4. Add a node for each team-mate that a free pass reaches. Steps 3 to 6 apply to these nodes too.
5. Prune the paid plays that are fouls, transpositions or overlooked.
6. Evaluate the other paid plays, and offer them to the beams.

A chain is the team-mates that free passes reach. `workspace.py` describes the records that the functions take.
"""

import numpy as np

from .....envs.core.arrays import Array, Bools, Ints
from .....envs.core.compiled.chance import random_bits
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel, subroutine
from .....envs.football.actions import DIRECTION, KIND, SLOT, SLOTS, Action
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import DECISION
from .....envs.football.compiled.state import holder
from .....envs.football.state import NOBODY, OTHER, OWN, Phase
from ..nnue.equity import GOAL_BONUS, goal_value, lead
from ..nnue.features import in_chain, may_pass, offside_pieces
from ..nnue.inference import advantage, evaluate, set_base
from ..nnue.vectors import as_bits
from .endings import choose_dead_ball, ending_value, ends_turn, is_dead_ball, make_without_dice
from .wall import wall_cost
from .workspace import (
    ACTIONS,
    CHILD,
    MAX_BEAM,
    MAX_NODES,
    ROOT,
    TRANSPOSITIONS,
    add_ending,
    add_node,
    begin_search,
    write_line,
)

STYLE = np.dtype(
    [
        ("beam", np.int64),  # the candidates that are kept for each number of points left
        ("oversight", np.float64),  # the probability that a paid play is overlooked, which weakens the levels
        ("stalling", np.float64),  # the goals that it gives up, when it leads, to be one point nearer to a wall
    ]
)
_LAST_BEAM = 3  # The beam for no points left is this many times as wide, as its nodes are cheap to expand.
_CARRY = int(Action.CARRY)
_ZOBRIST = np.array([np.uint64(pow(0x9E3779B97F4A7C15, 3 + 2 * slot, 2**64)) for slot in range(SLOTS)])


@kernel
def choose_lines(
    setting: Array,
    boards: Array,
    networks: Array,
    styles: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    masks: Bools,
    lines: Ints,
    values: Array,
) -> None:
    """Search each of `matches` [N] for the best line that begins with an action which `masks` [N, A] allows.

    `lines` [N, MAX_LINE] gets that line's actions. `values` [N, A] gets each action's expected score, or -inf if the
    search followed no line that begins with it. An action that ends the turn at once always has a value.
    """
    pitch, board, network, style, work = setting[0], boards[0], networks[0], styles[0], works[0]
    for row in range(len(matches)):
        nodes[ROOT] = matches[row]
        for action in range(ACTIONS):
            work.barred[action] = not masks[row, action]
        if is_dead_ball(matches[row]):
            write_line(work, ROOT, choose_dead_ball(pitch, board, network, work, nodes, log), lines[row])
        else:
            search(pitch, board, network, style, work, nodes, log, _turn_key(matches[row]))
            write_line(work, work.best_node, work.best_action, lines[row])
        for action in range(ACTIONS):
            values[row, action] = work.action_values[action] - GOAL_BONUS * lead(matches[row])


@subroutine
def search(
    pitch: Struct, board: Struct, network: Struct, style: Struct, work: Struct, nodes: Array, log: Array, key: np.uint64
) -> None:
    """Search the turn in `nodes[ROOT]`. The random bits `key` decide which plays are overlooked.

    The result is left in `work`: `best_node`, `best_action` and `best_value` for the best line, the endings of all
    lines, and `action_values`.
    """
    points = nodes[ROOT].points
    begin_search(work)
    work.best_node, work.best_action, work.best_value = ROOT, Action.END.value, -np.inf
    for left in range(points):
        work.candidate_count[left] = 0
    work.candidate_count[points] = 1  # The root is the only candidate with all the points, and is a node already.

    for left in range(points, -1, -1):
        for place in range(work.candidate_count[left]):
            # Step 1. Make the candidate a node, if there is room for it and for its free passes.
            if left < points:
                if work.node_count + SLOTS > MAX_NODES:
                    return
                parent, action = work.candidate_parent[left, place], work.candidate_action[left, place]
                make_without_dice(pitch, nodes[add_node(work, nodes, parent, action, parent)], log, action)
            _expand(pitch, board, network, style, work, nodes, log, key)


@inlined
def _expand(
    pitch: Struct, board: Struct, network: Struct, style: Struct, work: Struct, nodes: Array, log: Array, key: np.uint64
) -> None:
    """Try every legal action in the newest node, and in the nodes that free passes lead to from it."""
    node = first = work.node_count - 1
    start, child = nodes[first], nodes[CHILD]
    beam = max(1, style.beam * 6 // max(nodes[ROOT].points, 6))  # A turn of over six points has narrower beams.

    # Step 2. Evaluate the node. With no points left it has no paid plays, and so needs no base.
    if start.points or first == ROOT:
        evaluate(pitch, board, network, work, start, False)
        set_base(work)
    if first == ROOT:
        work.root_advantage = advantage(work, start.points)

    chain, passed_to = as_bits(in_chain(pitch, board, start)), 1 << max(holder(start), 0)  # a bit for each slot
    while node < work.node_count:
        legal(pitch, nodes[node], work.mask)
        for action in range(ACTIONS):
            if not work.mask[action] or (node == ROOT and work.barred[action]):
                continue

            # Step 3. Value an end of the turn.
            if ends_turn(start, action):
                value = ending_value(pitch, board, network, work, nodes, log, node, action)
                value -= goal_value(pitch, board, start) * _stalling_penalty(pitch, style, nodes[node])
                add_ending(work, node, action, value)
                if value > work.best_value:
                    work.best_value, work.best_node, work.best_action = value, node, action
                continue

            is_move = action < _CARRY  # a step or a jump
            if is_move and node != first and _commutes_with_passes(pitch, start, chain, action):
                continue  # It has been tried before the passes.
            nodes[CHILD] = nodes[node]
            if make_without_dice(pitch, child, log, action) != DECISION:
                if node == ROOT:  # The pass is offside. It is never played, but every action is to have a value.
                    work.action_values[action] = ending_value(pitch, board, network, work, nodes, log, node, action)
                continue

            # Step 4. Add a node for the first free pass that reaches a team-mate.
            if child.points == start.points:
                receiver = 1 << holder(child)
                if not passed_to & receiver:
                    passed_to |= receiver
                    add_node(work, nodes, node, action, CHILD)
                continue

            # Step 5. Prune a paid play. A move that takes its own piece off the board was a foul.
            is_foul = is_move and child.pieces[OWN, SLOT[action]] == pitch.off
            if is_foul or _overlooks(style, start, child, key, action) or not _is_new(pitch, board, work, child):
                continue

            # Step 6. Evaluate it, and offer it to the beam for the points that it leaves.
            evaluate(pitch, board, network, work, child, True)
            priority = advantage(work, child.points) - _stalling_penalty(pitch, style, child)
            width = beam if child.points else min(_LAST_BEAM * beam, MAX_BEAM)
            _offer(work, child.points, width, priority, node, action)
        node += 1


@inlined
def _commutes_with_passes(pitch: Struct, match: Struct, chain: int, action: int) -> bool:
    """Return whether a step or a jump can as well be made before any free passes as after them.

    That is so if its piece is not in the chain, which has a bit for each slot, and lands onside.
    """
    origin, direction = match.pieces[OWN, SLOT[action]], DIRECTION[action]
    target = pitch.neighbour[origin, direction] if KIND[action] == Action.STEP else pitch.behind[origin, direction]
    return not chain & (1 << SLOT[action]) and pitch.rank[target] <= match.offside_line


@inlined
def _stalling_penalty(pitch: Struct, style: Struct, match: Struct) -> float:
    """Return the goals that a staller in the lead charges a position for its distance from walling the ball in."""
    return style.stalling * wall_cost(pitch, match) if style.stalling and lead(match) > 0 else 0.0


@inlined
def _overlooks(style: Struct, before: Struct, after: Struct, key: np.uint64, action: int) -> bool:
    """Return whether a paid play is overlooked. A kick-off, a goal kick and a move that gets the ball never are."""
    obvious = before.phase != Phase.PLAY or (holder(before) == NOBODY and holder(after) != NOBODY)
    return style.oversight > 0 and not obvious and random_bits(key, action) < style.oversight * 2.0**64


@inlined
def _turn_key(match: Struct) -> np.uint64:
    """Return random bits that are the same all through a turn, so that an overlooked play stays overlooked."""
    key = np.uint64(match.minute)
    for point in match.pieces[OTHER]:
        key = random_bits(key, point)
    return key


@inlined
def _is_new(pitch: Struct, board: Struct, work: Struct, match: Struct) -> bool:
    """Enter a position in the transposition table, and return whether this search has not met it before.

    Where free passes can move the ball about a chain at no risk, it does not matter which of its pieces has the ball.
    """
    offside = offside_pieces(pitch, match)
    passes_freely = may_pass(match) and match.on_ball[OTHER] == NOBODY and not offside and not match.in_air
    ball = as_bits(in_chain(pitch, board, match)) if passes_freely else 2**SLOTS + match.ball
    flags = match.locked + 2 * match.in_air + 4 * match.may_head + 8 * (match.runner + 1)  # below 128
    pieces = np.uint64(0)
    for slot in range(SLOTS):
        pieces += _ZOBRIST[slot] * np.uint64(match.pieces[OWN, slot])
    key = random_bits(pieces, (ball * 128 + flags) * 32 + match.points)

    # An entry includes the search's number, so the table never needs clearing.
    place, entry = key % np.uint64(TRANSPOSITIONS), key + np.uint64(work.searches)
    is_new, work.transpositions[place] = work.transpositions[place] != entry, entry
    return is_new


@inlined
def _offer(work: Struct, left: int, width: int, priority: float, parent: int, action: int) -> None:
    """Insert a paid play into the sorted beam for `left` points, if it is among the best `width` there."""
    priorities, parents, actions = work.candidate_priority, work.candidate_parent, work.candidate_action
    place = work.candidate_count[left]
    if place < width:
        work.candidate_count[left] += 1
    elif priority > priorities[left, place - 1]:
        place -= 1  # The worst candidate drops out.
    else:
        return
    while place and priorities[left, place - 1] < priority:
        priorities[left, place] = priorities[left, place - 1]
        parents[left, place], actions[left, place] = parents[left, place - 1], actions[left, place - 1]
        place -= 1
    priorities[left, place], parents[left, place], actions[left, place] = priority, parent, action
