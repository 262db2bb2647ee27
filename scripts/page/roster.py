"""The agents that the server offers. A request picks from these and can name nothing else."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from threading import Lock
from typing import Any, cast
from weakref import WeakSet

import numpy as np

from ...agents.core.agent import Agent, NativeAgent
from ...agents.core.catalog import built_in_agents, catalog_for
from ...agents.core.random_play import random_decisions
from ...agents.external.agent import ExternalAgent, ImportedAgent
from ...agents.external.chat import ChatAgent, foretell_calls
from ...agents.external.timed import TimedAgent, TooSlow
from ...agents.loading import LoadedAgent, as_agent
from ...agents.provenance import change, change_note, source_of
from ...agents.storage.digests import BUILT_IN, Source
from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, one_of
from ...envs.core.game import Game
from ...envs.core.seat import Seat

_TRIAL_SECONDS, _TRIAL_POSITIONS = 2.0, 8
_KEPT_AGENTS = 16


class Roster:
    """The built-in agents, and the `guests` that the command line names, each for those of the `games` that it fits.

    Guests are read when the server starts. An external one plays under the limit of `move_time` seconds a move.
    """

    def __init__(self, games: Mapping[str, Game[Any]], guests: Sequence[str], move_time: float) -> None:
        self.guests: dict[str, dict[str, LoadedAgent]] = {name: {} for name in games}  # By game, and then by name.
        self._move_time, self._lock = move_time, Lock()
        self._in_use: dict[tuple[str, str], Agent] = {}  # By name and rules, and the longest unused first.
        self._timed: WeakSet[TimedAgent] = WeakSet()
        for guest in guests:
            for name, agent in _load_where_it_fits(guest, games).items():
                self.guests[name][guest] = agent
                if isinstance(agent, ChatAgent):
                    foretell_calls(guest, f"about {agent.calls_a_match():,} calls for each match of {name}")

    def names(self, game: Game[Any]) -> list[str]:
        """Return the names on offer for a game. The benchmark's frozen copies are left out."""
        suite = catalog_for(game).benchmark
        frozen = {member.name for member in suite.members} if suite else set()
        ours = [name for name in built_in_agents(game) if name not in frozen]
        return list(dict.fromkeys([*ours, *self.guests[game.name]]))

    def agent(self, name: str, game: Game[Any]) -> Agent:
        """Return the agent with this name, or raise an InputError. Matches under the same rules share one."""
        key = one_of("the agent", name, self.names(game)), json.dumps([game.version, game.options()])
        with self._lock:
            agent = self._in_use.pop(key, None) or self._made_for(game, name)
            self._in_use[key] = agent  # It is now the last in the order.
            dropped = self._in_use.pop(next(iter(self._in_use))) if len(self._in_use) > _KEPT_AGENTS else None
        if isinstance(dropped, TimedAgent):
            dropped.close()
        return agent

    def source(self, name: str, game: Game[Any]) -> Source:
        """Return what the agent with this name is made of. The name must be on offer."""
        return source_of(name, self._as_read(name, game))

    def agent_again(self, name: str, game: Game[Any], then: Source | None) -> tuple[Agent, Source | None, str]:
        """Return the agent of a kept match, which was made of `then`, with its source and a note on any change.

        A built-in agent goes on although a release has changed it. If a guest is missing, or is not the one that it
        was, a stand-in takes its place and says so when it is asked for a move.
        """
        if name not in self.names(game):
            advice = f"to go on with this match, start the server with its agent: bordsport play {name}"
            return _Absent(game, advice), then, ""
        now = self.source(name, game)
        cause = then and change(then, now, self._as_read(name, game))
        if then and cause and not then.kind == now.kind == BUILT_IN:
            advice = 'Start the server with that one, or begin a new match here with "Set up from here"'
            refusal = f"{name} is not the agent that began this match, because {cause}"
            return _Absent(game, f"{refusal}. {advice}"), then, ""
        return self.agent(name, game), now, change_note(name, cause) if cause else ""

    def shut(self) -> None:
        """End the guests' processes, even in the middle of a move."""
        for agent in list(self._timed):
            agent.stop()

    def _as_read(self, name: str, game: Game[Any]) -> LoadedAgent:
        """Return a guest as it was read at the start, or else the built-in agent."""
        return self.guests[game.name].get(name) or cast(NativeAgent, self.agent(name, game))

    def _made_for(self, game: Game[Any], name: str) -> Agent:
        guest = self.guests[game.name].get(name)
        agent = as_agent(name, game) if guest is None else _under_other_rules(guest, name, game)
        if not isinstance(agent, ExternalAgent):
            return agent
        self._timed.add(timed := TimedAgent(agent, self._move_time))
        return timed


class _Absent(NativeAgent):
    """Stands in for the agent of a kept match if this server lacks it, so that the match can still be looked at."""

    def __init__(self, game: Game[Any], reason: str) -> None:
        super().__init__(game)
        self._reason = reason

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Raise an InputError that says why the match's own agent cannot play."""
        raise InputError(self._reason)


def _under_other_rules(guest: LoadedAgent, name: str, game: Game[Any]) -> LoadedAgent:
    """Return the guest as it was read at the start, made for this game's rules."""
    if guest.game.options() == game.options():
        return guest
    if isinstance(guest, ImportedAgent):
        return guest.for_game(game)
    agent = as_agent(name, game, try_out=False)
    if source_of(name, as_agent(name, guest.game, try_out=False)) != source_of(name, guest):
        raise InputError(f"{name} has changed since the server started: start it again to play under other rules")
    return agent


def _load_where_it_fits(guest: str, games: Mapping[str, Game[Any]]) -> dict[str, LoadedAgent]:
    """Load a guest for each game that it can play, by the game's name. If it loads for none, raise an InputError.

    Code does not say which game it is for, so it is tried in each. If it fails in all, its matches will tell why.
    """
    loaded, refusals = {}, []
    for name, game in games.items():
        try:
            loaded[name] = as_agent(guest, game, try_out=False)
        except InputError as error:
            refusals.append(str(error))
    if not loaded:
        raise InputError("; ".join(dict.fromkeys(refusals)))
    return {name: agent for name, agent in loaded.items() if len(loaded) == 1 or not _fails(agent)} or loaded


def _fails(agent: Agent) -> bool:
    """Tell whether the agent forfeits within its first few decisions. To be slow is not to fail."""
    if not isinstance(agent, ExternalAgent):
        return False
    positions = random_decisions(agent.game, as_seeds(0))
    with closing(TimedAgent(agent, _TRIAL_SECONDS, warms_up=False)) as timed:
        seat = Seat(timed)
        for row in range(min(_TRIAL_POSITIONS, len(positions))):
            one = positions.take(np.array([row]))
            if forfeits := seat.decide(one.observe(), one.mask, one.keys(), np.zeros(1, np.intp)).forfeits:
                return not isinstance(forfeits[0], TooSlow)
    return False
