"""What the server offers, and its matches.

Every match is on the *shelf*, which is a folder, under a random *key*. Those used last are also held in memory.
"""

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
from .controls import controls_for
from .match import MAX_NAME, OpenMatch
from .roster import Roster
from .shelf import NoSuchMatch, Shelf, Stored

MAX_OPEN, MAX_KEPT = 32, 1000
MAX_RECORD_MOVES = 20_000

_DEFAULT_NAMES = ("Red", "Blue")
# A game's default opponent and default adviser are the first of these that it has. Every game has `random`.
_OPPONENTS = ("heuristic", "random")
_ADVISERS = ("champion", "solver", "ppo", *_OPPONENTS)


class Full(Exception):
    """The shelf has no room for another match."""


def secret_seed() -> int:
    """Draw a seed that no player can guess."""
    return secrets.randbits(63)


class Lobby:
    """The games, the agents and the matches of one server, which keeps its matches in `folder`.

    `agents` and `rules` come from the command line, and each goes to the games that it fits. An external agent has
    `move_time` seconds for a move. `seeds` gives a new seed at each call.
    """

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
        self._open: dict[str, tuple[OpenMatch, int | None]] = {}  # With when its file changed. The oldest is first.
        self._given_rules, self._is_shut = set(rules), False

    def menu(self) -> dict[str, Any]:
        """Return what the start screen shows: each game's agents and rule options, and the kept matches."""
        games, guests = {}, self._roster.guests
        for name, game in self._games.items():
            agents, options, controls = self._roster.names(game), game.options(), controls_for(game)
            quick = {key: value for key, value in controls.quick_rules.items() if key not in self._given_rules}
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
        """Start a match of the game with this name, and return its key. What is not on offer is an InputError.

        Each of the two `seats` is an agent's name, or None for a person, and a name to show, which may be empty.
        """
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
        """Keep a match record so that it can be stepped through, and return its key, which depends on it alone."""
        record = Record.from_json(line)
        if len(record.actions) > MAX_RECORD_MOVES:
            raise InputError(f"the page shows at most {MAX_RECORD_MOVES:,} moves, not {len(record.actions):,}")
        return self.keep(OpenMatch.of_record(record), sha256(record.to_json().encode()).hexdigest()[:16])

    def keep(self, match: OpenMatch, key: str | None = None) -> str:
        """Store a new match under `key` or else a random one, and return the key. Raise Full if there is no room."""
        key, kept = key or secrets.token_urlsafe(12), self._shelf.keys()
        if key not in kept and len(kept) >= MAX_KEPT:
            raise Full(f"the server keeps at most {MAX_KEPT:,} matches: delete some on the start screen")
        self.save(key, match)
        return key

    def save(self, key: str, match: OpenMatch) -> None:
        """Store a match that has changed. If that fails, the match goes back to how it was last stored."""
        self._open.pop(key, None)
        if not self._is_shut:  # An agent that is stopped in the middle of a move must not forfeit for it.
            self._shelf.write(key, match.stored())
        self._hold(key, match)

    def find(self, key: str) -> OpenMatch:
        """Return the match with this key, or raise NoSuchMatch. It is read again if its file has changed."""
        match, changed = self._open.pop(key, (None, None))
        if (now := self._shelf.changed(key)) is None:
            raise NoSuchMatch
        if match is None or changed != now:
            match = self._restored(self._shelf.read(key))
        self._hold(key, match)
        return match

    def delete(self, key: str) -> None:
        """Remove a match for good."""
        self._shelf.delete(key)
        self._open.pop(key, None)

    def adviser(self, match: OpenMatch, name: str) -> Agent:
        """Return the agent with this name, made for the match's rules."""
        return self._roster.agent(name, match.game)

    def shut(self) -> None:
        """End the agents' processes, and store no more changes."""
        self._is_shut = True
        self._roster.shut()

    def _hold(self, key: str, match: OpenMatch) -> None:
        """Keep a match in memory, and let go of the one that has been unused longest if there are too many."""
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
        """Return a match's row on the start screen, with the time of its last change in milliseconds."""
        try:
            about = self._shelf.read(key).model_dump(include={"title", "standing", "on"})
        except InputError as error:
            about = {"title": "A match that cannot be read", "standing": str(error), "on": False}
        return {"id": key, "changed": (self._shelf.changed(key) or 0) // 10**6, **about}
