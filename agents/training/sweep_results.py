"""A sweep's results: its runs, their summary over the seeds, and the files and the chart that show them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arena.benchmark import Rating
from ..arena.reports import write_csv, write_results
from ..arena.statistics import mean_interval
from ..storage.display import label, save

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED_VARIANTS = 40  # as many as there are colours and dashes


@dataclass(frozen=True)
class SweepRun:
    """One finished run. A variant is one combination of the settings that the sweep varies."""

    variant: str  # the varied settings, as "entropy=0.01 width=32"
    seed: int  # the run's seed
    folder: str  # the run's folder, inside the sweep's
    steps: int  # the number of decisions that it trained on
    seconds: float  # the time spent training
    scores: dict[str, float]  # its final score against each opponent
    curves: dict[str, list[list[float]]]  # for each opponent, the steps and the score at each checkpoint


@dataclass(frozen=True)
class Summary:
    """One variant against one opponent, over the seeds."""

    variant: str  # the varied settings, as "entropy=0.01 width=32"
    opponent: str  # the opponent's name
    seeds: int  # the number of runs
    score: float  # the mean of the runs' final scores
    ci95: tuple[float, float] | None  # the 95% interval of `score`, or None for a single run
    worst: float  # the lowest score of a run
    best: float  # the highest score of a run


@dataclass(frozen=True)
class SweepResult:
    """The runs that `sweep` trained, and a summary of their scores."""

    env: str  # the env version, such as "hockey_v0"
    folder: str  # the sweep's folder
    summary: list[Summary]  # a row for each variant and opponent
    runs: list[SweepRun]  # every run
    provenance: dict[str, Any] = field(compare=False)  # the versions and digests of what made the result
    ratings: dict[str, Rating] = field(default_factory=dict)  # each variant's rating, if that was asked for


def summarise(finished: list[SweepRun], games: dict[str, int]) -> list[Summary]:
    """Return a row for each variant and opponent. `games` has the number behind each run's scores, by variant."""
    groups: dict[tuple[str, str], list[float]] = {}
    for run in finished:
        for opponent, score in run.scores.items():
            groups.setdefault((run.variant, opponent), []).append(score)
    rows = []
    for (variant, opponent), scores in groups.items():
        mean, ci95 = float(np.mean(scores)), mean_interval(scores, games[variant])
        rows.append(Summary(variant, opponent, len(scores), mean, ci95, min(scores), max(scores)))
    return rows


def write_sweep(folder: Path, result: SweepResult, plan: dict[str, Any]) -> None:
    """Write results.json, summary.csv and curves.png."""
    write_results(folder, result, plan)
    write_csv(folder / "summary.csv", map(vars, result.summary))
    save(_chart(result), folder / "curves.png")


def _chart(result: SweepResult) -> "Figure":
    """Draw a panel for each opponent, with a thin line for each run and a thick one for each variant's mean."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    variants = list(dict.fromkeys(run.variant for run in result.runs))
    opponents = list(dict.fromkeys(row.opponent for row in result.summary))
    named = variants[:MOST_NAMED_VARIANTS]
    columns = min(len(opponents), 3)
    rows = (len(opponents) + columns - 1) // columns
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
