"""The page's matches on disk, a JSON file each, so that they outlast the server."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from ...agents.storage.digests import Source
from ...agents.storage.files import MAX_JSON_BYTES, read_json, write_json
from ...envs.core.checks import InputError

FORMAT, VERSION = "bordsport-page-match", 1
_KEY = re.compile(r"[\w-]{16}", re.ASCII)
_OUR_MARK = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())  # It is found in a file that is cut off too.


class NoSuchMatch(Exception):
    """The shelf has no match with the key that was asked for."""

    def __init__(self) -> None:
        super().__init__("the server has no such match: it has been deleted")


class Stored(BaseModel):
    """A match as its file has it. The first three fields let the start screen list it without playing it again."""

    model_config = ConfigDict(extra="ignore")

    title: str
    standing: str  # The score or the result, in words.
    on: bool  # It can be played on.
    agents: tuple[str | None, str | None]  # Each side's agent by name, and None for a person.
    agent_seed: int  # The seed of the agents' random choices.
    taken_back: int  # The number of take-backs so far.
    record: str  # The match record, as its line of JSON.
    sources: tuple[Source | None, Source | None] = (None, None)  # What each agent was made of, if that is known.
    changed_by: str = ""  # The browser window that made the last change.


class Shelf:
    """The folder of kept matches. A match's *key* is its id, and the name of its file.

    Other files in the folder are left alone, and other servers may use it too.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, FileLock(folder / ".lock")

    def keys(self) -> list[str]:
        """Return the keys of all the matches, with the one that changed last first."""
        changes = {path.stem: self.changed(path.stem) for path in self.folder.glob("*.json")}
        return sorted(filter(changes.get, changes), key=lambda key: -(changes[key] or 0))

    def changed(self, key: str) -> int | None:
        """Return when a match's file last changed, in nanoseconds, or None if there is no such match."""
        with suppress(OSError, NoSuchMatch):
            return self._file_of(key).stat().st_mtime_ns
        return None

    def read(self, key: str) -> Stored:
        """Return a match. Raise NoSuchMatch, or an InputError that says what is wrong with its file."""
        path = self._file_of(key)
        try:
            return Stored.model_validate(read_json(path, FORMAT, VERSION, ()))
        except ValidationError as error:
            raise InputError(f"{path} is damaged at {error.errors()[0]['loc'][0]!r}") from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other servers from changing any match, so that one can be read, changed and written as one step."""
        with ExitStack() as stack:
            with self._writing():
                stack.enter_context(self._lock)
            yield

    def write(self, key: str, match: Stored) -> None:
        """Replace a match's file in one step, or raise an InputError."""
        with self._writing():
            write_json(self.folder / f"{key}.json", {"format": FORMAT, "version": VERSION, **match.model_dump()})

    def delete(self, key: str) -> None:
        """Remove a match's file, or raise NoSuchMatch."""
        with self._writing():
            self._file_of(key).unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise InputError(f"matches cannot be kept in {self.folder}: {error.strerror}") from None

    def _file_of(self, key: str) -> Path:
        """Return the path of a match's file. If there is none, or it is someone else's, raise NoSuchMatch."""
        path = self.folder / f"{key}.json"
        if _KEY.fullmatch(key) and path.is_file():
            with suppress(OSError), path.open("rb") as file:
                if _OUR_MARK.search(file.read(MAX_JSON_BYTES)):
                    return path
        raise NoSuchMatch
