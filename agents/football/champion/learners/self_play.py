"""Matches of the search against itself, as examples for the value network.

The targets are TD(λ) over turns, with the search in place of a policy. A line is the sequence of plays that the search
chose for a turn. Each position on it should have the line's value, corrected by the later turns' errors. An error
compares the search with the network for the same roll, and a line's value is already a mean over its dice. So the
targets hold next to no luck.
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
        ("target", np.float32),  # what the network should give: the mover's advantage, in goals
        ("error", np.float32),  # the turn's TD error, in player 0's expected score
        ("goal_value", np.float32),  # what a goal for the mover adds to player 0's expected score
        ("head", np.int8),  # which of the network's outputs to train; there is one for each number of points left
        ("opens_turn", bool),
        ("explored", bool),  # whether the turn opened with a random move
        ACTIVE_FEATURES,
    ],
    align=True,
)
_END, _STEP, _CARRY = int(Action.END), int(Action.STEP), int(Action.CARRY)
_NO_DICE = np.zeros(1, np.uint8)
_MOST_IN_A_TURN = 28  # examples
_SPELL = 9  # minutes for which `staller` takes over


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
    """Play `matches` to their ends, or until `examples` is full, and return the number of examples written.

    `setting`, `boards` and `networks` each hold one record: the rules, the board's tables and the value network.
    `works`, `nodes` and `log` are the search's workspace. The share `exploring` of the turns open with a random move.
    `styles` has the search's own style and then `staller`'s, who takes over the leading side for the share `stalling`
    of the time.
    """
    pitch, board, network, work, count = setting[0], boards[0], networks[0], works[0], 0
    for action in range(len(work.barred)):
        work.barred[action] = False
    for row in range(len(matches)):
        match, first = matches[row], count  # The examples from `first` on are not yet corrected.
        while not match.done and count + _MOST_IN_A_TURN <= len(examples):
            if match.phase > Phase.GOAL_KICK:  # a dead ball, which needs no search and gives no example
                nodes[ROOT] = matches[row]
                _play(pitch, match, log, choose_dead_ball(pitch, board, network, work, nodes, log))
                continue
            bits = random_bits(match.seed, match.minute + 2**32)  # The offsets keep these apart from the dice.
            explored = _happens(bits, exploring) and _wander(pitch, work, match, log, random_bits(bits, 1))
            stalls = lead(match) > 0 and _happens(random_bits(match.seed, match.minute // _SPELL + 2**33), stalling)
            nodes[ROOT] = matches[row]
            search(pitch, board, network, styles[int(stalls)], work, nodes, log, bits)
            if not stalls:
                count = _note_turn(pitch, board, work, nodes, examples, count, explored)
            else:  # its line says nothing of the position's value, nor does what follows of the turns before
                _correct(examples, first, count, td_lambda)
                first = count
            # Jump to the end of the best line, and make its last play with the match's own dice.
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
def _happens(bits: np.uint64, probability: float) -> bool:
    """Tell from 64 random bits whether an event with this probability happens."""
    return bool(bits < probability * 2.0**64)


@subroutine
def _play(pitch: Struct, match: Struct, log: Array, action: int) -> None:
    """Play an action with the match's own dice."""
    play(pitch, match, _NO_DICE, log, action)


@inlined
def _wander(pitch: Struct, work: Struct, match: Struct, log: Array, bits: np.uint64) -> bool:
    """Make a random step or jump, if one is soon found, and tell whether it did."""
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
    """Write the turn's examples from place `count` on, and return the new count.

    There is one for the position after each play of the best line that cost points, last first, and one for its root.
    """
    root, node = nodes[ROOT], work.best_node
    per_goal = goal_value(pitch, board, root)
    target, sign = (work.best_value - equity(pitch, board, root, 0)) / per_goal, 1 - 2 * root.to_move
    while True:
        if node == ROOT or nodes[node].points != nodes[work.parent[node]].points:
            example, count = examples[count], count + 1
            extract_features(pitch, board, nodes[node], example.features)
            example.target, example.goal_value = target, sign * per_goal
            example.head = min(nodes[node].points, HEADS - 1)
            example.error = sign * per_goal * (target - work.root_advantage)
            example.opens_turn, example.explored = node == ROOT, explored
        if node == ROOT:
            return count
        node = work.parent[node]


@inlined
def _correct(examples: Array, first: int, count: int, td_lambda: float) -> None:
    """Add the later turns' errors to the targets from `first` up to `count`. A turn that explored passes none back."""
    later = own = 0.0  # the discounted sum of the errors after this turn, and that sum with this turn's own
    for number in range(count - 1, first - 1, -1):
        example = examples[number]
        if example.opens_turn:
            later = DISCOUNT * td_lambda * own
            own = 0.0 if example.explored else example.error + later
        example.target += later / example.goal_value
