"""A series of matches between two agents, and its summary."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...envs.core.chance import Stream, series
from ...envs.core.checks import whole_number
from ...envs.core.game import Game
from ...envs.games import make_game
from ..base import Agent
from ..loading import as_agent
from .intervals import PAIR_SCORES, score_interval
from .play import play_pairs

MAX_GAMES = 10**9
PAIRS_A_BATCH = 2048


@dataclass(frozen=True)
class MatchResult:
    """All is from the first agent's side. Goals and statistics are averages a match."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    ci95: tuple[float, float]
    goals_for: float
    goals_against: float
    forfeits: tuple[int, int]  # by the first agent and by the second
    statistics: dict[str, tuple[float, float]]  # likewise


def match(
    game: str | Game[Any],
    first: Any,
    second: Any,
    *,
    games: int = 1000,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
    **rules: Any,
) -> MatchResult:
    """Play `games` matches, each seed from both seats. `progress` is told how many more have been played."""
    game = make_game(game, **rules)
    agents = as_agent(first, game, seed), as_agent(second, game, seed)
    return play_series(game, *agents, games, seed, Stream.SERIES, progress)


def pair_count(games: int) -> int:
    if whole_number("games", games, 2, MAX_GAMES) % 2:
        raise ValueError(f"games must be even, as each seed is played from both seats, not {games}")
    return games // 2


def play_series(
    game: Game[Any],
    first: Agent,
    second: Agent,
    games: int,
    seed: int,
    which: Stream,
    progress: Callable[[int], None] | None = None,
) -> MatchResult:
    pair_total = pair_count(games)
    pairs, tally, goals, forfeits = (np.zeros(size, np.int64) for size in (5, 3, 2, 3))
    counts = {label: np.zeros(2, np.int64) for label in game.statistics}
    for start in range(0, pair_total, PAIRS_A_BATCH):
        seeds = series(seed, np.arange(start, min(start + PAIRS_A_BATCH, pair_total)), which)
        outcomes = play_pairs(game, first, second, seeds)
        pairs += np.bincount(outcomes.results.sum(axis=1) + 2, minlength=5)
        tally += np.bincount(outcomes.results.reshape(-1) + 1, minlength=3)
        forfeits += np.bincount(outcomes.results[outcomes.forfeited] + 1, minlength=3)
        goals += outcomes.goals.sum(axis=(0, 1))
        for label, count in outcomes.counts.items():
            counts[label] += count
        if progress:
            progress(2 * len(seeds))
    losses, draws, wins = tally.tolist()
    return MatchResult(
        games=games,
        wins=wins,
        draws=draws,
        losses=losses,
        score=float(pairs @ PAIR_SCORES / pair_total),
        ci95=score_interval(pairs),
        goals_for=float(goals[0] / games),
        goals_against=float(goals[1] / games),
        forfeits=(int(forfeits[0]), int(forfeits[2])),
        statistics={label: (float(count[0] / games), float(count[1] / games)) for label, count in counts.items()},
    )
