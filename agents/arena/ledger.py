"""The store of finished work. Each entry is one SQLite transaction, so a kill at any moment loses none."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from reprlib import repr as short
from typing import Any

from ...envs.core.checks import InputError

FILE = "progress.sqlite"
VERSION = 1

_SCHEMA = """
CREATE TABLE IF NOT EXISTS plan (data TEXT);
CREATE TABLE IF NOT EXISTS work (series INTEGER, start INTEGER, data TEXT, records BLOB, PRIMARY KEY (series, start));
"""


class Ledger:
    """Entries are filed by the number of their series, and by where in it they start."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, series: int, start: int, data: Any, records: bytes | None = None) -> None:
        with self._database:
            self._database.execute("INSERT INTO work VALUES (?, ?, ?, ?)", (series, start, json.dumps(data), records))

    def finished(self) -> set[tuple[int, int]]:
        return set(self._database.execute("SELECT series, start FROM work"))

    def entries(self, series: int, start: int, stop: int) -> Iterator[Any]:
        query = "SELECT data FROM work WHERE series = ? AND start >= ? AND start < ? ORDER BY start"
        return (json.loads(data) for (data,) in self._database.execute(query, (series, start, stop)))

    def records(self) -> Iterator[bytes]:
        return (records for (records,) in self._database.execute("SELECT records FROM work ORDER BY series, start"))


@contextmanager
def open_ledger(out: str | PathLike[str] | None, plan: Mapping[str, Any], resume: bool) -> Iterator[Ledger]:
    """The ledger in the folder `out`, or a temporary one. It is resumed only under the plan that it was begun with."""
    if out is None and resume:
        raise InputError("to resume, name the folder with --out")
    path = "" if out is None else _prepare(Path(out), resume)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(
                f"PRAGMA cache_size = -256; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_SCHEMA}"
            )
            text = json.dumps({"version": VERSION, **plan})
            if stored := database.execute("SELECT data FROM plan").fetchone():
                _compare(json.loads(stored[0]), json.loads(text), path)
            else:
                database.execute("INSERT INTO plan VALUES (?)", (text,))
            database.commit()
            yield Ledger(database)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"{out} is in use by another process") from None
        raise InputError(f"cannot use {path or 'the temporary store'}: {error}") from None


def _prepare(folder: Path, resume: bool) -> Path:
    if (folder / FILE).exists():
        if not resume:
            raise InputError(f"{folder} already holds results: add --resume to go on with them, or name another folder")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in the way: it is no empty folder, and holds no {FILE} to resume from")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / FILE


def _compare(stored: dict[str, Any], plan: dict[str, Any], path: str | Path) -> None:
    for key in plan | stored:
        if stored.get(key) != plan.get(key):
            raise InputError(
                f"cannot resume {Path(path).parent}, which differs in {key}: "
                f"it was begun with {short(stored.get(key))}, not {short(plan.get(key))}"
            )
