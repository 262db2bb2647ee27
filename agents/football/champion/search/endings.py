"""What the end of a turn is worth: the mean over its dice of the network's values for the turn that comes next.

Injuries are left out, as they are rare and strike both sides alike.
"""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .....envs.football.actions import ACTION_COUNT, KEEPER, SLOTS, Action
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
from ..nnue.equity import equity, goal_value, lead, minutes_left, par_for
from ..nnue.features import SAVE
from ..nnue.inference import evaluate, value
from ..nnue.tables import GOAL_BONUS
from .wall import is_walled_in, next_break
from .workspace import DEAD_BALL, ROOT, TRIAL

DISCOUNT = 0.98  # a turn. It applies to the network's value alone, so a lead keeps its worth.

# Scripted rolls. A duel depends only on the difference of its dice; the third is for an injury die, which is never a 1.
_FACES = np.arange(1, 7, dtype=np.uint8)[:, None]
_DUELS = np.array([[6 + min(by, 0), 6 - max(by, 0), 2] for by in range(-5, 6)], np.uint8)


@subroutine
def make(pitch: Struct, match: Struct, dice: Array, log: Array, action: int) -> int:
    """`flow.act`, which is too long to be compiled into each place that needs it."""
    return act(pitch, match, dice, log, action)


@inlined
def make_without_dice(pitch: Struct, match: Struct, log: Array, action: int) -> int:
    return make(pitch, match, _FACES[0], log, action)


@subroutine
def ending_worth(
    pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array, node: int, action: int
) -> float:
    """For the mover in `nodes[node]`, of an action that ends its turn or is made between turns."""
    player, trial = nodes[node].to_move, nodes[TRIAL]
    _try(pitch, nodes, log, node, action, _DUELS[0])
    rolls = trial.rolls
    worths = weights = worth = 0.0
    outcome = -1
    for number in range(len(_DUELS) if rolls > 1 else 6 if rolls else 1):
        stage = _try(pitch, nodes, log, node, action, _DUELS[number] if rolls > 1 else _FACES[number])
        if trial.rolls <= _DUELS.shape[1]:  # else it was a tie, which is rolled again
            if outcome != _outcome(trial):
                outcome = _outcome(trial)
                worth = settled_worth(pitch, board, network, work, trial, log, stage, player)
            weight = 6 - abs(number - 5) if rolls > 1 else 1
            worths, weights = worths + weight * worth, weights + weight
    return worths / weights


@subroutine
def _try(pitch: Struct, nodes: Array, log: Array, node: int, action: int, dice: Array) -> int:
    nodes[TRIAL] = nodes[node]
    nodes[TRIAL].rolls = 0
    stage = make(pitch, nodes[TRIAL], dice, log, action)
    return duel(pitch, nodes[TRIAL], dice, log) if stage == DUEL else stage


@inlined
def _outcome(match: Struct) -> int:
    """The same number for rolls that have had the same effect."""
    number = 2 * match.restart + match.restarter
    for side in range(2):
        number = 4 * number + 2 * (match.on_ball[side] < 0) + match.yellow[side, match.on_ball[side]]
    return number


@subroutine
def settled_worth(
    pitch: Struct, board: Struct, network: Struct, work: Struct, match: Struct, log: Array, stage: int, player: int
) -> float:
    """For `player`. It takes the match from `stage` to the next turn, by plain choices and without substitutions."""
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

    if match.done:
        worth = (1 + match.result * (1 - 2 * match.to_move)) / 2 + GOAL_BONUS * lead(match)
    elif match.restart == Restart.PENALTY:
        chance = penalty_chance(pitch, match)
        worth = chance * equity(pitch, board, match, 1) + (1 - chance) * equity(pitch, board, match, 0)
    elif match.restart == Restart.NONE and is_stalled(pitch, match):
        worth = par_for(board, 2 * pitch.half_length - next_break(pitch, match), lead(match))
    else:
        match.rolls = 0
        begin_turn(pitch, match, _FACES[5], log)
        evaluate(pitch, board, network, work, match, False)
        values = 0.0
        for fewer in range(6):
            values += value(work, match.points - fewer)
        worth = equity(pitch, board, match, 0) + DISCOUNT * goal_value(pitch, board, match) * values / 6
    return worth if match.to_move == player else 1 - worth


@inlined
def is_stalled(pitch: Struct, match: Struct) -> bool:
    """Whether a side leads and has walled the ball in, so that it need do nothing more until the break."""
    return lead(match) != 0 and is_walled_in(pitch, match, OWN if lead(match) > 0 else OTHER)


@inlined
def _best_taker(pitch: Struct, match: Struct) -> int:
    rating = Skill.PENALTY.value if match.restart == Restart.PENALTY else Skill.FREE_KICK.value
    taker, best = KEEPER, -1
    for slot in range(KEEPER + 1, SLOTS):
        if match.pieces[OWN, slot] != pitch.off and own_rating(match, slot, rating) > best:
            taker, best = slot, own_rating(match, slot, rating)
    return taker


@inlined
def penalty_chance(pitch: Struct, match: Struct) -> float:
    if match.pieces[OTHER, KEEPER] == pitch.off:
        return 1.0
    edge, goals = total(pitch, match, Skill.PENALTY) - match.ratings[OTHER, KEEPER, SAVE], 0
    for die in range(1, 7):
        goals += max(0, min(edge + die - 1, 5))
    return goals / 36


_ACTIONS, _END = int(ACTION_COUNT), int(Action.END)
_NOISE = 0.02  # goals: a substitution that seems to gain less than this is the network's error as likely as not


@subroutine
def choose_dead_ball(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> int:
    """Fill `work.worths` for the actions in `nodes[ROOT]`, and give the best of them."""
    price = _price(pitch, board, network, work, nodes, log) if nodes[ROOT].phase == Phase.SUBSTITUTION else 0.0
    legal(pitch, nodes[ROOT], work.mask)
    chosen, best = _END, -np.inf
    for action in range(_ACTIONS):
        work.worths[action] = -np.inf
        if work.mask[action] and not work.barred[action]:
            worth = ending_worth(pitch, board, network, work, nodes, log, ROOT, action) - price * (action != _END)
            work.worths[action] = worth
            if worth > best:
                chosen, best = action, worth
    return chosen


@inlined
def _price(pitch: Struct, board: Struct, network: Struct, work: Struct, nodes: Array, log: Array) -> float:
    """Of a tactical substitution: what an outfield piece is worth, times the risk of an injury with none left."""
    match, without = nodes[ROOT], nodes[DEAD_BALL]
    whole, losses, pieces = ending_worth(pitch, board, network, work, nodes, log, ROOT, _END), 0.0, 0
    for slot in range(KEEPER + 1, SLOTS):
        if match.pieces[OWN, slot] != pitch.off and slot != match.on_ball[OWN]:
            nodes[DEAD_BALL] = nodes[ROOT]
            take_off(pitch, without, OWN, slot)
            losses += whole - settled_worth(pitch, board, network, work, without, log, SUBSTITUTIONS, match.to_move)
            pieces += 1
    risk = board.short_handed[minutes_left(pitch, match), match.substitutions[OWN]]
    return risk * max(losses, 0.0) / pieces + _NOISE * goal_value(pitch, board, match)
