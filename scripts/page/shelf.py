"""The page's matches on disk, a JSON file each, so that they outlast the server."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ...agents.storage.files import read_json, write_json
from ...envs.core.checks import InputError

FORMAT, VERSION = "bordsport-page-match", 1
_KEY = re.compile(r"[\w-]{16}", re.ASCII)


class NoSuchMatch(Exception):
    def __init__(self) -> None:
        super().__init__("the server has no such match: it has been deleted")


class Stored(BaseModel):
    model_config = ConfigDict(extra="ignore")

    title: str  # for the list, which so need not play any match again
    standing: str
    on: bool
    agents: tuple[str | None, str | None]  # by name, and None for a person
    agent_seed: int
    taken_back: int
    record: str  # its line


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keys(self) -> list[str]:
        """The latest first."""
        changes = {path.stem: self.changed(path.stem) for path in self.folder.glob("*.json")}
        return sorted(filter(changes.get, changes), key=lambda key: -(changes[key] or 0))

    def changed(self, key: str) -> int | None:
        """When, in nanoseconds, or None if there is no such match."""
        with suppress(OSError, NoSuchMatch):
            return self._path(key).stat().st_mtime_ns
        return None

    def read(self, key: str) -> Stored:
        try:
            return Stored.model_validate(read_json(self._path(key), FORMAT, VERSION, ()))
        except ValidationError as error:
            raise InputError(f"{self._path(key)} is damaged at {error.errors()[0]['loc'][0]!r}") from None

    def write(self, key: str, match: Stored) -> None:
        data: Mapping[str, Any] = {"format": FORMAT, "version": VERSION, **match.model_dump()}
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_json(self._path(key), data)
        except OSError as error:
            raise InputError(f"the match cannot be kept in {self.folder}: {error.strerror}") from None

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise NoSuchMatch
        return self.folder / f"{key}.json"
