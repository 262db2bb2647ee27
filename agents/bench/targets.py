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


def _numpy(game: str, subject: str, batch: int | None = None) -> Pick:
    return Pick(US, game, subject, batch, "numpy")


_LEDUC = Pick("PettingZoo", "leduc_holdem", AEC)
_PGX, _ENVPOOL = Pick("Pgx", "leduc_holdem", ENGINE), Pick("EnvPool", "Backgammon-v1", ENGINE)

TARGETS = (
    (Pick(US, "football", AEC), Pick("OpenSpiel", "backgammon", ENGINE), "speed", 4),
    (Pick(US, "hockey", AEC), Pick("OpenSpiel", "leduc_poker", ENGINE), "speed", 0.7),
    (Pick(US, "hockey", AEC), Pick("PettingZoo", "leduc_holdem", f"unwrapped {AEC}"), "speed", 7),
    (Pick(US, "football", ENGINE, 64), _ENVPOOL, "speed", 5),
    (Pick(US, "hockey", ENGINE), _PGX, "speed", 8),
    (_numpy("hockey", ENGINE), _PGX, "speed", 3),
    (_numpy("football", ENGINE), _ENVPOOL, "speed", 2),
    (_numpy("hockey", ENGINE, 4096), _LEDUC, "speed", 200),
    (_numpy("football", ENGINE, 1024), _LEDUC, "speed", 30),
    (_numpy("hockey", AEC), _LEDUC, "speed", 1.2),
    (_numpy("football", AEC), Pick("PettingZoo", "texas_holdem", AEC), "speed", 0.4),
    (Pick(US, "hockey", TRAINING), Pick("MaskablePPO", "hockey", TUTORIAL), "speed", 60),
    (Pick(US, "football", TRAINING), Pick("MaskablePPO", "football", TUTORIAL), "speed", 20),
    *(
        (_numpy(game, ENGINE, 65_536), _numpy(game, ENGINE, 4096), of, 1)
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
