"""Matches of the search against itself, as examples for the value network.

The target is TD(λ) over turns, with the search in place of a policy: a position on the line that was played should
have that line's worth, corrected by the later turns' errors. Each error compares the search with the network for the
same roll, and a line's worth is already a mean over its dice. So the targets hold next to no luck.
"""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.chance import below, random_bits
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel, subroutine
from .....envs.football.actions import Action
from .....envs.football.compiled.flow import play
from .....envs.football.compiled.mask import legal
from .....envs.football.state import Phase, Restart
from ..nnue.equity import equity, goal_value, lead
from ..nnue.features import ACTIVE_FEATURES, extract_features
from ..nnue.inference import HEADS
from ..search.beam import search
from ..search.endings import DISCOUNT, choose_dead_ball, is_stalled
from ..search.wall import next_break
from ..search.workspace import ROOT

EXAMPLE = np.dtype(
    [
        ("target", np.float32),
        ("error", np.float32),  # the turn's, for player 0; only in its first example
        ("stake", np.float32),  # below 0 if player 1 moves
        ("head", np.int8),
        ("opens_turn", bool),
        ("explored", bool),
        ACTIVE_FEATURES,
    ],
    align=True,
)
_END, _STEP, _CARRY = int(Action.END), int(Action.STEP), int(Action.CARRY)
_NO_DICE = np.zeros(1, np.uint8)
_MOST_IN_A_TURN = 28  # examples
_SPELL = 9  # minutes for which the staller takes over


@kernel
def play_matches(
    setting: Array,
    boards: Array,
    networks: Array,
    styles: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    td_lambda: float,
    exploring: float,
    stalling: float,
    examples: Array,
) -> int:
    """Play `matches` to their ends, or until `examples` is full, and give the number of examples.

    The share `exploring` of the turns open with a random move. `styles` is the search's own and then a staller's, who
    takes over the leading side for the share `stalling` of the time.
    """
    pitch, board, network, work, count = setting[0], boards[0], networks[0], works[0], 0
    for action in range(len(work.barred)):
        work.barred[action] = False
    for row in range(len(matches)):
        match, first = matches[row], count
        while not match.done and count + _MOST_IN_A_TURN <= len(examples):
            if match.phase > Phase.GOAL_KICK:
                nodes[ROOT] = matches[row]
                _play(pitch, match, log, choose_dead_ball(pitch, board, network, work, nodes, log))
                continue
            bits = random_bits(match.seed, match.minute + 2**32)
            explored = _happens(bits, exploring) and _wander(pitch, work, match, log, random_bits(bits, 1))
            stalls = lead(match) > 0 and _happens(random_bits(match.seed, match.minute // _SPELL + 2**33), stalling)
            nodes[ROOT] = matches[row]
            search(pitch, board, network, styles[int(stalls)], work, nodes, log, bits)
            if not stalls:
                count = _note_turn(pitch, board, work, nodes, examples, count, explored)
            else:  # its line says nothing of the position's value, nor does what follows of the turns before
                _correct(examples, first, count, td_lambda)
                first = count
            rolls, matches[row] = match.rolls, nodes[work.best_node]
            match.rolls = rolls
            if work.best_action == _END and is_stalled(pitch, match):
                match.minute = next_break(pitch, match)
            _play(pitch, match, log, work.best_action)
            if match.phase == Phase.KICK_OFF or match.restart == Restart.KICK_OFF:
                _correct(examples, first, count, td_lambda)  # later errors would be only noise to the turns before
                first = count
        _correct(examples, first, count, td_lambda)
    return count


@inlined
def _happens(bits: np.uint64, chance: float) -> bool:
    return bool(bits < chance * 2.0**64)


@subroutine
def _play(pitch: Struct, match: Struct, log: Array, action: int) -> None:
    play(pitch, match, _NO_DICE, log, action)


@inlined
def _wander(pitch: Struct, work: Struct, match: Struct, log: Array, bits: np.uint64) -> bool:
    """Make a random step or jump, if one is soon found."""
    legal(pitch, match, work.mask)
    for attempt in range(8):
        action = _STEP + below(random_bits(bits, attempt), _CARRY - _STEP)
        if work.mask[action] and not pitch.off_ball_fouls:
            _play(pitch, match, log, action)
            return True
    return False


@inlined
def _note_turn(
    pitch: Struct, board: Struct, work: Struct, nodes: Array, examples: Array, count: int, explored: bool
) -> int:
    """An example for the position after each paid play of the best line, last first, and then one for its root."""
    root, node = nodes[ROOT], work.best_node
    at_stake = goal_value(pitch, board, root)
    target, sign = (work.best_value - equity(pitch, board, root, 0)) / at_stake, 1 - 2 * root.to_move
    while True:
        if node == ROOT or nodes[node].points != nodes[work.parent[node]].points:
            example, count = examples[count], count + 1
            extract_features(pitch, board, nodes[node], example.features)
            example.target, example.stake, example.head = target, sign * at_stake, min(nodes[node].points, HEADS - 1)
            example.error = sign * at_stake * (target - work.root_advantage)
            example.opens_turn, example.explored = node == ROOT, explored
        if node == ROOT:
            return count
        node = work.parent[node]


@inlined
def _correct(examples: Array, first: int, count: int, td_lambda: float) -> None:
    """Add the later turns' errors to the targets of one match. They count only up to a turn that explored."""
    later = own = 0.0
    for number in range(count - 1, first - 1, -1):
        example = examples[number]
        if example.opens_turn:
            later = DISCOUNT * td_lambda * own
            own = 0.0 if example.explored else example.error + later
        example.target += later / example.stake
