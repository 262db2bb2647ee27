"""From goals to the result: the score that a lead gives with so many cards and periods to come.

A margin is a player's goals less the opponent's over some stretch of play. Margins to come are taken to be normally
distributed. Everything is from the observer's side, and a score is 1 for a win, 0.5 for a draw and 0 for a loss.
"""

from functools import cache

import numpy as np
from scipy.special import ndtr

from ....envs.core.arrays import Array, Floats, Ints
from ....envs.hockey.state import FULL_DECK, MAX_PERIODS
from .table import integers, lead

# The mean and variance of a period's margin for the side that begins it, from the solver's matches against itself.
_OPENERS_EDGE = 0.07
_VARIANCE = 1.6

_REACH = 40  # The later periods change the lead by less than this.
_MARGINS = np.arange(-_REACH, _REACH + 1)


def _edge(periods_left: Ints, opened: Ints) -> Array:
    """Return the later periods' mean margin. If their number is odd, whoever opened this period opens one fewer."""
    edge: Array = _OPENERS_EDGE * (periods_left % 2) * (1 - 2 * opened)
    return edge


@cache
def _later_at_most() -> Array:
    """Return the distribution function of the later periods' margin, by [periods left, opened, _REACH + margin]."""
    periods_left, opened = np.ogrid[:MAX_PERIODS, :2]
    spread = np.sqrt(np.maximum(_VARIANCE * periods_left - 1 / 12, 1e-9))  # Rounding to whole goals adds the twelfth.
    probabilities: Array = ndtr((_MARGINS + 0.5 - _edge(periods_left, opened)[..., None]) / spread[..., None])
    return probabilities


def lead_at_most(observations: Floats, leads: Ints, periods: Ints | None = None) -> Array:
    """Return the probability [N, K] that the lead plus the later periods' margin is at most each of `leads` [K].

    `periods` [N] are how many of the later periods count. By default all do.
    """
    margins = np.clip(leads - lead(observations)[:, None], -_REACH, _REACH) + _REACH
    periods = integers(observations, "periods_left") if periods is None else periods
    probabilities: Array = _later_at_most()[periods[:, None], integers(observations, "opened")[:, None], margins]
    return probabilities


def period_payoffs(observations: Floats) -> Array:
    """Return the expected score [N, 3] if the period ends a goal worse than now, as now, or a goal better."""
    # With a total T, the expected score is P(T > 0) + P(T = 0) / 2, which is 1 - (P(T <= 0) + P(T <= -1)) / 2.
    at_most = lead_at_most(observations, np.array([1, 0, -1, -2]))
    payoffs: Array = 1 - (at_most[:, :-1] + at_most[:, 1:]) / 2
    return payoffs


def expected_scores(observations: Floats, margins: Array, decks: Ints) -> Array:
    """Return the expected score [..., N], given mean `margins` [..., N] from this period's last `decks` [N] cards."""
    periods_left = integers(observations, "periods_left")
    mean = lead(observations) + margins + _edge(periods_left, integers(observations, "opened"))
    periods_to_play = periods_left + decks / (FULL_DECK + 1)
    spread = np.sqrt(np.maximum(_VARIANCE * periods_to_play - 1 / 12, 0.01))
    scores: Array = (ndtr((mean - 0.5) / spread) + ndtr((mean + 0.5) / spread)) / 2
    return scores
