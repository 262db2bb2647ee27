"""Which opponent plays in each match of a batch."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.chance import Stream, stream
from ..core.matches import Matches
from ..core.seat import Player, Seat

Mix = Sequence[tuple[Player, float]]  # Opponents, each with its weight.


class Opponents:
    """Each match draws its opponent from the mix by its seed, and keeps it to the end, even if the mix is changed."""

    def __init__(self, count: int) -> None:
        """Prepare for `count` matches. `set_mix` must then give the mix: the opponents, each with its weight."""
        self.places = np.zeros(count, np.int64)  # Each match's opponent, by its place in the mix that it came from.
        self._seats: list[Seat] = []  # Those of earlier mixes that still play, and then those of the present mix.
        self._playing = np.full(count, -1, np.intp)  # Each match's place in that list, or -1 before it has begun.

    def set_mix(self, mix: Mix) -> None:
        """Draw the opponents of all matches that begin from now on from this mix."""
        begun = self._playing >= 0
        still_playing, self._playing[begun] = np.unique(self._playing[begun], return_inverse=True)
        self._seats = [*(self._seats[place] for place in still_playing), *(Seat(player) for player, _ in mix)]
        weights = np.array([weight for _, weight in mix])
        self._first_of_mix, self._bounds = len(still_playing), weights.cumsum()[:-1] / weights.sum()

    @property
    def mixed(self) -> bool:
        """Whether the present mix has more than one opponent."""
        return len(self._bounds) > 0

    def assign(self, rows: Ints, seeds: Keys) -> None:
        """Draw opponents for the new matches that begin in these rows, with these seeds."""
        places = self._bounds.searchsorted(stream(seeds, Stream.OPPONENT) / 2.0**64, "right") if self.mixed else 0
        self.places[rows], self._playing[rows] = places, self._first_of_mix + places
        for seat in self._seats:
            seat.forget(rows)

    def play_turns(self, matches: Matches, rows: Ints) -> Ints:
        """Let the opponents that can do so play whole turns in these `rows` of `matches`, and return the other rows.

        `Player.play_turns` says what that means. Here `matches` is the whole batch.
        """
        if len(self._seats) == 1:
            return rows[:0] if self._seats[0].play_turns(matches, rows) else rows
        playing = self._playing[rows]
        places = np.unique(playing)
        done = [place for place in places if self._seats[place].play_turns(matches, rows[playing == place])]
        others: Ints = rows[~np.isin(playing, done)] if done else rows
        return others

    def choose(self, matches: Matches, rows: Ints, *, wrap_faults: bool = False) -> Ints:
        """Return the opponents' legal actions in `matches`, which are the batch's `rows`. See `Seat.choose`."""
        if len(self._seats) == 1:
            return self._seats[0].choose(matches, rows, wrap_faults=wrap_faults)
        playing, actions = self._playing[rows], np.empty(len(rows), np.intp)
        for place in np.unique(playing):
            own = np.flatnonzero(playing == place)
            actions[own] = self._seats[place].choose(matches.take(own), rows[own], wrap_faults=wrap_faults)
        return actions
