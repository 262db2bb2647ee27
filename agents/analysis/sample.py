"""Many matches, played or read from records, as data frames."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ...envs.core.arrays import Array, Ints, Keys, blocks
from ...envs.core.chance import series
from ...envs.core.checks import InputError, items, keyed, one_of, whole_number
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import STOP, Chooser, Endings, play_out
from ...envs.games import make_game
from ...envs.records import Record, read_records
from ..core.luck import luck_by_move, luck_class
from ..core.names import display_name
from ..loading import as_agent
from .batch import StoredMatches
from .lens import lens_for
from .policies import BATCH, seated
from .transitions import Transitions, transitions

MAX_GAMES = 10**7
Filter = Callable[[pd.DataFrame], Any]


class Sample:
    """Matches from `simulate` or `read_sample`. Only their actions are kept; each frame comes of playing them again.

    `matches` has a row for each, from player_0's side. Matches and moves count from 1, as in `bordsport replay`.
    """

    def __init__(self, batches: Sequence[StoredMatches], matches: pd.DataFrame) -> None:
        self._batches, self.matches = batches, matches
        self._seeds, self._scores = matches["seed"].to_numpy(copy=True), matches["score"].to_numpy(copy=True)
        self._names = matches[["player_0", "player_1"]].to_numpy()

    def __len__(self) -> int:
        return len(self._seeds)

    def __repr__(self) -> str:
        return f"<Sample of {len(self):,} {self._batches[0].game.name} matches>"

    def decisions(self, fields: Sequence[str] | None = None, *, where: Filter | None = None) -> pd.DataFrame:
        """A row for each decision, with these fields of what the player observed.

        `where` is given the rows of a few thousand matches at a time, and says which to keep.
        """
        game = self._batches[0].game
        wanted = lens_for(game).fields if fields is None else items("fields", fields)
        wanted = [one_of("a field", name, game.layout.fields) for name in wanted]
        return self._join((batch.decisions(wanted) for batch in self._batches), where)

    def events(self, *kinds: str, where: Filter | None = None) -> pd.DataFrame:
        """A row for each event of these kinds, or of all. Points are named as the row's player sees them."""
        known = lens_for(self._batches[0].game).event_kinds
        wanted = dict.fromkeys(one_of("a kind of event", kind, known) for kind in kinds or known)
        return self._join((batch.events(wanted) for batch in self._batches), where)

    def review(self, *, where: Filter | None = None) -> pd.DataFrame:
        """A row for each decision: the `best` action and its `worth`, the `loss` by the one played, and its `luck`."""
        return self._join((batch.review() for batch in self._batches), where)

    def adjusted(self) -> pd.DataFrame:
        """`matches`, with player_0's `luck` in each, and the `adjusted_score` that is left without it."""
        luck = np.zeros(len(self))
        for batch in self._batches:
            if (script := luck_class(batch.game).script) in batch.start:
                raise InputError(f"match {batch.numbers[0]} was given its {script}, so it had no luck")
            luck[batch.numbers - 1] = luck_by_move(batch.game, batch.seeds, batch.actions, batch.start).sum(axis=1)
        return self.matches.assign(luck=luck, adjusted_score=self._scores - luck)

    def arrays(self, reward: str = "win") -> Transitions:
        """Every decision's observation, mask, action, reward and end, for imitation and offline learning."""
        return transitions(self._batches, reward)

    def position(self, match: int, move: int) -> dict[str, Any]:
        """The position in which a move was chosen."""
        whole_number("match", match, 1, len(self))
        batch = next(batch for batch in self._batches if match in batch.numbers)
        rows = np.flatnonzero(batch.numbers == match)
        actions = batch.actions[rows[0]].astype(np.intp)
        matches = Matches(batch.game, batch.seeds[rows], batch.start)
        for action in actions[: whole_number("move", move, 1, int(np.count_nonzero(actions != STOP))) - 1, None]:
            matches.play(action)
        return batch.game.position(matches.state, 0)

    def _join(self, frames: Iterable[pd.DataFrame], where: Filter | None) -> pd.DataFrame:
        kept = []
        for frame in frames:
            if len(frame):
                frame = frame.astype({"match": np.int32, "move": np.int32, "player": np.int16}).reset_index(drop=True)
                rows, players = frame["match"].to_numpy() - 1, frame["player"].to_numpy()
                frame.insert(1, "seed", self._seeds[rows])
                frame.insert(4, "agent", self._names[rows, players])
                frame["outcome"] = np.abs(players - self._scores[rows])
                kept.append(frame.loc[where] if where else frame)
        if not kept:
            return pd.DataFrame(columns=["match", "seed", "move", "player", "agent", "kind", "outcome"])
        return pd.concat(kept).sort_values("match", kind="stable", ignore_index=True)


def simulate(
    game: str | Game[Any],
    first: Any,
    second: Any = None,
    *,
    games: int = 1000,
    seed: int = 0,
    start: Mapping[str, Any] | None = None,
    **rules: Any,
) -> Sample:
    """`games` matches, each on a seed of its own, with `first` as player_0 against `second` or else itself.

    `start` is what `reset` takes as options, such as a position. `rules` are the game's options.
    """
    game, count = make_game(game, **rules).fastest(), whole_number("games", games, 1, MAX_GAMES)
    start = dict(keyed("start", {} if start is None else start, (), game.start_options))
    seeds, home = series(seed, np.arange(count)), as_agent(first, game, seed)
    policy = seated(home, home if second is None else as_agent(second, game, seed))
    names = [display_name(first), display_name(first if second is None else second)]
    batches, frames = [], []
    for part in blocks(count, BATCH):
        counts = _Counts(game, len(seeds[part]))
        actions, endings = _play(Matches(game, seeds[part], start), policy, counts)
        batches.append(StoredMatches(game, start, np.arange(part.start, part.stop) + 1, seeds[part], actions))
        frames.append(_summary(batches[-1], [names] * len(actions), endings.scores(0), endings, counts))
    return Sample(batches, pd.concat(frames, ignore_index=True))


def read_sample(path: str | PathLike[str]) -> Sample:
    """The matches in a file of records, all of one game. One that is unfinished has no score."""
    alike: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for number, record in enumerate(read_records(path), 1):
        group = alike[json.dumps([record.game.version, record.game.options(), record.start])]
        group.append((number, replace(record, game=group[0][1].game) if group else record))  # a game's tables are large
    games = {group[0][1].game.version for group in alike.values()}
    if len(games) != 1:
        raise InputError(f"{path} holds {'matches of several games' if games else 'no match'}")
    try:
        read = [_read(group[part]) for group in alike.values() for part in blocks(len(group), BATCH)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    batches, frames = zip(*read, strict=True)
    return Sample(batches, pd.concat(frames).sort_values("match", ignore_index=True))


class _Counts:
    """A listener that counts the game's statistics in each match, for both sides together."""

    def __init__(self, game: Game[Any], count: int) -> None:
        self.by_kind = {kind: np.zeros(count, int) for kind in game.statistics.values()}

    def __call__(self, events: list[Event], rows: Ints, _move: int) -> None:
        for event in events:
            if event.kind in self.by_kind:
                np.add.at(self.by_kind[event.kind], rows[event.rows], 1)


def _play(matches: Matches, policy: Chooser, counts: _Counts) -> tuple[Ints, Endings]:
    count, played = len(matches), []

    def noting(live: Matches, rows: Ints, move: int) -> Ints:
        played.append(np.full(count, STOP, np.int16))
        played[-1][rows] = actions = policy(live, rows, move)
        return actions

    endings = play_out(matches, noting, counts)
    return np.stack([*played, np.full(count, STOP, np.int16)], axis=1), endings


def _read(numbered: Sequence[tuple[int, Record]]) -> tuple[StoredMatches, pd.DataFrame]:
    numbers, records = zip(*numbered, strict=True)
    actions = np.full((len(records), 1 + max(len(record.actions) for record in records)), STOP, np.int16)
    for row, record in enumerate(records):
        actions[row, : len(record.actions)] = record.actions
    seeds: Keys = np.array([record.seed for record in records], np.uint64)
    forfeited = tuple(row for row, record in enumerate(records) if record.forfeit is not None)
    batch = StoredMatches(records[0].game, records[0].start, np.array(numbers), seeds, actions, forfeited)
    counts = _Counts(batch.game, len(records))
    endings = batch.replay(listener=counts)
    for (number, record), goals, result, finished, _, moves in zip(numbered, *endings, strict=True):
        fits = record.result == result if finished else (record.result is None) == (record.forfeit is None)
        if not fits or (*goals, moves) != (*record.score, len(record.actions)):
            raise InputError(f"match {number} does not fit the rules: its actions do not lead to its score and result")
    scores = (1 + np.array([record.result for record in records], float)) / 2
    return batch, _summary(batch, [record.players for record in records], scores, endings, counts)


def _summary(
    batch: StoredMatches, names: Sequence[Sequence[str]], scores: Array, endings: Endings, counts: _Counts
) -> pd.DataFrame:
    home, away = zip(*names, strict=True)
    scored, conceded = endings.goals.T
    columns = {"match": batch.numbers, "seed": batch.seeds.astype(np.int64), "player_0": home, "player_1": away}
    columns |= {"score": scores, "draw": scores == 0.5, "goals_for": scored, "goals_against": conceded}
    columns |= {"margin": scored - conceded, "goals": scored + conceded, "moves": endings.moves}
    return pd.DataFrame(columns | {label: counts.by_kind[kind] for label, kind in batch.game.statistics.items()})
