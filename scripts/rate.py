"""The command `bordsport rate`, and its report in text."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import flags
from .output import (
    print_json,
    print_line,
    print_table,
    print_usage,
    progress_bar,
    stray_output_to_stderr,
    with_interval,
)

if TYPE_CHECKING:
    from ..agents.arena.benchmark import Opponent, Rating


@flags.with_flags(flags.arena_flags)
def rate(
    game: flags.GameName,
    entrants: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help=f"{flags.AGENT_HELP} Give several runs to rate the method that trained them.",
            show_default=False,
        ),
    ],
    games: Annotated[
        int | None,
        typer.Option(help="How many games each agent plays in all. It must be even.", show_default="set by the suite"),
    ] = None,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
    **arena: Any,
) -> None:
    """Play the suite of frozen agents, and give a rating that anyone can compare. heuristic-v0 has 1000."""
    from .. import agents, envs
    from ..agents.arena.benchmark import scale_ends, suite_of

    suite = suite_of(envs.make_game(game))
    total = (games or suite.games) * len(entrants)
    with stray_output_to_stderr(), progress_bar("Playing", total) as advance:
        result = agents.rate(game, entrants, games=games, seed=seed, progress=advance, **arena)
    if as_json:
        print_json(result)
    else:
        _report(result, *scale_ends(suite))


def _report(result: "Rating", lowest: float, highest: float) -> None:
    """Print the rating and the scores behind it. `lowest` and `highest` are the ends of the scale."""
    subject = f"The interquartile mean of {result.agent} is" if result.runs else f"{result.agent} is rated"
    print_line(f"{subject} {with_interval(result.rating, result.ci95, 0)} on {result.suite}")
    versions = f"{result.env}, bordsport {(result.provenance or {})['bordsport']}, seed {result.seed}"
    print_line(f"{result.games:,} games, {result.forfeits:,} forfeits, {result.ms_a_move:.3g} ms a move; {versions}")
    if result.runs:
        print()
        print_table(
            ("agent", "rating (95%)"), [(run.agent, with_interval(run.rating, run.ci95, 0)) for run in result.runs]
        )
    for held_out, title, alone in (
        (False, "open to training", with_interval(result.open_rating, result.open_ci95, 0)),
        (True, "held out", with_interval(result.held_out_rating, result.held_out_ci95, 0)),
    ):
        print()
        rows = [_row(each) for each in result.opponents if each.held_out == held_out]
        print_table((title, "rating", "games", "score (95%)", "less luck", "expected"), rows)
        print_line(f"By these alone: {alone}")
    print()
    if odd := [each.agent for each in result.opponents if _is_odd(each)]:
        print_line(f"Style matters: against {', '.join(odd)} the score is not what the rating predicts.")
    if result.ci95[0] <= lowest or result.ci95[1] >= highest:
        print_line("The interval reaches the end of the scale, so the truth may lie beyond it.")
    print_usage(result.agent, result.usage)
    if result.forfeit_reason:
        print_line(f"First forfeit: {result.forfeit_reason}")


def _row(each: "Opponent") -> tuple[str, ...]:
    """Make an opponent's row of the table. The adjusted score is left out where the series is too one-sided for it."""
    from ..agents.arena.statistics import luck_pays

    adjusted = f"{each.adjusted_score:.3f}" if luck_pays(each.expected_score) else ""
    figures = with_interval(each.score, each.ci95), adjusted, f"{each.expected_score:.3f}"
    return each.agent, f"{each.rating:.0f}", f"{each.games:,}", *figures


def _is_odd(each: "Opponent") -> bool:
    """Tell whether the expected score is well outside the interval. By chance, one of several is often just outside."""
    return abs(each.score - each.expected_score) > max(0.75 * (each.ci95[1] - each.ci95[0]), 0.01)
