"""Tournaments with known strengths, to count how often the arena's intervals hold the truth."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from bordsport.agents.arena.intervals import score_interval
from bordsport.agents.arena.plan import pairings, pairs_wanted
from bordsport.agents.arena.ratings import ELO, expected_scores, tournament_ratings
from bordsport.agents.arena.scale import allot, estimate
from bordsport.agents.arena.tally import Tally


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
        low, high = tournament_ratings(pairs, agents, number)[1].T
        ratings += list((low <= truth) & (truth <= high))
    return float(np.mean(scores)), float(np.mean(ratings))


def simulate_tally(rng, score, count, gain):
    """The adjusted scores have a `gain`-th of the plain ones' variance between equals, and that at any score."""
    own = score + np.sqrt(0.1 / gain) * rng.standard_t(6, count) / np.sqrt(1.5)
    sides = np.array([own, 1 - own])
    pairs = simulate_pairs(rng, score, count, 0.3).tolist()
    return Tally(pairs=pairs, adjusted=sides.sum(axis=1).tolist(), adjusted_squares=(sides**2).sum(axis=1).tolist())


def rate_coverage(runs, field, games, *, gain, style=0, seed=0):
    """The share of `rate`'s intervals that hold the truth, for agents from within the field to 100 beyond it.

    Against each member an agent is better or worse than its rating by a normal amount, whose deviation is `style`.
    """
    rng, held = np.random.default_rng(seed), []
    _, ratings, costs, _ = map(np.array, zip(*field.members, strict=True))
    for _ in range(runs):
        scores = expected_scores(
            rng.uniform(ratings[0] - 100, ratings[-1] + 100) + rng.normal(0, style, len(ratings)), ratings
        )
        truth = brentq(lambda tried, scores=scores: np.sum(scores - expected_scores(tried, ratings)), -5000, 5000)
        tallies = [Tally() for _ in ratings]
        for _ in range(2):
            for tally, score, pairs in zip(tallies, scores, allot(games // 2, tallies, ratings, costs), strict=True):
                tally.add(simulate_tally(rng, score, pairs - sum(tally.pairs), gain))
        low, high = estimate(tallies, ratings).ci95
        held.append(low <= truth <= high)
    return float(np.mean(held))
