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
    """The fields that all games have.

    Every field, here and in subclasses, is a C-contiguous array with the batch first.
    """

    seed: Keys  # [N] all the match's chance comes from it, so it is secret while the match is on
    to_move: Ints  # [N] int8: the player who decides next
    score: Ints  # [N, 2] goals by player
    done: Bools  # [N]
    result: Ints  # [N] int8: +1 if player 0 has won, -1 if player 1 has, 0 for a draw or a live match

    def __len__(self) -> int:
        return len(self.seed)

    def bits(self, which: Stream, counters: Ints) -> Keys:
        """Return the random bits [N] at `counters` [N] in the stream `which` of each match's seed."""
        return random_bits(stream(self.seed, which), counters)

    def take(self, rows: Ints) -> Self:
        """Return a copy of the matches with these row numbers, which may repeat."""
        return type(self)(**{name: array.take(rows, axis=0) for name, array in vars(self).items()})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Return a copy of several batches, end to end. At least one of them must hold a match."""
        whole = max(parts, key=len).take(np.zeros(sum(map(len, parts)), np.intp))  # copies of one match, as room
        start = 0
        for part in filter(len, parts):
            whole.put(np.arange(start, start + len(part)), part)
            start += len(part)
        return whole

    def copy(self) -> Self:
        """Return a copy that shares no memory with this batch."""
        return type(self)(**{name: array.copy() for name, array in vars(self).items()})

    def as_numpy(self) -> Self:
        """Return these matches as the numpy engine keeps them. Only a compiled engine's need to be copied for that."""
        return self

    def put(self, rows: Ints, others: Self) -> None:
        """Overwrite the matches in `rows` [K] with the K matches of `others`."""
        for name, new in vars(others).items():
            old = getattr(self, name)
            if old.shape[1:] != new.shape[1:]:  # scripted decks and dice differ in length; zero means unscripted
                length = max(old.shape[1], new.shape[1])
                old, new = lengthen(old, length), lengthen(new, length)
                setattr(self, name, old)
            put_rows(old, rows, new)

    @contextmanager
    def window(self, rows: slice) -> Iterator[Self]:
        """Yield the matches in `rows` without copying them.

        Changes reach this batch, even if a whole field is replaced.
        """
        views = {name: array[rows] for name, array in vars(self).items()}
        part = type(self)(**views)
        yield part
        for name, array in vars(part).items():
            if array is not views[name]:
                views[name][...] = array


def lengthen(array: Array, length: int) -> Array:
    """Return a copy of `array` [N, L, ...] with zeros added to its second axis, up to `length`."""
    longer = np.zeros((len(array), length, *array.shape[2:]), array.dtype)
    longer[:, : array.shape[1]] = array
    return longer
