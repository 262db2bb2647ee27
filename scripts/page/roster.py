"""The agents that the server offers. A request picks from these and can name nothing else."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from threading import Lock
from typing import Any

from ...agents.arena.timed import Timed
from ...agents.core.agent import Agent
from ...agents.core.catalog import catalog_for
from ...agents.core.random_play import random_decisions
from ...agents.external.agent import ExternalAgent
from ...agents.external.function import untried
from ...agents.forfeits import decide
from ...agents.loading import built_in, built_in_agents, load_agent
from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, one_of
from ...envs.core.game import Game

_TRIAL_SECONDS, _TRIAL_POSITIONS = 2.0, 8
_KEPT_AGENTS = 16


class Roster:
    """`guests` are named on the command line. Each goes to the `games` that it fits."""

    def __init__(self, games: Mapping[str, Game[Any]], guests: Sequence[str], move_time: float) -> None:
        self.guests: dict[str, list[str]] = {name: [] for name in games}
        self._move_time, self._lock = move_time, Lock()
        self._loaded: dict[tuple[str, str], Agent] = {}
        self._running: list[_Guest] = []
        for guest in guests:
            for name in _games_of(guest, games):
                self.guests[name].append(guest)

    def names(self, game: Game[Any]) -> list[str]:
        """Without the benchmark's frozen copies."""
        suite = catalog_for(game).benchmark
        frozen = {member.name for member in suite.members} if suite else set()
        ours = [name for name in built_in_agents(game) if name not in frozen]
        return list(dict.fromkeys([*ours, *self.guests[game.name]]))

    def load(self, name: str, game: Game[Any]) -> Agent:
        """Matches under the same rules share an agent, and so its process."""
        key = one_of("the agent", name, self.names(game)), json.dumps([game.version, game.options()])
        with self._lock:
            self._loaded[key] = agent = self._loaded.pop(key, None) or self._new(name, game)
            if len(self._loaded) > _KEPT_AGENTS and isinstance(
                old := self._loaded.pop(next(iter(self._loaded))), _Guest
            ):
                old.rest()
        return agent

    def load_if_offered(self, name: str, game: Game[Any]) -> Agent:
        return self.load(name, game) if name in self.names(game) else _Absent(game, name)

    def shut(self) -> None:
        """End the guests' processes, even in the middle of a move."""
        for guest in self._running:
            guest.end()

    def _new(self, name: str, game: Game[Any]) -> Agent:
        if name not in self.guests[game.name]:
            return built_in(name, game, 0)
        with untried():
            agent = load_agent(name, game)
        if not isinstance(agent, ExternalAgent):
            return agent
        self._running.append(_Guest(agent, self._move_time))
        return self._running[-1]


class _Guest(Timed):
    """For requests that come in several threads."""

    def __init__(self, agent: ExternalAgent, seconds: float) -> None:
        super().__init__(agent, seconds)
        self._turn = Lock()

    def _ask(self, *question: Any) -> Any:
        with self._turn:
            return super()._ask(*question)

    def rest(self) -> None:
        """Free its process, unless it is in use."""
        if self._turn.acquire(blocking=False):
            self.close()
            self._turn.release()


class _Absent(Agent):
    def __init__(self, game: Game[Any], name: str) -> None:
        super().__init__(game)
        self._name = name

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        raise InputError(f"to go on with this match, start the server with its agent: bordsport play {self._name}")


def _games_of(guest: str, games: Mapping[str, Game[Any]]) -> list[str]:
    """Code does not say which game it is for, so it is tried. If it fails in all, its matches will tell why."""
    loaded, refusals = {}, []
    for name, game in games.items():
        try:
            with untried():
                loaded[name] = load_agent(guest, game)
        except InputError as error:
            refusals.append(str(error))
    if not loaded:
        raise InputError("; ".join(dict.fromkeys(refusals)))
    return [name for name, agent in loaded.items() if len(loaded) == 1 or not _fails(agent)] or list(loaded)


def _fails(agent: Agent) -> bool:
    """Within its first few decisions. To be slow is not to fail."""
    if not isinstance(agent, ExternalAgent):
        return False
    positions = random_decisions(agent.game, as_seeds(0))
    with closing(Timed(agent, _TRIAL_SECONDS, warms_up=False)) as timed:
        for rows in ([row] for row in range(min(_TRIAL_POSITIONS, len(positions)))):
            if faults := decide(timed, positions.observe()[rows], positions.mask[rows], positions.keys()[rows])[1]:
                return faults[0] != timed.too_slow()
    return False
