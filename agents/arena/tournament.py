"""A round robin."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..storage.files import output_path
from .intervals import adjusted_error, luck_pays
from .match import DEFAULT_GAMES
from .plan import MAX_AGENTS, Plan, enter_all, pairings
from .reports import write_csv, write_results
from .schedule import play_plan
from .standings import Pairing, Standing, TournamentResult
from .tally import Tally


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
    """Let every agent meet every other, on seeds that are each played from both seats.

    Args:
        agents: names, paths, functions or objects with `act`. A mapping also gives the names to show.
        games: a pairing; 1,000 unless this or `precision` is given.
        precision: play each pairing until its 95% interval lies within so much of its score.
        adjust_luck: also give scores and ratings with the luck of cards and dice taken out.
        move_time: the seconds that an outside agent has for a decision, or else forfeits that game.
        progress: is told how many more games are done.
        jobs: worker processes, or -1 for one a CPU.
        ray: use the Ray cluster that is running, by default all of it.
        batch: the games that are played together and stored together. By default a tenth, from 20 to 2,048.
        records: a new file to write every match to.
        out: a folder for the results, as they arrive and at the end as JSON, CSV and a picture.
        resume: go on with what `out` holds.
        rules: the game's options.
    """
    game, folder = make_game(game, **rules).fastest(), None if out is None else output_path(out)
    games = DEFAULT_GAMES if games is None and precision is None else games
    entrants = enter_all(_listed(agents), game, seed, move_time)
    plan = Plan("tournament", game, entrants, seed, games, precision, batch, adjust_luck, move_time)
    plan, tallies = play_plan(plan, jobs=jobs, ray=ray, out=folder, resume=resume, records=records, progress=progress)
    result = _summarise(plan, tallies)
    if folder:
        _save(result, plan, folder)
    return result


def _listed(agents: Any) -> Iterable[Any]:
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise InputError(f"agents must be a list, or a mapping from names to agents, not {type(agents).__name__}")
    given = agents if isinstance(agents, Mapping) else list(agents)
    if not 2 <= len(given) <= MAX_AGENTS:
        raise InputError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(given)}")
    return given


def _summarise(plan: Plan, tallies: Sequence[Tally]) -> TournamentResult:
    from .ratings import tournament_ratings

    names = [entrant.name for entrant in plan.entrants]
    pairs, adjusted = np.array([tally.pairs for tally in tallies]), None
    ratings, intervals = tournament_ratings(pairs, len(names), plan.seed)
    if plan.adjust_luck:
        adjusted = tournament_ratings(pairs, len(names), plan.seed, _adjusted_where_it_pays(tallies, ratings))
    views: dict[tuple[int, int], Tally] = {}
    for (first, second), tally in zip(pairings(len(names)), tallies, strict=True):
        views[first, second], views[second, first] = tally, tally.reversed()
    standings, cells = [], []
    order = np.argsort(-ratings.round(3), kind="stable").tolist()
    for own in order:
        others = [other for other in order if other != own]
        row = [_pairing(names[own], names[other], views[own, other]) for other in others]
        total = Tally.sum(views[own, other] for other in sorted(others))
        cells += row
        standings.append(
            Standing(
                agent=names[own],
                rating=float(ratings[own]),
                ci95=(float(intervals[own, 0]), float(intervals[own, 1])),
                score=float(np.mean([cell.score for cell in row])),
                games=sum(total.results),
                forfeits=total.forfeits[0],
                forfeit_reason=total.reasons[0],
                ms_a_move=total.ms_a_move(),
                adjusted_rating=float(adjusted[0][own]) if adjusted else None,
                adjusted_ci95=(float(adjusted[1][own, 0]), float(adjusted[1][own, 1])) if adjusted else None,
            )
        )
    return TournamentResult(plan.game.version, int(plan.seed), standings, cells, plan.provenance())


def _adjusted_where_it_pays(tallies: Sequence[Tally], ratings: Array) -> Array:
    """[pairings, 2]: the adjusted score and its standard error, or NaN."""
    from .ratings import expected_scores

    first, second = np.transpose(pairings(len(ratings)))
    moments = [(*tally.adjusted_moments(), sum(tally.pairs)) for tally in tallies]
    found = np.array([(mean, adjusted_error(squares, count)) for mean, squares, count in moments])
    return np.where(luck_pays(expected_scores(ratings[first], ratings[second]))[:, None], found, np.nan)


def _pairing(agent: str, opponent: str, tally: Tally) -> Pairing:
    result = tally.result()
    shared = {name: value for name, value in vars(result).items() if name in Pairing.__dataclass_fields__}
    shared["forfeits"] = result.forfeits[0]
    return Pairing(agent, opponent, **shared)


def _save(result: TournamentResult, plan: Plan, folder: Path) -> None:
    from ..storage.display import save
    from .chart import plot_tournament

    write_results(folder, result, plan.to_data())
    write_csv(folder / "ratings.csv", map(vars, result.standings))
    write_csv(folder / "scores.csv", map(vars, result.pairings))
    save(plot_tournament(result), folder / "tournament.png")
