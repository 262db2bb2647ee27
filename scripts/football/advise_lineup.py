"""The command `bordsport advise lineup`, and its report in text."""

import json
import shlex
from contextlib import suppress
from typing import Annotated

import typer

from ..flags import AGENT_HELP, AsJson, Rules, Seed, parse_rules
from ..output import print_json, print_line, print_table, progress_bar, stray_output_to_stderr, with_interval


def advise_lineup(
    agent: Annotated[str, typer.Option(help=f"Who plays the team. {AGENT_HELP}")] = "champion",
    opponent: Annotated[str | None, typer.Option(help="Who plays the other team.", show_default="the same")] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help="All the matches to play. By default 60,000 with heuristic, 1,000 with ppo and 200 with champion.",
            show_default=False,
        ),
    ] = None,
    rule: Rules = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Pick Football's best eleven from the first squad, place them, and measure the gain against the second team."""
    from ...agents import analysis
    from ...envs.games import make_game

    make_game("football", **(rules := parse_rules(rule)))  # so that no rule is taken for one of the other keywords
    with stray_output_to_stderr(), progress_bar("Playing", games) as advance:
        advice = analysis.advise_lineup(
            agent=agent, opponent=opponent, games=games, seed=seed, progress=advance, **rules
        )
    if as_json:
        print_json(advice)
        return
    for line in [*advice.pitch.splitlines(), ""]:
        print_line(line)
    starters = enumerate(zip(advice.lineup, advice.points, strict=True))
    print_table(("starter", "slot", "point"), [(name, str(slot), point) for slot, (name, point) in starters])
    print_line(f"Bench: {', '.join(advice.bench) or 'nobody'}")
    print_line("")
    score = with_interval(advice.score, advice.ci95)
    print_line(f"With this lineup, {agent} scores {score} against the other team, in {advice.games:,} fresh games.")
    if advice.gain_ci95 == (0, 0):
        print_line("It is the given lineup: the search found none better.")
    else:
        gain = with_interval(advice.gain, advice.gain_ci95)
        print_line(f"The given lineup scores {advice.given_score:.3f}, so the gain is {gain}.")
        if advice.gain_ci95[0] <= 0:
            print_line(
                "These games do not show that it is any better. More --games would search further and tell more."
            )
    print_line("To play it, keep your other rules and give:")
    print_line(f"--rule {shlex.quote(lineups_rule(advice.lineups))}")


def lineups_rule(lineups: list[list[str] | None]) -> str:
    """Write a pair of lineups as --rule takes it: with commas if that reads back the same, and otherwise in JSON."""
    from ...envs import InputError

    with_commas = "lineups=" + ",".join(name for lineup in lineups for name in lineup or ["None"])
    with suppress(InputError):
        if parse_rules([with_commas]) == {"lineups": lineups}:
            return with_commas
    return f"lineups={json.dumps(lineups)}"
