"""A field: the frozen agents that `rate` plays, with the ratings that make its scale."""

from collections.abc import Sequence
from typing import NamedTuple


class Member(NamedTuple):
    name: str  # of a built-in agent
    rating: float
    cost: float  # about the milliseconds that a match against it takes. A costly member is played less.
    held_out: bool = False  # the protocol forbids training against it


class Field(NamedTuple):
    suite: str
    games: int  # by default
    members: Sequence[Member]  # the weakest first
