"""The file that a match or tournament writes its records to."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ...envs.core.checks import InputError
from ..storage.files import SCRATCH, replacing
from .store import ResultStore


class RecordsFile:
    def __init__(self, path: Path) -> None:
        self._path, self._rewritten = path, path.exists()

    def write(self, store: ResultStore, pairings: Sequence[tuple[str, str]]) -> None:
        path = self._path
        if path.exists() and not self._rewritten:
            path = next(free for number in count(2) if not (free := path.with_stem(f"{path.stem}-{number}")).exists())
            warnings.warn(f"something else has written {self._path}, so the records are in {path}", stacklevel=2)
        with replacing(path) as draft, draft.open("wb") as file:
            for number, (first, second) in enumerate(pairings):
                all_twins = True
                for lines in store.records(number):
                    file.write(lines)
                    actions = [line.rpartition(b'"actions":')[2] for line in lines.splitlines()]
                    all_twins &= actions[::2] == actions[1::2]
                if all_twins:
                    warnings.warn(
                        f"{first} and {second} play alike, so {path.name} holds each of their matches twice, once from "
                        "each seat: for different matches, take every other one",
                        stacklevel=2,
                    )


@contextmanager
def claim(path: Path, out: Path | None, resume: bool) -> Iterator[RecordsFile]:
    """Make sure, before any play, that the file can be written, and keep other commands from taking its name."""
    inside = out is not None and path.resolve().parent == out.resolve()
    if inside and path.suffix != ".jsonl":
        raise InputError(f"among the results, the records' file must end in .jsonl, unlike {path}")
    if not inside and not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write the records in")
    lock = FileLock(path.with_name(f"{SCRATCH}{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{path} is in use by another process: name another file for the records") from None
    except OSError as error:
        raise InputError(f"cannot write the records to {path} ({error.strerror}): name another place") from None
    try:
        if os.path.lexists(path) and not (resume and inside and path.is_file()):
            raise InputError(f"{path} exists: name a new file for the records")
        yield RecordsFile(path)
    finally:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)
