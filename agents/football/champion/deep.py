"""`champion:deep`, which searches its own turn more widely than `champion` does, and then the reply."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.threads import share_rows
from ....envs.football.game import Football
from ....envs.football.state import Phase
from .agents import Champion
from .search.replies import ReplySearch, as_lines
from .search.turns import distinct_turns
from .search.workspace import MAX_LINE, NO_ACTION

DEEP_BEAM = 96  # A wider beam finds hardly anything more.
CANDIDATES = 160  # So many of the beam search's best turns are considered.


class _Findings(NamedTuple):
    """What the searches have found in one match."""

    line: Ints  # [MAX_LINE] the best line
    first_values: Array  # [A] the beam search's value for each action, or -inf
    turns: list[list[int]]  # the candidates
    search: ReplySearch | None  # It is None at a dead ball, or if the caller's mask leaves no candidate.


class DeepChampion(Champion):
    """`champion:deep`: it chooses among the beam search's best turns by the replies to them (`search/replies.py`).

    It keeps its line as `champion` does. At a dead ball it also decides as `champion` does.
    """

    revision = 1
    rollout_stand_in = "champion"

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array]) -> None:
        super().__init__(game, seed, weights, DEEP_BEAM)

    def search_values(self, observations: Floats, masks: Bools, wanted: Bools) -> tuple[Ints, Array]:
        """Return the choices [N] and the values [N, A]. An action's value is that of the best turn that begins with it.

        The turns considered are the candidates, and the turn that a narrow beam finds after each `wanted` action.
        """
        choices, values = np.zeros(len(masks), np.intp), np.empty(masks.shape)

        def value_rows(game: Any, state: Any, rows: Ints, places: range) -> None:
            for place in places:
                row, match = rows[place], state.take(np.array([place]))
                choices[row], values[row] = self._value_actions(game, match, masks[row], wanted[row])

        for rows, game, state in self._rebuilt(observations):
            share_rows(self.game.threads, 1, partial(value_rows, game, state, rows), range(len(rows)))
        return choices, np.where(values > -np.inf, values, np.nan)

    def _value_actions(self, game: Any, match: Any, mask: Bools, wanted: Bools) -> tuple[int, Array]:
        """Do as `search_values` does, for one match. An action without a value gets -inf."""
        line, first_values, turns, search = self._search_with_replies(game, match.records, mask)
        others = np.flatnonzero(wanted & mask & game.legal(match)[0] & (np.arange(len(mask)) != line[0]))
        lines_after, values_after = self._search_after(game, match.take(np.zeros(len(others), np.intp)), others)
        first_values[others] = np.maximum(first_values[others], values_after)
        if search is None:
            return line[0], first_values

        values = np.full(len(mask), -np.inf)
        if len(others):
            followed = zip(others.tolist(), lines_after, strict=True)
            values[others] = search.estimate([[action, *rest[rest != NO_ACTION]] for action, rest in followed])
            np.maximum.at(values, [turn[0] for turn in turns], search.values())
        values[line[0]] = search.best_value
        return line[0], np.where(values > -np.inf, values, first_values)  # An offside pass keeps its first value.

    def _best_lines(self, game: Any, records: Array, masks: Bools) -> Ints:
        """Return the best lines [N, MAX_LINE] in one compiled game's `records` [N]."""
        lines = np.empty((len(masks), MAX_LINE), np.intp)

        def search_rows(rows: range) -> None:
            for row in rows:
                lines[row], *_ = self._search_with_replies(game, records[row : row + 1], masks[row])

        share_rows(self.game.threads, 1, search_rows, range(len(masks)))
        return lines

    def _ranked_turns(self, game: Any, record: Array, mask: Bools) -> Iterator[tuple[list[int], float]]:
        """Return the actions and the value of each candidate in one match's `record` [1], the best first."""
        _, _, turns, search = self._search_with_replies(game, record, mask)
        if search is None:
            return distinct_turns()
        values = search.values().tolist()
        ranked = sorted(range(len(turns)), key=lambda turn: (turn != search.best, -values[turn]))
        return ((turns[turn], values[turn]) for turn in ranked)

    def _search_with_replies(self, game: Any, record: Array, mask: Bools) -> _Findings:
        """Search one match's `record` [1] and the replies, in this thread."""
        (line,), (first_values,) = self._search(game, self.style, record, mask[None])
        turns = [actions for actions, _ in islice(distinct_turns(), CANDIDATES)]
        if record["phase"][0] >= Phase.TAKER or not turns:
            return _Findings(line, first_values, turns, None)
        search = ReplySearch((game.setting, *self._tables), record, turns)
        return _Findings(as_lines([turns[search.best]], MAX_LINE)[0], first_values, turns, search)
