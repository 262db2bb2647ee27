"""A beam search over the rest of a turn. No dice are rolled inside one, so each line is played out exactly.

It goes by the points that are left. At each number it takes the paid plays that the network values most, and from each
of those it tries all free passes, all ways to end the turn, and all the paid plays that can follow.
"""

import numpy as np

from .....envs.core.arrays import Array, Bools, Ints
from .....envs.core.compiled.chance import random_bits
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel, subroutine
from .....envs.football.actions import ACTION_COUNT, DIRECTION, KIND, SLOT, SLOTS, Action
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import DECISION
from .....envs.football.compiled.state import holder
from .....envs.football.state import NOBODY, OTHER, OWN, Phase
from ..nnue.equity import goal_value, lead
from ..nnue.features import in_chain, may_pass, offside_pieces
from ..nnue.inference import evaluate, make_base, value
from ..nnue.tables import GOAL_BONUS
from ..nnue.vectors import as_bits
from .endings import choose_dead_ball, ending_worth, make_without_dice
from .wall import wall_work
from .workspace import CHILD, MAX_BEAM, MAX_NODES, ROOT, SEEN

STYLE = np.dtype(
    [
        ("beam", np.int64),  # how many paid plays are looked into at each number of points left
        ("oversight", np.float64),  # the chance that a play is overlooked, unless it ends the turn or is a free pass
        ("stalling", np.float64),  # when it leads: the goals that it would give to have one point less of `wall_work`
    ]
)
_LAST_BEAM = 3  # times as many with no points left, where they cost little
_ACTIONS, _CARRY = int(ACTION_COUNT), int(Action.CARRY)
_ZOBRIST = np.array([np.uint64(pow(0x9E3779B97F4A7C15, 3 + 2 * slot, 2**64)) for slot in range(SLOTS)])


@subroutine
def search(
    pitch: Struct, board: Struct, network: Struct, style: Struct, work: Struct, nodes: Array, log: Array, key: np.uint64
) -> None:
    """From `nodes[ROOT]`. The best line ends with `work.best_action` in `work.best_node`."""
    points = nodes[ROOT].points
    beam = max(1, style.beam * 6 // max(points, 6))
    work.searches, work.count, work.best_value = work.searches + 1, ROOT + 1, -np.inf
    work.best_node, work.best_action = ROOT, Action.END.value
    for action in range(_ACTIONS):
        work.worths[action] = -np.inf
    for level in range(points):
        work.kept[level] = 0
    work.kept[points] = 1
    for level in range(points, -1, -1):
        for place in range(work.kept[level]):
            if level < points:
                if work.count + SLOTS > MAX_NODES:
                    return
                node = _add(work, nodes, work.origin[level, place], work.play[level, place], work.origin[level, place])
                make_without_dice(pitch, nodes[node], log, work.action[node])
            _look_into(pitch, board, network, style, work, nodes, log, beam, key)


@inlined
def _add(work: Struct, nodes: Array, parent: int, action: int, copy_of: int) -> int:
    node, work.count = work.count, work.count + 1
    nodes[node], work.parent[node], work.action[node] = nodes[copy_of], parent, action
    work.opening[node] = _opening(work, parent, action)
    return node


@inlined
def first_action(work: Struct) -> int:
    """Of the best line."""
    return _opening(work, work.best_node, work.best_action)


@inlined
def _opening(work: Struct, node: int, action: int) -> int:
    return action if node == ROOT else work.opening[node]


@inlined
def _look_into(
    pitch: Struct,
    board: Struct,
    network: Struct,
    style: Struct,
    work: Struct,
    nodes: Array,
    log: Array,
    beam: int,
    key: np.uint64,
) -> None:
    """The newest node, and those that free passes lead to from it."""
    node = first = work.count - 1
    start, child = nodes[first], nodes[CHILD]
    if start.points or first == ROOT:
        evaluate(pitch, board, network, work, start, False)
        make_base(work)
    if first == ROOT:
        work.root_advantage = value(work, start.points)
    chain, passed_to = as_bits(in_chain(pitch, board, start)), 1 << max(holder(start), 0)

    while node < work.count:
        legal(pitch, nodes[node], work.mask)
        for action in range(_ACTIONS):
            if not work.mask[action] or (node == ROOT and work.barred[action]):
                continue
            if ends_turn(start, action):
                worth = ending_worth(pitch, board, network, work, nodes, log, node, action)
                worth -= goal_value(pitch, board, start) * _impatience(pitch, style, nodes[node])
                opening = _opening(work, node, action)
                work.worths[opening] = max(work.worths[opening], worth)
                if worth > work.best_value:
                    work.best_value, work.best_node, work.best_action = worth, node, action
                continue
            if node != first and action < _CARRY and _is_apart(pitch, start, chain, action):
                continue
            nodes[CHILD] = nodes[node]
            if make_without_dice(pitch, child, log, action) != DECISION or _is_foul(pitch, child, action):
                continue  # nor is a pass that is offside ever played
            if child.points == start.points:
                if not passed_to >> holder(child) & 1:
                    passed_to |= 1 << holder(child)
                    _add(work, nodes, node, action, CHILD)
            elif not _overlooks(style, start, child, key, action) and _is_new(pitch, board, work, child):
                evaluate(pitch, board, network, work, child, True)
                room = beam if child.points else min(_LAST_BEAM * beam, MAX_BEAM)
                promise = value(work, child.points) - _impatience(pitch, style, child)
                _offer(work, child.points, room, promise, node, action)
        node += 1


@inlined
def ends_turn(match: Struct, action: int) -> bool:
    kind = KIND[action]
    crosses = kind == Action.PICK and match.phase == Phase.PLAY
    return kind == Action.END or kind == Action.SHOOT or kind == Action.HEADER or crosses


@inlined
def _is_apart(pitch: Struct, match: Struct, chain: int, action: int) -> bool:
    """Whether a step or a jump can as well come before any free passes: it breaks no chain, and makes no offside."""
    origin, direction = match.pieces[OWN, SLOT[action]], DIRECTION[action]
    target = pitch.neighbour[origin, direction] if KIND[action] == Action.STEP else pitch.behind[origin, direction]
    return not chain >> SLOT[action] & 1 and pitch.rank[target] <= match.offside_line


@inlined
def _is_foul(pitch: Struct, after: Struct, action: int) -> bool:
    return action < _CARRY and after.pieces[OWN, SLOT[action]] == pitch.off


@inlined
def _impatience(pitch: Struct, style: Struct, match: Struct) -> float:
    return style.stalling * wall_work(pitch, match) if style.stalling and lead(match) > 0 else 0.0


@inlined
def _overlooks(style: Struct, before: Struct, after: Struct, key: np.uint64, action: int) -> bool:
    """Never a kick-off or a goal kick, which has to be taken, nor a move that gets the ball."""
    plain = before.phase != Phase.PLAY or (holder(before) == NOBODY and holder(after) != NOBODY)
    return style.oversight > 0 and not plain and random_bits(key, action) < style.oversight * 2.0**64


@inlined
def _is_new(pitch: Struct, board: Struct, work: Struct, match: Struct) -> bool:
    """Whether this search has yet to meet the position. Where in a chain the ball is counts only near an offside."""
    offside = offside_pieces(pitch, match)
    anywhere = may_pass(match) and match.on_ball[1] < 0 and not offside and not match.in_air
    ball = as_bits(in_chain(pitch, board, match)) if anywhere else 2**SLOTS + match.ball
    flags = match.locked + 2 * match.in_air + 4 * match.may_head + 8 * (match.runner + 1)
    pieces = np.uint64(0)
    for slot in range(SLOTS):
        pieces += _ZOBRIST[slot] * np.uint64(match.pieces[OWN, slot])
    key = random_bits(pieces, (ball * 128 + flags) * 32 + match.points)
    place, mark = key % np.uint64(SEEN), key + np.uint64(work.searches)  # so the table never needs clearing
    new, work.seen[place] = work.seen[place] != mark, mark
    return new


@inlined
def _offer(work: Struct, level: int, room: int, promise: float, origin: int, play: int) -> None:
    """Keep a paid play if it is among the best at its level."""
    place = work.kept[level]
    if place < room:
        work.kept[level] += 1
    elif promise > work.promise[level, place - 1]:
        place -= 1
    else:
        return
    while place and work.promise[level, place - 1] < promise:
        work.promise[level, place], work.origin[level, place] = (
            work.promise[level, place - 1],
            work.origin[level, place - 1],
        )
        work.play[level, place] = work.play[level, place - 1]
        place -= 1
    work.promise[level, place], work.origin[level, place], work.play[level, place] = promise, origin, play


@kernel
def choose_actions(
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
            actions[row] = choose_dead_ball(pitch, board, network, work, nodes, log)
        else:
            search(pitch, board, network, style, work, nodes, log, _turn_key(matches[row]))
            actions[row] = first_action(work)
        for action in range(masks.shape[1]):
            worths[row, action] = work.worths[action] - GOAL_BONUS * lead(matches[row])


@inlined
def _turn_key(match: Struct) -> np.uint64:
    """Random bits that stay the same all through a turn, so that a play that is overlooked stays so."""
    key = np.uint64(match.minute)
    for point in match.pieces[OTHER]:
        key = random_bits(key, point)
    return key
