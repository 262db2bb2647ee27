"""Bradley-Terry ratings on the Elo scale, and how sure they are."""

import numpy as np
from scipy.special import expit

from ...envs.core.arrays import Array, Ints
from .intervals import PAIR_SCORES
from .plan import pairings

ELO = 400 / np.log(10)  # a lead of 400 means odds of ten to one
RESAMPLES = 2000

_PRIOR = np.array([0.5, 0, 0, 0, 0.5])  # half a lost and half a won pair keep a clean sweep's rating finite


def expected_scores(own: float | Array, others: Array) -> Array:
    scores: Array = expit((own - others) / ELO)
    return scores


def tournament_ratings(pairs: Ints, count: int, seed: int, adjusted: Array | None = None) -> tuple[Array, Array]:
    """Ratings [K] that average 0, and their 95% intervals [K, 2].

    `pairs` [pairings, 5] tells how many pairs had each of `PAIR_SCORES`. The ratings are those whose expected
    scores add up to each agent's real ones, with all pairings counting alike. The intervals come from the
    Bayesian bootstrap, which weighs whole pairs anew and so keeps what the two games of a seed have in common.
    `adjusted` [pairings, 2] has scores and their standard errors to use in their place, or NaN for none.
    """
    weights, generator = pairs + _PRIOR, np.random.default_rng(seed)
    scores, resampled = _scores(weights), _scores(generator.gamma(weights, size=(RESAMPLES, *weights.shape)))
    if adjusted is not None:
        rows = np.flatnonzero(~np.isnan(adjusted[:, 0]))
        scores[rows], resampled[:, rows] = (
            adjusted[rows, 0],
            generator.normal(adjusted[rows, 0], adjusted[rows, 1], (RESAMPLES, len(rows))),
        )
    strengths = fit(score_matrix(scores, count)[None], np.zeros(count), 1e-9)[0]
    parts = np.array_split(resampled, 1 + count**2 // 250)  # to bound the memory
    spread = np.concatenate([fit(score_matrix(part, count), strengths, 1e-4) for part in parts])
    return ELO * strengths, ELO * np.quantile(spread, (0.025, 0.975), axis=0).T


def _scores(weights: Array) -> Array:
    scores: Array = weights @ PAIR_SCORES / weights.sum(axis=-1)
    return scores


def score_matrix(scores: Array, count: int) -> Array:
    """[..., pairings] -> [..., K, K]: each row's score against each column."""
    first, second = np.transpose(pairings(count))
    scores = np.clip(scores, 1e-12, 1 - 1e-12)
    matrix = np.zeros((*scores.shape[:-1], count, count))
    matrix[..., first, second], matrix[..., second, first] = scores, 1 - scores
    return matrix


def fit(scores: Array, start: Array, tolerance: float) -> Array:
    """The strengths [R, K] for many score matrices [R, K, K] at once, by Newton's method from `start` [K].

    Libraries for Bradley-Terry models fit one matrix at a time, which is too slow for a bootstrap.
    """
    strengths, eye = np.tile(start, (len(scores), 1)), np.eye(len(start))
    rows = np.arange(len(scores))  # those that still move
    for _ in range(1000):
        expected = expit(strengths[rows, :, None] - strengths[rows, None, :]) * (1 - eye)
        slopes = expected * expected.mT
        hessian = slopes.sum(axis=2)[:, :, None] * eye - slopes + 1  # the 1 holds the mean in place
        step = np.linalg.solve(hessian, (scores[rows] - expected).sum(axis=2)[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        strengths[rows] += step / np.maximum(size, 1)
        if not len(rows := rows[size[:, 0] > tolerance]):
            break
    return strengths
