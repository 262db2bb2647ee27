"""Checks of what users pass in, and the first steps in reading their files.

A check raises an InputError that names the value and says what would do. Its argument `name` is what that message calls
the value, such as "seed" or "a roll in dice".
"""

import re
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from os import PathLike, environ
from os.path import expanduser
from reprlib import Repr
from typing import Any, BinaryIO, TypeVar

import numpy as np

T = TypeVar("T")

_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .numbers begin, and how .xls does


class InputError(ValueError):
    """The error for bad input, such as an unknown option or an illegal action. It is a subclass of ValueError.

    Any other exception from bordsport is a bug, and the command shows its traceback.
    """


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
    """Return `value` as an int from `low` to `high`, both included. A bool or a float is refused."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {short(value)}")
    return int(value)


def number_from_environment(name: str, default: int, low: int, high: int) -> int:
    """Return the whole number in the environment variable `name`, or `default` if that is unset or empty."""
    given = environ.get(name, "").strip()
    return whole_number(name, int(given) if given.isdecimal() and len(given) < 10 else given or default, low, high)


def flag(name: str, value: Any) -> bool:
    """Return `value`, which must be True or False, as a bool."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {short(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[T]) -> T:
    """Return the entry of `choices` that equals `value`, which must be text, a whole number or None."""
    if value is None or (isinstance(value, str | Integral) and not isinstance(value, bool)):
        for choice in choices:
            if value == choice:
                return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {short(value)}")


def items(name: str, value: Any, length: int | None = None) -> list[Any]:
    """Return a sequence or an array as a list, which must have `length` entries if that is given. Text is refused."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Sequence):
        raise InputError(f"{name} must be a list, not {short(value)}")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must have {length} entries, not {len(value)}")
    return list(value)


def keyed(name: str, value: Any, required: Collection[str], optional: Collection[str] = ()) -> Mapping[str, Any]:
    """Return `value`, which must be a mapping with all the `required` keys, and no others but `optional` ones."""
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


def open_input(path: str | PathLike[str]) -> BinaryIO:
    """Open a user's file to read its bytes. The path may begin with ~. A missing file is the usual OSError."""
    try:
        return open(expanduser(path), "rb")
    except ValueError:  # such as a null character
        raise InputError(f"{short(str(path))} cannot be the name of a file") from None


def refuse_workbook(content: bytes, way_out: str) -> None:
    """Raise an InputError, which ends with the advice `way_out`, if `content` begins as a spreadsheet does."""
    if content.startswith(_OFFICE):
        raise InputError(f"the file is a spreadsheet (.xlsx, .xls, .ods) or another packed file, not text; {way_out}")


def as_text(content: bytes, way_out: str) -> str:
    """Decode a file's `content` as UTF-8, with or without a BOM. If it is none, the InputError advises `way_out`."""
    refuse_workbook(content, way_out)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"the file is not UTF-8 text; {way_out}") from None
