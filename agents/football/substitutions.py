"""What a tactical substitution costs: one fewer is left for an injury, which may then leave the side a piece short."""

from functools import cache

import numpy as np
from scipy.special import gammainc

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.actions import Action
from ...envs.football.game import Football
from ...envs.football.state import MAX_HALF_LENGTH, OWN, SUBSTITUTIONS, FootballState, Phase

_INJURIES_A_MINUTE = 0.015  # for one side, between good players
_PIECE_A_MINUTE = 0.012  # the goals that it costs to be a piece short for a minute


@cache
def short_handed() -> Array:
    """Return the expected share of the time left in which a side is a piece short because it substitutes now.

    The table is indexed by the minutes left and the substitutions left. Injuries come as a Poisson process, and the
    substitution is missed once there have been as many of them as there are substitutions left.
    """
    minutes = np.arange(2 * MAX_HALF_LENGTH + 1)[:, None]
    by_then = gammainc(np.arange(SUBSTITUTIONS + 1).clip(1), _INJURIES_A_MINUTE * minutes)
    shares: Array = (by_then.cumsum(axis=0) / (minutes + 1)).round(6)
    return shares


def shaping(game: Football, state: FootballState, actions: Ints) -> Floats:
    """Return player 0's shaping reward [N] for `actions` [N], in goals.

    A side is charged for a tactical substitution at once, as the real cost comes far too late for PPO's discount.
    """
    minutes = 2 * game.rules.half_length - state.minute
    cost = _PIECE_A_MINUTE * minutes * short_handed()[minutes, state.substitutions[:, OWN]]
    tactical = (state.phase == Phase.SUBSTITUTION) & (actions != Action.END)
    rewards: Floats = cost * tactical * (2 * state.to_move - 1)
    return rewards
