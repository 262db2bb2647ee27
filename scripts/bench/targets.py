"""The speeds that we aim for, each as a ratio of two figures from one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...envs.games import GAMES
from ..games import games_with, part_of

US, ENGINE, AEC, TRAINING, TUTORIAL = "bordsport", "engine", "AEC env", "training", "tutorial training"


@dataclass(frozen=True)
class Figure:
    suite: str
    game: str
    subject: str  # "engine", an adapter, or a way to train
    batch: int | None
    steps_a_second: float
    bytes_a_game: float | None = None  # at the peak of a step; for our engines only
    backend: str | None = None  # for our engines and adapters only

    def __str__(self) -> str:
        name = f"{self.suite} {self.game} {self.subject}".removeprefix(f"{US} ") + " on numba" * (
            self.backend == "numba"
        )
        return f"{name}, batch {self.batch:,}" if self.batch and self.batch > 1 else name


@dataclass(frozen=True)
class Ratio:
    ours: Figure
    other: Figure
    of: str  # "speed", or "memory": how many games fit in the same space
    ratio: float
    target: float
    met: bool


class Pick(NamedTuple):
    suite: str
    game: str
    subject: str
    batch: int | None = None  # None takes the quickest
    backend: str | None = None  # likewise

    def among(self, figures: Sequence[Figure]) -> Figure | None:
        fitting = (
            f
            for f in figures
            if (f.suite, f.game, f.subject) == self[:3]
            and self.batch in (None, f.batch)
            and self.backend in (None, f.backend)
        )
        return max(fitting, key=lambda figure: figure.steps_a_second, default=None)


class Target(NamedTuple):
    ours: Pick
    other: Pick
    least: float
    of: str = "speed"


def on_numpy(game: str, subject: str, batch: int | None = None) -> Pick:
    return Pick(US, game, subject, batch, "numpy")


def targets() -> list[Target]:
    """Each game's own, in `scripts/GAME/targets.py`, and for all games that a large batch loses nothing."""
    games = [game for game in GAMES if game in games_with("targets.py")]
    return [target for game in games for target in part_of(game, "targets").TARGETS] + [
        Target(on_numpy(game, ENGINE, 65_536), on_numpy(game, ENGINE, 4096), 1, of)
        for of in ("speed", "memory")
        for game in games
    ]


def ratios(figures: Sequence[Figure]) -> list[Ratio]:
    """The targets for which both figures were measured."""
    found = []
    for first, second, target, of in targets():
        ours, other = first.among(figures), second.among(figures)
        if ours and other:
            ratio = ours.steps_a_second / other.steps_a_second
            if of == "memory" and ours.bytes_a_game and other.bytes_a_game:
                ratio = other.bytes_a_game / ours.bytes_a_game
            found.append(Ratio(ours, other, of, ratio, target, ratio >= target))
    return found
