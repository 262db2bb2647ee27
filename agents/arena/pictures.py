"""The arena's pictures."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ..storage import replacing
from ..training.sweep import SweepResult
from .reports import printable
from .tournament import TournamentResult

LONGEST_LABEL = 44
MOST_NAMED_VARIANTS = 40  # as many as there are colours and dashes
MOST_AGENTS_WITH_FIGURES = 14  # beyond which the matrix has colours alone


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Users' text, shortened in the middle. Whatever shows it must have `parse_math=False`."""
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"


def save(figure: Figure, path: Path) -> None:
    with replacing(path, for_viewing=True) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, format="png", dpi=150)


def draw_tournament(result: TournamentResult) -> Figure:
    """The ratings, and beside them the score matrix, with a row an agent."""
    count = len(result.standings)
    cell = 1.0 if count <= MOST_AGENTS_WITH_FIGURES else 0.3
    names = [f"{place}. {label(standing.agent)}" for place, standing in enumerate(result.standings, 1)]
    widths = (3.6, max(cell * count, 3.2))
    size = (sum(widths) + 0.6 + 0.09 * max(map(len, names)), 1.5 + 0.55 * cell**0.7 * count)
    figure = Figure(size, layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=widths)
    _ratings(left, result)
    _matrix(right, result)
    left.set_yticks(range(count), names, parse_math=False)
    games = sorted({pairing.games for pairing in result.pairings})
    played = f"{games[0]:,}" if len(games) == 1 else f"{games[0]:,} to {games[-1]:,}"
    figure.suptitle(f"{result.env}: {played} games a pairing, with 95% intervals")
    return figure


def _ratings(axes: Axes, result: TournamentResult) -> None:
    for row, standing in enumerate(result.standings):
        axes.plot(standing.ci95, (row, row), "|-", color="C0")
        axes.plot(standing.rating, row, "o", color="C0", markersize=4)
        note = f"{standing.rating:+.0f}" + (f", {standing.forfeits:,} forfeits" if standing.forfeits else "")
        axes.annotate(note, (standing.rating, row), (0, 5), textcoords="offset points", ha="center", fontsize=8)
    axes.margins(x=0.2)
    axes.grid(axis="x", alpha=0.3)
    axes.set(xlabel="rating (Elo scale, mean 0)")
    axes.spines[["top", "right"]].set_visible(False)


def _matrix(axes: Axes, result: TournamentResult) -> None:
    matrix = result.matrix()
    scores = np.array([[cell.score if cell else np.nan for cell in row] for row in matrix])
    image = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(matrix)), map(str, range(1, len(matrix) + 1)))
    axes.set(xlabel="score against agent number")
    axes.tick_params(left=False)
    if len(matrix) > MOST_AGENTS_WITH_FIGURES:
        axes.figure.colorbar(image)
        return
    for row, column in np.argwhere(~np.isnan(scores)):
        cell = matrix[row][column]
        colour = "white" if abs(cell.score - 0.5) > 0.3 else "black"
        axes.text(column, row - 0.12, f"{cell.score:.3f}", ha="center", va="center", color=colour)
        interval = f"{cell.ci95[0]:.3f}–{cell.ci95[1]:.3f}"
        axes.text(column, row + 0.22, interval, ha="center", va="center", color=colour, fontsize=7)


def draw_sweep(result: SweepResult) -> Figure:
    """A panel an opponent, with a thin line for each run and a thick one for the mean of each variant."""
    variants = list(dict.fromkeys(run.variant for run in result.runs))
    opponents = list(dict.fromkeys(row.opponent for row in result.summary))
    named = variants[:MOST_NAMED_VARIANTS]
    columns = min(len(opponents), 3)
    rows = -(-len(opponents) // columns)
    figure = Figure((5 * columns, 3.6 * rows + 0.5 + 0.11 * len(named)), layout="constrained")
    lines = {}
    for place, opponent in enumerate(opponents, 1):
        axes = figure.add_subplot(rows, columns, place)
        for number, variant in enumerate(variants):
            runs = [run for run in result.runs if run.variant == variant and run.curves.get(opponent)]
            if not (curves := [np.transpose(run.curves[opponent]) for run in runs]):
                continue
            style: dict[str, Any] = {"color": f"C{number}", "linestyle": ("-", "--", ":", "-.")[number // 10 % 4]}
            for curve in curves:
                axes.plot(*curve, linewidth=0.7, alpha=0.4, **style)
            steps = curves[0][0]
            mean = np.mean([np.interp(steps, *curve) for curve in curves], axis=0)
            (lines[variant],) = axes.plot(steps, mean, linewidth=2, marker="o", markersize=3, **style)
        axes.set_title(f"against {label(opponent)}", parse_math=False)
        axes.set(xlabel="decisions trained on", ylabel="score", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    texts = [label(variant, 64) for variant in named]
    legend = figure.legend([lines[name] for name in named], texts, loc="outside lower center", ncols=2, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.suptitle(f"{result.env}: each seed (thin) and the mean of the seeds (thick)")
    return figure
