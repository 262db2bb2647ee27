"""Prints the statistical figures in docs/arena.md: python -m tests.agents.arena.figures"""

import numpy as np

from bordsport.agents import load_agent
from bordsport.agents.arena.play import play_pairs
from bordsport.envs import make_game
from bordsport.envs.core.chance import series
from tests.agents.arena.simulation import coverage

PAIRINGS = [
    ("hockey", "heuristic", "heuristic:10", 20_000),
    ("hockey", "solver", "heuristic", 10_000),
    ("hockey", "heuristic", "random", 20_000),
    ("football", "heuristic", "long-ball", 4000),
]


def narrowing(name, first, second, games):
    """The score, and how much narrower its interval is than that of as many games on a seed each."""
    game = make_game(name)
    results = play_pairs(
        game, load_agent(first, game), load_agent(second, game), series(1, np.arange(games // 2))
    ).results
    return (results.mean() + 1) / 2, 1 - np.sqrt(2 * results.mean(axis=1).var() / results.var())


if __name__ == "__main__":
    for length in ({"games": 200}, {"games": 1000}, {"precision": 0.03}, {"games": 1000, "spread": 400}):
        print(length, "scores {:.1%}, ratings {:.1%}".format(*coverage(1000, **length)))
    for pairing in PAIRINGS:
        print(pairing, "score {:.3f}, {:.0%} narrower".format(*narrowing(*pairing)))
