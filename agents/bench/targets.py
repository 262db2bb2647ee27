"""The speeds that we aim for, each as a ratio of two figures from one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

US, ENGINE, AEC, TRAINING, TUTORIAL = "bordsport", "engine", "AEC env", "training", "tutorial training"


@dataclass(frozen=True)
class Figure:
    suite: str
    game: str
    subject: str  # "engine", an adapter, or a way to train
    batch: int | None
    steps_a_second: float
    bytes_a_game: float | None = None  # at the peak of a step; for our engines only

    def __str__(self) -> str:
        name = f"{self.suite} {self.game} {self.subject}".removeprefix(f"{US} ")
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

    def among(self, figures: Sequence[Figure]) -> Figure | None:
        fitting = (f for f in figures if (f.suite, f.game, f.subject) == self[:3] and self.batch in (None, f.batch))
        return max(fitting, key=lambda figure: figure.steps_a_second, default=None)


_LEDUC = Pick("PettingZoo", "leduc_holdem", AEC)

TARGETS = (
    (Pick(US, "hockey", ENGINE), Pick("Pgx", "leduc_holdem", ENGINE), "speed", 3),
    (Pick(US, "football", ENGINE), Pick("EnvPool", "Backgammon-v1", ENGINE), "speed", 2),
    (Pick(US, "hockey", ENGINE, 4096), _LEDUC, "speed", 200),
    (Pick(US, "football", ENGINE, 1024), _LEDUC, "speed", 30),
    (Pick(US, "hockey", AEC), _LEDUC, "speed", 1.2),
    (Pick(US, "football", AEC), Pick("PettingZoo", "texas_holdem", AEC), "speed", 0.4),
    (Pick(US, "hockey", TRAINING), Pick("MaskablePPO", "hockey", TUTORIAL), "speed", 60),
    (Pick(US, "football", TRAINING), Pick("MaskablePPO", "football", TUTORIAL), "speed", 20),
    *(
        (Pick(US, game, ENGINE, 65_536), Pick(US, game, ENGINE, 4096), of, 1)
        for of in ("speed", "memory")
        for game in ("hockey", "football")
    ),
)


def ratios(figures: Sequence[Figure]) -> list[Ratio]:
    """The targets for which both figures were measured."""
    found = []
    for first, second, of, target in TARGETS:
        ours, other = first.among(figures), second.among(figures)
        if ours and other:
            ratio = ours.steps_a_second / other.steps_a_second
            if of == "memory" and ours.bytes_a_game and other.bytes_a_game:
                ratio = other.bytes_a_game / ours.bytes_a_game
            found.append(Ratio(ours, other, of, ratio, target, ratio >= target))
    return found
