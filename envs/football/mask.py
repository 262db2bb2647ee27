"""The mask of legal actions. Each rule's module says what it allows, and this lays that out by action number."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import ACTION_COUNT, Action, span
from .context import Rules
from .moves import legal_kick_offs, legal_moves
from .passes import legal_carries_and_short_passes, legal_goal_kicks, legal_long_passes
from .pitch import Pitch
from .restarts import legal_takers
from .shots import MIN_TOTAL, legal_crosses, totals
from .squad import Skill
from .state import NOBODY, OWN, FootballState, Phase
from .substitutions import legal_replacements, legal_substitutions

_END, _LONG_PASS, _SHOOT, _HEADER = map(int, (Action.END, Action.LONG_PASS, Action.SHOOT, Action.HEADER))
_STEP, _PICK, _CORNER, _SUBSTITUTE = map(span, (Action.STEP, Action.PICK, Action.CORNER, Action.SUBSTITUTE))
_SHOT, _HEADING, _PLAY = map(int, (Skill.SHOT, Skill.HEADER, Phase.PLAY))

# Actions 1 to 192 come in 24 sets of eight directions, and each set is built as one byte, with a bit for a direction.
# The sets are the steps of the 11 slots, their jumps, the carries, and the short passes.
_MOVES, _CARRIES, _SHORT_PASSES = slice(0, 22), 22, 23


def legal(rules: Rules, pitch: Pitch, state: FootballState) -> Bools:
    """Return the mask [N, A], which is true for each legal action. A match that has ended has none."""
    playing = (state.phase == _PLAY) & ~state.done
    with_ball = (playing & (state.on_ball[:, OWN] != NOBODY) & ~state.locked).nonzero()[0]  # F1, F5

    # The sets begin at action 1, not 0. So one spare byte goes in front, and only its last bit is kept when unpacking.
    packed = np.zeros(1 + len(state) * ACTION_COUNT // 8, np.uint8)
    sets = packed[1:].reshape(-1, ACTION_COUNT // 8)
    if len(moving := (playing & (state.points > 0)).nonzero()[0]):
        sets[moving, _MOVES] = np.concatenate(legal_moves(rules, pitch, state, moving), axis=1)
    if len(with_ball):
        carries, passes = legal_carries_and_short_passes(pitch, state, with_ball)
        sets[:, _CARRIES][with_ball], sets[:, _SHORT_PASSES][with_ball] = carries, passes
    mask = np.unpackbits(packed, bitorder="little")[7:-1].view(bool).reshape(-1, ACTION_COUNT)

    mask[:, _END] = playing  # F2
    if len(with_ball):
        _add_shots_and_long_balls(rules, pitch, state, with_ball, mask)
    if len(deciding := (~(playing | state.done)).nonzero()[0]):
        phases = state.phase[deciding]
        for phase in np.bincount(phases).nonzero()[0].tolist():
            _add_choices(Phase(phase), pitch, state, deciding[phases == phase], mask)
    return mask


def _add_shots_and_long_balls(rules: Rules, pitch: Pitch, state: FootballState, rows: Ints, mask: Bools) -> None:
    """Fill in the shots, headers, long passes and crosses of `rows`, where the ball may be played."""
    strong_enough = totals(pitch, state, rows) >= MIN_TOTAL
    mask[:, _SHOOT][rows] = strong_enough[:, _SHOT]
    if rules.advanced:
        mask[:, _HEADER][rows] = strong_enough[:, _HEADING] & state.may_head[rows]
        mask[:, _LONG_PASS][rows] = legal_long_passes(pitch, state, rows)
        if len(crossing := rows[pitch.is_corner.take(state.ball[rows])]):
            mask[crossing, _PICK] = legal_crosses(pitch, state, crossing)


def _add_choices(phase: Phase, pitch: Pitch, state: FootballState, rows: Ints, mask: Bools) -> None:
    """Fill in the legal actions of `rows`, which are all in `phase`. That is any phase but open play."""
    match phase:
        case Phase.KICK_OFF:
            mask[rows, _STEP] = np.unpackbits(legal_kick_offs(pitch, state, rows), axis=1, bitorder="little")
        case Phase.GOAL_KICK:
            mask[rows, _PICK] = legal_goal_kicks(pitch, state, rows)
        case Phase.TAKER:
            mask[rows, _PICK] = legal_takers(pitch, state, rows)
        case Phase.CORNER:
            mask[rows, _CORNER] = True
        case Phase.SUBSTITUTION:
            mask[rows, _END] = True
            mask[rows, _SUBSTITUTE] = legal_substitutions(pitch, state, rows).reshape(len(rows), -1)
        case Phase.INJURY:
            mask[rows, _SUBSTITUTE] = legal_replacements(pitch, state, rows).reshape(len(rows), -1)
