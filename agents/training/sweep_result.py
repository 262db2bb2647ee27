"""What a sweep tells."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arena.benchmark import Rating
from ..arena.statistics import mean_interval


@dataclass(frozen=True)
class SweepRun:
    variant: str  # the varied settings, as "entropy=0.01 width=32"
    seed: int
    folder: str  # inside the sweep's
    steps: int
    seconds: float
    scores: dict[str, float]  # at the end, by opponent
    curves: dict[str, list[list[float]]]  # by opponent: the steps and the score at each checkpoint


@dataclass(frozen=True)
class Summary:
    """One variant against one opponent, over the seeds."""

    variant: str
    opponent: str
    seeds: int
    score: float
    ci95: tuple[float, float] | None  # one seed tells nothing of how seeds differ
    worst: float
    best: float


@dataclass(frozen=True)
class SweepResult:
    env: str
    folder: str
    summary: list[Summary]
    runs: list[SweepRun]
    provenance: dict[str, Any] = field(compare=False)
    ratings: dict[str, Rating] = field(default_factory=dict)  # by variant, if they were asked for


def summarise(finished: list[SweepRun], games: dict[str, int]) -> list[Summary]:
    groups: dict[tuple[str, str], list[float]] = {}
    for run in finished:
        for opponent, score in run.scores.items():
            groups.setdefault((run.variant, opponent), []).append(score)
    return [
        Summary(
            *key, len(scores), float(np.mean(scores)), mean_interval(scores, games[key[0]]), min(scores), max(scores)
        )
        for key, scores in groups.items()
    ]
