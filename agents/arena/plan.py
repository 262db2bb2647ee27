"""The plan of a match, a tournament or a rating: who plays whom, for how long, and in which batches.

A pairing is two agents that meet. They play pairs of matches, where a pair is one seed played from both seats. Where
the batches are cut depends on the plan and on earlier results alone, so the workers cannot affect what is played.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, flag, whole_number
from ...envs.core.game import Game
from ..core.luck import luck_class
from ..core.names import display_name
from ..external.timed import checked_move_time
from ..loading import LoadedAgent, as_agent
from ..provenance import provenance, source_of
from ..storage.digests import Source
from .statistics import PAIR_SCORES, score_interval
from .tally import Tally

MAX_AGENTS, MAX_GAMES = 50, 10**9
FINEST_PRECISION = 0.0001
FEWEST_PAIRS, MOST_PAIRS = 10, 1024  # The bounds of a batch in pairs, unless the user gives its size.
MAX_BATCH = 16_384  # The user may ask for up to this many games in a batch.
BATCHES_A_SERIES = 10  # Within those bounds, a pairing is cut into this many.
PILOT_PAIRS = 50  # This many are played before the first look at an interval.


class Entrant(NamedTuple):
    """An agent that takes part in a match, a tournament or a rating."""

    name: str  # The name that results show.
    given: str  # The name or path that it was loaded by.
    agent: LoadedAgent
    source: Source


def enter(given: Any, game: Game[Any], seed: int, move_time: float | None = None) -> Entrant:
    """Load an agent. Under a time limit, an external one is not called here, as it might hang."""
    if isinstance(given, Entrant):  # A sweep has loaded it already.
        return given
    agent, name = as_agent(given, game, seed, try_out=not checked_move_time(move_time)), display_name(given)
    return Entrant(name, name, agent, source_of(given, agent))


def enter_all(agents: Iterable[Any], game: Game[Any], seed: int, move_time: float | None) -> list[Entrant]:
    """Load a list of agents, or a mapping to them from the names to show. Names that repeat are numbered."""
    entrants: dict[str, Entrant] = {}
    for key in agents:
        entrant = enter(agents[key] if isinstance(agents, Mapping) else key, game, seed, move_time)
        stem = str(key) if isinstance(agents, Mapping) else entrant.name
        names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name not in entrants)
        entrants[name] = entrant._replace(name=name)
    return list(entrants.values())


def pair_count(games: int, name: str = "games") -> int:
    """Return the pairs in so many games. An odd or bad number is an InputError that calls the option `name`."""
    if whole_number(name, games, 2, MAX_GAMES) % 2:
        raise InputError(f"{name} must be even, as each seed is played from both seats, not {games}")
    return int(games) // 2


def pairings(agents: int) -> list[tuple[int, int]]:
    """Return the pairings of a round robin. One more agent adds some at the end, so the others keep their seeds."""
    return [(first, second) for second in range(agents) for first in range(second)]


def pairs_wanted(pairs: Sequence[int], precision: float) -> int:
    """Return how many pairs to have played by the next look, for an interval of ± `precision` in the end.

    `pairs` counts the pairs so far that had each of the five `PAIR_SCORES`.
    """
    played = sum(pairs)
    if not played:
        return PILOT_PAIRS
    shares, wanted = np.divide(pairs, played), played
    score = shares @ PAIR_SCORES
    # Steps of a twentieth keep the looks few. An early variance is rough, so look again at four times the pairs.
    while wanted < 4 * played and np.abs(score_interval(shares * wanted) - score).max() > precision:
        wanted = ceil(1.05 * wanted)
    return wanted


def _adjusted_pairs_wanted(tally: Tally, precision: float) -> int:
    """Do as `pairs_wanted` does for the score with luck taken out, whose margin falls as the root of the pairs."""
    played, times = sum(tally.pairs), (tally.adjusted_margin() / precision) ** 2
    return played if times <= 1 else ceil(min(max(times, 1.05), 4) * played)


@dataclass(frozen=True)
class Plan:
    """All that decides the results. Exactly one of `games` and `precision` is given."""

    command: str  # "match", "tournament" or "rate".
    game: Game[Any]
    entrants: Sequence[Entrant]
    seed: int
    games: int | None  # The games of each pairing.
    precision: float | None  # Each pairing plays on until its score is known to within this.
    batch: int | None  # The games in a batch, if the user has chosen that.
    adjust_luck: bool = False
    move_time: float | None = None  # The seconds that an external agent has for a move.
    notes: Sequence[str] = ()  # These tell what changed between its start and a resume.
    own_teams: bool = False  # Each agent keeps its team in both seats, where otherwise the teams keep their seats.

    def __post_init__(self) -> None:
        """Raise an InputError for an option that is out of its range."""
        whole_number("seed", self.seed, 0, MAX_SEED)
        flag("own_teams", self.own_teams)
        if flag("adjust_luck", self.adjust_luck):
            luck_class(self.game)  # This refuses a game whose luck cannot be measured.
        if self.batch is not None and 2 * pair_count(self.batch, "batch") > MAX_BATCH:
            raise InputError(f"batch may be at most {MAX_BATCH:,} games, not {self.batch:,}")
        if self.precision is None:
            pair_count(self.games)  # type: ignore[arg-type]
        elif self.games is not None:
            raise InputError("give games or precision, not both")
        elif not isinstance(self.precision, Real) or not FINEST_PRECISION <= self.precision <= 0.5:
            raise InputError(f"precision must be a number from {FINEST_PRECISION} to 0.5, not {self.precision!r}")

    def to_data(self) -> dict[str, Any]:
        """Return the plan as it is stored, in JSON-ready form."""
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
            **({"adjust_luck": True} if self.adjust_luck else {}),
            **({"move_time": float(self.move_time)} if self.move_time else {}),
            **({"own_teams": True} if self.own_teams else {}),
        }

    def provenance(self) -> dict[str, Any]:
        """Return what the result says of its making."""
        return provenance(((entrant.name, entrant.source) for entrant in self.entrants), self.notes)

    def meetings(self) -> list[tuple[int, int]]:
        """Return the pairings, each as two places in `entrants`. A pairing's number is its place in this list."""
        return pairings(len(self.entrants))

    def affected_by(self, entrant: int) -> list[int]:
        """Return the numbers of the pairings whose results would differ if this entrant played otherwise."""
        return [meeting for meeting, sides in enumerate(self.meetings()) if entrant in sides]

    def games_of(self, entrant: int) -> int:
        """Return how many games an entrant plays in all. Under a precision, that is about the most that it may take."""
        each = self.games or max(2 * PILOT_PAIRS, round(float(self.precision or 1) ** -2))
        return each * sum(entrant in sides for sides in self.meetings())

    def targets(self, tallies: Sequence[Tally]) -> list[int]:
        """Return for each pairing the pairs to have played by the next look, given its tally so far."""
        if not self.precision:
            return [int(self.games or 0) // 2] * len(tallies)
        wanted = [pairs_wanted(tally.pairs, self.precision) for tally in tallies]
        return [
            min(plain, _adjusted_pairs_wanted(tally, self.precision)) if any(tally.adjusted) else plain
            for plain, tally in zip(wanted, tallies, strict=True)
        ]

    def usual_batch(self, meeting: int, pairs: int) -> int:
        """Return the pairs in a batch, for a pairing that is to reach so many, if the user has not chosen."""
        return min(max(ceil(pairs / BATCHES_A_SERIES), FEWEST_PAIRS), MOST_PAIRS)

    def cuts(self, meeting: int, start: int, stop: int) -> Iterator[range]:
        """Cut a pairing's pairs with the numbers from `start` up to `stop` into batches."""
        size = int(self.batch) // 2 if self.batch else self.usual_batch(meeting, stop)
        return (range(first, min(first + size, stop)) for first in range(start, stop, size))
