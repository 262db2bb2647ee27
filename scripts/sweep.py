"""`bordsport sweep`, which trains over several seeds and settings and prints their summary."""

from pathlib import Path
from typing import Annotated, Any

import typer

from . import flags
from .output import err, print_json, print_line, print_table, stray_output_to_stderr, with_interval


def sweep(
    game: flags.GameName,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="A training setting and its values. Repeat it to try all combinations."),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A training setting for all runs. May be repeated."),
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Short for --set steps=N.")] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds to train each variant with.")] = 3,
    seed: Annotated[int, typer.Option(help="The first seed. The others count up from it.")] = 0,
    rule: flags.Rules = None,
    out: Annotated[Path | None, typer.Option(help="The sweep's folder. Without it, a new one under runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the sweep in --out, or else the latest.")] = False,
    jobs: flags.Jobs = None,
    ray: flags.OnRay = False,
    rate: Annotated[bool, typer.Option("--rate", help="End by rating each variant, as `bordsport rate` does.")] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Train over several seeds and settings, and sum them up in one table and one picture."""
    from .. import agents
    from ..agents.training.sweep import SETTINGS
    from ..envs.core.checks import keyed

    values: dict[str, list[Any]] = {}
    for key, text in flags.key_values("--vary", vary):
        value = flags.parse_value(text)
        values.setdefault(key, []).extend(value if isinstance(value, list) else [value])
    settings = {key: flags.parse_value(text) for key, text in flags.key_values("--set", fixed)}
    settings |= {} if steps is None else {"steps": steps}
    keyed("--set", settings, (), SETTINGS)

    with stray_output_to_stderr():
        result = agents.sweep(
            game,
            values,
            seeds=seeds,
            seed=seed,
            out=out,
            resume=resume,
            jobs=jobs,
            ray=ray,
            rate=rate,
            rules=flags.parse_rules(rule),
            progress=lambda done, total: err.print(f"{done:,} of {total:,} runs are done"),
            **settings,
        )
    if as_json:
        print_json(result)
        return
    rows = [
        (
            row.variant,
            row.opponent,
            str(row.seeds),
            with_interval(row.score, row.ci95) if row.ci95 else f"{row.score:.3f}",
            f"{row.worst:.3f}",
            f"{row.best:.3f}",
        )
        for row in result.summary
    ]
    print_table(("variant", "against", "seeds", "score (95%)", "worst", "best"), rows)
    print()
    if result.ratings:
        rated = [(variant, with_interval(each.rating, each.ci95, 0)) for variant, each in result.ratings.items()]
        print_table(("variant", "interquartile mean of the ratings (95%)"), rated)
        print()
    print_line(f"The runs, summary.csv and curves.png are in {result.folder}")
