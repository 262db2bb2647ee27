"""The store of finished work. Each entry is one SQLite transaction, so a kill at any moment loses none."""

import json
import sqlite3
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...envs.core.checks import InputError, short
from ..storage.files import SCRATCH

FILE = "progress.sqlite"
VERSION = 2  # version 1 had no checksums

_SCHEMA = (
    "CREATE TABLE plan (data TEXT)",
    "CREATE TABLE work (series INTEGER, start INTEGER, data TEXT, records BLOB, PRIMARY KEY (series, start))",
)
_ADD_CHECKSUMS = ("ALTER TABLE plan ADD checksum INTEGER", "ALTER TABLE work ADD checksum INTEGER")
_ROWS = "SELECT rowid, series, start, CAST(data AS BLOB), CAST(records AS BLOB), checksum FROM work"


class ResultStore:
    """Entries are filed by the number of their series, and by where in it they start.

    Nothing is changed before `begin`, so a resume that is refused leaves the file as it was.
    """

    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self._database, self.folder = database, folder
        self.plan: dict[str, Any] = {}  # as it was stored; empty in a new store
        self._unchecked = False  # whether it is of version 1
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            self._run(*_SCHEMA, *_ADD_CHECKSUMS)
            return
        if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("its tables do not hold together")
        self._unchecked = len(database.execute("PRAGMA table_info(plan)").fetchall()) == 1
        if self._unchecked:
            self._run(*_ADD_CHECKSUMS)
        self.plan = self._read_plan()

    def require(self, plan: Mapping[str, Any]) -> None:
        """Refuse to go on unless the stored plan, if there is one, has these values."""
        for key, value in json.loads(json.dumps(plan)).items() if self.plan else ():
            if (stored := self.plan.get(key)) != value:
                raise self.refusal(key, f"it was begun with {short(stored)}, not {short(value)}")

    def refusal(self, what: str, cause: str) -> InputError:
        return InputError(
            f"cannot resume {self.folder}, which differs in {what}: {cause}; undo that, or use a new folder"
        )

    def begin(self, plan: Mapping[str, Any], plausible: Callable[[Any], bool]) -> None:
        """Store the plan, and drop damaged entries. `plausible` judges those that were stored without a checksum."""
        damaged = []
        for row, series, start, data, records, checksum in self._database.execute(_ROWS):
            found = _checksum(series, start, data or b"", records)
            if self._unchecked and _passes(plausible, data, records):
                self._database.execute("UPDATE work SET checksum = ? WHERE rowid = ?", (found, row))
            elif checksum != found:
                damaged.append((row,))
        if damaged:
            warnings.warn(f"{self.folder}: what was damaged in {FILE} is done again", stacklevel=2)
        self._database.executemany("DELETE FROM work WHERE rowid = ?", damaged)
        text = json.dumps({**plan, "version": VERSION})
        self._run("DELETE FROM plan")
        self._database.execute("INSERT INTO plan VALUES (?, ?)", (text, zlib.crc32(text.encode())))
        self._database.commit()

    def forget(self, series: int) -> None:
        """Before `begin`: drop a series' entries."""
        self._database.execute("DELETE FROM work WHERE series = ?", (series,))

    def add(self, series: int, start: int, data: Any, records: bytes | None = None) -> None:
        text = json.dumps(data)
        row = series, start, text, records, _checksum(series, start, text.encode(), records)
        with self._database:
            self._database.execute("INSERT INTO work VALUES (?, ?, ?, ?, ?)", row)

    def finished(self) -> set[tuple[int, int]]:
        return set(self._database.execute("SELECT series, start FROM work"))

    def entries(self, series: int, start: int, stop: int) -> Iterator[Any]:
        query = "SELECT data FROM work WHERE series = ? AND start >= ? AND start < ? ORDER BY start"
        return (json.loads(data) for (data,) in self._database.execute(query, (series, start, stop)))

    def records(self, series: int) -> Iterator[bytes]:
        query = "SELECT CAST(records AS BLOB) FROM work WHERE series = ? ORDER BY start"
        return (zlib.decompress(records) for (records,) in self._database.execute(query, (series,)))

    def _run(self, *statements: str) -> None:
        for statement in statements:
            self._database.execute(statement)

    def _read_plan(self) -> dict[str, Any]:
        try:
            ((text, checksum),) = self._database.execute("SELECT CAST(data AS BLOB), checksum FROM plan")
            plan = dict(json.loads(text))
        except (ValueError, TypeError):
            raise sqlite3.DatabaseError("its plan cannot be read") from None
        if not self._unchecked and checksum != zlib.crc32(text):
            raise sqlite3.DatabaseError("its plan does not match its checksum")
        if (version := plan.get("version")) != (1 if self._unchecked else VERSION):
            raise InputError(f"{self.folder} has {FILE} in version {version!r}; this bordsport reads up to {VERSION}")
        return plan


@contextmanager
def open_store(folder: Path | None, resume: bool) -> Iterator[ResultStore]:
    """The store in a folder, or a temporary one."""
    if folder is None and resume:
        raise InputError("to resume, name the folder with --out")
    path = "" if folder is None else _prepare(folder, resume)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            try:
                database.executescript("PRAGMA cache_size = -256; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
                store = ResultStore(database, folder)
            except UnicodeDecodeError:  # SQLite's own message quotes the damage
                raise sqlite3.DatabaseError("its tables cannot be read") from None
            yield store
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(f"{folder} is in use by another process") from None
        advice = "; it is damaged, so restore a copy or begin again in a new folder"
        at_fault = code not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY)
        raise InputError(f"cannot use {path or 'the temporary store'}: {error}{advice * at_fault}") from None


def _prepare(folder: Path, resume: bool) -> Path:
    if (folder / FILE).exists():
        if not resume:
            raise InputError(f"{folder} already holds results: add --resume to go on with them, or name another folder")
    elif folder.exists() and (not folder.is_dir() or any(not p.name.startswith(SCRATCH) for p in folder.iterdir())):
        raise InputError(f"{folder} is in the way: it is no empty folder, and holds no {FILE} to resume from")
    elif resume:
        warnings.warn(f"{folder} holds nothing to resume, so this starts afresh there", stacklevel=2)
    folder.mkdir(parents=True, exist_ok=True)
    return folder / FILE


def _checksum(series: int, start: int, data: bytes, records: bytes | None) -> int:
    return zlib.crc32(f"{series!r} {start!r} ".encode() + data + (records or b""))


def _passes(plausible: Callable[[Any], bool], data: bytes, records: bytes | None) -> bool:
    with suppress(ValueError, TypeError, LookupError, ArithmeticError, zlib.error):
        zlib.decompress(records or zlib.compress(b""))  # which has a checksum of its own
        return plausible(json.loads(data))
    return False
