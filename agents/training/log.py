"""A run's evaluations: as CSV, as a picture of the learning curve, and for TensorBoard if it is installed."""

from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from ..arena.reports import write_csv
from ..arena.tally import MatchResult
from ..storage.display import escaped, save

CSV, CURVE, EVENTS = "progress.csv", "curve.png", "tensorboard"
DIAGNOSTICS = ("entropy_loss", "value_loss", "approx_kl", "explained_variance")  # columns that every log has


class Log:
    """Has a row for each checkpoint and opponent. It adds new rows to the list that it is given."""

    def __init__(self, folder: Path, game: str, rows: list[dict[str, Any]]) -> None:
        self.rows, self._folder, self._game = rows, folder, game
        installed = list(distributions(name="tensorboard"))  # A search for the module would find any such folder.
        self.logger = Logger(str(folder), [TensorBoardOutputFormat(str(folder / EVENTS))] if installed else [])

    def add(
        self, steps: int, seconds: float, scores: Mapping[str, MatchResult], figures: Mapping[str, float | None]
    ) -> list[dict[str, Any]]:
        """Add an evaluation's scores, by opponent, with the learner's figures of its last updates. Return the rows."""
        diagnostics: dict[str, float | None] = dict.fromkeys(DIAGNOSTICS)
        diagnostics |= {name: None if value is None else round(float(value), 6) for name, value in figures.items()}
        rows = [
            {"steps": steps, "seconds": round(seconds, 2), "opponent": opponent, "games": result.games}
            | {"score": result.score, "ci95": list(result.ci95)}
            | {"goals_for": result.goals_for, "goals_against": result.goals_against, **diagnostics}
            for opponent, result in scores.items()
        ]
        self.rows += rows
        for row in rows:
            for name in ("score", "goals_for", "goals_against"):
                self.logger.record(f"{name}/{row['opponent']}", row[name])
        self.logger.dump(steps)
        return rows

    def write(self) -> None:
        """Write progress.csv and curve.png, once there is a row."""
        if self.rows:
            write_csv(self._folder / CSV, self.rows)
            save(self._curve(), self._folder / CURVE)

    def close(self) -> None:
        """Close TensorBoard's file."""
        self.logger.close()

    def _curve(self) -> Figure:
        figure = Figure((7, 4))
        figure.set_layout_engine("none")  # The axes are placed by hand, whatever layout the user has set.
        axes = figure.add_axes((0.09, 0.13, 0.88, 0.78))
        opponents, lines = list(dict.fromkeys(row["opponent"] for row in self.rows)), []
        for opponent in opponents:
            rows = [row for row in self.rows if row["opponent"] == opponent]
            steps = [row["steps"] / 1e6 for row in rows]
            lines += axes.plot(steps, [row["score"] for row in rows], marker="o", markersize=3)
            low, high = zip(*(row["ci95"] for row in rows), strict=True)
            axes.fill_between(steps, low, high, alpha=0.2)
        axes.axhline(0.5, color="grey", linewidth=0.8, linestyle=":")
        title = f"{self._game.title()}: score over {self.rows[-1]['games']:,} games, with 95% interval"
        axes.set(title=title, xlabel="Decisions trained on (millions)", ylabel="Score", xlim=(0, None))
        for text in axes.legend(lines, [f"against {escaped(name)}" for name in opponents]).get_texts():
            text.set_parse_math(False)
        return figure
