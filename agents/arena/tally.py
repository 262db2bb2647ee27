"""The sums that a series leaves. Their size does not grow with the number of matches."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from .intervals import PAIR_SCORES, score_interval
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

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        results = outcomes.results.reshape(-1)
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
        )

    @classmethod
    def adds_up(cls, stored: dict[str, Any]) -> bool:
        """Whether a stored tally is whole, and its pairs and its games give the same score."""
        tally = cls(**stored)
        result = tally.result()
        same_score = np.dot(tally.pairs, range(5)) == result.draws + 2 * result.wins
        return stored.keys() == vars(tally).keys() and 2 * sum(tally.pairs) == result.games and bool(same_score)

    def add(self, later: "Tally") -> None:
        for name in ("pairs", "results", "goals", "forfeits", "moves", "seconds"):
            setattr(self, name, np.add(getattr(self, name), getattr(later, name)).tolist())
        for label, count in later.counts.items():
            self.counts[label] = np.add(self.counts.get(label, 0), count).tolist()
        self.reasons = [old or new for old, new in zip(self.reasons, later.reasons, strict=True)]

    def reversed(self) -> "Tally":
        """From the second agent's side."""
        lists = {name: value[::-1] for name, value in vars(self).items() if name != "counts"}
        return Tally(**lists, counts={label: count[::-1] for label, count in self.counts.items()})

    def result(self) -> MatchResult:
        losses, draws, wins = self.results
        games = losses + draws + wins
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
        )
