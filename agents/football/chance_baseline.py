"""Football's chance baseline: how much better the dice came out than they do on average.

That luck has the mean zero, and PPO takes it off the rewards as a control variate.
"""

import numpy as np

from ...envs.core.arrays import Floats, Ints
from ...envs.football.dice import peek
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from ..policy.network import Evaluator


def chance_baseline(
    network: Evaluator,
    before: FootballState,
    actions: Ints,
    after: FootballState,
    goal_reward: float,
    generator: np.random.Generator,
) -> Floats:
    """Return player 0's luck [N] in the step from `before` to `after` by `actions` [N], in the unit of the rewards.

    It is the reward and the `network`'s value that the dice led to, less their mean over six trials, in which each of
    the first two dice shows every face. The first trial is what happened. The others are turned from it, so each by
    itself is a fair roll.
    """
    luck = np.zeros(len(actions), np.float32)
    if len(rows := np.flatnonzero(after.rolls != before.rolls)):
        dice = generator.integers(1, 7, (len(rows), 6, 8), np.uint8)  # six trials of eight dice each
        dice[:, 0] = peek(before, rows, 8).T
        turns = np.tile(np.arange(5), (len(rows), 1))
        dice[:, 1:, 0] = 1 + (dice[:, :1, 0] + turns) % 6
        dice[:, 1:, 1] = 1 + (dice[:, :1, 1] + generator.permuted(turns, axis=1)) % 6
        assert isinstance(network.game, Football)
        trials = _tried(network.game, before.take(rows), actions[rows], dice)
        leads = trials.score[:, 0].astype(np.float32) - trials.score[:, 1]
        values = (goal_reward * leads + network.state_values(trials)).reshape(-1, 6)
        luck[rows] = values[:, 0] - values.mean(axis=1)
    return luck


def _tried(game: Football, state: FootballState, actions: Ints, dice: Ints) -> FootballState:
    """Return the N × T matches that follow if `actions` [N] are played with each of the rolls `dice` [N, T, any]."""
    rows = np.arange(len(state)).repeat(dice.shape[1])
    after = game.with_dice(state, rows, dice.reshape(len(rows), -1))
    game.step(after, actions.repeat(dice.shape[1]))
    return after
