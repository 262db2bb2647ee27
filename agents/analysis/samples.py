"""Samples of many matches, played by `simulate` or read by `read_sample`, as data frames and as arrays.

A sample keeps only each match's seed and actions. Every frame is made by playing the matches again, in batches.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ...envs.core.chance import series
from ...envs.core.checks import InputError, items, keyed, one_of, whole_number
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import REWARDS, Matches
from ...envs.core.playout import STOP, Chooser, Endings, Listener, play_out
from ...envs.games import make_game
from ...envs.records import Record, read_records
from ..core.luck import luck_by_move, luck_class
from ..core.names import display_name
from ..loading import as_agent
from .lens import lens_for
from .policies import BATCH, seated
from .review import Review, for_player

FORFEITS = "forfeits"  # the theme of the chances that a forfeit gives away
MAX_GAMES = 10**7
MAX_BYTES = 8 * 10**9  # of a sample's arrays
Filter = Callable[[pd.DataFrame], Any]
Columns = dict[str, Array]


@dataclass(frozen=True)
class Transitions:
    """Arrays with a row for each of T decisions, match by match, as `make_vec(opponent=None)` would give them."""

    observations: Floats  # [T, F] the flat observation of the player to move
    masks: Bools  # [T, A] its legal actions
    actions: Ints  # [T] the action that it played
    rewards: Floats  # [T] that player's reward for the step
    ends: Bools  # [T] true at the last decision of a match
    truncations: Bools  # [T] true at the end of a match that was left unfinished, or forfeited
    players: Ints  # [T] the player who acted
    matches: Ints  # [T] the match's number in the sample, from 1


@dataclass(frozen=True)
class StoredMatches:
    """One batch of a sample: N matches that share their rules and their `start`, which is the options of `reset`."""

    game: Game[Any]
    start: Mapping[str, Any]
    numbers: Ints  # [N] of the matches in the sample, from 1
    seeds: Keys  # [N]
    actions: Ints  # [N, T], and at least one STOP after each match's last
    forfeited: tuple[int, ...] = ()  # the rows in which the player to move forfeited after the last action

    def replay(
        self, watch: Callable[[Matches, Ints, int, Ints], None] | None = None, listener: Listener | None = None
    ) -> Endings:
        """Play the matches again, and return how they ended. Raises an InputError at an illegal action.

        Before each move, `watch` is given the matches that go on, their rows in this batch, the move's number from 1,
        and the actions about to be played. After it, `listener` is given the move's events.
        """

        def policy(matches: Matches, rows: Ints, move: int) -> Ints:
            actions: Ints = self.actions[rows, move - 1].astype(np.intp)
            illegal = (actions != STOP) & matches.illegal(np.maximum(actions, 0))
            if len(wrong := np.flatnonzero(illegal)):
                number, action = self.numbers[rows[wrong[0]]], actions[wrong[0]]
                raise InputError(f"match {number} does not fit the rules: at move {move}, action {action} is illegal")
            if watch and len(going := np.flatnonzero(actions != STOP)):
                watch(matches if len(going) == len(rows) else matches.take(going), rows[going], move, actions[going])
            return actions

        return play_out(Matches(self.game, self.seeds, self.start), policy, listener)

    def decisions(self, fields: Sequence[str]) -> pd.DataFrame:
        """Make this batch's rows of `Sample.decisions`."""
        lens, parts = lens_for(self.game), []

        def watch(matches: Matches, rows: Ints, move: int, actions: Ints) -> None:
            observations = matches.observe()
            chances = lens.goal_chances(observations, matches.mask)
            columns = self._place(rows, move, matches.state.to_move) | {
                "action": actions.astype(np.int16),
                "kind": lens.kinds(matches, actions),
                "legal": np.count_nonzero(matches.mask, axis=1).astype(np.int16),
                "goal_chance": chances[np.arange(len(rows)), actions],
                "best_chance": chances.max(axis=1),
            }
            observed = {name: self.game.layout.read(observations, name).astype(np.int16) for name in fields}
            parts.append(columns | observed)

        self.replay(watch)
        return _frame(parts)

    def judged(self, progress: Callable[[float], None] | None = None) -> Review:
        """Return the finished review of these matches. `progress` is told how many matches' worth of work is done."""
        review = Review(self.game, self.seeds, self.actions, self.start)
        for _ in review.work():
            if progress:
                progress(len(self.seeds) / self.actions.shape[1])
        return review

    def losses(self, progress: Callable[[float], None] | None) -> pd.DataFrame:
        """Make a row for each match and player, with its losses by the lens's themes, and by a forfeit."""
        lens, review = lens_for(self.game), self.judged(progress)
        by_theme = np.zeros((len(self.seeds), 2, len(lens.theme_names) + 1))
        if len(decisions := self.decisions(lens.theme_fields)):
            rows, moves = np.searchsorted(self.numbers, decisions["match"]), decisions["move"].to_numpy() - 1
            themes = lens.themes(decisions.assign(best=review.best[rows, moves]), self.events)
            places = pd.Index(lens.theme_names).get_indexer(pd.Index(themes))
            np.add.at(by_theme, (rows, decisions["player"].to_numpy(), places), review.loss[rows, moves])
        for row in self.forfeited:  # A forfeit loses all the chances that were left.
            end = np.count_nonzero(self.actions[row] != STOP)
            quitter = review.players[row, end]
            by_theme[row, quitter, -1] = for_player(quitter, review.chances[row, end])
        frame = pd.DataFrame(by_theme.reshape(2 * len(self.seeds), -1), columns=[*lens.theme_names, FORFEITS])
        return frame.assign(match=self.numbers.repeat(2), player=np.tile([0, 1], len(self.seeds)))

    def review(self) -> pd.DataFrame:
        """Make this batch's rows of `Sample.review`."""
        review = self.judged()
        rows, moves = np.nonzero(self.actions != STOP)
        players = review.players[rows, moves]
        return pd.DataFrame(
            {"match": self.numbers[rows], "move": moves + 1, "player": players}
            | {"action": self.actions[rows, moves], "best": review.best[rows, moves].astype(np.int16)}
            | {"worth": for_player(players, review.chances[rows, moves]), "loss": review.loss[rows, moves]}
            | {"luck": review.luck[rows, moves + 1] * (1 - 2 * players)}
        )

    def events(self, kinds: Collection[str]) -> pd.DataFrame:
        """Make this batch's rows of `Sample.events`, in the order in which the events happened."""
        lens, by_kind, order = lens_for(self.game), defaultdict(list), 0

        def listener(events: list[Event], rows: Ints, move: int) -> None:
            nonlocal order
            for event in events:
                if event.kind in kinds:
                    count, order = len(event.rows), order + 1
                    heading = {"order": np.full(count, order), "kind": np.full(count, event.kind, object)}
                    place = self._place(rows[event.rows], move, event.player)
                    by_kind[event.kind].append(place | heading | lens.details(event))

        listener(list(self._openings()), np.arange(len(self.seeds)), 0)
        self.replay(listener=listener)
        if not by_kind:
            return pd.DataFrame()
        # Each kind has details of its own, and nullable types keep those whole numbers and flags among the gaps.
        frames = [_frame(by_kind[kind]).convert_dtypes() for kind in kinds if kind in by_kind]
        return pd.concat(frames).sort_values("order").drop(columns="order")

    def _openings(self) -> Iterator[Event]:
        """Yield the events before the first move, such as a roll for who begins."""
        state = self.game.new(self.seeds, self.start)
        told = pd.DataFrame(
            [{"row": row} | event for row in range(len(state)) for event in self.game.opening(state, row)]
        )
        for kind, part in told.groupby("kind") if len(told) else ():
            details = {name: part[name].to_numpy() for name in part.columns.drop("kind")}
            yield Event(str(kind), details.pop("row"), details.pop("player"), details)

    def _place(self, rows: Ints, move: int, players: Ints) -> Columns:
        """Make the columns that say in which match, at which move and by whom something happened."""
        return {
            "match": self.numbers[rows],
            "move": np.full(len(rows), move, np.int32),
            "player": players.astype(np.int8),
        }


def _frame(parts: Sequence[Columns]) -> pd.DataFrame:
    """Join parts end to end into a frame. A value of several numbers gets a column for each: ball_0, ball_1."""
    columns: Columns = {}
    for name in parts[0] if parts else ():
        values = np.concatenate([part[name] for part in parts])
        if values.dtype.kind in "iu" and values.itemsize == 1:  # a byte would overflow in the user's sums
            values = values.astype(np.int16)
        for index in np.ndindex(values.shape[1:]):
            columns["_".join([name, *map(str, index)])] = values[:, *index]
    return pd.DataFrame(columns)


class Sample:
    """Matches from `simulate` or `read_sample`. The columns of its frames are listed in docs/analysis.md.

    `matches` is a frame with a row for each match, from player_0's side. Matches and moves count from 1, as in
    `bordsport replay`. A method's `where` is given the rows of a few thousand matches at a time, and returns a mask of
    those to keep, so that a large sample's whole frame need never be in memory.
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
        """Return a frame with a row for each decision.

        `fields` names the fields of the player's observation to give as columns, and by default these are the main
        ones. `where` is a function that takes some of the rows, and returns a mask of those to keep.
        """
        game = self._batches[0].game
        wanted = lens_for(game).fields if fields is None else items("fields", fields)
        wanted = [one_of("a field", name, game.layout.fields) for name in wanted]
        return self._join((batch.decisions(wanted) for batch in self._batches), where)

    def events(self, *kinds: str, where: Filter | None = None) -> pd.DataFrame:
        """Return a frame with a row for each event of these kinds, or of all kinds if none is named.

        Football's points are named as the row's player sees the board. `where` filters the rows, as in `decisions`.
        """
        known = lens_for(self._batches[0].game).event_kinds
        wanted = dict.fromkeys(one_of("a kind of event", kind, known) for kind in kinds or known)
        return self._join((batch.events(wanted) for batch in self._batches), where)

    def review(self, *, where: Filter | None = None) -> pd.DataFrame:
        """Return a frame with a row for each decision, as the game's judge sees it.

        A row has the judge's `best` action and its value as `worth`, the `loss` by the action that was played, and the
        `luck` that followed. All are in the player's expected score. `where` filters the rows, as in `decisions`.
        """
        return self._join((batch.review() for batch in self._batches), where)

    def accounts(self) -> pd.DataFrame:
        """Return `matches` with each result split into four parts, from player_0's side, as `review` judges it.

        The parts are the expected score at the `start`, the `luck`, the gain by `play`, and the `remainder`, which is
        the judge's own error. Their sum is the `result`: the score, or an unfinished match's last expected score.
        """
        accounts = {}
        for batch in self._batches:
            review = batch.judged()
            for row, score in enumerate(self._scores[batch.numbers - 1]):
                account, _ = review.account(row, None if np.isnan(score) else score)
                accounts[batch.numbers[row]] = vars(account)
        return self.matches.join(pd.DataFrame.from_dict(accounts, "index"), on="match")

    def losses(self, *, progress: Callable[[float], None] | None = None) -> pd.DataFrame:
        """Return a frame with a row for each match and player, and a column for its loss in each theme of decision.

        `progress` is called with the work that has been done since its last call, counted in matches.
        """
        frame = pd.concat([batch.losses(progress) for batch in self._batches]).sort_values(["match", "player"])
        rows, players = frame["match"].to_numpy() - 1, frame["player"].to_numpy()
        places = {"match": rows + 1, "seed": self._seeds[rows], "player": players, "agent": self._names[rows, players]}
        return pd.DataFrame(places).join(frame.drop(columns=["match", "player"]).reset_index(drop=True))

    def adjusted(self) -> pd.DataFrame:
        """Return `matches` with player_0's `luck` in each, and the `adjusted_score`, which is the score less that luck.

        A single match's adjusted score may lie below 0 or above 1, since clipping it would bias the mean. Raises an
        InputError if a match's cards or dice were given in its `start`.
        """
        luck = np.zeros(len(self))
        for batch in self._batches:
            if (script := luck_class(batch.game).script) in batch.start:
                raise InputError(f"match {batch.numbers[0]} was given its {script}, so it had no luck")
            luck[batch.numbers - 1] = luck_by_move(batch.game, batch.seeds, batch.actions, batch.start).sum(axis=1)
        return self.matches.assign(luck=luck, adjusted_score=self._scores - luck)

    def arrays(self, reward: str = "win") -> Transitions:
        """Return every decision's observation, mask, action, reward and end, for imitation and offline learning.

        `reward` is "win" or "goals", as in the environments. Raises an InputError if the arrays would take over 8 GB.
        """
        return _transitions(self._batches, reward)

    def position(self, match: int, move: int) -> dict[str, Any]:
        """Return the position in which a move was chosen, as `env.position()` gives it. Both numbers count from 1."""
        whole_number("match", match, 1, len(self))
        batch = next(batch for batch in self._batches if match in batch.numbers)
        rows = np.flatnonzero(batch.numbers == match)
        actions = batch.actions[rows[0]].astype(np.intp)
        move = whole_number("move", move, 1, int(np.count_nonzero(actions != STOP)))
        matches = Matches(batch.game, batch.seeds[rows], batch.start)
        for action in actions[: move - 1, None]:
            matches.play(action)
        return batch.game.position(matches.state, 0)

    def _join(self, frames: Iterable[pd.DataFrame], where: Filter | None) -> pd.DataFrame:
        """Give each batch's frame the columns `seed`, `agent` and `outcome`, filter it, and join them by match."""
        kept = []
        for frame in frames:
            if len(frame):
                frame = frame.astype({"match": np.int32, "move": np.int32, "player": np.int16}).reset_index(drop=True)
                rows, players = frame["match"].to_numpy() - 1, frame["player"].to_numpy()
                frame.insert(1, "seed", self._seeds[rows])
                frame.insert(4, "agent", self._names[rows, players])
                frame["outcome"] = for_player(players, self._scores[rows])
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
    """Play `games` matches, each on a seed of its own, and return them as a sample.

    The agent `first` is player_0, and plays against `second`, or against itself if that is None. `start` is what
    `reset` takes as options, such as a position. `rules` are the game's options. Bad input raises an InputError, and so
    does an agent that fails or plays an illegal action.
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
    """Read the matches in a file of records. An unfinished match has the score NaN.

    Raises an InputError if the file holds no match, matches of several games, or a record that does not fit the rules.
    """
    alike: dict[str, list[tuple[int, Record]]] = defaultdict(list)  # numbered records, by their rules and start
    for number, record in enumerate(read_records(path), 1):
        group = alike[json.dumps([record.game.version, record.game.options(), record.start])]
        # A game's tables are large, so a group's records share the first one's game.
        group.append((number, replace(record, game=group[0][1].game) if group else record))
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
    """Play matches to their end. Return their actions [N, T], with STOP after each one's last, and their endings."""
    count, played = len(matches), []

    def noting(live: Matches, rows: Ints, move: int) -> Ints:
        played.append(np.full(count, STOP, np.int16))
        played[-1][rows] = actions = policy(live, rows, move)
        return actions

    endings = play_out(matches, noting, counts)
    return np.stack([*played, np.full(count, STOP, np.int16)], axis=1), endings


def _read(numbered: Sequence[tuple[int, Record]]) -> tuple[StoredMatches, pd.DataFrame]:
    """Check records that share their rules and start, and return them as a batch with its rows of `matches`."""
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
        # A match that its actions do not finish has a result if, and only if, it was forfeited.
        fits = record.result == result if finished else (record.result is None) == (record.forfeit is None)
        if not fits or (*goals, moves) != (*record.score, len(record.actions)):
            raise InputError(f"match {number} does not fit the rules: its actions do not lead to its score and result")
    scores = (1 + np.array([record.result for record in records], float)) / 2
    return batch, _summary(batch, [record.players for record in records], scores, endings, counts)


def _summary(
    batch: StoredMatches, names: Sequence[Sequence[str]], scores: Array, endings: Endings, counts: _Counts
) -> pd.DataFrame:
    """Make a batch's rows of `Sample.matches`."""
    home, away = zip(*names, strict=True)
    scored, conceded = endings.goals.T
    columns = {"match": batch.numbers, "seed": batch.seeds.astype(np.int64), "player_0": home, "player_1": away}
    columns |= {"score": scores, "draw": scores == 0.5, "goals_for": scored, "goals_against": conceded}
    columns |= {"margin": scored - conceded, "goals": scored + conceded, "moves": endings.moves}
    return pd.DataFrame(columns | {label: counts.by_kind[kind] for label, kind in batch.game.statistics.items()})


def _transitions(batches: Sequence[StoredMatches], reward: str) -> Transitions:
    """Make the arrays at their full size, and let each batch fill in its matches' rows."""
    one_of("reward", reward, REWARDS)
    game, lengths = batches[0].game, np.zeros(sum(len(batch.numbers) for batch in batches), np.intp)
    for batch in batches:
        lengths[batch.numbers - 1] = np.count_nonzero(batch.actions != STOP, axis=1)
    total, starts = int(lengths.sum()), lengths.cumsum() - lengths
    if (size := total * (4 * game.layout.size + game.action_count)) > MAX_BYTES:
        raise InputError(
            f"the arrays would take {size / 1e9:.0f} GB, and may take {MAX_BYTES / 1e9:.0f}: use fewer games"
        )
    found = Transitions(
        observations=np.empty((total, game.layout.size), np.float32),
        masks=np.empty((total, game.action_count), bool),
        actions=np.empty(total, np.int64),
        rewards=np.empty(total, np.float32),
        ends=np.zeros(total, bool),
        truncations=np.zeros(total, bool),
        players=np.empty(total, np.int64),
        matches=np.arange(1, len(lengths) + 1).repeat(lengths),
    )
    for batch in batches:
        _fill(found, batch, starts[batch.numbers - 1], lengths[batch.numbers - 1], reward)
    return found


def _fill(found: Transitions, batch: StoredMatches, starts: Ints, lengths: Ints, reward: str) -> None:
    """Write a batch's decisions into `found`. Each match has `lengths` [N] rows there, from `starts` [N] on."""

    def watch(matches: Matches, rows: Ints, move: int, actions: Ints) -> None:
        at, players = starts[rows] + move - 1, matches.state.to_move
        found.observations[at], found.masks[at] = matches.observe(), matches.mask
        found.actions[at], found.players[at] = actions, players
        after = matches.after(actions)
        # A forfeit is no action and has no row, so it is paid with the last decision before it.
        after.forfeit(np.flatnonzero(np.isin(rows, batch.forfeited) & (lengths[rows] == move) & ~after.state.done))
        earned = after.cumulative_reward(reward) - matches.cumulative_reward(reward)
        found.rewards[at] = earned * (1 - 2 * players)

    finished, begun = batch.replay(watch).finished, lengths > 0
    last = (starts + lengths - 1)[begun]
    found.ends[last], found.truncations[last] = True, ~finished[begun]
