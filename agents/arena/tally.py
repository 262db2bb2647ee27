"""The running sums of a series of matches between two agents, and the result that is reported from them.

The sums do not grow in size with the number of matches. A pair is the two matches of one seed, with the agents
changing seats. An adjusted score is a score less the luck of the cards or dice. A seat score is the score of
player 0, whichever agent sat there.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from ...envs.core.arrays import Array
from .play import Outcomes
from .statistics import PAIR_SCORES, Interval, adjusted_error, bounded, score_interval, student_quantile

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class MatchResult:
    """The result of a series, from the first agent's side. Goals and statistics are averages for one match."""

    games: int  # the number of games played
    wins: int  # the games that it won
    draws: int  # the games that were drawn
    losses: int  # the games that it lost
    score: float  # its mean result, where a win is 1 and a draw is 0.5
    ci95: Interval  # the 95% interval of `score`
    goals_for: float  # the mean goals that it scored in a game
    goals_against: float  # the mean goals that it conceded in a game
    forfeits: tuple[int, int]  # the games that the first agent forfeited, and those that the second did
    statistics: dict[str, tuple[float, float]]  # the game's own counts, such as shots, for each of the two
    forfeit_reasons: tuple[str | None, str | None] = (None, None)  # why each of the two first forfeited
    provenance: dict[str, Any] | None = field(default=None, compare=False)  # what made it, if `match` did
    adjusted_score: float | None = None  # the score less its luck, or None unless that was asked for
    adjusted_ci95: Interval | None = None  # the 95% interval of `adjusted_score`
    seat_score: float | None = None  # player_0's score, whichever agent sat there; None if resumed from 0.2.0 or before
    seat_ci95: Interval | None = None  # the 95% interval of `seat_score`
    usage: tuple[dict[str, int], dict[str, int]] = ({}, {})  # each agent's totals, such as a language model's calls


@dataclass
class Tally:
    """Sums that can be stored as JSON. A list of two has the first agent's sum and then the second's."""

    pairs: list[int] = field(default_factory=lambda: [0] * 5)  # how many pairs had each of PAIR_SCORES
    results: list[int] = field(default_factory=lambda: [0] * 3)  # the first agent's losses, draws and wins
    goals: list[int] = field(default_factory=lambda: [0, 0])
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    moves: list[int] = field(default_factory=lambda: [0, 0])
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])  # spent on those moves
    counts: dict[str, list[int]] = field(default_factory=dict)  # the game's statistics, by label
    reasons: list[str | None] = field(default_factory=lambda: [None, None])  # for the first forfeit
    adjusted: list[float] = field(default_factory=lambda: [0.0, 0.0])  # the pairs' adjusted scores, or zeros
    adjusted_squares: list[float] = field(default_factory=lambda: [0.0, 0.0])
    seat_pairs: list[int] = field(default_factory=lambda: [0] * 5)  # as `pairs`, by seat score; zeros in 0.1 and 0.2
    usage: list[dict[str, int]] = field(default_factory=lambda: [{}, {}])  # what a metered agent has used, by name

    @classmethod
    def of(cls, outcomes: Outcomes, luck: Array | None = None) -> Self:
        """Sum up P pairs. `luck` [P, 2] is player 0's luck in each match, if it was measured."""
        results, adjusted = outcomes.results.reshape(-1), np.zeros((2, 0))
        if luck is not None:
            own_luck = luck * [1, -1]  # the first agent is player 1 in a pair's second match
            own = ((outcomes.results + 1) / 2 - own_luck).mean(axis=1)
            adjusted = np.array([own, 1 - own])
        # For each agent, the numbers of the matches that it forfeited.
        forfeited = [np.flatnonzero(outcomes.forfeited.reshape(-1) & (results == loss)) for loss in (-1, 1)]
        return cls(
            pairs=np.bincount(outcomes.results.sum(axis=1) + 2, minlength=5).tolist(),
            results=np.bincount(results + 1, minlength=3).tolist(),
            goals=outcomes.goals.sum(axis=(0, 1)).tolist(),
            forfeits=[len(numbers) for numbers in forfeited],
            moves=outcomes.moves.tolist(),
            seconds=outcomes.seconds.tolist(),
            counts={label: count.tolist() for label, count in outcomes.counts.items()},
            reasons=[outcomes.reasons[int(numbers[0])] if len(numbers) else None for numbers in forfeited],
            adjusted=adjusted.sum(axis=1).tolist(),
            adjusted_squares=np.square(adjusted).sum(axis=1).tolist(),
            seat_pairs=np.bincount(outcomes.results @ [1, -1] + 2, minlength=5).tolist(),
            usage=outcomes.usage,
        )

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> Self:
        """Add up tallies, in the order given, into a new one."""
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    def add(self, later: "Tally") -> None:
        """Add the sums of later matches to this tally."""
        for name in vars(self).keys() - {"counts", "reasons", "usage"}:
            setattr(self, name, np.add(getattr(self, name), getattr(later, name)).tolist())
        for label, count in later.counts.items():
            self.counts[label] = np.add(self.counts.get(label, 0), count).tolist()
        for total, more in zip(self.usage, later.usage, strict=True):
            total.update({name: total.get(name, 0) + count for name, count in more.items()})
        self.reasons = [old or new for old, new in zip(self.reasons, later.reasons, strict=True)]

    def reversed(self) -> "Tally":
        """Return the same tally from the second agent's side."""
        lists = {name: value[::-1] for name, value in vars(self).items() if name not in ("counts", "seat_pairs")}
        counts = {label: count[::-1] for label, count in self.counts.items()}
        return Tally(**lists, counts=counts, seat_pairs=self.seat_pairs)

    def ms_a_move(self) -> float:
        """Return the milliseconds that the first agent took for a move, on average."""
        return 1000 * self.seconds[0] / max(self.moves[0], 1)

    def adjusted_moments(self) -> tuple[float, float]:
        """Return the mean of the pairs' adjusted scores, and the sum of their squared deviations from it."""
        mean = self.adjusted[0] / sum(self.pairs)
        return mean, max(self.adjusted_squares[0] - mean * self.adjusted[0], 0.0)

    def adjusted_margin(self) -> float:
        """Return how far Student's 95% interval reaches on each side of the mean adjusted score."""
        count, (_, squares) = sum(self.pairs), self.adjusted_moments()
        return student_quantile(max(count - 1, 1)) * adjusted_error(squares, count)

    def by_seat(self) -> tuple[float | None, Interval | None]:
        """Return the seat score and its interval, or None for both unless it was counted in every pair."""
        if sum(self.seat_pairs) != sum(self.pairs):
            return None, None
        return float(self.seat_pairs @ PAIR_SCORES / sum(self.pairs)), score_interval(np.array(self.seat_pairs))

    def result(self) -> MatchResult:
        """Report the series, which must have at least one pair."""
        losses, draws, wins = self.results
        games, adjusted_score, adjusted_ci95 = losses + draws + wins, None, None
        if any(self.adjusted):
            adjusted_score, adjusted_ci95 = bounded(self.adjusted_moments()[0], self.adjusted_margin())
        seat_score, seat_ci95 = self.by_seat()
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
            adjusted_score=adjusted_score,
            adjusted_ci95=adjusted_ci95,
            seat_score=seat_score,
            seat_ci95=seat_ci95,
            usage=(self.usage[0], self.usage[1]),
        )

    def report(self, kind: type[_Row], **given: Any) -> _Row:
        """Make a row for a table of results. The dataclass `kind` takes from `result` the fields that are not given.

        Its `forfeits` are the first agent's alone.
        """
        figures = vars(self.result()) | {"forfeits": self.forfeits[0]} | given
        return kind(**{name: figures[name] for name in kind.__annotations__})
