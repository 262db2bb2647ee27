"""The benchmark: `rate` plays an agent against a game's suite, and gives a rating that anyone can compare.

A suite is a set of frozen agents, its members, whose ratings are fixed. An agent's rating is the one at which its
expected scores against the members add up to its real ones. All members count alike, however often they were played, so
the rating means the same for any split of the games. A tournament's ratings solve the same equation, so a member gets
its own rating back even where styles do not fit the Elo curve.

A pair is the two matches of one seed, with the agents changing seats. An adjusted score is a score less its luck.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from ...envs.core.arrays import Array, Bools, Ints
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..core.catalog import Suite, catalog_for
from ..storage.files import output_path
from .plan import FEWEST_PAIRS, MAX_AGENTS, MOST_PAIRS, Plan, enter, enter_all, pair_count
from .reports import write_csv, write_results
from .schedule import play_plan
from .statistics import PAIR_SCORES, Interval, bounded, expected_scores, luck_pays, student_quantile
from .tally import Tally

_REACH = 800  # the scale ends this many points below the weakest member and above the strongest
_MS_A_BATCH = 5000  # how long a batch should take, going by the members' costs
# What a pair's variance is taken to be until the games say otherwise. A plain score's is this multiple of p(1 - p),
# where p is the expected score. An adjusted score's is much the same at any p.
_PLAIN_VARIANCE, _ADJUSTED_VARIANCE = 0.4, 0.03
_SURPRISE = 0.002  # added to p(1 - p) when games are shared out, since any member may hold a surprise


class Estimate(NamedTuple):
    """A rating and its 95% interval."""

    rating: float
    ci95: Interval


@dataclass(frozen=True)
class Opponent:
    """A member of the suite, and how the rated agent did against it."""

    agent: str  # the member's name
    rating: float  # the member's fixed rating
    held_out: bool  # whether the protocol forbids training against it
    games: int  # the number of games against it
    score: float  # the rated agent's score against it
    ci95: Interval  # the 95% interval of `score`
    adjusted_score: float | None  # the score less its luck
    adjusted_ci95: Interval | None  # the 95% interval of `adjusted_score`
    expected_score: float  # the score that the two ratings predict
    forfeits: int  # the games that the rated agent forfeited


@dataclass(frozen=True)
class Rating:
    """An agent's rating on the benchmark, as `rate` returns it.

    For several agents, the ratings are interquartile means, the other figures are of all their games together, and
    `runs` has a result for each agent.
    """

    suite: str  # the suite's name, such as "bordsport-hockey-v0"
    env: str  # the env version, such as "hockey_v0"
    seed: int  # the number from which the games' seeds were made
    agent: str  # the rated agent's name
    rating: float  # its Elo rating, on the scale where `heuristic-v0` has 1000
    ci95: Interval  # the 95% interval of `rating`
    open_rating: float  # its rating by only the members that may be trained against
    open_ci95: Interval  # the 95% interval of `open_rating`
    held_out_rating: float  # its rating by only the held-out members
    held_out_ci95: Interval  # the 95% interval of `held_out_rating`
    games: int  # the number of games played
    forfeits: int  # the games that it forfeited
    forfeit_reason: str | None  # the reason for its first forfeit
    ms_a_move: float = field(compare=False)  # its mean milliseconds per decision
    opponents: list[Opponent]  # its result against each member of the suite
    runs: list["Rating"] = field(default_factory=list)  # each agent's own rating, if several were rated
    provenance: dict[str, Any] | None = field(default=None, compare=False)  # what made the result
    usage: dict[str, int] = field(default_factory=dict)  # the agent's totals, such as a language model's calls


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
    """Play an agent against the game's suite of frozen agents, and return its rating on the benchmark's fixed scale.

    `games` is the total over all the suite's members, and each suite has its own default. `agent` may also be a list of
    agents or a mapping from names to agents, such as several runs of one method. Each then plays `games` games.

    The other keywords are those of `tournament`. Bad input raises an InputError, as do rules other than the default.
    """
    game = make_game(game).fastest()
    folder = None if out is None else output_path(out)
    suite, several = suite_of(game), isinstance(agent, list | tuple | Mapping)
    games = suite.games if games is None else games
    if pair_count(games) < len(suite.members):
        raise InputError(f"games must be at least {2 * len(suite.members)}, to meet each member twice, not {games}")
    if several and not 1 <= len(agent) <= MAX_AGENTS:
        raise InputError(f"rate takes 1 to {MAX_AGENTS} agents, not {len(agent)}")
    entrants = enter_all(agent if several else [agent], game, seed, move_time)
    entrants += [enter(member.name, game, seed) for member in suite.members]
    plan: Plan = _RatingPlan("rate", game, entrants, seed, games, None, batch, True, move_time)
    plan, tallies = play_plan(plan, jobs=jobs, ray=ray, out=folder, resume=resume, records=records, progress=progress)
    result = replace(_summarise(plan, suite, tallies), provenance=plan.provenance())
    if folder:
        write_results(folder, result, plan.to_data())
        write_csv(folder / "opponents.csv", map(vars, result.opponents))
    return result


def suite_of(game: Game[Any]) -> Suite:
    """Return a game's suite. Raises an InputError if it has none, or if the game's options are not the default."""
    if (suite := catalog_for(game).benchmark) is None:
        raise InputError(f"{game.version} has no suite to be rated against")
    if game.options() != make_game(game.version).options():
        raise InputError("ratings hold for the default rules, board and squads alone: for others, use a tournament")
    return suite


class _RatingPlan(Plan):
    """The entrants are the rated agents and then the suite's members. Each rated agent meets each member."""

    def meetings(self) -> list[tuple[int, int]]:
        first_member = len(self.entrants) - len(self._suite.members)
        return [(own, other) for own in range(first_member) for other in range(first_member, len(self.entrants))]

    def affected_by(self, entrant: int) -> list[int]:
        return list(range(len(self.meetings())))  # each meeting's length depends on the others' results

    def games_of(self, entrant: int) -> int:
        return int(self.games or 0)

    def targets(self, tallies: Sequence[Tally]) -> list[int]:
        suite, total = self._suite, int(self.games or 0) // 2
        return [pairs for own in _by_agent(suite, tallies) for pairs in allot(suite, own, total)]

    def usual_batch(self, meeting: int, pairs: int) -> int:
        members = self._suite.members
        games = int(_MS_A_BATCH / members[meeting % len(members)].cost)
        return min(max(games // 2, FEWEST_PAIRS), MOST_PAIRS)

    @cached_property
    def _suite(self) -> Suite:
        return suite_of(self.game)


def _by_agent(suite: Suite, tallies: Sequence[Tally]) -> list[Sequence[Tally]]:
    """Split a plan's tallies by rated agent. Each part has a tally for each member."""
    size = len(suite.members)
    return [tallies[start : start + size] for start in range(0, len(tallies), size)]


def _summarise(plan: Plan, suite: Suite, tallies: Sequence[Tally]) -> Rating:
    """Rate each agent by all members, by the open ones and by the held-out ones, and then combine the agents."""
    held_out, by_agent = np.array([member.held_out for member in suite.members]), _by_agent(suite, tallies)
    estimates = [[estimate(suite, own, among) for among in (None, ~held_out, held_out)] for own in by_agent]
    runs = [_rating(plan, suite, plan.entrants[run].name, estimates[run], own) for run, own in enumerate(by_agent)]
    if len(runs) == 1:
        return runs[0]
    pooled = [Tally.sum(against_member) for against_member in zip(*by_agent, strict=True)]
    means = [interquartile_mean(suite, of_each_run) for of_each_run in zip(*estimates, strict=True)]
    return replace(_rating(plan, suite, f"{len(runs)} agents", means, pooled), runs=runs)


def _rating(plan: Plan, suite: Suite, name: str, estimates: Sequence[Estimate], tallies: Sequence[Tally]) -> Rating:
    total, (by_all, by_open, by_held_out) = Tally.sum(tallies), estimates
    expected = expected_scores(by_all.rating, _ratings(suite)).tolist()
    opponents = [
        tally.report(Opponent, agent=member.name, rating=member.rating, held_out=member.held_out, expected_score=score)
        for member, tally, score in zip(suite.members, tallies, expected, strict=True)
    ]
    return Rating(
        suite.name,
        plan.game.version,
        int(plan.seed),
        name,
        *by_all,
        *by_open,
        *by_held_out,
        games=sum(total.results),
        forfeits=total.forfeits[0],
        forfeit_reason=total.reasons[0],
        ms_a_move=total.ms_a_move(),
        opponents=opponents,
        usage=total.usage[0],
    )


def scale_ends(suite: Suite) -> Interval:
    """Return the lowest and the highest rating that a suite can give."""
    return suite.members[0].rating - _REACH, suite.members[-1].rating + _REACH


def estimate(suite: Suite, tallies: Sequence[Tally], among: Bools | None = None) -> Estimate:
    """Estimate an agent's rating from a tally for each member. With the mask `among`, only those members count.

    The interval holds every rating at which the real scores' sum is within Student's margin of the expected one. As in
    Wilson's interval, a plain score's variance is that at the rating which is tried, so a clean sweep leaves doubt.
    """
    ratings, (lowest, highest) = _ratings(suite), scale_ends(suite)

    # 1. Take each member's mean score and sum of squared deviations, adjusted where the series is not one-sided.
    pairs = np.array([tally.pairs for tally in tallies])
    counts = pairs.sum(axis=1)
    scores = pairs @ PAIR_SCORES / counts
    squares = pairs @ PAIR_SCORES**2 - counts * scores**2
    adjusted = luck_pays(expected_scores(_plain_rating(suite, tallies), ratings))
    adjusted &= [any(tally.adjusted) for tally in tallies]
    for member in np.flatnonzero(adjusted).tolist():
        scores[member], squares[member] = tallies[member].adjusted_moments()
    if among is not None:
        scores, squares, counts, adjusted, ratings = (x[among] for x in (scores, squares, counts, adjusted, ratings))

    # 2. Solve for the rating.
    def excess(tried: float) -> float:
        return float(np.sum(scores - expected_scores(tried, ratings)))

    rating = _solve(excess, lowest, highest)

    # 3. Find each mean's variance, shrunk towards the usual one by a prior that counts as so many pairs. Where upsets
    #    are rare, it takes many pairs to show their rate. The degrees of freedom are Satterthwaite's.
    upsets = _bernoulli_variance(rating, ratings)
    prior_pairs = np.where(adjusted, 2, 0.5 / upsets)
    usual = np.where(adjusted, _ADJUSTED_VARIANCE, _PLAIN_VARIANCE * upsets)
    freedom = counts - 1 + prior_pairs
    variances = (squares + prior_pairs * usual) / freedom / counts
    quantile = student_quantile(variances.sum() ** 2 / np.sum(variances**2 / freedom))

    # 4. Solve for the ends of the interval.
    def margin(tried: float) -> float:
        growth = np.where(adjusted, 1, _bernoulli_variance(tried, ratings) / upsets)
        return float(quantile * np.sqrt(variances @ growth))

    low = _solve(lambda tried: excess(tried) - margin(tried), lowest, rating)
    high = _solve(lambda tried: excess(tried) + margin(tried), rating, highest)
    return Estimate(rating, (low, high))


def interquartile_mean(suite: Suite, runs: Sequence[Estimate]) -> Estimate:
    """Combine the ratings of two or more independent runs into the mean of their middle half (arXiv:2108.13264).

    The interval is for the method that made the runs. It is Student's, since a bootstrap over a few runs is far too
    narrow. From eight runs on it is Yuen's form for trimmed means, in which a failed run widens it no more than it
    moves the mean. It is never narrower than the doubt that the runs' own games leave.
    """
    ratings, count = np.sort([run.rating for run in runs]), len(runs)
    middle = ratings[count // 4 : count - count // 4]
    # With fewer than eight runs, too few are left in the middle to show the spread, so all of them must.
    sample, kept = (ratings.clip(middle[0], middle[-1]), len(middle)) if count >= 8 else (ratings, count)
    error = np.sqrt(count * sample.var() / (kept * (kept - 1)))
    if len(middle) < count:
        error *= 1.1  # without this, simulated intervals for the trimmed mean of a few runs cover less than 93%
    by_games = np.linalg.norm([max(run.rating - run.ci95[0], run.ci95[1] - run.rating) for run in runs]) / count
    return Estimate(*bounded(middle.mean(), max(student_quantile(kept - 1) * error, by_games), *scale_ends(suite)))


def allot(suite: Suite, tallies: Sequence[Tally], total: int) -> list[int]:
    """Return how many of `total` pairs an agent should have played against each member after the next round.

    The first round plays a fifth of them against all members, with more against the fast ones. The second gives the
    rest to the members whose results narrow the rating's interval most for each second of play. That is Neyman's
    allocation: in proportion to the score's standard deviation, divided by the square root of the cost.

    A stored rating resumes only if this gives the same numbers as before. So it goes by the plain results alone, which
    are whole numbers that another CPU cannot round otherwise.
    """
    played = np.array([sum(tally.pairs) for tally in tallies])
    costs = np.array([member.cost for member in suite.members])
    if not played.any():
        return _top_up(np.ones(len(costs), int), max(total // 5, len(costs)), costs**-0.5)
    variances = _bernoulli_variance(_plain_rating(suite, tallies), _ratings(suite)) + _SURPRISE
    return _top_up(played, total, np.sqrt(variances / costs))


def _top_up(played: Ints, total: int, weights: Array) -> list[int]:
    """Raise the counts `played` until they sum to `total`, each by how far it falls short of its share by `weights`."""
    lacking = np.maximum(total * weights / weights.sum() - played, 1e-9)
    running_sums = np.rint((total - played.sum()) * lacking.cumsum() / lacking.sum()).astype(int)
    wanted: list[int] = (played + np.diff(running_sums, prepend=0)).tolist()
    return wanted


def _ratings(suite: Suite) -> Array:
    return np.array([member.rating for member in suite.members])


def _plain_rating(suite: Suite, tallies: Sequence[Tally]) -> float:
    """Return the rating by the plain scores against all members."""
    pairs, ratings = np.array([tally.pairs for tally in tallies]), _ratings(suite)
    scores = pairs @ PAIR_SCORES / pairs.sum(axis=1)
    return _solve(lambda tried: np.sum(scores - expected_scores(tried, ratings)), *scale_ends(suite))


def _bernoulli_variance(rating: float, ratings: Array) -> Array:
    """Return p(1 - p) for the expected score p against each of `ratings`, accurately even where p is nearly 1."""
    variances: Array = expected_scores(rating, ratings) * expected_scores(-rating, -ratings)
    return variances


def _solve(falling: Callable[[float], float], low: float, high: float) -> float:
    """Return where a falling function is zero between `low` and `high`, or the end that is nearest to that."""
    if falling(low) <= 0:
        return low
    return high if falling(high) >= 0 else float(brentq(falling, low, high, xtol=1e-6))
