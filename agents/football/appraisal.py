"""What the end of a turn is worth: the dice that follow are tried in turn, and a network values what they lead to."""

import numpy as np
from scipy.special import expit

from ...envs.core.arrays import Array, Ints
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from .network import FootballNetwork

GOALS_A_MINUTE = 0.05  # between good players; it sets how safe a lead is

# Rolls to come, a row for each trial. A turn's points or a keeper's die is the first, so six trials are exact for
# those. A duel takes two: the rough trials have margins that are even about zero, and the fine ones have all pairs.
_FACES = np.arange(6)
ROUGH = np.array([_FACES + 1, [3, 6, 2, 5, 1, 4], *[[3, 4, 3, 4, 3, 4], [4, 3, 4, 3, 4, 3]] * 2], np.uint8).T
_FIRST, _SECOND = np.divmod(np.arange(36), 6)
FINE = 1 + np.array([_FIRST, _SECOND, _FIRST + _SECOND, 5 - 2 * _FIRST - _SECOND, _SECOND + 2, _FIRST + 3]).T % 6
FINE = FINE.astype(np.uint8)


def expected_scores(game: Football, state: FootballState, goals_to_come: Array) -> Array:
    """[N] player 0's expected score, if it expects to gain `goals_to_come` [N] on the other side from here."""
    lead = state.score[:, 0].astype(float) - state.score[:, 1]
    minutes = np.maximum(2 * game.rules.half_length - state.minute, 0)
    spread = np.sqrt(0.3 + GOALS_A_MINUTE * minutes)
    scores: Array = np.where(state.done, (state.result + 1) / 2, expit(1.7 * (lead + goals_to_come) / spread))
    return scores


def appraise(
    game: Football, network: FootballNetwork, state: FootballState, actions: Ints, trials: Ints
) -> tuple[Array, Array]:
    """[N] twice, for player 0 after `actions`: its lead with the goals it expects to gain, and its expected score."""
    count = len(state)
    after = network.tried(state, actions, np.tile(trials, (count, 1, 1)))
    to_come = network.prospects(after)
    goals = after.score[:, 0] + to_come - after.score[:, 1]
    return goals.reshape(count, -1).mean(axis=1), expected_scores(game, after, to_come).reshape(count, -1).mean(axis=1)
