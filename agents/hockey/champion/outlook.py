"""From goals to the result: what a lead is worth with so many cards and periods to come."""

from functools import cache

import numpy as np
from scipy.special import ndtr

from ....envs.core.arrays import Array, Floats, Ints
from ....envs.hockey.state import FULL_DECK, MAX_PERIODS
from .table import integers, lead

# A period's margin for the side that begins it, rounded from the solver's matches against itself.
_OPENERS_EDGE = 0.07
_VARIANCE = 1.6

_REACH = 40  # later periods change the lead by less than this
_MARGINS = np.arange(-_REACH, _REACH + 1)


def _edge(periods_left: Ints, opened: Ints) -> Array:
    """The goals that a player expects from beginning more, or fewer, of the later periods."""
    edge: Array = _OPENERS_EDGE * (periods_left % 2) * (1 - 2 * opened)
    return edge


@cache
def _later_at_most() -> Array:
    """[periods left, opened, margin]: the chance that the later periods bring at most that margin."""
    periods_left, opened = np.ogrid[:MAX_PERIODS, :2]
    spread = np.sqrt(np.maximum(_VARIANCE * periods_left - 1 / 12, 1e-9))  # rounding to whole goals adds the twelfth
    chances: Array = ndtr((_MARGINS + 0.5 - _edge(periods_left, opened)[..., None]) / spread[..., None])
    return chances


def lead_at_most(observations: Floats, leads: Ints) -> Array:
    """[N, K]: the chance that the present lead and the later periods' margin come to at most each of `leads` [K]."""
    margins = np.clip(leads - lead(observations)[:, None], -_REACH, _REACH) + _REACH
    periods_left, opened = integers(observations, "periods_left"), integers(observations, "opened")
    chances: Array = _later_at_most()[periods_left[:, None], opened[:, None], margins]
    return chances


def period_payoffs(observations: Floats) -> Array:
    """[N, 3]: the expected score if the period ends a goal worse than it stands, as it stands, and a goal better."""
    at_most = lead_at_most(observations, np.array([1, 0, -1, -2]))
    payoffs: Array = 1 - (at_most[:, :-1] + at_most[:, 1:]) / 2
    return payoffs


def expected_scores(observations: Floats, margins: Array, decks: Ints) -> Array:
    """[N]: the score of a player who expects `margins` more from the `decks` cards left in this period."""
    periods_left = integers(observations, "periods_left")
    mean = lead(observations) + margins + _edge(periods_left, integers(observations, "opened"))
    spread = np.sqrt(np.maximum(_VARIANCE * (periods_left + decks / (FULL_DECK + 1)) - 1 / 12, 0.01))
    scores: Array = (ndtr((mean - 0.5) / spread) + ndtr((mean + 0.5) / spread)) / 2
    return scores
