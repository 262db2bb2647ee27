"""The result store: the file `progress.sqlite`, from which a match, tournament, rating or sweep is resumed.

It holds a plan, which is the command's settings as JSON, and an entry for each finished piece of work. Each entry is
one SQLite transaction, so a kill at any moment loses none. The plan and every entry carry a checksum.
"""

import json
import sqlite3
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...envs.core.checks import InputError, short
from ..storage.digests import file_digest
from ..storage.files import SCRATCH
from ..storage.older_formats import add_checksum_columns, entry_of_version_1_is_sound

FILE = "progress.sqlite"
VERSION = 2

_SCHEMA = (
    "CREATE TABLE plan (data TEXT, checksum INTEGER)",
    "CREATE TABLE work "
    "(series INTEGER, start INTEGER, data TEXT, records BLOB, checksum INTEGER, PRIMARY KEY (series, start))",
)
_UNREAD = "a part of it could not be read"
_ENTRIES = "SELECT rowid, series, start, CAST(data AS BLOB), CAST(records AS BLOB), checksum FROM work"
# With these result codes, the system has refused to read or write. They say nothing against the file's contents.
_REFUSALS = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOLFS,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)


class ResultStore:
    """An open store. An entry is filed by the number of its series, and by where in that series it starts.

    In a tournament, a series is a pairing and an entry is a batch of its matches. In a sweep, a series is a variant and
    an entry is one seed's run. Nothing is committed before `begin`, so a refused resume leaves the file as it was.
    """

    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self._database, self.folder = database, folder
        self.plan: dict[str, Any] = {}  # as it was stored; empty in a new store
        self._was_version_1 = False
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            for statement in _SCHEMA:
                database.execute(statement)
            return
        if (found := database.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
            unread = "unable to get the page" in str(found)  # The check reports a failed read as one more finding.
            raise sqlite3.DatabaseError(_UNREAD if unread else "its tables do not hold together")
        self._was_version_1 = add_checksum_columns(database)
        self.plan = self._read_plan()

    def require(self, plan: Mapping[str, Any]) -> None:
        """Raise an InputError unless the stored plan, if there is one, has these values."""
        if not self.plan:
            return
        for key, value in json.loads(json.dumps(plan)).items():  # compared as JSON, in which a tuple is a list
            if (stored := self.plan.get(key)) != value:
                raise self.refusal(key, f"it was begun with {short(stored)}, not {short(value)}")

    def refusal(self, what: str, cause: str) -> InputError:
        """Make the error for a resume that differs from the stored plan in the setting `what`."""
        return InputError(
            f"cannot resume {self.folder}, which differs in {what}: {cause}; undo that, or use a new folder"
        )

    def begin(self, plan: Mapping[str, Any], is_sound: Callable[[Any], bool]) -> None:
        """Store the plan, and drop any damaged entries with a warning, so that their work is done again.

        `is_sound` judges the data of an entry from version 1 of the store, which had no checksums.
        """
        if self._was_version_1:
            for row, series, start, data, records, _ in self._database.execute(_ENTRIES):
                if entry_of_version_1_is_sound(data, records, is_sound):
                    checksum = _checksum(series, start, data, records)
                    self._database.execute("UPDATE work SET checksum = ? WHERE rowid = ?", (checksum, row))
        damaged = [
            (row,)
            for row, series, start, data, records, checksum in self._database.execute(_ENTRIES)
            if checksum != _checksum(series, start, data, records)
        ]
        if damaged:
            warnings.warn(f"{self.folder}: what was damaged in {FILE} is done again", stacklevel=2)
        self._database.executemany("DELETE FROM work WHERE rowid = ?", damaged)
        text = json.dumps({**plan, "version": VERSION})
        self._database.execute("DELETE FROM plan")
        self._database.execute("INSERT INTO plan VALUES (?, ?)", (text, zlib.crc32(text.encode())))
        self._database.commit()

    def forget(self, series: int) -> None:
        """Drop the entries of a series. Call this before `begin`, which commits it."""
        self._database.execute("DELETE FROM work WHERE series = ?", (series,))

    def add(self, series: int, start: int, data: Any, records: bytes | None = None) -> None:
        """Commit an entry: JSON-ready `data`, and perhaps the lines of its matches' records, compressed with zlib."""
        text = json.dumps(data)
        row = series, start, text, records, _checksum(series, start, text.encode(), records)
        with self._database:
            self._database.execute("INSERT INTO work VALUES (?, ?, ?, ?, ?)", row)

    def finished(self) -> set[tuple[int, int]]:
        """Return the series and the start of every entry."""
        return set(self._database.execute("SELECT series, start FROM work"))

    def entries(self, series: int, start: int, stop: int) -> Iterator[Any]:
        """Yield, in order, the data of a series' entries that start from `start` and before `stop`."""
        query = "SELECT data FROM work WHERE series = ? AND start >= ? AND start < ? ORDER BY start"
        return (json.loads(data) for (data,) in self._database.execute(query, (series, start, stop)))

    def records(self, series: int) -> Iterator[bytes]:
        """Yield, in order, the lines of records in each entry of a series."""
        query = "SELECT CAST(records AS BLOB) FROM work WHERE series = ? ORDER BY start"
        return (zlib.decompress(records) for (records,) in self._database.execute(query, (series,)))

    def _read_plan(self) -> dict[str, Any]:
        try:
            ((text, checksum),) = self._database.execute("SELECT CAST(data AS BLOB), checksum FROM plan")
            plan = dict(json.loads(text))
        except (ValueError, TypeError):
            raise sqlite3.DatabaseError("its plan cannot be read") from None
        if not self._was_version_1 and checksum != zlib.crc32(text):
            raise sqlite3.DatabaseError("its plan does not match its checksum")
        if (version := plan.get("version")) != (1 if self._was_version_1 else VERSION):
            raise InputError(f"{self.folder} has {FILE} in version {version!r}; this bordsport reads up to {VERSION}")
        return plan


class StoredReceipts:
    """The answers that one metered agent has paid for, as entries in a store. See `external/chat.py`.

    They are stored one by one as they arrive, so that a batch which was cut short costs nothing to play again.
    """

    def __init__(self, store: ResultStore, entrant: int) -> None:
        self._store, self._series = store, -1 - entrant  # The pairings have the series from 0 up.

    def count(self) -> int:
        """Return how many answers are stored."""
        return sum(series == self._series for series, _ in self._store.finished())

    def get(self, number: int) -> Any:
        """Return the answer that is stored under a number, or None."""
        return next(self._store.entries(self._series, number, number + 1), None)

    def put(self, number: int, answer: Any) -> None:
        """Store an answer, unless one is stored under that number."""
        if self.get(number) is None:
            self._store.add(self._series, number, answer)


@contextmanager
def open_store(folder: Path | None, resume: bool) -> Iterator[ResultStore]:
    """Open the store in `folder` and lock it against other processes. With no folder, open a temporary store.

    Raises an InputError if the folder holds other things, or holds results and `resume` is false. Any error from
    SQLite, also inside the `with` block, becomes an InputError that says what to do.
    """
    if folder is None and resume:
        raise InputError("to resume, name the folder with --out")
    path = "" if folder is None else _prepare(folder, resume)  # SQLite takes an empty name for a temporary file
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            try:
                database.executescript("PRAGMA cache_size = -256; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
                store = ResultStore(database, folder)
            except UnicodeDecodeError:  # SQLite's own message quotes the damaged bytes
                raise sqlite3.DatabaseError("its tables cannot be read") from None
            yield store
    except sqlite3.Error as error:
        raise InputError(_explain(error, folder)) from None


def _explain(error: sqlite3.Error, folder: Path | None) -> str:
    """Say what went wrong with the store, and call it damaged only if its contents are at fault."""
    # The errors that we raise have no code. In SQLite's, the low byte is the kind and the rest is detail.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if folder is None:
        return f"cannot use the temporary store: {error}; make room for temporary files, or name a folder with --out"
    if code == sqlite3.SQLITE_BUSY:
        return f"{folder} is in use by another process"
    # SQLite takes some of the system's read errors for corruption, so the file is also read without it.
    if code in _REFUSALS or str(error) == _UNREAD or file_digest(folder / FILE) is None:
        advice = "check the disk's room, your quota and the folder's permissions, and then go on with --resume"
    else:
        advice = "it is damaged, so restore a copy or begin again in a new folder"
    return f"cannot use {folder / FILE}: {error}; {advice}"


def _prepare(folder: Path, resume: bool) -> Path:
    """Check that the folder may be used, make it if need be, and return the store's path."""
    if (folder / FILE).exists():
        if not resume:
            raise InputError(f"{folder} already holds results: add --resume to go on with them, or name another folder")
    elif folder.exists() and (not folder.is_dir() or any(not p.name.startswith(SCRATCH) for p in folder.iterdir())):
        raise InputError(f"{folder} is in the way: it is no empty folder, and holds no {FILE} to resume from")
    elif resume:
        warnings.warn(f"{folder} holds nothing to resume, so this starts afresh there", stacklevel=2)
    folder.mkdir(parents=True, exist_ok=True)
    return folder / FILE


def _checksum(series: int, start: int, data: bytes | None, records: bytes | None) -> int:
    return zlib.crc32(f"{series!r} {start!r} ".encode() + (data or b"") + (records or b""))
