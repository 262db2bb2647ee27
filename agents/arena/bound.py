"""An upper bound on the score of any strategy against an agent. The game's catalog names the method."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np

from ...envs.core.chance import MAX_SEED, series
from ...envs.core.checks import InputError, whole_number
from ...envs.core.game import Game
from ...envs.games import make_game
from ..core.catalog import catalog_for
from ..loading import as_agent, refuse_metered
from .statistics import Interval, bounded, student_margin
from .workers import workers

DEFAULT_GAMES, MAX_GAMES = 30, 10**6


class Relaxation(Protocol):
    """A game against one agent, made so much easier that its best play can be found."""

    def best_score(self, generator: np.random.Generator) -> float:
        """Return the best score in one random match. Its mean is at least the best response's in the real game."""


@dataclass(frozen=True)
class Bound:
    """The most that any strategy can expect to score against an agent, as `exploit_bound` estimates it."""

    upper_bound: float  # the estimate of the bound, where a win is 1 and a draw is 0.5
    upper_ci95: Interval  # the 95% interval of `upper_bound`
    games: int  # the number of games behind the estimate


def exploit_bound(
    game: str | Game[Any],
    agent: Any,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int], None] | None = None,
    **rules: Any,
) -> Bound:
    """Return an upper bound on the expected score of any strategy against `agent`, with its 95% interval.

    Only Hockey has such a bound, for up to three periods. `agent` is as for `match`, but it must play by the
    observation and chance alone, and never forfeit. `jobs` worker processes share the `games`. `progress` is called
    with 1 after each game. Bad input raises an InputError.
    """
    game = make_game(game, **rules).fastest()
    games, seed = whole_number("games", games, 2, MAX_GAMES), whole_number("seed", seed, 0, MAX_SEED)
    if (method := catalog_for(game).relaxation) is None:
        raise InputError(f"{game.name} has no upper bound, so train a best response instead")
    refuse_metered(target := as_agent(agent, game, seed), "a bound")
    if target.capabilities.remembers:
        raise InputError(
            "a bound is for an agent that plays by the observation alone, but this one remembers the match"
        )
    relaxation: Relaxation = resolve_name(method)(game, target)

    scores = []
    with workers(jobs, ray=False) as spread:
        for score in spread(_best_score, ((relaxation, each) for each in series(seed, np.arange(games)).tolist())):
            scores.append(score)
            if progress:
                progress(1)
    scores.sort()  # Workers answer in any order, and the order of a sum decides its rounding.
    return Bound(*bounded(float(np.mean(scores)), student_margin(scores)), games)


def _best_score(relaxation: Relaxation, seed: int) -> float:
    return relaxation.best_score(np.random.default_rng(seed))
