"""The leaves of the search: the value of ending a turn, and of the dead-ball decisions between two turns.

A value is an expected score, including `equity.GOAL_BONUS` for each goal of the lead. It is a mean over the dice of a
shot or a duel, and then over the die that gives the next turn its points. Injuries are left out, as they are rare and
strike both sides alike. `workspace.py` describes the records that the functions take.
"""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .....envs.football.actions import KEEPER, KIND, SLOTS, Action
from .....envs.football.compiled.clock import clock
from .....envs.football.compiled.duel import duel
from .....envs.football.compiled.flow import act
from .....envs.football.compiled.mask import legal
from .....envs.football.compiled.restarts import begin_turn, corner, pick_taker, set_up
from .....envs.football.compiled.shots import total
from .....envs.football.compiled.stage import CLOCK, DECISION, DUEL, INJURIES, SET_UP, SUBSTITUTIONS
from .....envs.football.compiled.state import own_rating, take_off, turn_round
from .....envs.football.compiled.substitutions import injuries
from .....envs.football.squad import Skill
from .....envs.football.state import OTHER, OWN, Phase, Restart
from ..nnue.equity import GOAL_BONUS, equity, equity_at, goal_value, lead, minutes_left, sign_of
from ..nnue.features import SAVE
from ..nnue.inference import advantage, evaluate
from .wall import is_walled_in, next_break
from .workspace import ACTIONS, DEAD_BALL, OUTCOMES, ROOT, TRIAL, add_ending, begin_search

DISCOUNT = 0.98  # for each turn. It applies to the NNUE's advantage alone, so a lead keeps its value.
_NOISE = 0.02  # A substitution that seems to gain fewer goals than this is the NNUE's error as likely as not.
_END = int(Action.END)

# Scripts of dice. A duel depends only on the difference of its two dice, so it has one script for each, from -5 to 5.
# The third die is for the injury roll that follows a 1, and brings no injury.
_FACES = np.arange(1, 7, dtype=np.uint8)[:, None]
_DUELS = np.array([[6 + min(by, 0), 6 - max(by, 0), 2] for by in range(-5, 6)], np.uint8)


@subroutine
def make(pitch: Struct, match: Struct, dice: Array, log: Array, action: int) -> int:
    """Play an action with scripted `dice`, and return the stage that follows, or DECISION if the turn goes on.

    This is the rules' `act`, which is too long to be compiled into each place that needs it.
    """
    return act(pitch, match, dice, log, action)


@inlined
def make_without_dice(pitch: Struct, match: Struct, log: Array, action: int) -> int:
    """Call `make` for an action that rolls no dice."""
    return make(pitch, match, _FACES[0], log, action)


@inlined
def ends_turn(match: Struct, action: int) -> bool:
    """Return whether the action is a shot, a header, a cross or the plain end of the turn."""
    kind = KIND[action]
    crosses = kind == Action.PICK and match.phase == Phase.PLAY
    return kind == Action.END or kind == Action.SHOOT or kind == Action.HEADER or crosses


@inlined
def is_dead_ball(match: Struct) -> bool:
    """Return whether the decision comes between two turns: on a taker, a corner's side or a substitution."""
    return match.phase > Phase.GOAL_KICK


@subroutine
def ending_value(
    pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array, node: int, action: int
) -> float:
    """Return the value, to the mover in `node`, of an action that ends its turn or is a dead-ball decision.

    Its outcomes stay in `nodes` from OUTCOMES on, as `settled_value` leaves them, and their weights in `work`.
    """
    player, trial = nodes[node].to_move, nodes[TRIAL]

    # Step 1. Try the action once, to count its dice: none, the keeper's one, or those of a duel.
    _try(pitch, nodes, log, node, action, _DUELS[0])
    is_duel, scripts = trial.rolls > 1, 6 if trial.rolls else 1

    # Step 2. Average over the scripts. Neighbouring scripts often have the same outcome, which is valued only once.
    weighted_values = weights = value = 0.0
    outcome, work.outcome_count = -1, 0
    for script in range(len(_DUELS) if is_duel else scripts):
        stage = _try(pitch, nodes, log, node, action, _DUELS[script] if is_duel else _FACES[script])
        if trial.rolls > _DUELS.shape[1]:
            continue  # The duel was tied and rolled again, so this script's share goes to the others.
        if outcome != _outcome(trial):
            outcome = _outcome(trial)
            value = settled_value(pitch, board, network, work, trial, log, stage, player)
            nodes[OUTCOMES + work.outcome_count], work.outcome_weight[work.outcome_count] = nodes[TRIAL], 0
            work.outcome_count += 1
        weight = 6 - abs(script - 5) if is_duel else 1  # the number of rolls that give this difference
        work.outcome_weight[work.outcome_count - 1] += weight
        weighted_values, weights = weighted_values + weight * value, weights + weight
    return weighted_values / weights


@subroutine
def _try(pitch: Struct, nodes: Array, log: Array, node: int, action: int, dice: Array) -> int:
    """Play an action and any duel that follows on a copy of `node` in `nodes[TRIAL]`. Return the next stage."""
    nodes[TRIAL] = nodes[node]
    nodes[TRIAL].rolls = 0
    stage = make(pitch, nodes[TRIAL], dice, log, action)
    return duel(pitch, nodes[TRIAL], dice, log) if stage == DUEL else stage


@inlined
def _outcome(match: Struct) -> int:
    """Encode all that a roll can decide: the restart, who takes it, and the cards of the two pieces on the ball."""
    number = 2 * match.restart + match.restarter
    for side in range(2):
        slot = match.on_ball[side]  # It is negative after a red card.
        number = 4 * number + 2 * (slot < 0) + match.yellow[side, slot]
    return number


@subroutine
def settled_value(
    pitch: Struct, board: Struct, network: Struct, work: Struct, match: Struct, log: Array, stage: int, player: int
) -> float:
    """Return the value to `player` of a match that is between two turns, at `stage`.

    It changes `match`. If the value is the NNUE's, the next turn has then begun with a six. Otherwise it has no points.
    """
    # Step 1. Play on to the next turn, with no substitutions, the left corner and the most skilled taker.
    match.injured[OWN] = match.injured[OTHER] = False
    if stage == INJURIES:
        stage = injuries(pitch, match, log)
    if stage == CLOCK:
        stage = clock(pitch, match, log)
    if stage == SET_UP and set_up(pitch, match, log) == DECISION:
        if match.phase == Phase.CORNER:
            corner(pitch, match, 0)
        else:
            pick_taker(pitch, match, log, _best_taker(pitch, match))
    if match.restarter != match.to_move:
        turn_round(pitch, match)

    # Step 2. Value the match for the side whose turn comes next.
    if match.done:
        value = (1 + match.result * sign_of(match.to_move)) / 2 + GOAL_BONUS * lead(match)
    elif match.restart == Restart.PENALTY:
        scores = penalty_probability(pitch, match)
        value = scores * equity(pitch, board, match, 1) + (1 - scores) * equity(pitch, board, match, 0)
    elif match.restart == Restart.NONE and is_stalled(pitch, match):
        value = equity_at(board, 2 * pitch.half_length - next_break(pitch, match), lead(match))
    else:
        evaluate_next_turn(pitch, board, network, work, match, log)
        advantages = 0.0
        for fewer in range(6):
            advantages += advantage(work, match.points - fewer)
        value = equity(pitch, board, match, 0) + DISCOUNT * goal_value(pitch, board, match) * advantages / 6
    return value if match.to_move == player else 1 - value


@inlined
def evaluate_next_turn(pitch: Struct, board: Struct, network: Struct, work: Struct, match: Struct, log: Array) -> None:
    """Begin the next turn with a roll of six, and evaluate it. The NNUE's other heads give the lower rolls."""
    match.rolls = 0
    begin_turn(pitch, match, _FACES[5], log)
    evaluate(pitch, board, network, work, match, False)


@inlined
def is_stalled(pitch: Struct, match: Struct) -> bool:
    """Return whether a side leads and has walled the ball in, so that it need do nothing more until the half ends."""
    return lead(match) != 0 and is_walled_in(pitch, match, OWN if lead(match) > 0 else OTHER)


@inlined
def _best_taker(pitch: Struct, match: Struct) -> int:
    """Return the slot of the outfield piece that is most skilled at the coming penalty or free kick."""
    skill = Skill.PENALTY.value if match.restart == Restart.PENALTY else Skill.FREE_KICK.value
    taker, best = KEEPER, -1
    for slot in range(KEEPER + 1, SLOTS):
        if match.pieces[OWN, slot] != pitch.off and own_rating(match, slot, skill) > best:
            taker, best = slot, own_rating(match, slot, skill)
    return taker


@inlined
def penalty_probability(pitch: Struct, match: Struct) -> float:
    """Return the probability that the piece on the ball scores its penalty, over its own die and the keeper's."""
    if match.pieces[OTHER, KEEPER] == pitch.off:
        return 1.0
    edge, goals = total(pitch, match, Skill.PENALTY) - match.ratings[OTHER, KEEPER, SAVE], 0
    for die in range(1, 7):
        goals += max(0, min(edge + die - 1, 5))  # the keeper's faces that fall short. A six always saves.
    return goals / 36


@subroutine
def choose_dead_ball(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> int:
    """Return the best dead-ball decision in `nodes[ROOT]`, and note each legal one in `work` as an ending."""
    is_tactical = nodes[ROOT].phase == Phase.SUBSTITUTION
    cost = _substitution_cost(pitch, board, network, work, nodes, log) if is_tactical else 0.0
    begin_search(work)
    legal(pitch, nodes[ROOT], work.mask)
    chosen, best = _END, -np.inf
    for action in range(ACTIONS):
        if work.mask[action] and not work.barred[action]:
            value = ending_value(pitch, board, network, work, nodes, log, ROOT, action) - cost * (action != _END)
            add_ending(work, ROOT, action, value)
            if value > best:
                chosen, best = action, value
    return chosen


@inlined
def _substitution_cost(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> float:
    """Return the value that a tactical substitution in `nodes[ROOT]` must gain to pay.

    That is the mean value of an outfield piece, times the risk of being left a piece short by a later injury, plus a
    margin for the NNUE's error.
    """
    match, without = nodes[ROOT], nodes[DEAD_BALL]
    with_all, losses, pieces = ending_value(pitch, board, network, work, nodes, log, ROOT, _END), 0.0, 0
    for slot in range(KEEPER + 1, SLOTS):
        if match.pieces[OWN, slot] != pitch.off and slot != match.on_ball[OWN]:
            nodes[DEAD_BALL] = nodes[ROOT]
            take_off(pitch, without, OWN, slot)
            losses += with_all - settled_value(pitch, board, network, work, without, log, SUBSTITUTIONS, match.to_move)
            pieces += 1
    risk = board.short_handed[minutes_left(pitch, match), match.substitutions[OWN]]
    return risk * max(losses, 0.0) / max(pieces, 1) + _NOISE * goal_value(pitch, board, match)
