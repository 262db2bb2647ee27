"""The sums that a series leaves. Their size does not grow with the number of matches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ...envs.core.arrays import Array
from .intervals import PAIR_SCORES, adjusted_interval, score_interval
from .play import Outcomes


@dataclass(frozen=True)
class MatchResult:
    """All is from the first agent's side. Goals and statistics are averages a match."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    ci95: tuple[float, float]
    goals_for: float
    goals_against: float
    forfeits: tuple[int, int]  # by the first agent and by the second
    statistics: dict[str, tuple[float, float]]  # likewise
    forfeit_reasons: tuple[str | None, str | None] = (None, None)  # likewise: why each forfeited for the first time
    provenance: dict[str, Any] | None = field(default=None, compare=False)  # of a whole `match`
    adjusted_score: float | None = None  # the score less its luck, if that was asked for
    adjusted_ci95: tuple[float, float] | None = None


@dataclass
class Tally:
    """JSON-ready sums. Where there are two, they are the first agent's and the second's."""

    pairs: list[int] = field(default_factory=lambda: [0] * 5)  # how many had each of PAIR_SCORES
    results: list[int] = field(default_factory=lambda: [0] * 3)  # the first agent's losses, draws and wins
    goals: list[int] = field(default_factory=lambda: [0, 0])
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    moves: list[int] = field(default_factory=lambda: [0, 0])
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])
    counts: dict[str, list[int]] = field(default_factory=dict)
    reasons: list[str | None] = field(default_factory=lambda: [None, None])
    adjusted: list[float] = field(default_factory=lambda: [0.0, 0.0])  # the pairs' scores less luck, if it is measured
    adjusted_squares: list[float] = field(default_factory=lambda: [0.0, 0.0])

    @classmethod
    def of(cls, outcomes: Outcomes, luck: Array | None = None) -> Self:
        """`luck` [2P] is player 0's in each match."""
        results, adjusted = outcomes.results.reshape(-1), np.zeros((2, 0))
        if luck is not None:
            own = ((outcomes.results + 1) / 2 - luck.reshape(-1, 2) * [1, -1]).mean(axis=1)
            adjusted = np.array([own, 1 - own])
        lost = [np.flatnonzero(outcomes.forfeited.reshape(-1) & (results == loss)) for loss in (-1, 1)]
        return cls(
            pairs=np.bincount(outcomes.results.sum(axis=1) + 2, minlength=5).tolist(),
            results=np.bincount(results + 1, minlength=3).tolist(),
            goals=outcomes.goals.sum(axis=(0, 1)).tolist(),
            forfeits=[len(numbers) for numbers in lost],
            moves=outcomes.moves.tolist(),
            seconds=outcomes.seconds.tolist(),
            counts={label: count.tolist() for label, count in outcomes.counts.items()},
            reasons=[outcomes.reasons[int(numbers[0])] if len(numbers) else None for numbers in lost],
            adjusted=adjusted.sum(axis=1).tolist(),
            adjusted_squares=np.square(adjusted).sum(axis=1).tolist(),
        )

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> Self:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    @classmethod
    def adds_up(cls, stored: dict[str, Any]) -> bool:
        """Whether a tally that release 0.1 stored is whole, and its pairs and its games give the same score."""
        tally = cls(**stored)
        result = tally.result()
        same_score = np.dot(tally.pairs, range(5)) == result.draws + 2 * result.wins
        whole = stored.keys() >= vars(tally).keys() - {"adjusted", "adjusted_squares"}
        return whole and 2 * sum(tally.pairs) == result.games and bool(same_score)

    def add(self, later: "Tally") -> None:
        for name in ("pairs", "results", "goals", "forfeits", "moves", "seconds", "adjusted", "adjusted_squares"):
            setattr(self, name, np.add(getattr(self, name), getattr(later, name)).tolist())
        for label, count in later.counts.items():
            self.counts[label] = np.add(self.counts.get(label, 0), count).tolist()
        self.reasons = [old or new for old, new in zip(self.reasons, later.reasons, strict=True)]

    def reversed(self) -> "Tally":
        """From the second agent's side."""
        lists = {name: value[::-1] for name, value in vars(self).items() if name != "counts"}
        return Tally(**lists, counts={label: count[::-1] for label, count in self.counts.items()})

    def ms_a_move(self) -> float:
        return 1000 * self.seconds[0] / max(self.moves[0], 1)

    def adjusted_moments(self) -> tuple[float, float]:
        """The mean of the pairs' adjusted scores, and the sum of their squared deviations."""
        mean = self.adjusted[0] / sum(self.pairs)
        return mean, max(self.adjusted_squares[0] - mean * self.adjusted[0], 0.0)

    def result(self) -> MatchResult:
        losses, draws, wins = self.results
        games, (mean, squares), adjusted = losses + draws + wins, self.adjusted_moments(), any(self.adjusted)
        return MatchResult(
            games=games,
            wins=wins,
            draws=draws,
            losses=losses,
            score=float(self.pairs @ PAIR_SCORES / sum(self.pairs)),
            ci95=score_interval(np.array(self.pairs)),
            goals_for=self.goals[0] / games,
            goals_against=self.goals[1] / games,
            forfeits=(self.forfeits[0], self.forfeits[1]),
            statistics={label: (own / games, other / games) for label, (own, other) in self.counts.items()},
            forfeit_reasons=(self.reasons[0], self.reasons[1]),
            adjusted_score=mean if adjusted else None,
            adjusted_ci95=adjusted_interval(mean, squares, games // 2) if adjusted else None,
        )
