"""A round robin cut into batches, which are played by any workers in any order and stored as they arrive.

Where the cuts fall depends on the plan and on earlier results alone, so the workers cannot affect what is played.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from math import ceil
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.chance import MAX_SEED, series
from ...envs.core.checks import InputError, whole_number
from ...envs.core.game import Game
from ..base import Agent
from ..foreign import Imported
from ..loading import as_agent
from ..storage import replacing
from .intervals import PAIR_SCORES, score_interval
from .ledger import Ledger, open_ledger
from .play import play_pairs, records_of
from .tally import Tally
from .workers import workers

MAX_GAMES = 10**9
FINEST_PRECISION = 0.0001
FEWEST_PAIRS, MOST_PAIRS = 10, 1024  # in a batch, unless its size is given
BATCHES_A_SERIES = 10
PILOT_PAIRS = 50  # played before the first look at an interval


class Entrant(NamedTuple):
    name: str
    agent: Agent
    fingerprint: str  # of where it came from, so that a resumed series cannot mix two versions of it


def enter(given: Any, game: Game[Any], seed: int, name: str | None = None) -> Entrant:
    agent = as_agent(given, game, seed)
    named = isinstance(given, str | PathLike)
    source = fspath(given) if named else getattr(given, "__name__", type(given).__name__)
    files = sorted(Path(source).glob("*.safetensors")) if named else []
    if isinstance(agent, Imported) and agent.file and agent.file.is_file():
        files = [agent.file]
    digest = sha256(b"".join(sha256(file.read_bytes()).digest() for file in files)).hexdigest()[:12]
    return Entrant(source if name is None else name, agent, f"{digest} {source}" if files else source)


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
            **{f"agent {number}'s source": entrant.fingerprint for number, entrant in enumerate(self.entrants, 1)},
            "seed": int(self.seed),
            "games": self.games and int(self.games),
            "precision": self.precision and float(self.precision),
            "batch": self.batch and int(self.batch),
        }

    def target(self, tally: Tally) -> int:
        return pairs_wanted(tally.pairs, self.precision) if self.precision else int(self.games or 0) // 2

    def cuts(self, start: int, stop: int) -> Iterator[range]:
        usual = min(max(ceil(stop / BATCHES_A_SERIES), FEWEST_PAIRS), MOST_PAIRS)
        size = int(self.batch) // 2 if self.batch else usual
        return (range(first, min(first + size, stop)) for first in range(start, stop, size))


def play_plan(
    plan: Plan,
    *,
    jobs: int | None,
    ray: bool,
    out: str | PathLike[str] | None,
    resume: bool,
    records: str | PathLike[str] | None,
    progress: Callable[[int], None] | None,
) -> list[Tally]:
    """A tally for each of the `pairings`."""
    sides = [(plan.entrants[first], plan.entrants[second]) for first, second in pairings(len(plan.entrants))]
    tallies, keep, report = [Tally() for _ in sides], records is not None, progress or (lambda _: None)
    if records is not None:
        _check_records_path(Path(records), out, resume)
    with workers(jobs, ray) as spread, open_ledger(out, plan.to_data() | {"records": keep}, resume) as ledger:
        stored = ledger.finished()
        while spans := [
            (number, sum(tally.pairs), plan.target(tally))
            for number, tally in enumerate(tallies)
            if plan.target(tally) > sum(tally.pairs)
        ]:
            if stored:
                report(sum(2 * len(cut) for number, cut in _batches(plan, spans) if (number, cut.start) in stored))
            tasks = (
                (plan.game, *sides[number], plan.seed, number, cut, keep)
                for number, cut in _batches(plan, spans)
                if (number, cut.start) not in stored
            )
            for number, cut, tally, lines in spread(_play_batch, tasks):
                ledger.add(number, cut.start, asdict(tally), lines)
                report(2 * len(cut))
            for span in spans:
                for entry in ledger.entries(*span):
                    tallies[span[0]].add(Tally(**entry))
        if records is not None:
            _write_records(Path(records), ledger)
    return tallies


def _batches(plan: Plan, spans: list[tuple[int, int, int]]) -> Iterator[tuple[int, range]]:
    return ((number, cut) for number, start, stop in spans for cut in plan.cuts(start, stop))


def _play_batch(
    game: Game[Any], first: Entrant, second: Entrant, seed: int, pairing: int, cut: range, keep: bool
) -> tuple[int, range, Tally, bytes | None]:
    # Each pairing has seeds of its own: the ratings' bootstrap takes the pairings to be independent.
    seeds = series(seed, np.arange(cut.start, cut.stop) + (pairing << 40))
    outcomes = play_pairs(game, first.agent, second.agent, seeds, keep)
    lines = (f"{record.to_json()}\n" for record in records_of(game, (first.name, second.name), seeds, outcomes))
    return pairing, cut, Tally.of(outcomes), zlib.compress("".join(lines).encode(), 1) if keep else None


def _check_records_path(path: Path, out: str | PathLike[str] | None, resume: bool) -> None:
    inside = out is not None and path.resolve().parent == Path(out).resolve()
    if inside and path.suffix != ".jsonl":
        raise InputError(f"among the results, the records' file must end in .jsonl, unlike {path}")
    if not inside and not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write the records in")
    if path.exists() and not (resume and inside):
        raise InputError(f"{path} exists: name a new file for the records")


def _write_records(path: Path, ledger: Ledger) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(map(zlib.decompress, ledger.records()))
