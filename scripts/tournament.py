"""`bordsport tournament`, which plays a round robin and prints the standings and each pairing's score."""

from math import comb
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import flags
from .output import out as terminal
from .output import (
    print_json,
    print_line,
    print_table,
    print_usage,
    progress_bar,
    seat_report,
    stray_output_to_stderr,
    with_interval,
)

if TYPE_CHECKING:
    from ..agents.arena.tournament import TournamentResult


@flags.with_flags(flags.arena_flags)
def tournament(
    game: flags.GameName,
    entrants: Annotated[list[str], typer.Argument(metavar="AGENT...", help=flags.AGENT_HELP, show_default=False)],
    games: Annotated[
        int | None, typer.Option(help="How many games each pairing plays. It must be even.", show_default="1000")
    ] = None,
    precision: flags.Precision = None,
    name: Annotated[
        list[str] | None, typer.Option(help="A name to show. Give one for each agent, in order.", show_default=False)
    ] = None,
    seed: flags.Seed = 0,
    rule: flags.Rules = None,
    adjust_luck: flags.AdjustLuck = False,
    as_json: flags.AsJson = False,
    **arena: Any,
) -> None:
    """Play a round robin, and give ratings and scores with 95% intervals. --out adds CSV files and a picture."""
    from .. import agents, envs
    from ..agents.arena.match import DEFAULT_GAMES

    if name and not len(name) == len(set(name)) == len(entrants):
        raise envs.InputError(f"give a different --name for each of the {len(entrants)} agents, or none")
    total = None if precision else (games or DEFAULT_GAMES) * comb(len(entrants), 2)
    engine = envs.make_game(game, **flags.parse_rules(rule))
    with stray_output_to_stderr(), progress_bar("Playing", total) as advance:
        result = agents.tournament(
            engine,
            dict(zip(name, entrants, strict=True)) if name else entrants,
            games=games,
            precision=precision,
            seed=seed,
            adjust_luck=adjust_luck,
            progress=advance,
            **arena,
        )
    if as_json:
        print_json(result)
        return
    by_seat = seat_report(result.seat_score, result.seat_ci95, engine.sides_differ)
    if engine.sides_differ:
        print_line(by_seat)
        print_line("Each agent played both teams, so the rest compares the agents alone.")
        print()
    _print_standings(result)
    _print_matrix(result, "score", "ci95", "score (95%) against")
    if adjust_luck:
        _print_matrix(result, "adjusted_score", "adjusted_ci95", "less luck (95%) against")
    if not engine.sides_differ:
        print_line(by_seat)
    if out := arena["out"]:
        print_line(f"The results, as JSON, CSV and a picture, are in {out}")


def _print_standings(result: "TournamentResult") -> None:
    rows = []
    for place, standing in enumerate(result.standings, 1):
        row = [f"{place}. {standing.agent}", with_interval(standing.rating, standing.ci95, 0)]
        if standing.adjusted_ci95:
            row.append(with_interval(standing.adjusted_rating or 0, standing.adjusted_ci95, 0))
        row += [f"{standing.score:.3f}", f"{standing.games:,}", f"{standing.forfeits:,}", f"{standing.ms_a_move:.3g}"]
        rows.append(row)
    adjusted = ["less luck"] if result.standings[0].adjusted_ci95 else []
    print_table(("agent", "rating (95%)", *adjusted, "score", "games", "forfeits", "ms a move"), rows)
    for standing in result.standings:
        print_usage(standing.agent, standing.usage)
        if standing.forfeit_reason:
            print_line(f"First forfeit by {standing.agent}: {standing.forfeit_reason}")
    print()


def _print_matrix(result: "TournamentResult", score: str, interval: str, title: str) -> None:
    """Print each pairing's attributes named `score` and `interval`, in as many tables as the terminal's width needs."""
    matrix = result.matrix()
    # This many columns fit in one table, at 24 characters for the names and 14 for each opponent.
    room = max((terminal.width - 24) // 14, 1) if terminal.is_terminal else len(matrix)
    for start in range(0, len(matrix), room):
        columns = range(len(matrix))[start : start + room]
        rows = []
        for place, (standing, row) in enumerate(zip(result.standings, matrix, strict=True), 1):
            cells = [row[column] for column in columns]
            rows.append(
                [f"{place}. {standing.agent}", *(f"{getattr(cell, score):.3f}" if cell else "" for cell in cells)]
            )
            rows.append(["", *("{:.3f}-{:.3f}".format(*getattr(cell, interval)) if cell else "" for cell in cells)])
        print_table((title, *(f"{column + 1}." for column in columns)), rows)
        print()
