"""What the server offers, and its matches. All are on the shelf, and the latest are open in memory too."""

import secrets
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...agents.core.agent import Agent
from ...agents.core.catalog import LEVELS
from ...agents.external.timed import MAX_SECONDS
from ...envs.core.checks import InputError, keyed, one_of
from ...envs.games import GAMES, make_game
from ...envs.records import Record
from ..games import games_with
from .commentary import MAX_NAME
from .controls import controls_for
from .match import OpenMatch
from .roster import Roster
from .shelf import NoSuchMatch, Shelf, Stored

MAX_OPEN, MAX_KEPT = 32, 1000
MAX_RECORD_MOVES = 20_000

_DEFAULT_NAMES = ("Red", "Blue")
# By default, the first of each that a game has plays, and gives the hints. Every game has `random`.
_OPPONENTS = ("heuristic", "random")
_ADVISERS = ("champion", "solver", "ppo", *_OPPONENTS)


class Full(Exception):
    pass


def secret_seed() -> int:
    return secrets.randbits(63)


class Lobby:
    """`agents` and `rules` come from the command line. Each goes to the games that it fits."""

    def __init__(
        self,
        folder: Path,
        agents: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        move_time: float = MAX_SECONDS,
        seeds: Callable[[], int] = secret_seed,
    ) -> None:
        self.games = [name for name in GAMES if name in games_with("page.py")]
        keys = {name: make_game(name).options().keys() for name in self.games}
        rules = keyed("the rules", rules or {}, (), [key for name in self.games for key in keys[name]])
        self._games = {
            name: make_game(name, **{key: rules[key] for key in keys[name] & rules.keys()}) for name in self.games
        }
        self._roster, self._shelf, self._seeds = Roster(self._games, agents, move_time), Shelf(folder), seeds
        self._open: dict[str, tuple[OpenMatch, int | None]] = {}  # with when its file last changed; the oldest first
        self._given, self._is_shut = set(rules), False

    def menu(self) -> dict[str, Any]:
        games, guests = {}, self._roster.guests
        for name, game in self._games.items():
            agents, options, controls = self._roster.names(game), game.options(), controls_for(game)
            quick = {key: value for key, value in controls.quick_rules.items() if key not in self._given}
            games[name] = {
                "agents": agents,
                "opponent": next(agent for agent in (*guests[name], *_OPPONENTS) if agent in agents),
                "adviser": next(adviser for adviser in _ADVISERS if adviser in agents),
                "settings": [asdict(each) | {"value": options[each.key]} for each in controls.settings],
                "quick": quick if f"level-{LEVELS}" in agents else None,
            }
        first, kept = max(self.games, key=lambda name: len(guests[name])), map(self._listed, self._shelf.keys())
        return {"games": games, "first": first, "name_length": MAX_NAME, "levels": LEVELS, "matches": list(kept)}

    def start(self, name: str, rules: Mapping[str, Any], seats: Sequence[tuple[str | None, str]]) -> str:
        """A new match's id. A seat is an agent, or None for a person, and a name, which may be empty."""
        name = one_of("the game", name, self.games)
        keyed("the rules", rules, (), [setting.key for setting in controls_for(self._games[name]).settings])
        game = make_game(self._games[name], **rules)
        agents = [None if agent is None else self._roster.agent(agent, game) for agent, _ in seats]
        names = [
            unicodedata.normalize("NFC", given).strip() or (default if agent is None else agent)
            for (agent, given), default in zip(seats, _DEFAULT_NAMES, strict=True)
        ]
        match = OpenMatch(game, self._seeds(), names, agents, self._seeds())
        match.agent_names = seats[0][0], seats[1][0]
        return self.keep(match)

    def open(self, line: str) -> str:
        """The id under which a record can be stepped through. It is the same each time."""
        record = Record.from_json(line)
        if len(record.actions) > MAX_RECORD_MOVES:
            raise InputError(f"the page shows at most {MAX_RECORD_MOVES:,} moves, not {len(record.actions):,}")
        return self.keep(OpenMatch.of_record(record), sha256(record.to_json().encode()).hexdigest()[:16])

    def keep(self, match: OpenMatch, key: str | None = None) -> str:
        """Store a new match, and give its id."""
        if key not in (kept := self._shelf.keys()) and len(kept) >= MAX_KEPT:
            raise Full(f"the server keeps at most {MAX_KEPT:,} matches: delete some on the start screen")
        self.save(key := key or secrets.token_urlsafe(12), match)
        return key

    def save(self, key: str, match: OpenMatch) -> None:
        """After any change. If that fails, the match is as it was last stored."""
        self._open.pop(key, None)
        if not self._is_shut:  # else an agent that was stopped in the middle of a move would have forfeited
            self._shelf.write(key, match.stored())
        self._hold(key, match)

    def find(self, key: str) -> OpenMatch:
        """It is read again if another server has changed its file."""
        match, changed = self._open.pop(key, (None, None))
        if (now := self._shelf.changed(key)) is None:
            raise NoSuchMatch
        self._hold(key, match := match if match and changed == now else self._restored(self._shelf.read(key)))
        return match

    def delete(self, key: str) -> None:
        self._shelf.delete(key)
        self._open.pop(key, None)

    def adviser(self, match: OpenMatch, name: str) -> Agent:
        return self._roster.agent(name, match.game)

    def shut(self) -> None:
        self._is_shut = True
        self._roster.shut()

    def _hold(self, key: str, match: OpenMatch) -> None:
        self._open[key] = match, self._shelf.changed(key)
        if len(self._open) > MAX_OPEN:
            del self._open[next(iter(self._open))]

    def _restored(self, stored: Stored) -> OpenMatch:
        record = Record.from_json(stored.record)
        agents = [None if name is None else self._roster.agent_if_offered(name, record.game) for name in stored.agents]
        match = OpenMatch.of_record(record, agents, stored.agent_seed, goes_on=stored.on)
        match.agent_names, match.taken_back = stored.agents, stored.taken_back
        return match

    def _listed(self, key: str) -> dict[str, Any]:
        try:
            about = self._shelf.read(key).model_dump(include={"title", "standing", "on"})
        except InputError as error:
            about = {"title": "A match that cannot be read", "standing": str(error), "on": False}
        return {"id": key, "changed": (self._shelf.changed(key) or 0) // 10**6, **about}
