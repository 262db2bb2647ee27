"""A tournament as a chart."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..storage.display import label
from .standings import TournamentResult

MOST_AGENTS_WITH_FIGURES = 14  # beyond which the matrix has colours alone


def plot_tournament(result: TournamentResult) -> Figure:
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
