"""A batch of matches as one array of records, which Python can still read by the fields of the numpy engine's state.

A record is one item of a numpy structured array. It keeps a match's data together in memory, as compiled rules want it.
A script is a match's list of prescribed cards or dice.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from ..arrays import Array, Ints, Keys
from ..chance import Stream
from ..state import State, lengthen
from .chance import bits_for_each

Struct: TypeAlias = Any  # in compiled code: one item of a structured array, with its fields as attributes

_BYTE = np.dtype(np.uint8)


def record_of(sample: State, script_field: str) -> np.dtype[np.void]:
    """Return the dtype of a record for one match of a state like `sample`, without the field `script_field`.

    The widest fields come first, so that none needs padding. Arrays of flags become bytes, since numba allows no array
    of bools in a record.
    """
    arrays = sorted(vars(sample).items(), key=lambda item: -item[1].itemsize)
    fields = [
        (name, np.uint8 if array.dtype == bool and array.ndim > 1 else array.dtype, array.shape[1:])
        for name, array in arrays
        if name != script_field
    ]
    return np.dtype(fields, align=True)


class RecordState(State):
    """The state of a compiled game. Each field of the numpy state is a view of `records`, and is not contiguous.

    To assign to a field writes to the records. `State` describes the methods.
    """

    sample: ClassVar[State]  # any state of the numpy engine
    record: ClassVar[np.dtype[np.void]]
    script_field: ClassVar[str]  # the numpy state's name for `scripts`

    records: Array  # [N]
    scripts: Array  # [N, K, ...] uint8: scripted cards or dice. They differ in length, so no record holds them.

    def __init_subclass__(cls) -> None:
        """Give the subclass a property for each field, which makes its view on first use."""
        setattr(cls, cls.script_field, property(attrgetter("scripts")))
        for name in cls.record.names or ():
            field = cached_property(partial(cls._view, name=name))
            field.__set_name__(cls, name)
            setattr(cls, name, field)

    def __init__(self, records: Array, scripts: Array) -> None:
        # numba recognises the very same dtype far quicker than an equal one, such as unpickling gives.
        vars(self).update(
            records=records if records.dtype is self.record else records.view(self.record), scripts=scripts
        )

    @classmethod
    def of(cls, state: State) -> Self:
        """Return a copy of a numpy engine's state, as records."""
        records = np.zeros(len(state), cls.record)
        for name in cls.record.names or ():
            records[name] = getattr(state, name)
        return cls(records, np.array(getattr(state, cls.script_field), np.uint8, order="C"))

    def as_numpy(self) -> Any:
        """Return a copy of these matches, as the numpy engine's state."""
        fields = {name: getattr(self, name).copy() for name in self.record.names or ()}
        return type(self.sample)(**fields, **{self.script_field: self.scripts.copy()})

    def _view(self, name: str) -> Array:
        view: Array = self.records[name].view(getattr(self.sample, name).dtype)
        return view

    def __setattr__(self, name: str, value: Array) -> None:
        if name != self.script_field:
            getattr(self, name)[...] = value
        elif len(value) == len(self):
            vars(self)["scripts"] = np.array(value, np.uint8, order="C")
        else:
            raise ValueError(f"{len(self)} matches cannot have {len(value)} scripts")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.records, self.scripts)

    def __len__(self) -> int:
        return len(self.records)

    def bits(self, which: Stream, counters: Ints) -> Keys:
        """Return the random bits [N] at `counters` [N] in one stream of each match's seed."""
        bits = np.empty(len(self), np.uint64)
        bits_for_each(self.records, int(which), np.array(counters, np.int64).reshape(len(self)), bits)
        return bits

    def take(self, rows: Ints) -> Self:
        """Return copies of the matches in `rows` [K], which may repeat."""
        return type(self)(self.records.take(rows), self.scripts.take(rows, axis=0))

    def copy(self) -> Self:
        """Return a copy of all the matches."""
        # numpy would copy records field by field, and `view` would inspect each field. `frombuffer` does neither.
        as_bytes = np.frombuffer(self.records, _BYTE).copy()
        return type(self)(np.frombuffer(as_bytes, self.record), self.scripts.copy())

    def put(self, rows: Ints, others: Self) -> None:
        """Overwrite the matches in `rows` [K] with the K `others`. The shorter scripts are padded with zeros."""
        self.records.put(rows, others.records)
        if length := max(self.scripts.shape[1], others.scripts.shape[1]):
            if length > self.scripts.shape[1]:
                vars(self)["scripts"] = lengthen(self.scripts, length)
            self.scripts[rows] = lengthen(others.scripts, length)

    @contextmanager
    def window(self, rows: slice) -> Iterator[Self]:
        """Yield the matches in a slice of rows as a state that shares their memory."""
        yield type(self)(self.records[rows], self.scripts[rows])
