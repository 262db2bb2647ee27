"""What the server offers, and the matches that it holds. A request picks from the offer and can name nothing else."""

import secrets
import time
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ...agents.base import Agent
from ...agents.loading import built_in_agents, load_agent
from ...envs.core.checks import InputError, keyed, one_of
from ...envs.core.game import Game
from ...envs.games import GAMES, make_game
from ...envs.records import Record
from ..games import games_with
from .controls import controls_for
from .match import MAX_NAME, OpenMatch

MAX_MATCHES = 32
MAX_RECORD_MOVES = 20_000
IDLE_SECONDS = 30 * 60  # after which a match that is on may have to make room

_DEFAULT_NAMES = ("Red", "Blue")
# By default, the first of each that a game has plays, and gives the hints. Every game has `random`.
_OPPONENTS = ("heuristic", "random")
_ADVISERS = ("champion", "solver", "ppo", *_OPPONENTS)


class NoSuchMatch(Exception):
    pass


class Full(Exception):
    pass


def secret_seed() -> int:
    return secrets.randbits(63)


class Lobby:
    """`agents` and `rules` come from the command line. Each goes to the games that it fits."""

    def __init__(
        self,
        agents: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        seeds: Callable[[], int] = secret_seed,
    ) -> None:
        self.games = [name for name in GAMES if name in games_with("page.py")]
        keys = {name: make_game(name).options().keys() for name in self.games}
        rules = keyed("the rules", rules or {}, (), [key for name in self.games for key in keys[name]])
        self._games = {
            name: make_game(name, **{key: rules[key] for key in keys[name] & rules.keys()}) for name in self.games
        }
        self._guests: dict[str, list[str]] = {name: [] for name in self.games}
        for agent in agents:
            self._admit(agent)
        self._seeds = seeds
        self._matches: dict[str, OpenMatch] = {}
        self._used: dict[str, float] = {}

    def menu(self) -> dict[str, Any]:
        games = {}
        for name, game in self._games.items():
            agents, options = self._agents(name), game.options()
            games[name] = {
                "agents": agents,
                "opponent": next(agent for agent in (*self._guests[name], *_OPPONENTS) if agent in agents),
                "adviser": next(adviser for adviser in _ADVISERS if adviser in agents),
                "settings": [asdict(each) | {"value": options[each.key]} for each in controls_for(game).settings],
            }
        first = max(self.games, key=lambda name: len(self._guests[name]))
        return {"games": games, "first": first, "name_length": MAX_NAME}

    def start(self, name: str, rules: Mapping[str, Any], seats: Sequence[tuple[str | None, str]]) -> str:
        """A new match's id. A seat is an agent, or None for a person, and a name, which may be empty."""
        name = one_of("the game", name, self.games)
        keyed("the rules", rules, (), [setting.key for setting in controls_for(self._games[name]).settings])
        game = make_game(self._games[name], **rules)
        agents = [None if agent is None else self._load(agent, game) for agent, _ in seats]
        names = [
            unicodedata.normalize("NFC", given).strip() or (default if agent is None else agent[-MAX_NAME:])
            for (agent, given), default in zip(seats, _DEFAULT_NAMES, strict=True)
        ]
        if names[0] == names[1]:
            names = [f"{names[0][: MAX_NAME - 2]} {number}" for number in (1, 2)]
        return self.keep(OpenMatch(game, self._seeds(), names, agents, self._seeds()))

    def open(self, line: str) -> str:
        """The id under which a record can be stepped through."""
        record = Record.from_json(line)
        if len(record.actions) > MAX_RECORD_MOVES:
            raise InputError(f"the page shows at most {MAX_RECORD_MOVES:,} moves, not {len(record.actions):,}")
        return self.keep(OpenMatch.of_record(record))

    def keep(self, match: OpenMatch) -> str:
        """Hold a match, and give its id. At the limit, one that is over or long idle makes room."""
        now = time.monotonic()
        if len(self._matches) >= MAX_MATCHES:
            on, used, key = min((held.is_on, self._used[key], key) for key, held in self._matches.items())
            if on and now - used < IDLE_SECONDS:
                raise Full(f"{MAX_MATCHES} matches are on, which is the most that the server holds: end one first")
            self.close(key)
        key = secrets.token_urlsafe(12)
        self._matches[key], self._used[key] = match, now
        return key

    def find(self, key: str) -> OpenMatch:
        if key not in self._matches:
            raise NoSuchMatch("the server has no such match: it was closed, or the server has been restarted")
        self._used[key] = time.monotonic()
        return self._matches[key]

    def close(self, key: str) -> None:
        self.find(key)
        del self._matches[key], self._used[key]

    def adviser(self, match: OpenMatch, name: str) -> Agent:
        if name not in match.advisers:
            match.advisers[name] = self._load(name, match.game)
        return match.advisers[name]

    def _agents(self, game: str) -> list[str]:
        return list(dict.fromkeys([*built_in_agents(game), *self._guests[game]]))

    def _load(self, agent: str, game: Game[Any]) -> Agent:
        return load_agent(one_of("the agent", agent, self._agents(game.name)), game)

    def _admit(self, agent: str) -> None:
        refusals = []
        for name, game in self._games.items():
            try:
                load_agent(agent, game)
            except InputError as error:
                refusals.append(str(error))
            else:
                self._guests[name].append(agent)
        if len(refusals) == len(self.games):
            raise InputError("; ".join(dict.fromkeys(refusals)))
