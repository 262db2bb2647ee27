"""One batch of a pairing as a task for a worker, and what is done when an agent takes its worker down."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import series
from ...envs.core.game import Game
from ...envs.core.seat import Memory
from ..core.agent import Agent
from ..external.agent import ExternalAgent
from ..external.timed import TimedAgent
from .play import luck_of, play_pairs, records_of
from .tally import Tally
from .workers import Spread, WorkerLost


@dataclass(frozen=True)
class Batch:
    """All that a worker needs to play some of a pairing's matches."""

    game: Game[Any]
    agents: tuple[Agent, ...]  # The first agent and the second.
    names: tuple[str, str]
    seed: int
    pairing: int  # The pairing's number in the plan.
    cut: range  # The numbers of the seeds in the pairing's series. Each is played from both seats.
    keep_records: bool
    adjust_luck: bool
    swapped: Game[Any] | None  # the game with its teams exchanged, if each agent keeps its team in both seats


class Played(NamedTuple):
    """What a worker sends back of a batch."""

    pairing: int
    cut: range
    tally: Tally
    records: bytes | None  # JSON Lines, compressed by zlib.


def play_batches(spread: Spread, batches: Iterable[Batch]) -> Iterator[Played]:
    """Play batches, and yield each as it ends. If a worker is lost, those that were in play are tried one at a time."""
    waiting, in_play = iter(batches), dict[tuple[int, range], Batch]()

    def tasks() -> Iterator[tuple[Batch]]:
        for batch in waiting:
            in_play[batch.pairing, batch.cut] = batch
            yield (batch,)

    while True:
        try:
            for played in spread(_play, tasks()):
                del in_play[played.pairing, played.cut]
                yield played
            return
        except WorkerLost as loss:
            if not loss.replaced:
                raise
        while in_play:
            yield _play_alone(spread, in_play.pop(next(iter(in_play))))


def _play(batch: Batch) -> Played:
    # The ratings' bootstrap takes the pairings to be independent, so each has 2⁴⁰ places in the series to itself.
    seeds = series(batch.seed, np.arange(batch.cut.start, batch.cut.stop) + batch.pairing * 2**40)
    with ExitStack() as stack:
        first, second = batch.agents
        for agent in first, second:
            if isinstance(agent, TimedAgent):
                stack.callback(agent.close)
                agent.start()
        outcomes = play_pairs(batch.game, first, second, seeds, batch.keep_records or batch.adjust_luck, batch.swapped)
    games = batch.game, batch.swapped or batch.game
    luck = luck_of(games, seeds, outcomes) if batch.adjust_luck else None
    lines = (f"{record.to_json()}\n" for record in records_of(games, batch.names, seeds, outcomes))
    records = zlib.compress("".join(lines).encode(), 1) if batch.keep_records else None
    return Played(batch.pairing, batch.cut, Tally.of(outcomes, luck), records)


def _play_alone(spread: Spread, batch: Batch) -> Played:
    """Play one batch. If the worker is lost again, an external agent that was deciding forfeits the whole batch."""
    with TemporaryDirectory() as folder:
        marks = [Path(folder, str(side)) for side in range(2)]
        watched = (
            _Watched(agent, mark) if isinstance(agent, ExternalAgent) else agent
            for agent, mark in zip(batch.agents, marks, strict=True)
        )
        try:
            played: list[Played] = list(spread(_play, [(replace(batch, agents=tuple(watched)),)]))
            return played[0]
        except WorkerLost:
            if not any(to_blame := [mark.exists() for mark in marks]):
                raise
    gone = _Gone(batch.game)
    agents = tuple(gone if blamed else agent for agent, blamed in zip(batch.agents, to_blame, strict=True))
    return _play_alone(spread, replace(batch, agents=agents))


class _Watched(Agent):
    """The file `mark` exists while the agent decides, and so outlasts a process that the agent ends."""

    def __init__(self, agent: Agent, mark: Path) -> None:
        super().__init__(agent.game)
        self.capabilities, self._agent, self._mark = agent.capabilities, agent, mark

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        return self.choose_with((), observations, masks, keys)

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        self._mark.touch()
        try:
            return self._agent.choose_with(memories, observations, masks, keys)
        finally:
            self._mark.unlink()


class _Gone(Agent):
    """Stands in for an agent that has ended its worker."""

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        raise ChildProcessError("it ended its worker process, and forfeits all games of that batch")
