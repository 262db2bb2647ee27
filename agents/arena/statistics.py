"""Confidence intervals for scores, and Bradley-Terry ratings on the Elo scale. Every interval is a 95% one.

A score counts a win as 1 and a draw as a half. The arena plays each seed twice, with the agents changing seats. Those
two matches are a pair. They share their cards or dice, so it is pairs that are independent, and not matches.

An adjusted score is a score less the luck of the cards or dice (see `core/luck.py`). A single one may lie below 0 or
above 1, and must be left there for the mean to be unbiased. Only the figures that we report are held within 0 and 1.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, stdtrit

from ...envs.core.arrays import Array, Bools, Ints

Interval = tuple[float, float]

PAIR_SCORES = np.linspace(0, 1, 5)  # the mean scores that a pair can have
ELO = 400 / np.log(10)  # Elo points for each unit of log odds, so that a lead of 400 means odds of ten to one

_RESAMPLES = 2000
_OUTLIER = 0.25  # an adjusted score's error allows for one more pair that lies this far from the mean
_PRIOR_PAIRS = np.array([0.5, 0, 0, 0, 0.5])  # half a lost and half a won pair keep a clean sweep's rating finite


def student_quantile(degrees_of_freedom: float) -> float:
    """Return how many standard errors Student's interval reaches on each side of the mean."""
    return float(stdtrit(degrees_of_freedom, 0.975))


def student_margin(samples: Sequence[float]) -> float:
    """Return how far Student's interval for the mean of two or more independent `samples` reaches on each side."""
    return float(student_quantile(len(samples) - 1) * np.std(samples, ddof=1) / np.sqrt(len(samples)))


def bounded(mean: float, margin: float, lowest: float = 0.0, highest: float = 1.0) -> tuple[float, Interval]:
    """Return a mean and its interval of ± `margin`, both held within the values that the truth can have.

    The mean is moved first, so that the interval keeps some width even if the mean was far outside.
    """
    centre = float(np.clip(mean, lowest, highest))
    return centre, (float(max(centre - margin, lowest)), float(min(centre + margin, highest)))


def score_interval(pairs: Array, scores: Array = PAIR_SCORES) -> Interval:
    """Return the interval for a mean score, from how many pairs [K] had each of `scores` [K].

    It is Student's interval over the pairs, after adding one lost and one won pair. Without those, a clean sweep
    would have an interval of no width.
    """
    padded, scores = np.append(pairs, (1, 1)), np.append(scores, (0, 1))
    count = padded.sum()
    mean = padded @ scores / count
    error = np.sqrt(padded @ (scores - mean) ** 2 / (count - 1) / count)
    return bounded(mean, student_quantile(count - 1) * error)[1]


def wilson_interval(share: float, trials: float, quantile: float = 1.96) -> Interval:
    """Return Wilson's interval for a share of so many independent trials. It has width even at a share of 0 or 1."""
    pull = quantile**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    # The share is named in both bounds, or rounding could leave it just outside.
    return float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1))


def mean_interval(scores: Sequence[float], games: int) -> Interval | None:
    """Return the interval for the mean score of independent training runs, or None if there is only one run.

    All runs were evaluated on the same `games` matches. The luck of those matches favours every run alike, so it does
    not show in the spread of the scores. It is added, in quadrature, to Student's margin over the runs.
    """
    if len(scores) < 2:
        return None
    mean = float(np.mean(scores))
    by_runs = student_margin(scores)
    low, high = wilson_interval(mean, games)
    return max(float(mean - np.hypot(by_runs, mean - low)), 0.0), min(float(mean + np.hypot(by_runs, high - mean)), 1.0)


def adjusted_error(squares: float, count: int) -> float:
    """Return the standard error of the mean of `count` adjusted scores, from the sum of their squared deviations."""
    return float(np.sqrt((squares + _OUTLIER**2) / max(count - 1, 1) / count))


def luck_pays(expected_scores: Array | float) -> Bools:
    """Tell where adjusting for luck narrows an interval.

    Luck is valued as in a match between equals, so taking it out only adds noise to a one-sided series.
    """
    pays: Bools = np.abs(expected_scores - 0.5) < 0.4
    return pays


def expected_scores(own: float | Array, others: Array) -> Array:
    """Return the scores that an agent with the rating `own` expects against agents with the ratings `others`."""
    scores: Array = expit((own - others) / ELO)
    return scores


def tournament_ratings(pairs: Ints, count: int, seed: int, adjusted: Array | None = None) -> tuple[Array, Array]:
    """Fit ratings to a round robin of `count` agents.

    The ratings are those whose expected scores add up to each agent's real ones, with all pairings counting alike.
    The intervals come from the Bayesian bootstrap, which gives whole pairs random weights.

    Args:
        pairs: [pairings, 5], how many pairs had each of `PAIR_SCORES`. `score_matrix` tells the pairings' order.
        seed: for the bootstrap.
        adjusted: [pairings, 2], an adjusted score and its standard error to use for a pairing, or NaN for none.

    Returns:
        The ratings [count], whose mean is 0, and their intervals [count, 2].
    """
    generator, weights = np.random.default_rng(seed), pairs + _PRIOR_PAIRS
    scores = _weighted_scores(weights)
    resampled = _weighted_scores(generator.gamma(weights, size=(_RESAMPLES, *weights.shape)))
    if adjusted is not None:
        rows = np.flatnonzero(~np.isnan(adjusted[:, 0]))
        means, errors = adjusted[rows].T
        scores[rows] = means
        resampled[:, rows] = generator.normal(means, errors, (_RESAMPLES, len(rows)))
    strengths = fit_strengths(score_matrix(scores, count)[None], np.zeros(count), 1e-9)[0]
    parts = np.array_split(resampled, 1 + count**2 // 250)  # to bound the memory
    refitted = np.concatenate([fit_strengths(score_matrix(part, count), strengths, 1e-4) for part in parts])
    return ELO * strengths, ELO * np.quantile(refitted, (0.025, 0.975), axis=0).T


def _weighted_scores(weights: Array) -> Array:
    """Return the mean scores [...] of pairs, given a weight [..., 5] for each of `PAIR_SCORES`."""
    scores: Array = weights @ PAIR_SCORES / weights.sum(axis=-1)
    return scores


def score_matrix(scores: Array, count: int) -> Array:
    """Arrange scores [..., pairings] as [..., count, count], with each row's score against each column.

    The pairings are in the order (0, 1), (0, 2), (1, 2), (0, 3) and so on, and each score is the first agent's.
    """
    second, first = np.tril_indices(count, -1)
    scores = np.clip(scores, 1e-12, 1 - 1e-12)
    matrix = np.zeros((*scores.shape[:-1], count, count))
    matrix[..., first, second], matrix[..., second, first] = scores, 1 - scores
    return matrix


def fit_strengths(scores: Array, start: Array, tolerance: float) -> Array:
    """Fit Bradley-Terry strengths [R, K], in log odds, to many score matrices [R, K, K] at once.

    It takes Newton steps from `start` [K] until none is longer than `tolerance`. Libraries for these models fit one
    matrix at a time, which is too slow for a bootstrap.
    """
    strengths, eye = np.tile(start, (len(scores), 1)), np.eye(len(start))
    rows = np.arange(len(scores))  # the fits that have not converged
    for _ in range(1000):
        expected = expit(strengths[rows, :, None] - strengths[rows, None, :]) * (1 - eye)
        slopes = expected * expected.mT
        hessian = slopes.sum(axis=2)[:, :, None] * eye - slopes + 1  # the 1 holds the mean strength in place
        gradient = (scores[rows] - expected).sum(axis=2)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        length = np.abs(step).max(axis=1, keepdims=True)
        strengths[rows] += step / np.maximum(length, 1)  # a longer step than 1 could overshoot
        rows = rows[length[:, 0] > tolerance]
        if not len(rows):
            break
    return strengths
