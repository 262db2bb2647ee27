"""`bordsport match`, which plays two agents against each other and prints the result."""

from typing import Annotated, Any

import typer

from . import flags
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


@flags.with_flags(flags.arena_flags)
def match(
    game: flags.GameName,
    first: Annotated[str, typer.Argument(metavar="A", help=flags.AGENT_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="B", help="Its opponent.", show_default=False)],
    games: Annotated[
        int | None,
        typer.Option(
            help="How many games to play. It must be even, as each seed is played twice.", show_default="1000"
        ),
    ] = None,
    precision: flags.Precision = None,
    seed: flags.Seed = 0,
    rule: flags.Rules = None,
    own_teams: Annotated[
        bool, typer.Option("--own-teams", help="A keeps the first team of --rule in both seats, and B the second.")
    ] = False,
    adjust_luck: flags.AdjustLuck = False,
    as_json: flags.AsJson = False,
    **arena: Any,
) -> None:
    """Play two agents against each other, and give A's score with its 95% interval."""
    from .. import agents, envs
    from ..agents.arena.match import DEFAULT_GAMES

    engine = envs.make_game(game, **flags.parse_rules(rule))
    with stray_output_to_stderr(), progress_bar("Playing", None if precision else games or DEFAULT_GAMES) as advance:
        result = agents.match(
            engine,
            first,
            second,
            games=games,
            precision=precision,
            seed=seed,
            own_teams=own_teams,
            adjust_luck=adjust_luck,
            progress=advance,
            **arena,
        )
    if as_json:
        print_json(result)
        return
    seats_keep_teams = engine.sides_differ and not own_teams
    by_seat = seat_report(result.seat_score, result.seat_ci95, seats_keep_teams)
    if seats_keep_teams:
        print_line(by_seat)
        print_line("Each agent played both teams, so the rest compares the agents alone. See --own-teams.")
        print()
    teams = ", with the first team against the second" if engine.sides_differ and own_teams else ""
    print_line(f"{first} scores {with_interval(result.score, result.ci95)} against {second}{teams}")
    if result.adjusted_score is not None and result.adjusted_ci95:
        print_line(f"With the luck taken out: {with_interval(result.adjusted_score, result.adjusted_ci95)}")
    print_line(f"{result.games:,} games: {result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost")
    if not seats_keep_teams:
        print_line(by_seat)
    print()
    averages = {"goals": (result.goals_for, result.goals_against)} | result.statistics
    rows = [(f"{label} a match", f"{own:.2f}", f"{other:.2f}") for label, (own, other) in averages.items()]
    print_table(("", first, second), [*rows, ("forfeits", *(f"{count:,}" for count in result.forfeits))])
    for name, usage, reason in zip((first, second), result.usage, result.forfeit_reasons, strict=True):
        print_usage(name, usage)
        if reason:
            print_line(f"First forfeit by {name}: {reason}")
