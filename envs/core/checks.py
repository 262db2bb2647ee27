"""Checks on what users pass in. Each raises an InputError that names the value and what would do."""

import re
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from reprlib import Repr
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class InputError(ValueError):
    """What the user gave cannot be used. Any other exception from bordsport is a bug, and keeps its traceback."""


class _Brief(Repr):
    def repr_int(self, x: int, level: int) -> str:  # Python refuses to write out a number of thousands of digits
        return super().repr_int(x, level) if x.bit_length() < 1000 else "a number of hundreds of digits"


short = _Brief().repr  # a user's value, cut to fit in a message

# Invisible characters that are part of how text is spelt: the joiners in emoji and in scripts such as Persian, and the
# tags in a flag such as Scotland's. The block of emoji is here since Python does not know the newest of them.
_SPELLING = re.compile("[\u200c\u200d\U000e0020-\U000e007f\U0001f000-\U0001faff]")


def is_plain_text(text: str) -> bool:
    """Return whether `text` is free of control characters, which would steer a terminal or the text around them."""
    return _SPELLING.sub("", text).isprintable()


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {short(value)}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {short(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[T]) -> T:
    if value is None or (isinstance(value, str | Integral) and not isinstance(value, bool)):
        for choice in choices:
            if value == choice:
                return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {short(value)}")


def items(name: str, value: Any, length: int | None = None) -> list[Any]:
    """`value` as a list, of the given length if there is one."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Sequence):
        raise InputError(f"{name} must be a list, not {short(value)}")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must have {length} entries, not {len(value)}")
    return list(value)


def keyed(name: str, value: Any, required: Collection[str], optional: Collection[str] = ()) -> Mapping[str, Any]:
    """`value` as a mapping with all the required keys and none that is unknown."""
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a mapping, not {short(value)}")
    for key in value:
        if key not in required and key not in optional:
            raise InputError(f"unknown key {short(key)} in {name}; the keys are {', '.join([*required, *optional])}")
    for key in required:
        if key not in value:
            raise InputError(f"{name} lacks the key {key!r}")
    return value


def without_format(value: Any, version: int) -> Any:
    """Drop the key "format" from a mapping, such as a user's own reader makes of a file. Other values pass through.

    A format other than `version` is an InputError.
    """
    if not isinstance(value, Mapping):
        return value
    if (stated := value.get("format", version)) != version:
        raise InputError(f"this version of bordsport reads format = {version}, not format = {short(stated)}")
    return {key: each for key, each in value.items() if key != "format"}
