"""Which opponent plays in each match of a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.chance import Stream, stream
from ..core.matches import Matches, Memory, Player, as_actions

Mix = Sequence[tuple[Player, float]]  # opponents with their weights


class Opponents:
    """Each match draws its opponent from the mix by its seed, and keeps it to the end, even if the mix is changed."""

    def __init__(self, count: int) -> None:
        self.places = np.zeros(count, np.int64)  # each match's opponent, by its place in the mix that it came from
        self._players: list[Player] = []  # those of earlier mixes that still play, and then the present mix's
        self._playing = np.full(count, -1, np.intp)  # by place in that list
        self._memories: dict[int, Memory] = {}  # by row

    def set_mix(self, mix: Mix) -> None:
        begun = self._playing >= 0
        kept, self._playing[begun] = np.unique(self._playing[begun], return_inverse=True)
        self._players = [*(self._players[number] for number in kept), *(player for player, _ in mix)]
        weights = np.array([weight for _, weight in mix])
        self._first, self._bounds = len(kept), weights.cumsum()[:-1] / weights.sum()

    @property
    def mixed(self) -> bool:
        return len(self._bounds) > 0

    def assign(self, rows: Ints, seeds: Keys) -> None:
        """These rows begin new matches."""
        places = self._bounds.searchsorted(stream(seeds, Stream.OPPONENT) / 2.0**64, "right") if self.mixed else 0
        self.places[rows], self._playing[rows] = places, self._first + places
        for row in self._memories.keys() & rows.tolist() if self._memories else ():
            del self._memories[row]

    def choose(self, matches: Matches, rows: Ints) -> Ints:
        """The opponents' actions in `matches`, which are those in `rows`."""
        if len(self._players) == 1:
            return self._ask(self._players[0], matches, rows)
        playing, actions = self._playing[rows], np.empty(len(rows), np.intp)
        for number in np.unique(playing):
            own = np.flatnonzero(playing == number)
            actions[own] = self._ask(self._players[number], matches.take(own), rows[own])
        return actions

    def _ask(self, player: Any, matches: Matches, rows: Ints) -> Ints:
        seen = np.empty((len(matches), 0), np.float32) if getattr(player, "blind", False) else matches.observe()
        if getattr(player, "remembers", False):
            memories = [self._memories.setdefault(row, {}) for row in rows.tolist()]
            actions = player.choose_with(memories, seen, matches.mask, matches.keys())
        else:
            actions = player.choose(seen, matches.mask, matches.keys())
        return as_actions(actions, matches.game, len(matches))
