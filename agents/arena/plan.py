"""Who plays whom, and how a round robin is cut into batches.

Where the cuts fall depends on the plan and on earlier results alone, so the workers cannot affect what is played.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, whole_number
from ...envs.core.game import Game
from ..base import Agent
from ..loading import as_agent
from ..sources import Source, given_name, provenance, source_of
from .intervals import PAIR_SCORES, score_interval
from .tally import Tally

MAX_GAMES = 10**9
FINEST_PRECISION = 0.0001
FEWEST_PAIRS, MOST_PAIRS = 10, 1024  # in a batch, unless its size is given
BATCHES_A_SERIES = 10
PILOT_PAIRS = 50  # played before the first look at an interval


class Entrant(NamedTuple):
    name: str  # to show
    given: str  # the name or path that it was loaded by
    agent: Agent
    source: Source


def enter(given: Any, game: Game[Any], seed: int, name: str | None = None) -> Entrant:
    agent, text = as_agent(given, game, seed), given_name(given)
    return Entrant(text if name is None else name, text, agent, source_of(given, agent))


def pair_count(games: int, name: str = "games") -> int:
    if whole_number(name, games, 2, MAX_GAMES) % 2:
        raise InputError(f"{name} must be even, as each seed is played from both seats, not {games}")
    return int(games) // 2


def pairings(count: int) -> list[tuple[int, int]]:
    """Who meets whom. One more agent adds pairings at the end only, so the others keep their numbers and seeds."""
    return [(first, second) for second in range(count) for first in range(second)]


def pairs_wanted(pairs: Sequence[int], precision: float) -> int:
    """How many pairs to have played by the next look, given how many had each score so far."""
    played = sum(pairs)
    if not played:
        return PILOT_PAIRS
    shares, wanted = np.divide(pairs, played), played
    score = shares @ PAIR_SCORES
    # Steps of a twentieth keep the looks few. An early variance is rough, so look again at four times the pairs.
    while wanted < 4 * played and np.abs(score_interval(shares * wanted) - score).max() > precision:
        wanted = ceil(1.05 * wanted)
    return wanted


@dataclass(frozen=True)
class Plan:
    """All that decides the results. Exactly one of `games` and `precision` is given."""

    command: str
    game: Game[Any]
    entrants: Sequence[Entrant]
    seed: int
    games: int | None
    precision: float | None
    batch: int | None
    notes: Sequence[str] = ()  # of what changed between its start and a resume

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0, MAX_SEED)
        if self.batch is not None and pair_count(self.batch, "batch") > 8 * MOST_PAIRS:
            raise InputError(f"batch may be at most {16 * MOST_PAIRS:,} games, not {self.batch:,}")
        if self.precision is None:
            pair_count(self.games)  # type: ignore[arg-type]
        elif self.games is not None:
            raise InputError("give games or precision, not both")
        elif not isinstance(self.precision, Real) or not FINEST_PRECISION <= self.precision <= 0.5:
            raise InputError(f"precision must be a number from {FINEST_PRECISION} to 0.5, not {self.precision!r}")

    def to_data(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "env": self.game.version,
            "options": self.game.options(),
            "agents": [entrant.name for entrant in self.entrants],
            **{f"agent {number}'s source": entrant.given for number, entrant in enumerate(self.entrants, 1)},
            "seed": int(self.seed),
            "games": self.games and int(self.games),
            "precision": self.precision and float(self.precision),
            "batch": self.batch and int(self.batch),
        }

    def provenance(self) -> dict[str, Any]:
        return provenance(((entrant.name, entrant.source) for entrant in self.entrants), self.notes)

    def target(self, tally: Tally) -> int:
        return pairs_wanted(tally.pairs, self.precision) if self.precision else int(self.games or 0) // 2

    def cuts(self, start: int, stop: int) -> Iterator[range]:
        usual = min(max(ceil(stop / BATCHES_A_SERIES), FEWEST_PAIRS), MOST_PAIRS)
        size = int(self.batch) // 2 if self.batch else usual
        return (range(first, min(first + size, stop)) for first in range(start, stop, size))
