"""Football's luck, by the champion's values: that of each turn's points, and of shots, duels and penalties.

The search's values leave injuries out, so their luck stays in the score, as that of the opening toss does.
"""

import numpy as np

from .....envs.core.arrays import Array, Ints
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, kernel
from .....envs.football.compiled.duel import duel
from .....envs.football.compiled.flow import go_on
from .....envs.football.compiled.restarts import begin_turn
from .....envs.football.compiled.stage import DECISION, DUEL, RESTART
from .....envs.football.state import Restart
from ..nnue.equity import equity, goal_value
from ..nnue.inference import evaluate, value
from .endings import ending_worth, is_stalled, make, penalty_chance, settled_worth
from .workspace import CHILD, ROOT, TRIAL

_SIX = np.full(1, 6, np.uint8)
OPENING = -1  # in place of an action


@kernel
def of_steps(
    setting: Array,
    boards: Array,
    networks: Array,
    works: Array,
    nodes: Array,
    log: Array,
    matches: Array,
    scripts: Ints,
    actions: Ints,
    luck: Array,
) -> None:
    """Fill `luck` [N] for player 0, from the matches before their `actions`."""
    pitch, board, network, work = setting[0], boards[0], networks[0], works[0]
    for row in range(len(matches)):
        nodes[ROOT] = nodes[CHILD] = nodes[TRIAL] = matches[row]
        if actions[row] == OPENING:
            nodes[TRIAL].points = 6
            luck[row] = _of_points(pitch, board, network, work, nodes[TRIAL], matches[row].points)
        else:
            luck[row] = _of_step(pitch, board, network, work, nodes, log, scripts[row], actions[row])


@inlined
def _of_step(
    pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array, dice: Ints, action: int
) -> float:
    """It plays `nodes[CHILD]` as `flow.play` does, and looks at each roll on the way."""
    match, player, luck = nodes[CHILD], nodes[ROOT].to_move, 0.0
    stage = make(pitch, match, dice, log, action)
    if stage == DUEL:
        stage = duel(pitch, match, dice, log)
    if match.rolls != nodes[ROOT].rolls:
        nodes[TRIAL] = nodes[CHILD]
        came = settled_worth(pitch, board, network, work, nodes[TRIAL], log, stage, player)
        luck = (came - ending_worth(pitch, board, network, work, nodes, log, ROOT, action)) * (1 - 2 * player)

    while stage != DECISION:
        nodes[TRIAL] = nodes[CHILD]
        before, rolls, stage = nodes[TRIAL], stage == RESTART, go_on(pitch, match, dice, log, stage)
        if rolls and before.restart == Restart.PENALTY:
            surprise = match.score[before.to_move] - before.score[before.to_move] - penalty_chance(pitch, before)
            luck += (
                surprise
                * (equity(pitch, board, before, 1) - equity(pitch, board, before, 0))
                * (1 - 2 * before.to_move)
            )
        elif rolls and not (before.restart == Restart.NONE and is_stalled(pitch, before)):
            before.rolls = 0
            begin_turn(pitch, before, _SIX, log)
            luck += _of_points(pitch, board, network, work, before, match.points)
    return luck


@inlined
def _of_points(pitch: Struct, board: Struct, network: Struct, work: Struct, with_six: Struct, points: int) -> float:
    """Of a turn that has so many points. `with_six` is that turn had the die shown a six."""
    evaluate(pitch, board, network, work, with_six, False)
    gain = value(work, points)
    for fewer in range(6):
        gain -= value(work, with_six.points - fewer) / 6
    return gain * goal_value(pitch, board, with_six) * (1 - 2 * with_six.to_move)
