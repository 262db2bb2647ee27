"""`bordsport match`."""

from typing import Annotated

import typer

from .options import AGENT_HELP, AsJson, GameName, Rules, Seed, parse_rules
from .output import out, print_json, print_table, progress_bar, with_interval


def match(
    game: GameName,
    first: Annotated[str, typer.Argument(metavar="A", help=AGENT_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="B", help="Its opponent.", show_default=False)],
    games: Annotated[int, typer.Option(help="An even number: each seed is played from both seats.")] = 1000,
    seed: Seed = 0,
    rule: Rules = None,
    as_json: AsJson = False,
) -> None:
    """Play two agents against each other, and give A's score with its 95% interval."""
    from .. import agents

    with progress_bar("Playing", games) as advance:
        result = agents.match(game, first, second, games=games, seed=seed, progress=advance, **parse_rules(rule))
    if as_json:
        print_json(result)
        return
    out.print(f"{first} scores {with_interval(result.score, result.ci95)} against {second}", soft_wrap=True)
    out.print(f"{result.games:,} games: {result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost\n")
    averages = {"goals": (result.goals_for, result.goals_against)} | result.statistics
    rows = [(f"{label} a match", f"{own:.2f}", f"{other:.2f}") for label, (own, other) in averages.items()]
    print_table(("", first, second), [*rows, ("forfeits", *(f"{count:,}" for count in result.forfeits))])
