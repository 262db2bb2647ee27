"""The files that results are written to: JSON, CSV and match records.

Each file appears whole or not at all, and users' text stays text in it.
"""

import csv
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...envs.core.checks import InputError
from ..storage.display import escaped
from ..storage.files import SCRATCH, replacing, write_json
from .store import ResultStore

FORMAT, VERSION = "bordsport-results", 1


def as_data(result: Any) -> dict[str, Any]:
    """Turn a result, which is a dataclass, into JSON-ready data."""
    return asdict(result, dict_factory=_without_unasked)


def _without_unasked(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Make a dict without the luck-adjusted figures that are None, since those were not asked for."""
    return {key: value for key, value in items if value is not None or not key.startswith("adjusted_")}


def write_results(folder: Path, result: Any, plan: Mapping[str, Any]) -> None:
    """Write `results.json`, with a result and the settings that gave it."""
    write_json(folder / "results.json", {"format": FORMAT, "version": VERSION, **as_data(result), "plan": plan})


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write one or more rows under their keys as headings.

    An interval, whose key ends in "ci95", takes two columns, and a mapping takes one for each of its keys.
    """
    flat = [_flatten(row) for row in rows]
    headings = dict.fromkeys(heading for row in flat for heading in row)
    with replacing(path, for_viewing=True) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        lines: list[Iterable[Any]] = [headings, *(map(row.get, headings) for row in flat)]
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, line) for line in lines)


def _flatten(row: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for heading, value in _without_unasked(row.items()).items():
        if heading.endswith("ci95"):
            flat[f"{heading}_low"], flat[f"{heading}_high"] = value or (None, None)
        elif isinstance(value, dict):
            flat |= {f"{heading}_{key}": part for key, part in value.items()}
        else:
            flat[heading] = value
    return flat


def _cell(value: Any) -> Any:
    """Put an apostrophe before text that begins like a formula, or a spreadsheet would run it."""
    if not isinstance(value, str):
        return value
    text = escaped(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class RecordsFile:
    """The file for a command's match records, from `claim_records_file`. It is written when play has ended."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._may_replace = path.exists()  # a resume writes its own file again

    def write(self, store: ResultStore, pairings: Sequence[tuple[str, str]]) -> None:
        """Copy every match from the store. `pairings` has the two agents' names for each of the store's series.

        If another program has made the file in the meantime, the records get a numbered name beside it.
        """
        path = self._path
        if path.exists() and not self._may_replace:
            numbered = (self._path.with_stem(f"{self._path.stem}-{number}") for number in count(2))
            path = next(each for each in numbered if not each.exists())
            warnings.warn(f"something else has written {self._path}, so the records are in {path}", stacklevel=2)
        with replacing(path) as draft, draft.open("wb") as file:
            for number, (first, second) in enumerate(pairings):
                play_alike = True  # as long as both matches of every seed have the same actions
                for lines in store.records(number):
                    file.write(lines)
                    actions = [line.rpartition(b'"actions":')[2] for line in lines.splitlines()]
                    play_alike &= actions[::2] == actions[1::2]
                if play_alike:
                    warnings.warn(
                        f"{first} and {second} play alike, so {path.name} holds each of their matches twice, once from "
                        "each seat: for different matches, take every other one",
                        stacklevel=2,
                    )


@contextmanager
def claim_records_file(path: Path, out: Path | None, resume: bool) -> Iterator[RecordsFile]:
    """Make sure, before any play, that records can be written to `path`, and keep other commands from taking it.

    Raises an InputError if they cannot, or if the file exists. Only a resume may replace it, and only if it lies in
    `out`, the folder of results.
    """
    among_results = out is not None and path.resolve().parent == out.resolve()
    if among_results and path.suffix != ".jsonl":
        raise InputError(f"among the results, the records' file must end in .jsonl, unlike {path}")
    if not among_results and not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write the records in")
    lock = FileLock(path.with_name(f"{SCRATCH}{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{path} is in use by another process: name another file for the records") from None
    except OSError as error:
        raise InputError(f"cannot write the records to {path} ({error.strerror}): name another place") from None
    try:
        if os.path.lexists(path) and not (resume and among_results and path.is_file()):
            raise InputError(f"{path} exists: name a new file for the records")
        yield RecordsFile(path)
    finally:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)
