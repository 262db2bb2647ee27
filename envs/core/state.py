"""A batch of matches as a dataclass of arrays, any part of which can be copied and written back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Array, Bools, Ints, Keys, put_rows
from .chance import Stream, random_bits, stream


@dataclass(kw_only=True)
class State:
    """What all games have. Every field, here and in subclasses, is a C-contiguous array with the batch first."""

    seed: Keys  # [N] all the match's chance comes from it, so it is secret while the match is on
    to_move: Ints  # [N] int8: the player who decides next
    score: Ints  # [N, 2] goals by player
    done: Bools  # [N]
    result: Ints  # [N] int8: +1 if player 0 has won, -1 if player 1 has, 0 for a draw or a live match

    def __len__(self) -> int:
        return len(self.seed)

    def bits(self, which: Stream, counters: Ints) -> Keys:
        """[N]: the random bits at `counters` [N] in one stream of each match's seed."""
        return random_bits(stream(self.seed, which), counters)

    def take(self, rows: Ints) -> Self:
        """A copy of the matches with these row numbers, which may repeat."""
        return type(self)(**{name: array.take(rows, axis=0) for name, array in vars(self).items()})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """A copy of several batches, end to end. At least one must hold a match."""
        whole, start = max(parts, key=len).take(np.zeros(sum(map(len, parts)), np.intp)), 0
        for part in filter(len, parts):
            whole.put(np.arange(start, start := start + len(part)), part)
        return whole

    def copy(self) -> Self:
        return type(self)(**{name: array.copy() for name, array in vars(self).items()})

    def as_numpy(self) -> Self:
        """These matches as the numpy engine keeps them. Only a compiled engine's are copied."""
        return self

    def put(self, rows: Ints, games: Self) -> None:
        """Overwrite the matches with these row numbers."""
        for name, new in vars(games).items():
            old = getattr(self, name)
            if old.shape[1:] != new.shape[1:]:  # scripted decks and dice differ in length; zero means unscripted
                length = max(old.shape[1], new.shape[1])
                old, new = lengthen(old, length), lengthen(new, length)
                setattr(self, name, old)
            put_rows(old, rows, new)

    @contextmanager
    def window(self, rows: slice) -> Iterator[Self]:
        """These matches without a copy. What is done to them is done here, also where a whole field is replaced."""
        views = {name: array[rows] for name, array in vars(self).items()}
        part = type(self)(**views)
        yield part
        for name, array in vars(part).items():
            if array is not views[name]:
                views[name][...] = array


def lengthen(array: Array, length: int) -> Array:
    longer = np.zeros((len(array), length, *array.shape[2:]), array.dtype)
    longer[:, : array.shape[1]] = array
    return longer
