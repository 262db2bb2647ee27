"""`bordsport bench`, which runs the speed benchmark and prints its figures and ratios."""

from typing import Annotated

import typer

from ..flags import AsJson
from ..output import err, out, print_json, print_table, progress_bar, stray_output_to_stderr


def bench(
    peers: Annotated[bool, typer.Option("--peers", help="Time other suites too. Needs the `bench` extra.")] = False,
    training: Annotated[bool, typer.Option(help="Time training, ours and stock MaskablePPO.")] = True,
    seconds: Annotated[float, typer.Option(help="CPU time for each figure.")] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Measure steps a second and memory a game on one core, and what a second core gains."""
    from . import suite

    with stray_output_to_stderr(), progress_bar("Measuring", suite.STAGES) as advance:
        report = suite.bench(peers=peers, training=training, seconds=seconds, progress=advance)
    if report.missing:
        err.print(f"not installed, so not measured: {', '.join(report.missing)}")
    if as_json:
        print_json(report)
        return
    speeds = [
        (str(row), f"{row.steps_a_second:,.0f}", f"{row.bytes_a_game:,.0f}" if row.bytes_a_game else "")
        for row in report.figures
    ]
    ratios = [
        (
            f"{row.of}: {row.ours} against {row.other}",
            f"{row.ratio:,.2f}",
            f"{row.target:g}",
            "yes" if row.met else "no",
        )
        for row in report.ratios
    ]
    print_table(("", "steps a second", "bytes a game"), speeds)
    out.print()
    print_table(("", "ratio", "target", "met"), ratios)
