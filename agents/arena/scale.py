"""A rating on a field's fixed scale, how sure it is, and where more games would tell most.

The rating is the one whose expected scores against the members add up to the real ones. All members count alike,
however often they were played. So it means the same for any split of the games, and as a tournament's ratings solve the
same equation, a member gets its own back even where styles do not fit the Elo curve.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit
from scipy.stats import trim_mean

from ...envs.core.arrays import Array, Ints
from .intervals import PAIR_SCORES, luck_pays
from .ratings import RESAMPLES, expected_scores
from .tally import Tally

REACH = 800  # the scale ends so far beyond the field
_PLAIN_VARIANCE, _ADJUSTED_VARIANCE = 0.4, 0.08  # of a pair's score, in p(1 - p), until the games say otherwise
_LEAST_DOUBT = 0.002  # as p(1 - p): any member may hold a surprise


class Estimate(NamedTuple):
    rating: float
    ci95: tuple[float, float]


def estimate(tallies: Sequence[Tally], ratings: Array, among: Sequence[int] | None = None) -> Estimate:
    """From a tally for each member, of which only those `among` count.

    As in Wilson's interval, the variance is that at the rating which is tried, so a clean sweep leaves some doubt.
    """
    ends = float(ratings.min() - REACH), float(ratings.max() + REACH)
    counts, pairs = np.array([sum(each.pairs) for each in tallies]), np.array([each.pairs for each in tallies])
    scores = pairs @ PAIR_SCORES / counts
    squares = pairs @ PAIR_SCORES**2 - counts * scores**2
    guess = expected_scores(_solve(lambda tried: np.sum(scores - expected_scores(tried, ratings)), *ends), ratings)
    adjusted = luck_pays(guess) & [any(each.adjusted) for each in tallies]
    for member in np.flatnonzero(adjusted).tolist():
        scores[member], squares[member] = tallies[member].adjusted_moments()

    rows = np.arange(len(tallies)) if among is None else np.array(among)
    scores, squares, counts, adjusted, ratings = (each[rows] for each in (scores, squares, counts, adjusted, ratings))

    def excess(tried: float) -> float:
        return float(np.sum(scores - expected_scores(tried, ratings)))

    rating = _solve(excess, *ends)
    doubt = _doubt(rating, ratings)
    prior = np.where(adjusted, 2, 0.5 / doubt)  # in pairs: where upsets are rare, it takes many to show their rate
    usual = np.where(adjusted, _ADJUSTED_VARIANCE, _PLAIN_VARIANCE) * doubt
    variances = (squares + prior * usual) / (counts - 1 + prior) / counts
    width = stdtrit(variances.sum() ** 2 / np.sum(variances**2 / (counts - 1 + prior)), 0.975)

    def margin(tried: float) -> float:
        return float(width * np.sqrt(variances @ (_doubt(tried, ratings) / doubt)))

    low = _solve(lambda tried: excess(tried) - margin(tried), ends[0], rating)
    return Estimate(rating, (low, _solve(lambda tried: excess(tried) + margin(tried), rating, ends[1])))


def interquartile_mean(runs: Sequence[Estimate], seed: int) -> Estimate:
    """With a percentile bootstrap over the runs (arXiv:2108.13264), in which each run's games are in doubt too."""
    generator, ratings = np.random.default_rng(seed), np.array([run.rating for run in runs])
    errors = np.array([run.ci95[1] - run.ci95[0] for run in runs]) / (2 * 1.96)
    drawn = generator.integers(len(runs), size=(RESAMPLES, len(runs)))
    low, high = np.quantile(trim_mean(generator.normal(ratings[drawn], errors[drawn]), 0.25, axis=1), (0.025, 0.975))
    return Estimate(float(trim_mean(ratings, 0.25)), (float(low), float(high)))


def allot(total: int, tallies: Sequence[Tally], ratings: Array, costs: Array) -> list[int]:
    """How many of `total` pairs to have played against each member by the next look.

    The first fifth goes by cost alone. The rest follows Neyman's rule at the rating which that gave: in proportion to
    the score's standard deviation, over the root of the cost.
    """
    played = np.array([sum(each.pairs) for each in tallies])
    if not played.any():
        return _top_up(np.ones(len(costs), int), max(total // 5, len(costs)), costs**-0.5)
    plain = [Tally(pairs=each.pairs) for each in tallies]  # whole numbers, which another CPU cannot round otherwise
    return _top_up(played, total, np.sqrt((_doubt(estimate(plain, ratings).rating, ratings) + _LEAST_DOUBT) / costs))


def _top_up(played: Ints, total: int, weights: Array) -> list[int]:
    """Share out what is left of `total` among those that have less than their part."""
    lacking = np.maximum(total * weights / weights.sum() - played, 1e-9)
    bounds = np.rint((total - played.sum()) * lacking.cumsum() / lacking.sum()).astype(int)
    wanted: list[int] = (played + np.diff(bounds, prepend=0)).tolist()
    return wanted


def _doubt(rating: float, ratings: Array) -> Array:
    doubt: Array = expected_scores(rating, ratings) * expected_scores(-rating, -ratings)
    return doubt


def _solve(falling: Callable[[float], float], low: float, high: float) -> float:
    """Its zero, or the nearer end."""
    return low if falling(low) <= 0 else high if falling(high) >= 0 else float(brentq(falling, low, high, xtol=1e-6))
