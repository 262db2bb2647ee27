"""Hockey's chance baseline: the luck of a shot, and that of the card which is drawn next.

Luck is what came less what comes on average, so its mean is zero. PPO takes it off the rewards as a control variate.
"""

import numpy as np

from ...envs.core.arrays import Floats, Ints
from ...envs.hockey.cards import ACE, LOWEST, NONE, rank
from ...envs.hockey.state import DEFENCE, Action, HockeyState
from ..policy.network import Evaluator

# [2, 16] about how many goals a drawn card is worth, by whether it may shoot and by rank. The figures are fitted to a
# trained critic, and explain 70% of what the card does to its values. Any others would leave the mean at zero too.
_RANKS = np.arange(ACE + 2)
_IS_RANK = (_RANKS >= LOWEST) & (_RANKS <= ACE)  # `unseen` has spare places, which may hold anything
_STRENGTH = (_RANKS - LOWEST + 1) / (ACE - LOWEST + 1)
_VALUES = np.array([_STRENGTH / 4, _STRENGTH / 4 + 0.75 * np.maximum(_STRENGTH - 0.5, 0)], np.float32)
_VALUES_AND_COUNT = np.column_stack([*_VALUES, np.ones(len(_RANKS), np.float32)]) * _IS_RANK[:, None]


def chance_baseline(
    network: Evaluator,
    before: HockeyState,
    actions: Ints,
    after: HockeyState,
    goal_reward: float,
    generator: np.random.Generator,
) -> Floats:
    """Return player 0's luck [N] in the step from `before` to `after` by `actions` [N], in the unit of the rewards.

    Hockey needs neither the `network`'s critic nor the `generator`, as its cards can be counted.
    """
    luck: Floats = _of_the_draw(after) * (1 - 2 * after.to_move)
    rows = np.flatnonzero(actions == Action.SHOOT)
    shooters, unseen = before.to_move[rows], before.unseen[rows].astype(np.float32) * _IS_RANK
    goals = after.score[rows, shooters] - before.score[rows, shooters]
    # A shot scores if the drawn card is as high as the goalie, which may be any unseen card.
    beaten = np.einsum("nr,nr->n", unseen, rank(before.drawn[rows])[:, None] >= _RANKS)
    luck[rows] += (goals - beaten / np.einsum("nr->n", unseen)) * (1 - 2 * shooters)
    luck *= goal_reward
    return luck


def _of_the_draw(state: HockeyState) -> Floats:
    """Return the mover's luck [N]: the drawn card's value, less the mean over it and all the cards still unseen."""
    rows = np.arange(len(state))
    left, right = state.rinks[rows, 1 - state.to_move, DEFENCE].T
    may_shoot = ((left == NONE) | (right == NONE)).astype(np.intp)
    value = _VALUES[may_shoot, rank(state.drawn)]
    sums = state.unseen.astype(np.float32) @ _VALUES_AND_COUNT  # [N, 3] the unseen cards' two values, and their count
    mean = (sums[rows, may_shoot] + value) / (sums[:, -1] + 1)
    luck: Floats = (value - mean) * ~state.done
    return luck
