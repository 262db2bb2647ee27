"""The agents that a run or a sweep is trained with and against, and whether they are still the same when it resumes."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ..loading import as_agent
from ..provenance import BUILT_IN, Source, as_in_0_1, change, change_note, probe, provenance, source_of


class Cast:
    def __init__(self, game: Game[Any], names: Iterable[str], seed: int) -> None:
        self.agents = {name: as_agent(name, game, seed) for name in dict.fromkeys(names)}
        sources = {name: source_of(name, agent) for name, agent in self.agents.items()}
        self._sources = {
            name: replace(each, decisions=probe(self.agents[name], each)) for name, each in sources.items()
        }
        self._notes: list[str] = []

    def go_on_from(self, stored: Mapping[str, Any], folder: Path, progress: str) -> None:
        """`stored` holds what `to_data` gave earlier. A built-in agent may have changed since then, and no other."""
        self._notes = list(stored.get("notes", ()))
        try:
            sources = {name: Source(**source) for name, source in stored.get("sources", {}).items()}
        except (TypeError, AttributeError):
            raise InputError(f"{folder} is damaged: what it stores of its agents cannot be read") from None
        for name, agent in self.agents.items():
            now = self._sources[name]
            if cause := change(sources.get(name) or as_in_0_1(now), now, agent):
                if now.kind != BUILT_IN:
                    raise InputError(
                        f"cannot resume {folder}: {name} is not as it was, as {cause}; undo that, or begin anew "
                        "(--start-from takes over a run's policy)"
                    )
                self._notes.append(f"{change_note(name, cause)}; training goes on with it after {progress}")
                warnings.warn(self._notes[-1], stacklevel=2)
        self._sources = sources | self._sources

    def has_changed(self, name: str | None) -> bool:
        return any(note.startswith(f"the built-in agent {name} ") for note in self._notes)

    def add_parent(self, name: str, source: Source) -> None:
        """The agent that a run starts from is only recorded: a resume does not read it."""
        self._sources.setdefault(name, source)

    def to_data(self) -> dict[str, Any]:
        return {"sources": {name: asdict(source) for name, source in self._sources.items()}, "notes": self._notes}

    def provenance(self) -> dict[str, Any]:
        return provenance(self._sources.items(), self._notes)
