"""What the server offers, and its matches.

Every match is on the *shelf*, which is a folder, under a random *key*. Those used last are also held in memory.
"""

import secrets
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Any

from ...agents.core.agent import Agent
from ...agents.core.catalog import LEVELS
from ...agents.external.timed import MAX_SECONDS
from ...envs.core.checks import InputError, keyed, one_of
from ...envs.core.game import Game
from ...envs.games import GAMES, make_game
from ...envs.records import Record
from ..games import games_with
from .background import Suggestion
from .controls import controls_for
from .match import MAX_NAME, OpenMatch
from .roster import Roster
from .shelf import NoSuchMatch, Shelf, Stored

MAX_OPEN, MAX_KEPT = 32, 1000
MAX_RECORD_MOVES = 20_000

DEFAULT_NAMES = ("Red", "Blue")
# A game's default opponent and default adviser are the first of these that it has. Every game has `random`.
_OPPONENTS = ("heuristic", "random")
_ADVISERS = ("champion:deep", "champion", "solver", "ppo", *_OPPONENTS)


class Full(Exception):
    """The shelf has no room for another match."""


def secret_seed() -> int:
    """Draw a seed that no player can guess."""
    return secrets.randbits(63)


class Lobby:
    """The games, the agents and the matches of one server, which keeps its matches in `folder`.

    `agents` and `rules` come from the command line, and each goes to the games that it fits. An external agent has
    `move_time` seconds for a move. `seeds` gives a new seed at each call.

    Any thread may call its methods. Hold its `lock` to read or use a match while no other thread changes it.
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
        self._open: dict[str, tuple[OpenMatch, Stored]] = {}  # With what its file holds. The oldest is first.
        self.suggestions: dict[str, Suggestion] = {}  # By key. There is at most one.
        self._given_rules, self.is_shut = set(rules), False
        self.lock = RLock()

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
                "end_label": controls.end_label,
                "takes_back": controls.takes_back,
                "lineups": controls.lineup_rule(game) is not None,
                "quick": quick if f"level-{LEVELS}" in agents else None,
            }
        first, kept = max(self.games, key=lambda name: len(guests[name])), map(self._listed, self._shelf.keys())
        return {"games": games, "first": first, "name_length": MAX_NAME, "levels": LEVELS, "matches": list(kept)}

    def game(self, name: str, rules: Mapping[str, Any]) -> Game[Any]:
        """Return a game under a request's rules and the command line's. What is not on offer is an InputError."""
        game = self._games[one_of("the game", name, self.games)]
        controls = controls_for(game)
        keys = [setting.key for setting in controls.settings] + [controls.lineup_rule(game)]
        keyed("the rules", rules, (), list(filter(None, keys)))
        return make_game(game, **rules)

    def start(
        self, game: Game[Any], seats: Sequence[tuple[str | None, str]], position: Mapping[str, Any] | None = None
    ) -> str:
        """Start a match, from its beginning or from a `position`, and return its key.

        Each of the two `seats` is an agent's name, or None for a person, and a name to show, which may be empty. An
        agent that is not on offer is an InputError.
        """
        agents = [None if agent is None else self._roster.agent(agent, game) for agent, _ in seats]
        names = [
            unicodedata.normalize("NFC", given).strip() or (default if agent is None else agent)
            for (agent, given), default in zip(seats, DEFAULT_NAMES, strict=True)
        ]
        match = OpenMatch(game, self._seeds(), names, agents, self._seeds(), position and {"position": position})
        match.agent_names = [agent for agent, _ in seats]
        match.sources = [None if agent is None else self._roster.source(agent, game) for agent, _ in seats]
        return self.keep(match)

    def open(self, line: str) -> str:
        """Keep a match record so that it can be stepped through, and return its key, which depends on it alone."""
        record = Record.from_json(line)
        if len(record.actions) > MAX_RECORD_MOVES:
            raise InputError(f"the page shows at most {MAX_RECORD_MOVES:,} moves, not {len(record.actions):,}")
        return self.keep(OpenMatch.of_record(record), sha256(record.to_json().encode()).hexdigest()[:16])

    def keep(self, match: OpenMatch, key: str | None = None) -> str:
        """Store a new match under `key` or else a random one, and return the key. Raise Full if there is no room."""
        with self.lock, self._shelf.locked():
            key, kept = key or secrets.token_urlsafe(12), self._shelf.keys()
            if key not in kept and len(kept) >= MAX_KEPT:
                raise Full(f"the server keeps at most {MAX_KEPT:,} matches: delete some on the start screen")
            self._save(key, match)
        return key

    def change(self, key: str, how: Callable[[OpenMatch], None]) -> None:
        """Let `how` change a match, and store it. If it cannot be stored, it goes back to how it was."""
        with self.lock, self._shelf.locked():
            match = self.find(key)
            how(match)
            self._save(key, match)

    def find(self, key: str) -> OpenMatch:
        """Return the match with this key, or raise NoSuchMatch. It is played again if another server has changed it."""
        with self.lock:  # Another thread would miss the match in memory meanwhile, and make a second copy of it.
            match, known = self._open.pop(key, (None, None))
            stored = self._shelf.read(key)
            if match is None or known != stored:
                match = self._restored(stored)
            self._hold(key, match, stored)
            return match

    def delete(self, key: str) -> None:
        """Remove a match for good, or raise NoSuchMatch."""
        with self.lock, self._shelf.locked():
            self._shelf.delete(key)
            self._open.pop(key, None)

    def adviser(self, match: OpenMatch, name: str) -> Agent:
        """Return the agent with this name, made for the match's rules."""
        return self._roster.agent(name, match.game)

    def suggest(self, game: Game[Any], player: int) -> str:
        """Begin a search for a player's best lineup, and return its key. Any earlier search is called off."""
        key = secrets.token_urlsafe(12)
        with self.lock:
            self.call_off()
            self.suggestions[key] = Suggestion(game, player)
        return key

    def call_off(self) -> None:
        """End the search for a lineup, if there is one, and forget it."""
        searches, self.suggestions = self.suggestions, {}  # No lock is taken, since `shut` must wait for nothing.
        for search in list(searches.values()):
            search.stop()

    def shut(self) -> None:
        """End the processes of agents and searches, and store no more changes."""
        self.is_shut = True
        self._roster.shut()
        self.call_off()

    def _save(self, key: str, match: OpenMatch) -> None:
        self._open.pop(key, None)
        if not self.is_shut:  # An agent that is stopped in the middle of a move must not forfeit for it.
            self._shelf.write(key, stored := match.stored())
            self._hold(key, match, stored)

    def _hold(self, key: str, match: OpenMatch, stored: Stored) -> None:
        """Keep a match in memory, and let go of the one that has been unused longest if there are too many."""
        self._open[key] = match, stored
        if len(self._open) > MAX_OPEN:
            del self._open[next(iter(self._open))]

    def _restored(self, stored: Stored) -> OpenMatch:
        record = Record.from_json(stored.record)
        seated = [
            (None, None, "") if name is None else self._roster.agent_again(name, record.game, then)
            for name, then in zip(stored.agents, stored.sources, strict=True)
        ]
        agents, sources, notes = zip(*seated, strict=True)
        match = OpenMatch.of_record(record, agents, stored.agent_seed, goes_on=stored.on)
        match.agent_names, match.sources = stored.agents, sources if stored.on else stored.sources
        match.taken_back, match.changed_by = stored.taken_back, stored.changed_by
        for player, note in enumerate(notes):
            if note and stored.on:
                match.remark(player, note)
        return match

    def _listed(self, key: str) -> dict[str, Any]:
        """Return a match's row on the start screen, with the time of its last change in milliseconds."""
        try:
            about = self._shelf.read(key).model_dump(include={"title", "standing", "on"})
        except (InputError, NoSuchMatch) as error:
            about = {"title": "A match that cannot be read", "standing": str(error), "on": False}
        return {"id": key, "changed": (self._shelf.changed(key) or 0) // 10**6, **about}
