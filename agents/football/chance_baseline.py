"""Football's chance baseline: how much better the dice came out than they do on average."""

import numpy as np

from ...envs.core.arrays import Floats, Ints
from ...envs.football.dice import peek
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from ..policy.network import Network


def chance_baseline(
    network: Network,
    before: FootballState,
    actions: Ints,
    after: FootballState,
    goal_reward: float,
    generator: np.random.Generator,
) -> Floats:
    """[N] for player 0: the reward and value that the dice led to, less the mean of six trials.

    In those, each of the first two dice shows every face. The first trial is what happened, and the others are turned
    from it, so each by itself is a fair roll.
    """
    luck = np.zeros(len(actions), np.float32)
    if len(rows := np.flatnonzero(after.rolls != before.rolls)):
        dice = generator.integers(1, 7, (len(rows), 6, 8), np.uint8)
        dice[:, 0] = peek(before, rows, 8).T
        turns = np.tile(np.arange(5), (len(rows), 1))
        dice[:, 1:, 0] = 1 + (dice[:, :1, 0] + turns) % 6
        dice[:, 1:, 1] = 1 + (dice[:, :1, 1] + generator.permuted(turns, axis=1)) % 6
        assert isinstance(network.game, Football)
        trials = tried(network.game, before.take(rows), actions[rows], dice)
        leads = trials.score[:, 0].astype(np.float32) - trials.score[:, 1]
        worths = (goal_reward * leads + network.state_values(trials)).reshape(-1, 6)
        luck[rows] = worths[:, 0] - worths.mean(axis=1)
    return luck


def tried(game: Football, state: FootballState, actions: Ints, dice: Ints) -> FootballState:
    """The N × T matches that follow if `actions` [N] are played with each of the rolls `dice` [N, T, any]."""
    rows = np.arange(len(state)).repeat(dice.shape[1])
    after = game.with_dice(state, rows, dice.reshape(len(rows), -1))
    game.step(after, actions.repeat(dice.shape[1]))
    return after
