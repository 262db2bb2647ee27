"""Stored matches under one set of rules, and the frames that come of playing them again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...envs.core.arrays import Array, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import STOP, Endings, Listener, play_out
from .lens import lens_for
from .review import Review

Columns = dict[str, Array]


@dataclass(frozen=True)
class StoredMatches:
    game: Game[Any]
    start: Mapping[str, Any]
    numbers: Ints  # [N] of the matches in the sample, from 1
    seeds: Keys  # [N]
    actions: Ints  # [N, T], and at least one STOP after each match's last
    forfeited: tuple[int, ...] = ()  # the rows in which the player to move forfeited after the last action

    def replay(
        self, watch: Callable[[Matches, Ints, int, Ints], None] | None = None, listener: Listener | None = None
    ) -> Endings:
        """`watch` is given a policy's arguments, and the actions that are about to be played."""

        def policy(matches: Matches, rows: Ints, move: int) -> Ints:
            actions: Ints = self.actions[rows, move - 1].astype(np.intp)
            if len(wrong := np.flatnonzero((actions != STOP) & matches.illegal(np.maximum(actions, 0)))):
                number, action = self.numbers[rows[wrong[0]]], actions[wrong[0]]
                raise InputError(f"match {number} does not fit the rules: at move {move}, action {action} is illegal")
            if watch and len(going := np.flatnonzero(actions != STOP)):
                watch(matches if len(going) == len(rows) else matches.take(going), rows[going], move, actions[going])
            return actions

        return play_out(Matches(self.game, self.seeds, self.start), policy, listener)

    def decisions(self, fields: Sequence[str]) -> pd.DataFrame:
        lens, parts = lens_for(self.game), []

        def watch(matches: Matches, rows: Ints, move: int, actions: Ints) -> None:
            seen = matches.observe()
            chances = lens.goal_chances(seen, matches.mask)
            columns = self._place(rows, move, matches.state.to_move) | {
                "action": actions.astype(np.int16),
                "kind": lens.kinds(matches, actions),
                "legal": np.count_nonzero(matches.mask, axis=1).astype(np.int16),
                "goal_chance": chances[np.arange(len(rows)), actions],
                "best_chance": chances.max(axis=1),
            }
            parts.append(columns | {name: self.game.layout.read(seen, name).astype(np.int16) for name in fields})

        self.replay(watch)
        return _frame(parts)

    def review(self) -> pd.DataFrame:
        review = Review(self.game, self.seeds, self.actions, self.start)
        for _ in review.work():
            pass
        rows, moves = np.nonzero(self.actions != STOP)
        players = review.players[rows, moves]
        return pd.DataFrame(
            {"match": self.numbers[rows], "move": moves + 1, "player": players}
            | {"action": self.actions[rows, moves], "best": review.best[rows, moves].astype(np.int16)}
            | {"worth": abs(players - review.chances[rows, moves]), "loss": review.loss[rows, moves]}
            | {"luck": review.luck[rows, moves + 1] * (1 - 2 * players)}
        )

    def events(self, kinds: Collection[str]) -> pd.DataFrame:
        lens, by_kind, told = lens_for(self.game), defaultdict(list), 0

        def listener(events: list[Event], rows: Ints, move: int) -> None:
            nonlocal told
            for event in events:
                if event.kind in kinds:
                    count, told = len(event.rows), told + 1
                    heading = {"order": np.full(count, told), "kind": np.full(count, event.kind, object)}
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
        """What comes before the first move, such as a roll for who begins."""
        state = self.game.new(self.seeds, self.start)
        told = pd.DataFrame(
            [{"row": row} | event for row in range(len(state)) for event in self.game.opening(state, row)]
        )
        for kind, part in told.groupby("kind") if len(told) else ():
            details = {name: part[name].to_numpy() for name in part.columns.drop("kind")}
            yield Event(str(kind), details.pop("row"), details.pop("player"), details)

    def _place(self, rows: Ints, move: int, players: Ints) -> Columns:
        return {
            "match": self.numbers[rows],
            "move": np.full(len(rows), move, np.int32),
            "player": players.astype(np.int8),
        }


def _frame(parts: Sequence[Columns]) -> pd.DataFrame:
    """A value with more than one number gets a column for each: ball_0, ball_1."""
    columns: Columns = {}
    for name in parts[0] if parts else ():
        values = np.concatenate([part[name] for part in parts])
        if values.dtype.kind in "iu" and values.itemsize == 1:  # a byte would overflow in the user's sums
            values = values.astype(np.int16)
        for index in np.ndindex(values.shape[1:]):
            columns["_".join([name, *map(str, index)])] = values[:, *index]
    return pd.DataFrame(columns)
