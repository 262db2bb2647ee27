"""What every reader of users' files does first."""

from os import PathLike
from os.path import expanduser
from typing import BinaryIO

from .checks import InputError, short

_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .numbers begin, and how .xls does


def open_input(path: str | PathLike[str]) -> BinaryIO:
    """The file's bytes. A path may begin with ~."""
    try:
        return open(expanduser(path), "rb")
    except ValueError:  # such as a null character
        raise InputError(f"{short(str(path))} cannot be the name of a file") from None


def refuse_workbook(content: bytes, way_out: str) -> None:
    if content.startswith(_OFFICE):
        raise InputError(f"the file is a spreadsheet (.xlsx, .xls, .ods) or another packed file, not text; {way_out}")


def as_text(content: bytes, way_out: str) -> str:
    refuse_workbook(content, way_out)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"the file is not UTF-8 text; {way_out}") from None
