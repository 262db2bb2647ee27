"""A round robin: `tournament`, the standings and score matrix that it reports, and their chart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.libraries import explaining_missing_libraries
from ...envs.games import make_game
from ..storage.display import label, save
from ..storage.files import output_path
from .match import DEFAULT_GAMES
from .plan import MAX_AGENTS, Plan, enter_all
from .reports import write_csv, write_results
from .schedule import play_plan
from .statistics import Interval, adjusted_error, expected_scores, luck_pays, tournament_ratings
from .tally import Tally

if TYPE_CHECKING:  # matplotlib is slow to import, so only the functions that draw do so
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_AGENTS_WITH_FIGURES = 14  # with more agents than this, the chart's matrix has colours alone


@dataclass(frozen=True)
class Standing:
    """How one agent did against all the others."""

    agent: str  # the agent's name
    rating: float  # its Elo rating. The mean over the tournament's agents is 0.
    ci95: Interval  # the 95% interval of `rating`
    score: float  # the mean of its scores against the others
    games: int  # the number of games that it played
    forfeits: int  # the games that it forfeited
    forfeit_reason: str | None  # the reason for its first forfeit
    ms_a_move: float  # its mean milliseconds per decision, which is the one figure that the seed does not decide
    adjusted_rating: float | None = None  # its rating from the scores less their luck, if that was asked for
    adjusted_ci95: Interval | None = None  # the 95% interval of `adjusted_rating`
    usage: dict[str, int] = field(default_factory=dict)  # its totals, such as a language model's calls


@dataclass(frozen=True)
class Pairing:
    """One cell of the score matrix, from the side of `agent`. Goals are averages for one match."""

    agent: str  # the name of the agent whose result this is
    opponent: str  # its opponent's name
    games: int  # the number of games played
    wins: int  # the games that it won
    draws: int  # the games that were drawn
    losses: int  # the games that it lost
    score: float  # its mean result, where a win is 1 and a draw is 0.5
    ci95: Interval  # the 95% interval of `score`
    goals_for: float  # the mean goals that it scored in a game
    goals_against: float  # the mean goals that it conceded in a game
    forfeits: int  # the games that it forfeited
    adjusted_score: float | None = None  # the score less its luck, or None unless that was asked for
    adjusted_ci95: Interval | None = None  # the 95% interval of `adjusted_score`
    seat_score: float | None = None  # the score of player 0, whichever of the two sat there
    seat_ci95: Interval | None = None  # the 95% interval of `seat_score`


@dataclass(frozen=True)
class TournamentResult:
    """The ratings and scores that `tournament` returns."""

    env: str  # the env version, such as "hockey_v0"
    seed: int  # the number from which the games' seeds were made
    standings: list[Standing]  # a standing for each agent, the best first
    pairings: list[Pairing]  # each pairing from both sides, in the order of the standings
    provenance: dict[str, Any] = field(compare=False)  # the versions and digests of what made the result
    seat_score: float | None  # player_0's score over all games; None if resumed from 0.2.0 or before
    seat_ci95: Interval | None  # the 95% interval of `seat_score`

    def matrix(self) -> list[list[Pairing | None]]:
        """Return each row's agent against each column's, in the order of the standings. The diagonal is None."""
        cells = {(pairing.agent, pairing.opponent): pairing for pairing in self.pairings}
        return [[cells.get((row.agent, column.agent)) for column in self.standings] for row in self.standings]


def tournament(
    game: str | Game[Any],
    agents: Iterable[Any] | Mapping[str, Any],
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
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
) -> TournamentResult:
    """Let every agent play every other, and return their ratings and scores. Each seed is played from both seats.

    Args:
        game: "hockey", "football", or a game from `make_game`.
        agents: names, paths, functions or objects with `act`. The keys of a mapping are the names to show.
        games: the number of games in each pairing. It is 1,000 unless this or `precision` is given.
        precision: play each pairing until its 95% interval lies within this distance of its score.
        seed: the number from which all the games' seeds are made.
        adjust_luck: whether to give scores and ratings with the luck of cards and dice taken out, too.
        move_time: the seconds that an agent of the user's own has for a decision, before it forfeits that game.
        progress: a function that is called with the number of games finished since its last call.
        jobs: the number of worker processes, or -1 for one per CPU.
        ray: whether to play on the running Ray cluster. All its CPUs are used unless `jobs` is given.
        batch: how many games are played and stored together. By default it is a tenth of them, from 20 to 2,048.
        records: a new file to write every match to.
        out: a folder for the results, as they arrive and at the end as JSON, CSV and a picture.
        resume: whether to continue the tournament that `out` holds.
        rules: the game's rule options.

    Raises:
        InputError: for bad input, or if `out` cannot be used or holds another tournament.
    """
    game = make_game(game, **rules).fastest()
    folder = None if out is None else output_path(out)
    games = DEFAULT_GAMES if games is None and precision is None else games
    entrants = enter_all(_listed(agents), game, seed, move_time)
    plan = Plan("tournament", game, entrants, seed, games, precision, batch, adjust_luck, move_time)
    plan, tallies = play_plan(plan, jobs=jobs, ray=ray, out=folder, resume=resume, records=records, progress=progress)
    result = _summarise(plan, tallies)
    if folder:
        _save(result, plan, folder)
    return result


def _listed(agents: Any) -> Iterable[Any]:
    """Check that the agents are a collection of an allowed size, and return them as a list or mapping."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise InputError(f"agents must be a list, or a mapping from names to agents, not {type(agents).__name__}")
    given = agents if isinstance(agents, Mapping) else list(agents)
    if not 2 <= len(given) <= MAX_AGENTS:
        raise InputError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(given)}")
    return given


def _summarise(plan: Plan, tallies: Sequence[Tally]) -> TournamentResult:
    """Rate the agents and fill the score matrix, from a tally for each of the plan's pairings."""
    names, pairs = [entrant.name for entrant in plan.entrants], np.array([tally.pairs for tally in tallies])
    ratings, intervals = tournament_ratings(pairs, len(names), plan.seed)
    adjusted: list[tuple[float | None, Interval | None]] = [(None, None)] * len(names)
    if plan.adjust_luck:
        found, bounds = tournament_ratings(pairs, len(names), plan.seed, _adjusted_scores(plan, tallies, ratings))
        adjusted = list(zip(found.tolist(), map(tuple, bounds.tolist()), strict=True))

    against: dict[tuple[int, int], Tally] = {}  # by agent and opponent
    for (first, second), tally in zip(plan.meetings(), tallies, strict=True):
        against[first, second], against[second, first] = tally, tally.reversed()
    order = np.argsort(-ratings.round(3), kind="stable").tolist()  # rounded, so that equals keep the order given
    standings, cells = [], []
    for own in order:
        others = [other for other in order if other != own]
        row = [against[own, other].report(Pairing, agent=names[own], opponent=names[other]) for other in others]
        total = Tally.sum(against[own, other] for other in sorted(others))
        cells += row
        standings.append(
            Standing(
                agent=names[own],
                rating=float(ratings[own]),
                ci95=tuple(intervals[own].tolist()),
                score=float(np.mean([cell.score for cell in row])),
                games=sum(total.results),
                forfeits=total.forfeits[0],
                forfeit_reason=total.reasons[0],
                ms_a_move=total.ms_a_move(),
                adjusted_rating=adjusted[own][0],
                adjusted_ci95=adjusted[own][1],
                usage=total.usage[0],
            )
        )
    by_seat = Tally.sum(tallies).by_seat()
    return TournamentResult(plan.game.version, int(plan.seed), standings, cells, plan.provenance(), *by_seat)


def _adjusted_scores(plan: Plan, tallies: Sequence[Tally], ratings: Array) -> Array:
    """Return each pairing's score less its luck, and that score's standard error, as [pairings, 2].

    A pairing that the plain `ratings` show to be one-sided gets NaN, since its plain score is the surer one.
    """
    found = np.full((len(tallies), 2), np.nan)
    for row, ((first, second), tally) in enumerate(zip(plan.meetings(), tallies, strict=True)):
        if luck_pays(expected_scores(ratings[first], ratings[second])):
            mean, squares = tally.adjusted_moments()
            found[row] = mean, adjusted_error(squares, sum(tally.pairs))
    return found


def _save(result: TournamentResult, plan: Plan, folder: Path) -> None:
    write_results(folder, result, plan.to_data())
    write_csv(folder / "ratings.csv", map(vars, result.standings))
    write_csv(folder / "scores.csv", map(vars, result.pairings))
    save(plot_tournament(result), folder / "tournament.png")


@explaining_missing_libraries()
def plot_tournament(result: TournamentResult) -> "Figure":
    """Draw the ratings, and beside them the score matrix, with a row for each agent."""
    from matplotlib.figure import Figure

    count = len(result.standings)
    cell = 1.0 if count <= _MOST_AGENTS_WITH_FIGURES else 0.3  # a matrix cell's width, in inches
    names = [f"{place}. {label(standing.agent)}" for place, standing in enumerate(result.standings, 1)]
    widths = (3.6, max(cell * count, 3.2))
    names_width, row_height = 0.6 + 0.09 * max(map(len, names)), 0.55 * cell**0.7
    size = (names_width + sum(widths), 1.5 + row_height * count)
    figure = Figure(size, layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=widths)
    _draw_ratings(left, result)
    _draw_matrix(right, result)
    left.set_yticks(range(count), names, parse_math=False)
    games = sorted({pairing.games for pairing in result.pairings})
    played = f"{games[0]:,}" if len(games) == 1 else f"{games[0]:,} to {games[-1]:,}"
    figure.suptitle(f"{result.env}: {played} games a pairing, with 95% intervals")
    return figure


def _draw_ratings(axes: "Axes", result: TournamentResult) -> None:
    for row, standing in enumerate(result.standings):
        axes.plot(standing.ci95, (row, row), "|-", color="C0")
        axes.plot(standing.rating, row, "o", color="C0", markersize=4)
        note = f"{standing.rating:+.0f}" + (f", {standing.forfeits:,} forfeits" if standing.forfeits else "")
        axes.annotate(note, (standing.rating, row), (0, 5), textcoords="offset points", ha="center", fontsize=8)
    axes.margins(x=0.2)
    axes.grid(axis="x", alpha=0.3)
    axes.set(xlabel="rating (Elo scale, mean 0)")
    axes.spines[["top", "right"]].set_visible(False)


def _draw_matrix(axes: "Axes", result: TournamentResult) -> None:
    matrix = result.matrix()
    scores = np.array([[cell.score if cell else np.nan for cell in row] for row in matrix])
    image = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(matrix)), map(str, range(1, len(matrix) + 1)))
    axes.set(xlabel="score against agent number")
    axes.tick_params(left=False)
    if len(matrix) > _MOST_AGENTS_WITH_FIGURES:
        axes.figure.colorbar(image)
        return
    for row, column in np.argwhere(~np.isnan(scores)):
        cell = matrix[row][column]
        colour = "white" if abs(cell.score - 0.5) > 0.3 else "black"
        axes.text(column, row - 0.12, f"{cell.score:.3f}", ha="center", va="center", color=colour)
        interval = f"{cell.ci95[0]:.3f}–{cell.ci95[1]:.3f}"
        axes.text(column, row + 0.22, interval, ha="center", va="center", color=colour, fontsize=7)
