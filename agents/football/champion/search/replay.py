"""Plays given lines in given positions, and tells their values and the turns that can follow them.

This costs about a hundredth of a search. `workspace.py` describes the records that the functions take.
"""

import numpy as np

from .....envs.core.arrays import Array, Ints
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel
from .....envs.football.actions import Action
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.stage import DECISION
from ..nnue.equity import GOAL_BONUS, equity, goal_value, lead
from ..nnue.inference import advantage, evaluate
from .endings import ending_value, ends_turn, make_without_dice
from .workspace import NO_ACTION, OUTCOMES, ROOT

FACES = 6
# What is known of one outcome of a line, if a turn follows it. The values are those of the player who has that turn.
OUTCOME = np.dtype(
    [
        ("probability", np.float64),  # It stays 0 if no turn follows, as at full time or before a penalty.
        ("goal_value", np.float64),  # the expected score that a goal is worth there
        ("expected", np.float64, FACES),  # the NNUE's value of that turn, for each roll from 1 to 6
    ]
)
_END = int(Action.END)


@kernel
def replay_lines(
    setting: Array,
    boards: Array,
    networks: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    lines: Ints,
    values: Array,
    outcomes: Array,
    next_turns: Array,
) -> None:
    """Play each of `lines` [N, L] in its row of `matches` [N], and write its expected score into `values` [N].

    A line may come from another position. So an illegal action is skipped, and a turn that is left open is ended. The
    value is -inf if that cannot be done, or if a pass is offside.

    Unless they are empty, the zeroed `outcomes` [N, MAX_OUTCOMES] are filled in too, and `next_turns` of the same shape
    gets the match at the start of each outcome's turn, after a roll of six.
    """
    pitch, board, network, work = setting[0], boards[0], networks[0], works[0]
    for row in range(len(matches)):
        nodes[ROOT] = matches[row]
        last = _play_to_ending(pitch, work, nodes[ROOT], log, lines[row])
        if last == NO_ACTION:
            values[row] = -np.inf
            continue
        value = ending_value(pitch, board, network, work, nodes, log, ROOT, last)
        values[row] = value - GOAL_BONUS * lead(matches[row])
        if len(outcomes):
            _note_outcomes(pitch, board, network, work, nodes, outcomes[row], next_turns[row])


@inlined
def _play_to_ending(pitch: Struct, work: Struct, match: Struct, log: Array, line: Ints) -> int:
    """Play the legal actions of a line up to one that would end the turn, and return that one, or NO_ACTION."""
    for place in range(len(line) + 1):
        is_over = place == len(line) or line[place] == NO_ACTION
        action = _END if is_over else line[place]
        legal(pitch, match, work.mask)
        if work.mask[action] and ends_turn(match, action):
            return action
        if is_over or (work.mask[action] and make_without_dice(pitch, match, log, action) != DECISION):
            break
    return NO_ACTION


@inlined
def _note_outcomes(
    pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, outcomes: Array, next_turns: Array
) -> None:
    """Describe those outcomes of the last valued ending that a turn follows."""
    rolls = 0
    for number in range(work.outcome_count):
        rolls += work.outcome_weight[number]
    for number in range(work.outcome_count):
        match, outcome = nodes[OUTCOMES + number], outcomes[number]
        if match.points:
            next_turns[number] = nodes[OUTCOMES + number]
            outcome.probability = work.outcome_weight[number] / rolls
            outcome.goal_value = goal_value(pitch, board, match)
            evaluate(pitch, board, network, work, match, False)
            even = equity(pitch, board, match, 0) - GOAL_BONUS * lead(match)
            for fewer in range(FACES):
                gain = outcome.goal_value * advantage(work, match.points - fewer)
                outcome.expected[FACES - 1 - fewer] = even + gain
