"""Tournaments with known strengths, to count how often the arena's intervals hold the truth."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from bordsport.agents.arena.benchmark import Estimate, allot, estimate, interquartile_mean
from bordsport.agents.arena.plan import pairings, pairs_wanted
from bordsport.agents.arena.statistics import ELO, expected_scores, score_interval, tournament_ratings
from bordsport.agents.arena.tally import Tally

# The variance of a pair's luck-adjusted score. In real series it hardly depends on how one-sided they are.
ADJUSTED_VARIANCE = {"hockey": 0.008, "football": 0.032}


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


def simulate_tally(rng, score, count, variance):
    """A tally whose adjusted scores have this variance, heavy tails, and no tie to the plain scores."""
    own = score + np.sqrt(variance / 1.5) * rng.standard_t(6, count)
    sides = np.array([own, 1 - own])
    pairs = simulate_pairs(rng, score, count, 0.3).tolist()
    results = [2 * pairs[0] + pairs[1], pairs[1] + 2 * pairs[2] + pairs[3], pairs[3] + 2 * pairs[4]]
    return Tally(pairs, results, adjusted=sides.sum(axis=1).tolist(), adjusted_squares=(sides**2).sum(axis=1).tolist())


def rate_coverage(runs, suite, games, *, variance, style=0, between=None, seed=0):
    """The share of `rate`'s intervals that hold the truth, with the games shared out in two rounds as `rate` does.

    The agents' ratings lie `between` two numbers, by default up to 100 beyond the suite's. Against each member an
    agent is better or worse than its rating by a normal amount, whose deviation is `style`.
    """
    rng, held = np.random.default_rng(seed), []
    ratings = np.array([member.rating for member in suite.members])
    for _ in range(runs):
        rating = rng.uniform(*between or (ratings[0] - 100, ratings[-1] + 100))
        scores = expected_scores(rating + rng.normal(0, style, len(ratings)), ratings)
        truth = brentq(lambda tried, scores=scores: np.sum(scores - expected_scores(tried, ratings)), -5000, 5000)
        tallies = [Tally() for _ in ratings]
        for _ in range(2):
            for tally, score, pairs in zip(tallies, scores, allot(suite, tallies, games // 2), strict=True):
                tally.add(simulate_tally(rng, score, pairs - sum(tally.pairs), variance))
        low, high = estimate(suite, tallies).ci95
        held.append(low <= truth <= high)
    return float(np.mean(held))


# How the true ratings of a method's runs lie around 1000, which is their interquartile mean in each case.
SEED_SPREADS = {
    "alike": lambda rng, count: np.zeros(count),
    "normal": lambda rng, count: rng.normal(0, 50, count),
    "heavy tails": lambda rng, count: 50 * rng.standard_t(3, count),
    "skewed": lambda rng, count: 50 * (0.396 - rng.gumbel(size=count)),
}


def method_coverage(trials, suite, agents, spread, *, seed=0):
    """The share of intervals for so many agents that hold their method's rating. Each is rated to within ±20."""
    rng, held = np.random.default_rng(seed), []
    for _ in range(trials):
        found = 1000 + SEED_SPREADS[spread](rng, agents) + rng.normal(0, 20 / 1.96, agents)
        low, high = interquartile_mean(suite, [Estimate(each, (each - 20, each + 20)) for each in found]).ci95
        held.append(low <= 1000 <= high)
    return float(np.mean(held))
