"""Football's luck, measured by a champion's values: that of each turn's points, and of shots, duels and penalties.

The luck of a roll is the value of what came, less the mean value of what could have come. The values leave injuries
out, so their luck stays in the score, as that of the opening toss does. `search/workspace.py` describes the records
that the compiled functions take.
"""

from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Ints
from ....envs.core.compiled.state import Struct
from ....envs.core.compiler import inlined, kernel
from ....envs.football.compiled.duel import duel
from ....envs.football.compiled.flow import go_on
from ....envs.football.compiled.stage import DECISION, DUEL, RESTART
from ....envs.football.state import Restart
from ...core.luck import Luck
from .agents import read_weights
from .nnue.equity import equity, goal_value, sign_of
from .nnue.inference import advantage, evaluate, network_record
from .nnue.tables import board_record
from .search.endings import ending_value, evaluate_next_turn, is_stalled, make, penalty_probability, settled_value
from .search.workspace import CHILD, ROOT, TRIAL, workspace

_OPENING = -1  # In place of an action, this asks for the luck of a new match's first roll.


class FootballLuck(Luck):
    """Measures luck for player 0, in expected score. It needs a game on the numba back end."""

    script = "dice"

    def __init__(self, game: Any, weights: Path) -> None:
        super().__init__(game, weights)
        self._tables = game.setting, board_record(game.pitch), network_record(read_weights(weights))

    def of_opening(self, state: Any) -> Array:
        """Return the luck [N] of the roll for the first turn."""
        return self.of_step(state, np.full(len(state), _OPENING), state)

    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        """Return the luck [N] of all rolls between `actions` and the next decision, by playing the step again."""
        luck = np.empty(len(actions))
        _of_steps(*self._tables, *workspace(), before.records, before.scripts, actions, luck)
        return luck


@kernel
def _of_steps(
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
    """Fill `luck` [N], from `matches` [N] as they were before their `actions`, and their scripted dice."""
    pitch, board, network, work = setting[0], boards[0], networks[0], works[0]
    for row in range(len(matches)):
        nodes[ROOT] = nodes[CHILD] = nodes[TRIAL] = matches[row]
        if actions[row] == _OPENING:
            nodes[TRIAL].points = 6
            evaluate(pitch, board, network, work, nodes[TRIAL], False)
            luck[row] = _of_points(pitch, board, work, nodes[TRIAL], matches[row].points)
        else:
            luck[row] = _of_step(pitch, board, network, work, nodes, log, scripts[row], actions[row])


@inlined
def _of_step(
    pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array, dice: Ints, action: int
) -> float:
    """Play the action up to the next decision, and return player 0's luck on the way, in expected score.

    `nodes[ROOT]` is the match before the action, and stays so. The action is played in its copy `nodes[CHILD]`, and
    `nodes[TRIAL]` is scratch. The rules run in stages, where `stage` names what comes next, so that each roll can be
    judged on its own. `settled_value` is the value of what the dice gave, and `ending_value` its mean over all rolls.
    """
    match, player, luck = nodes[CHILD], nodes[ROOT].to_move, 0.0

    # Step 1. The action's own dice, in a shot or a duel.
    stage = make(pitch, match, dice, log, action)
    if stage == DUEL:
        stage = duel(pitch, match, dice, log)
    if match.rolls != nodes[ROOT].rolls:
        nodes[TRIAL] = nodes[CHILD]
        actual = settled_value(pitch, board, network, work, nodes[TRIAL], log, stage, player)
        luck = (actual - ending_value(pitch, board, network, work, nodes, log, ROOT, action)) * sign_of(player)

    # Step 2. The dice of each restart: a penalty's, or the roll for a turn's points. A wall makes that roll moot.
    while stage != DECISION:
        nodes[TRIAL] = nodes[CHILD]
        before, restarts = nodes[TRIAL], stage == RESTART
        stage = go_on(pitch, match, dice, log, stage)
        if restarts and before.restart == Restart.PENALTY:
            scored = match.score[before.to_move] - before.score[before.to_move]
            gain = equity(pitch, board, before, 1) - equity(pitch, board, before, 0)
            luck += (scored - penalty_probability(pitch, before)) * gain * sign_of(before.to_move)
        elif restarts and not (before.restart == Restart.NONE and is_stalled(pitch, before)):
            evaluate_next_turn(pitch, board, network, work, before, log)
            luck += _of_points(pitch, board, work, before, match.points)
    return luck


@inlined
def _of_points(pitch: Struct, board: Struct, work: Struct, with_six: Struct, points: int) -> float:
    """Return the luck of a turn that got `points`. `with_six`, just evaluated, is that turn had the die shown a six."""
    gain = advantage(work, points)
    for fewer in range(6):
        gain -= advantage(work, with_six.points - fewer) / 6
    return gain * goal_value(pitch, board, with_six) * sign_of(with_six.to_move)
