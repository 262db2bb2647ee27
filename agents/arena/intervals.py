"""How sure a score is."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from ...envs.core.arrays import Array, Bools

PAIR_SCORES = np.linspace(0, 1, 5)  # what the two matches of a seed can average
_MISS = 0.25  # an adjusted score's interval allows for one more pair that lies so far off


def score_interval(pairs: Array) -> tuple[float, float]:
    """A 95% interval for a score, from how many pairs [5] had each of `PAIR_SCORES`.

    It is Student's interval over pairs, after adding one lost and one won pair. Without those, a clean sweep
    would have an interval of no width.
    """
    padded = pairs + np.array([1, 0, 0, 0, 1])
    count = padded.sum()
    mean = padded @ PAIR_SCORES / count
    error = np.sqrt(padded @ (PAIR_SCORES - mean) ** 2 / (count - 1) / count)
    margin = stdtrit(count - 1, 0.975) * error
    return max(float(mean - margin), 0.0), min(float(mean + margin), 1.0)


def adjusted_error(squares: float, count: int) -> float:
    """The standard error of a mean of adjusted scores, from the sum of their squared deviations."""
    return float(np.sqrt((squares + _MISS**2) / max(count - 1, 1) / count))


def adjusted_interval(mean: float, squares: float, count: int) -> tuple[float, float]:
    """Student's. Like the mean, it may reach beyond 0 and 1, since to cut it off there would bias it."""
    margin = float(stdtrit(max(count - 1, 1), 0.975)) * adjusted_error(squares, count)
    return mean - margin, mean + margin


def luck_pays(expected_scores: Array | float) -> Bools:
    """Whether adjusting narrows an interval. Its values are for equals, and add noise to a one-sided series."""
    pays: Bools = np.abs(expected_scores - 0.5) < 0.4
    return pays


def mean_interval(scores: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for the mean of independent runs' scores, if there are at least two."""
    if len(scores) < 2:
        return None
    mean, margin = np.mean(scores), stdtrit(len(scores) - 1, 0.975) * np.std(scores, ddof=1) / np.sqrt(len(scores))
    return max(float(mean - margin), 0.0), min(float(mean + margin), 1.0)
