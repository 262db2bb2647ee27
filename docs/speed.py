"""Rewrites the table in speed.md and draws its plot, from a run of the speed benchmark.

Usage: bordsport bench --peers --json | python docs/speed.py
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib import figure, ticker

from bordsport.scripts.bench.targets import CHILD, ENGINE, ONE_THREAD, RESAMPLE, STEP, TWO_THREADS, US, Figure

PAGE = Path(__file__).with_suffix(".md")
# These do not compare with the plotted rows: three are only part of a step, and two are timed by the wall clock.
NOT_PLOTTED = (STEP, RESAMPLE, CHILD, ONE_THREAD, TWO_THREADS)
PANELS = {
    "Hockey": ("hockey", "leduc_holdem", "leduc_poker", "LeducHoldem-v1"),
    "Football": ("football", "texas_holdem", "backgammon", "Backgammon-v1"),
}
COLOURS = {
    "numba": "#0b5394",
    "numpy": "#56b4e9",
    "Pgx": "#d55e00",
    "EnvPool": "#009e73",
    "OpenSpiel": "#b0568c",
    "PettingZoo": "#666666",
}


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def table(report: dict) -> str:
    lines = ["| Ours | Result | Compared with | Result | Ratio | Target |", "|---|--:|---|--:|--:|--:|"]
    for row in report["ratios"]:
        cells = []
        for side in Figure(**row["ours"]), Figure(**row["other"]):
            speed = row["of"] == "speed"
            amount = f"{rounded(side.steps_a_second)}/s" if speed else f"{rounded(side.bytes_a_game)} bytes"
            cells += [str(side), amount]
        lines.append(
            f"| {' | '.join(cells)} | {rounded(row['ratio'])} | {row['target']:g}{', missed' * (not row['met'])} |"
        )
    versions = ", ".join(f"{name} {version}" for name, version in report["versions"].items())
    return "\n".join([*lines, "", f"Measured on {report['system']}, with {versions}."])


def plot(report: dict) -> figure.Figure:
    picture = figure.Figure((11, 6), layout="constrained")
    for axes, (title, games) in zip(picture.subplots(1, 2, sharey=True), PANELS.items(), strict=True):
        curves, markers = defaultdict(list), defaultdict(lambda: iter("s^Dv"))
        for row in (Figure(**row) for row in report["figures"] if row["game"] in games and row["batch"]):
            if row.subject not in NOT_PLOTTED:
                curves[row.suite, row.game, row.subject, row.backend].append((row.batch, row.steps_a_second))
        for (suite, game, subject, backend), points in curves.items():
            label = f"{title} {subject}" if suite == US else f"{suite} {game}{', unwrapped' * ('unwrapped' in subject)}"
            style = (
                {"marker": "o"}
                if subject == ENGINE
                else {"marker": next(markers[backend or suite]), "fillstyle": "none"}
            )
            line = "-" if len(points) > 1 else ""
            colour = COLOURS[backend or suite]
            axes.plot(
                *zip(*points, strict=True),
                color=colour,
                label=label + f", {backend}" * bool(backend),
                linestyle=line,
                **style,
            )
        axes.set(title=title, xscale="log", yscale="log", xlabel="games in the batch")
        axes.set_xticks([1, 16, 256, 4096, 65_536])
        axes.minorticks_off()
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.grid(alpha=0.3)
        axes.legend(
            fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, columnspacing=1, frameon=False
        )
    picture.axes[0].set_ylabel("steps a second on one core")
    return picture


if __name__ == "__main__":
    measured = json.load(sys.stdin)
    page = re.sub(r"(?s)\| Ours \|.*?Measured on[^\n]*", table(measured), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
    plot(measured).savefig(PAGE.parent / "images" / "speed.png", dpi=100)
