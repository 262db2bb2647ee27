"""Match records. A file is JSON Lines with one match a line, which has all that it takes to play the match again."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from .core.chance import MAX_SEED, as_seeds
from .core.checks import InputError, items, keyed, open_input, refuse_workbook, short, whole_number
from .core.events import Event, events_of
from .core.game import Game
from .core.matches import Matches
from .core.notation import Turn, notation_for
from .games import game_without_files, stored_class

FORMAT, VERSION = "bordsport-record", 1
MAX_BYTES = 1_000_000  # of one line
MAX_ACTIONS = 100_000
MAX_TEXT = 1000  # characters in a name or in the reason for a forfeit

_KEYS = ("format", "version", "env", "options", "seed", "start", "players", "score", "result", "forfeit", "actions")


@dataclass(frozen=True, kw_only=True)
class Record:
    """One match. `score` and `result` repeat what the actions lead to, so that `replay` notices if they do not fit."""

    game: Game[Any]  # the game, with its rule options
    seed: int  # the seed of the cards or dice
    actions: tuple[int, ...]  # both players' actions, in order
    score: tuple[int, int]  # the two players' goals at the end
    result: int | None  # +1 if player_0 won, -1 if player_1 did, 0 for a draw, None if the match is unfinished
    players: tuple[str, str] = ("player_0", "player_1")  # the two players' names
    start: Mapping[str, Any] = field(default_factory=dict)  # the options of `reset`
    forfeit: str | None = None  # why the player to move forfeited after the last action

    def to_json(self) -> str:
        """Return the record as one line of JSON, without the line end."""
        players = [name[:MAX_TEXT] for name in self.players]
        start = dict(self.start) | self.game.drawn_start(self.seed, self.start)
        values = (FORMAT, VERSION, self.game.version, self.game.options(), self.seed, start, players)
        ending = (self.score, self.result, self.forfeit and self.forfeit[:MAX_TEXT], self.actions)
        return json.dumps(dict(zip(_KEYS, values + ending, strict=True)), separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str | bytes) -> "Record":
        """Read one line, and raise an InputError if it is no record. Only `replay` tests it against the rules."""
        if len(line) > MAX_BYTES:
            raise InputError(f"a record may have at most {MAX_BYTES:,} bytes")
        try:
            data = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"this is cut off or no match record: it is not one whole line of JSON ({error})"
            ) from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f'this is no match record: it lacks "format": "{FORMAT}"')
        if data.get("version") != VERSION:
            raise InputError(f"the record has version {short(data.get('version'))}, and this bordsport reads {VERSION}")
        keyed("the record", data, _KEYS)
        game = _game(data["env"], data["options"])
        actions = items("actions", data["actions"])
        if len(actions) > MAX_ACTIONS:
            raise InputError(f"a record may have at most {MAX_ACTIONS:,} actions, not {len(actions):,}")
        home, away = (whole_number("a score", goals, 0, MAX_ACTIONS) for goals in items("score", data["score"], 2))
        first, second = (_text("a player's name", name) for name in items("players", data["players"], 2))
        seed = whole_number("seed", data["seed"], 0, MAX_SEED)
        return cls(
            game=game,
            seed=seed,
            actions=tuple(whole_number("an action", action, 0, game.action_count - 1) for action in actions),
            score=(home, away),
            result=None if data["result"] is None else whole_number("result", data["result"], -1, 1),
            players=(first, second),
            start=_without_drawn(game, seed, keyed("start", data["start"], (), game.start_options)),
            forfeit=None if data["forfeit"] is None else _text("forfeit", data["forfeit"]),
        )


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InputError(f"{name} must be text of at most {MAX_TEXT:,} characters, not {short(value)}")
    return value


def _without_drawn(game: Game[Any], seed: int, start: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return stored start options without one that `to_json` added, provided that the seed still draws the same.

    Such matches then have equal start options again, and can be replayed in one batch.
    """
    for key, stored in start.items():
        others = {name: value for name, value in start.items() if name != key}
        if game.drawn_start(seed, others) == {key: stored}:
            return others
    return start


def _game(version: Any, options: Any) -> Game[Any]:
    """Make the game that a record names, without reading any other file."""
    stored_class(_text("env", version), "the record")
    if not isinstance(options, dict):
        raise InputError(f"options must be a mapping, not {short(options)}")
    return game_without_files(version, options, "a record")


class Step(NamedTuple):
    """One moment of a match. The first step is the start, where nobody has acted."""

    number: int  # how many actions have been played
    player: int | None  # the player who acted, or None at the start
    action: int | None  # the action, or None at the start and in the step that a forfeit adds
    words: str  # the action in words
    events: list[dict[str, Any]]  # the events that the action caused
    matches: Matches  # afterwards: a batch of one, with `.state` and `.mask`, that is the caller's to keep


def _steps(record: Record) -> Iterator[Step]:
    """Play a record's actions and yield each Step, without comparing the end with the record's score and result."""
    matches, row = Matches(record.game, as_seeds(record.seed), record.start), np.zeros(1, np.intp)
    yield Step(0, None, None, "", [], matches.take(row))
    for number, action in enumerate(record.actions, 1):
        if matches.state.done[0]:
            raise InputError(f"the record does not fit the rules: it goes on after the end, at move {number}")
        if not 0 <= action < record.game.action_count or not matches.mask[0, action]:
            raise InputError(f"the record does not fit the rules: at move {number}, {matches.objection(0, action)}")
        player, words = int(matches.state.to_move[0]), record.game.describe(matches.state, 0, action)
        events: list[Event] = []
        matches.play(np.array([action]), events)
        yield Step(number, player, action, words, events_of(events, 0), matches.take(row))
    if record.forfeit is not None:
        if matches.state.done[0]:
            raise InputError("the record does not fit the rules: it has a forfeit after the end")
        matches.forfeit(row)
        yield Step(len(record.actions), int(matches.state.to_move[0]), None, f"forfeit: {record.forfeit}", [], matches)


def _ending(steps: Iterable[Step]) -> tuple[tuple[int, int], int | None]:
    """Run through `steps`, and return the last one's score and its result, which is None in a live match."""
    for step in steps:
        state = step.matches.state
    return (int(state.score[0, 0]), int(state.score[0, 1])), int(state.result[0]) if state.done[0] else None


def _in_words(score: tuple[int, int], result: int | None) -> str:
    outcome = {1: "won by player_0", -1: "won by player_1", 0: "drawn", None: "unfinished"}[result]
    return f"{score[0]}-{score[1]}, {outcome}"


def replay(record: Record) -> Iterator[Step]:
    """Play a record again, and yield a step for the start and for each action.

    A record that does not fit the rules is an InputError.
    """
    for step in _steps(record):
        yield step
    if (ending := _ending([step])) != (record.score, record.result):
        raise InputError(
            f"the record does not fit the rules: it says {_in_words(record.score, record.result)}, "
            f"but its actions give {_in_words(*ending)}"
        )


def turns_of(record: Record, steps: Sequence[Step]) -> list[Turn]:
    """Split a record's actions into whole turns, each with its text. `steps` are all that `replay` yields for it."""
    return notation_for(record.game).turns([step.matches.state for step in steps], record.actions)


def record_match(game: Game[Any], seed: int, actions: Iterable[int], **details: Any) -> Record:
    """Play `actions` from `seed`, and return the record of the match, finished or not.

    `details` may give the record's `players`, `start` and `forfeit`. An illegal action is an InputError.
    """
    draft = Record(game=game, seed=int(seed), actions=tuple(map(int, actions)), score=(0, 0), result=None, **details)
    score, result = _ending(_steps(draft))
    return replace(draft, score=score, result=result)


def _lines(path: str | PathLike[str]) -> Iterator[tuple[int, bytes]]:
    """Yield each line of a file that is not blank, with its number from 1."""
    with open_input(path) as file:
        for number in count(1):
            if not (line := file.readline(MAX_BYTES + 1)):
                return
            if number == 1:
                try:
                    refuse_workbook(line, "give the .jsonl file that bordsport wrote")
                except InputError as error:
                    raise InputError(f"{path}: {error}") from None
            if len(line) > MAX_BYTES:
                raise InputError(f"{path}, line {number}: a record may have at most {MAX_BYTES:,} bytes")
            if line.strip():
                yield number, line


def _parse(path: str | PathLike[str], number: int, line: bytes) -> Record:
    try:
        return Record.from_json(line)
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def read_records(path: str | PathLike[str]) -> Iterator[Record]:
    """Yield a file's records one at a time, so that it may be of any length. A bad line is an InputError."""
    for number, line in _lines(path):
        yield _parse(path, number, line)


def read_record(path: str | PathLike[str], match: int = 1) -> Record:
    """Return the record of a file's match with this number, counted from 1, or raise an InputError."""
    whole_number("the number of the match", match, 1, MAX_SEED)
    found = 0
    for found, (number, line) in enumerate(_lines(path), 1):
        if found == match:
            return _parse(path, number, line)
        if found == 1:
            _parse(path, number, line)  # a file of another kind is named as such, not as too short
    raise InputError(f"{path} holds {found:,} match{'es' * (found != 1)}, so there is no match {match:,}")


def check_records(path: str | PathLike[str]) -> int:
    """Replay a whole file, and return its number of matches. The first that does not fit is an InputError."""
    found = 0
    for found, record in enumerate(read_records(path), 1):
        try:
            _ending(replay(record))
        except InputError as error:
            raise InputError(f"{path}, match {found}: {error}") from None
    if not found:
        raise InputError(f"{path} holds no match")
    return found
