"""Agents against a game's frozen field, for a rating that anyone can compare."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..core.catalog import catalog_for
from ..core.field import Field
from ..loading import built_in
from ..sources import built_in_source
from ..storage.files import output_path
from .plan import FEWEST_PAIRS, MAX_AGENTS, MOST_PAIRS, Entrant, Plan, enter_all, pair_count
from .ratings import expected_scores
from .reports import write_csv, write_results
from .scale import Estimate, allot, estimate, interquartile_mean
from .schedule import play_plan
from .tally import Tally

_MS_A_BATCH = 5000  # by the members' costs


@dataclass(frozen=True)
class Opponent:
    """A member of the field, and how the rated agent did against it."""

    agent: str
    rating: float
    held_out: bool
    games: int
    score: float
    ci95: tuple[float, float]
    adjusted_score: float | None
    adjusted_ci95: tuple[float, float] | None
    expected_score: float  # by the two ratings
    forfeits: int  # by the rated agent


@dataclass(frozen=True)
class Rating:
    """For several agents the ratings are interquartile means, the rest is of all their games, and `runs` has each."""

    suite: str
    env: str
    seed: int
    agent: str
    rating: float
    ci95: tuple[float, float]
    open_rating: float  # by the members that may be trained against
    open_ci95: tuple[float, float]
    held_out_rating: float  # by the others
    held_out_ci95: tuple[float, float]
    games: int
    forfeits: int
    forfeit_reason: str | None  # of the first
    ms_a_move: float = field(compare=False)
    opponents: list[Opponent]
    runs: list["Rating"] = field(default_factory=list)
    provenance: dict[str, Any] | None = field(default=None, compare=False)


def rate(
    game: str | Game[Any],
    agent: Any,
    *,
    games: int | None = None,
    seed: int = 0,
    move_time: float | None = None,
    progress: Callable[[int], None] | None = None,
    jobs: int | None = None,
    ray: bool = False,
    batch: int | None = None,
    records: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
) -> Rating:
    """Play `games` matches in all against the game's field. The other keywords are those of `tournament`.

    `agent` may be a list, or a mapping from names, such as the seeds of one method. Each then plays `games`.
    """
    game, folder = make_game(game).fastest(), None if out is None else output_path(out)
    suite, several = field_of(game), isinstance(agent, list | tuple | Mapping)
    games = suite.games if games is None else games
    if pair_count(games) < len(suite.members):
        raise InputError(f"games must be at least {2 * len(suite.members)}, to meet each member twice, not {games}")
    if several and not 1 <= len(agent) <= MAX_AGENTS:
        raise InputError(f"rate takes 1 to {MAX_AGENTS} agents, not {len(agent)}")
    entrants = enter_all(agent if several else [agent], game, seed, move_time)
    for member in suite.members:  # never a user's folder of that name
        frozen = built_in(member.name, game, seed)
        entrants.append(Entrant(member.name, member.name, frozen, built_in_source(member.name, frozen)))
    plan: Plan = _RatingPlan("rate", game, entrants, seed, games, None, batch, True, move_time)
    plan, tallies = play_plan(plan, jobs=jobs, ray=ray, out=folder, resume=resume, records=records, progress=progress)
    result = replace(_summarise(plan, tallies), provenance=plan.provenance())
    if folder:
        write_results(folder, result, plan.to_data())
        write_csv(folder / "opponents.csv", map(vars, result.opponents))
    return result


def field_of(game: Game[Any]) -> Field:
    if (suite := catalog_for(game).benchmark) is None:
        raise InputError(f"{game.version} has no field to be rated against")
    if game.options() != make_game(game.version).options():
        raise InputError("ratings hold for the default rules, board and squads alone: for others, use a tournament")
    return suite


class _RatingPlan(Plan):
    """The entrants are the rated agents, and then the members."""

    def meetings(self) -> list[tuple[int, int]]:
        first_member = len(self.entrants) - len(self._field.members)
        return [(own, other) for own in range(first_member) for other in range(first_member, len(self.entrants))]

    def affected_by(self, entrant: int) -> list[int]:
        return list(range(len(self.meetings())))  # each meeting's length depends on the others' results

    def targets(self, tallies: Sequence[Tally]) -> list[int]:
        _, ratings, costs, _ = map(np.array, zip(*self._field.members, strict=True))
        return [
            pairs for own in _by_agent(self, tallies) for pairs in allot(int(self.games or 0) // 2, own, ratings, costs)
        ]

    def usual_batch(self, meeting: int, pairs: int) -> int:
        cost = self._field.members[meeting % len(self._field.members)].cost
        return min(max(int(_MS_A_BATCH / cost) // 2, FEWEST_PAIRS), MOST_PAIRS)

    @property
    def _field(self) -> Field:
        suite = catalog_for(self.game).benchmark
        assert suite is not None
        return suite


def _by_agent(plan: Plan, tallies: Sequence[Tally]) -> Iterator[Sequence[Tally]]:
    size = len(field_of(plan.game).members)
    return (tallies[start : start + size] for start in range(0, len(tallies), size))


def _summarise(plan: Plan, tallies: Sequence[Tally]) -> Rating:
    members, runs, found = field_of(plan.game).members, list[Rating](), list[list[Estimate]]()
    ratings, held_out = np.array([each.rating for each in members]), np.array([each.held_out for each in members])
    for entrant, own in zip(plan.entrants, _by_agent(plan, tallies), strict=False):
        found.append(
            [estimate(own, ratings, np.flatnonzero(part).tolist()) for part in (held_out | True, ~held_out, held_out)]
        )
        runs.append(_rating(plan, entrant.name, found[-1], own))
    if len(runs) == 1:
        return runs[0]
    pooled = [Tally.sum(each) for each in zip(*_by_agent(plan, tallies), strict=True)]
    means = [interquartile_mean(each, plan.seed) for each in zip(*found, strict=True)]
    return replace(_rating(plan, f"{len(runs)} agents", means, pooled), runs=runs)


def _rating(plan: Plan, name: str, estimates: Sequence[Estimate], tallies: Sequence[Tally]) -> Rating:
    suite, total, (whole, by_open, by_held_out) = field_of(plan.game), Tally.sum(tallies), estimates
    expected = expected_scores(whole.rating, np.array([member.rating for member in suite.members]))
    opponents = [
        Opponent(
            member.name,
            member.rating,
            member.held_out,
            result.games,
            result.score,
            result.ci95,
            result.adjusted_score,
            result.adjusted_ci95,
            float(score),
            result.forfeits[0],
        )
        for member, result, score in zip(suite.members, map(Tally.result, tallies), expected, strict=True)
    ]
    return Rating(
        suite.suite,
        plan.game.version,
        int(plan.seed),
        name,
        *whole,
        *by_open,
        *by_held_out,
        games=sum(total.results),
        forfeits=total.forfeits[0],
        forfeit_reason=total.reasons[0],
        ms_a_move=total.ms_a_move(),
        opponents=opponents,
    )
