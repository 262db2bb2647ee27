"""A sweep's learning curves as a chart."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ..storage.display import label
from .sweep_result import SweepResult

MOST_NAMED_VARIANTS = 40  # as many as there are colours and dashes


def plot_sweep(result: SweepResult) -> Figure:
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
