"""Tournaments with known strengths, to count how often the arena's intervals hold the truth."""

import numpy as np
from scipy.special import expit, ndtri

from bordsport.agents.arena.intervals import score_interval
from bordsport.agents.arena.plan import pairings, pairs_wanted
from bordsport.agents.arena.ratings import ELO, rate


def simulate_pairs(rng, score, count, luck):
    """How many of `count` pairs had each score. The share `luck` of a game's variance favours one seat in both."""
    draws = 0.72 * score * (1 - score)  # 18% between equals, as in Hockey
    cuts = ndtri([1 - score - draws / 2, 1 - score + draws / 2])
    form = np.sqrt(luck) * rng.normal(size=(count, 1)) * [1, -1] + np.sqrt(1 - luck) * rng.normal(size=(count, 2))
    return np.bincount(np.digitize(form, cuts).sum(axis=1), minlength=5)


def simulate_series(rng, score, luck, games, precision):
    if games:
        return simulate_pairs(rng, score, games // 2, luck)
    pairs = np.zeros(5, int)
    while more := pairs_wanted(pairs.tolist(), precision) - pairs.sum():
        pairs += simulate_pairs(rng, score, more, luck)
    return pairs


def coverage(tournaments, *, games=None, precision=None, agents=4, spread=150, luck=0.5, seed=0):
    """The shares of score intervals and of rating intervals that hold the truth. Ratings are normal, by `spread`."""
    rng, scores, ratings = np.random.default_rng(seed), [], []
    for number in range(tournaments):
        truth = rng.normal(0, spread, agents)
        truth -= truth.mean()
        expected = [expit((truth[first] - truth[second]) / ELO) for first, second in pairings(agents)]
        pairs = np.array([simulate_series(rng, score, luck, games, precision) for score in expected])
        scores += [
            low <= score <= high for score, (low, high) in zip(expected, map(score_interval, pairs), strict=True)
        ]
        low, high = rate(pairs, agents, number)[1].T
        ratings += list((low <= truth) & (truth <= high))
    return float(np.mean(scores)), float(np.mean(ratings))
