"""Prints the statistics in docs/arena.md and docs/benchmark.md: python -m tests.agents.arena.figures [PART]..."""

import sys
import time

import numpy as np

from bordsport.agents import load_agent, match
from bordsport.agents.arena.benchmark import suite_of
from bordsport.agents.arena.play import play_pairs
from bordsport.envs import make_game
from bordsport.envs.core.chance import series
from tests.agents.arena.simulation import ADJUSTED_VARIANCE, SEED_SPREADS, coverage, method_coverage, rate_coverage

PAIRINGS = [
    ("hockey", "heuristic", "heuristic:10", 20_000),
    ("hockey", "solver", "heuristic", 10_000),
    ("hockey", "heuristic", "random", 20_000),
    ("football", "heuristic", "long-ball", 4000),
]
LUCK = [("hockey", "ppo", "heuristic", 100_000), ("football", "ppo-v0", "level-8", 1000)]


def narrowing(name, first, second, games):
    """The score, and how much narrower its interval is than that of as many games on a seed each."""
    game = make_game(name)
    results = play_pairs(
        game, load_agent(first, game), load_agent(second, game), series(1, np.arange(games // 2))
    ).results
    return (results.mean() + 1) / 2, 1 - np.sqrt(2 * results.mean(axis=1).var() / results.var())


def intervals():
    for length in ({"games": 200}, {"games": 1000}, {"precision": 0.03}, {"games": 1000, "spread": 400}):
        print(length, "scores {:.1%}, ratings {:.1%}".format(*coverage(1000, **length)))
    for pairing in PAIRINGS:
        print(pairing, "score {:.3f}, {:.0%} narrower".format(*narrowing(*pairing)))


def luck():
    for *sides, games in LUCK:
        match(*sides, games=2, adjust_luck=True)  # so that no compiling is timed
        seconds = []
        for adjust_luck in False, True:
            began = time.process_time()
            result = match(*sides, games=games, seed=2030, adjust_luck=adjust_luck)
            seconds.append(time.process_time() - began)
        gain = (np.ptp(result.ci95) / np.ptp(result.adjusted_ci95)) ** 2
        figures = result.score, *result.ci95, result.adjusted_score, *result.adjusted_ci95
        print(*sides, games, np.round(figures, 4), f"games {gain:.1f}, CPU {gain * seconds[0] / seconds[1]:.1f}")


def ratings():
    for name, variance in ADJUSTED_VARIANCE.items():
        suite = suite_of(make_game(name))
        for games, style in (suite.games, 0), (suite.games, 50), (suite.games // 5, 0):
            print(name, f"{games=}, {style=}: {rate_coverage(2000, suite, games, variance=variance, style=style):.1%}")


def methods():
    suite = suite_of(make_game("football"))
    for spread in SEED_SPREADS:
        print(f"{spread}:", *(f"{method_coverage(4000, suite, agents, spread):.1%}" for agents in range(2, 11)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, luck, ratings, methods)}
    for name in sys.argv[1:] or parts:
        parts[name]()
