"""How sure a score is."""

import numpy as np
from scipy.special import stdtrit

from ...envs.core.arrays import Ints

PAIR_SCORES = np.linspace(0, 1, 5)  # what the two matches of a seed can average


def score_interval(pairs: Ints) -> tuple[float, float]:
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
