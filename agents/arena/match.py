"""A series of matches between two agents: `match` for users, and `play_series` for evaluation during training."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ...envs.core.chance import Stream, series
from ...envs.core.game import Game
from ...envs.games import make_game
from ..core.agent import Agent
from ..storage.files import output_path
from .plan import MOST_PAIRS, Plan, enter, pair_count
from .play import play_pairs
from .reports import write_results
from .schedule import play_plan
from .tally import MatchResult, Tally

DEFAULT_GAMES = 1000


def match(
    game: str | Game[Any],
    first: Any,
    second: Any,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    own_teams: bool = False,
    adjust_luck: bool = False,
    move_time: float | None = None,
    progress: Callable[[int], None] | None = None,
    jobs: int | None = None,
    ray: bool = False,
    batch: int | None = None,
    records: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    **rules: Any,
) -> MatchResult:
    """Play `games` matches between two agents, or enough for a `precision`, and return the result for `first`.

    Each seed is played twice, with the agents changing seats, so `games` must be even. An agent is a name, a path, a
    function or an object with `act`. Where the rules give the two seats different teams, the agents change teams as
    they change seats. With `own_teams`, `first` keeps the first team in both seats, and `second` the second.

    The other keywords are those of `tournament`. Bad input raises an InputError.
    """
    game = make_game(game, **rules).fastest()
    folder = None if out is None else output_path(out)
    games = DEFAULT_GAMES if games is None and precision is None else games
    entrants = [enter(agent, game, seed, move_time) for agent in (first, second)]
    plan = Plan("match", game, entrants, seed, games, precision, batch, adjust_luck, move_time, own_teams=own_teams)
    plan, (tally,) = play_plan(plan, jobs=jobs, ray=ray, out=folder, resume=resume, records=records, progress=progress)
    result = replace(tally.result(), provenance=plan.provenance())
    if folder:
        write_results(folder, result, plan.to_data())
    return result


def play_series(game: Game[Any], first: Agent, second: Agent, games: int, seed: int, which: Stream) -> MatchResult:
    """Play as `match` does, but in this process, in large batches and without storing anything.

    The matches' seeds come from `seed` and the stream `which`, so that training can keep them apart from its own.
    """
    pairs, tally, at_once = pair_count(games), Tally(), 4 * MOST_PAIRS
    for start in range(0, pairs, at_once):
        seeds = series(seed, np.arange(start, min(start + at_once, pairs)), which)
        tally.add(Tally.of(play_pairs(game, first, second, seeds)))
    return tally.result()
