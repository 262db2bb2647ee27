"""The speeds that we aim for, each as a ratio of two figures from one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...envs.games import GAMES
from ..games import games_with, part_of

US, ENGINE, AEC, TRAINING, TUTORIAL = "bordsport", "engine", "AEC env", "training", "tutorial training"
STEP, RESAMPLE, CHILD = "Simulator.step", "Simulator.resample", "child"  # calls for one state of a search
ONE_THREAD, TWO_THREADS = (f"vector env against heuristic with threads={threads}" for threads in (1, 2))


@dataclass(frozen=True)
class Figure:
    """One measured speed. `suite` is bordsport or the other library whose game it is."""

    suite: str
    game: str
    subject: str  # "engine", an adapter, or a way to train
    batch: int | None
    steps_a_second: float
    bytes_a_game: float | None = None  # at the peak of a step; for our engines only
    backend: str | None = None  # for our engines and adapters only

    def __str__(self) -> str:
        name = f"{self.suite} {self.game} {self.subject}".removeprefix(f"{US} ")
        if self.backend == "numba":
            name += " on numba"
        return f"{name}, batch {self.batch:,}" if self.batch and self.batch > 1 else name


@dataclass(frozen=True)
class Ratio:
    """How one of our figures compares with another figure, and whether that reaches the target."""

    ours: Figure
    other: Figure
    of: str  # "speed", or "memory": how many games fit in the same space
    ratio: float
    target: float
    met: bool


class Pick(NamedTuple):
    """Names one of a run's figures, for a target to refer to."""

    suite: str
    game: str
    subject: str
    batch: int | None = None  # None takes the quickest batch size.
    backend: str | None = None  # None takes the quickest back end.

    def among(self, figures: Sequence[Figure]) -> Figure | None:
        """Return the quickest figure that fits, or None if none was measured."""
        fitting = (
            figure
            for figure in figures
            if (figure.suite, figure.game, figure.subject) == (self.suite, self.game, self.subject)
            and self.batch in (None, figure.batch)
            and self.backend in (None, figure.backend)
        )
        return max(fitting, key=lambda figure: figure.steps_a_second, default=None)


class Target(NamedTuple):
    """`ours` should be at least `least` times as good as `other`, in "speed" or in "memory"."""

    ours: Pick
    other: Pick
    least: float
    of: str = "speed"


def on_numpy(game: str, subject: str, batch: int | None = None) -> Pick:
    """Pick one of our figures on the numpy back end."""
    return Pick(US, game, subject, batch, "numpy")


def targets() -> list[Target]:
    """Return each game's targets from `scripts/GAME/targets.py`, and for each that a large batch loses nothing."""
    games = [game for game in GAMES if game in games_with("targets.py")]
    return [target for game in games for target in part_of(game, "targets").TARGETS] + [
        Target(on_numpy(game, ENGINE, 65_536), on_numpy(game, ENGINE, 4096), 1, of)
        for of in ("speed", "memory")
        for game in games
    ]


def ratios(figures: Sequence[Figure]) -> list[Ratio]:
    """Return a ratio for each target whose two figures were both measured."""
    found = []
    for first, second, target, of in targets():
        ours, other = first.among(figures), second.among(figures)
        if ours and other:
            ratio = ours.steps_a_second / other.steps_a_second
            if of == "memory" and ours.bytes_a_game and other.bytes_a_game:
                ratio = other.bytes_a_game / ours.bytes_a_game
            found.append(Ratio(ours, other, of, ratio, target, ratio >= target))
    return found
