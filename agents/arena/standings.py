"""What a tournament tells."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Standing:
    agent: str
    rating: float  # on the Elo scale; the field's mean is 0
    ci95: tuple[float, float]  # of the rating
    score: float  # the mean of its scores against the others
    games: int
    forfeits: int
    forfeit_reason: str | None  # of the first
    ms_a_move: float  # the one figure that the seed does not decide
    adjusted_rating: float | None = None  # from the scores less their luck, if that was asked for
    adjusted_ci95: tuple[float, float] | None = None


@dataclass(frozen=True)
class Pairing:
    """One cell of the score matrix, from the side of `agent`."""

    agent: str
    opponent: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    ci95: tuple[float, float]
    goals_for: float
    goals_against: float
    forfeits: int
    adjusted_score: float | None = None
    adjusted_ci95: tuple[float, float] | None = None


@dataclass(frozen=True)
class TournamentResult:
    env: str
    seed: int
    standings: list[Standing]  # the best first
    pairings: list[Pairing]  # each from both sides, in the order of the standings
    provenance: dict[str, Any] = field(compare=False)

    def matrix(self) -> list[list[Pairing | None]]:
        """Each row's agent against each column's, in the order of the standings."""
        cells = {(pairing.agent, pairing.opponent): pairing for pairing in self.pairings}
        return [[cells.get((row.agent, column.agent)) for column in self.standings] for row in self.standings]
