"""One step of a batch: each match's action is played, and then all that follows from it up to the next decision."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Ints
from .actions import ACTION_COUNT, Action, span
from .clock import clock
from .context import Context, Stage
from .duel import duel, end_turn
from .moves import move
from .passes import carry, goal_kick, long_pass, short_pass
from .restarts import corner, pick_taker, restart, set_up
from .shots import cross, header, shoot
from .state import Phase
from .substitutions import ask_next_side, ask_side_to_move, injuries, no_more_substitutions, replace_injured, substitute

# A play is the rule that carries out one kind of action in one phase. It takes the context, rows [K] and actions [K].
Play = Callable[[Context, Ints, Ints], None]

PLAYS: dict[tuple[Phase, Action], Play] = {
    (Phase.PLAY, Action.END): end_turn,
    (Phase.PLAY, Action.STEP): move,
    (Phase.PLAY, Action.JUMP): move,
    (Phase.PLAY, Action.CARRY): carry,
    (Phase.PLAY, Action.SHORT_PASS): short_pass,
    (Phase.PLAY, Action.LONG_PASS): long_pass,
    (Phase.PLAY, Action.SHOOT): shoot,
    (Phase.PLAY, Action.HEADER): header,
    (Phase.PLAY, Action.PICK): cross,
    (Phase.KICK_OFF, Action.STEP): move,
    (Phase.GOAL_KICK, Action.PICK): goal_kick,
    (Phase.TAKER, Action.PICK): pick_taker,
    (Phase.CORNER, Action.CORNER): corner,
    (Phase.SUBSTITUTION, Action.END): no_more_substitutions,
    (Phase.SUBSTITUTION, Action.SUBSTITUTE): substitute,
    (Phase.INJURY, Action.SUBSTITUTE): replace_injured,
}
STAGES: dict[Stage, Callable[[Context, Ints], None]] = {
    Stage.DUEL: duel,
    Stage.INJURIES: injuries,
    Stage.CLOCK: clock,
    Stage.SET_UP: set_up,
    Stage.SUBSTITUTIONS: ask_side_to_move,
    Stage.NEXT_SIDE: ask_next_side,
    Stage.RESTART: restart,
}

# `_PLAY_NUMBER` [phases, A] gives an action's index in `_DISTINCT_PLAYS`. It is out of range if there is no such play.
_DISTINCT_PLAYS = list(dict.fromkeys(PLAYS.values()))
_PLAY_NUMBER = np.full((len(Phase), ACTION_COUNT), len(_DISTINCT_PLAYS), np.uint8)
for (_phase, _kind), _play in PLAYS.items():
    _PLAY_NUMBER[_phase, span(_kind)] = _DISTINCT_PLAYS.index(_play)
_FIRST_OF_PHASE = np.arange(len(Phase)) * ACTION_COUNT  # where each phase begins in that table, flattened


def step(context: Context, actions: Ints) -> None:
    """Play `actions` [N], one for each match of the context, and go on to each match's next decision.

    The matches are grouped by play, so that each play that occurs runs once. The plays queue matches for the stages
    between turns, and the earliest stage with a queue runs next, until no queue is left.
    """
    actions = np.asarray(actions, np.intp)
    plays = _PLAY_NUMBER.take(_FIRST_OF_PHASE.take(context.state.phase) + actions)
    for number in np.bincount(plays).nonzero()[0].tolist():
        rows = (plays == number).nonzero()[0]
        _DISTINCT_PLAYS[number](context, rows, actions[rows])
    while context.waiting:
        stage = min(context.waiting)
        parts = context.waiting.pop(stage)
        STAGES[stage](context, np.concatenate(parts) if len(parts) > 1 else parts[0])
