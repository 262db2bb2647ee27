"""The page's matches on disk, a JSON file each, so that they outlast the server."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ...agents.storage.files import read_json, write_json
from ...envs.core.checks import InputError

FORMAT, VERSION = "bordsport-page-match", 1
_KEY = re.compile(r"[\w-]{16}", re.ASCII)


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


class Shelf:
    """The folder of kept matches. A match's *key* is its id, and the name of its file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keys(self) -> list[str]:
        """Return the keys of all the matches, with the one that changed last first."""
        changes = {path.stem: self.changed(path.stem) for path in self.folder.glob("*.json")}
        return sorted(filter(changes.get, changes), key=lambda key: -(changes[key] or 0))

    def changed(self, key: str) -> int | None:
        """Return when a match's file last changed, in nanoseconds, or None if there is no such match."""
        with suppress(OSError, NoSuchMatch):
            return self._path(key).stat().st_mtime_ns
        return None

    def read(self, key: str) -> Stored:
        """Return a match, or raise an InputError that says what is wrong with its file."""
        try:
            return Stored.model_validate(read_json(self._path(key), FORMAT, VERSION, ()))
        except ValidationError as error:
            raise InputError(f"{self._path(key)} is damaged at {error.errors()[0]['loc'][0]!r}") from None

    def write(self, key: str, match: Stored) -> None:
        """Replace a match's file in one step, or raise an InputError."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_json(self._path(key), {"format": FORMAT, "version": VERSION, **match.model_dump()})
        except OSError as error:
            raise InputError(f"the match cannot be kept in {self.folder}: {error.strerror}") from None

    def delete(self, key: str) -> None:
        """Remove a match's file, if it has one."""
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise NoSuchMatch
        return self.folder / f"{key}.json"
