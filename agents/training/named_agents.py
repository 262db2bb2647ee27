"""The agents that a run or a sweep names: its opponents, the agent that it starts from, and the user's network class.

Each is read once. Training, evaluation, the provenance and a sweep's workers then all have the same agent, whatever
happens to its files meanwhile.
"""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ..loading import LoadedAgent, as_agent, refuse_metered
from ..provenance import change, change_note, not_the_same, probe, provenance, source_of
from ..storage.digests import BUILT_IN, NETWORK, Source
from ..storage.older_formats import source_in_0_1

if TYPE_CHECKING:
    from ..policy.own_network import OwnNetwork


@dataclass(frozen=True)
class History:
    """What a run or a sweep stores of its agents."""

    sources: dict[str, Source]  # what each was made of, by name
    notes: list[str]  # one for each change to a built-in agent or to the network's code that a resume has found

    def to_data(self) -> dict[str, Any]:
        """Return it as JSON-ready data, which `NamedAgents.history` reads when the work is resumed."""
        return {"sources": {name: asdict(source) for name, source in self.sources.items()}, "notes": self.notes}

    def provenance(self) -> dict[str, Any]:
        """Return it in the form that results have."""
        return provenance(self.sources.items(), self.notes)


class NamedAgents:
    """Loads each name the first time that it is asked for, and keeps the result."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game.fastest()
        self.sources: dict[str, Source] = {}  # what each loaded agent is made of
        self._agents: dict[str, LoadedAgent] = {}
        self._networks: dict[str, OwnNetwork] = {}

    def load(self, name: str, seed: int = 0) -> LoadedAgent:
        """Return the agent of this name. `seed` counts only the first time."""
        if name not in self._agents:
            agent = self._agents[name] = as_agent(name, self.game, seed)
            refuse_metered(agent, "training")
            source = source_of(name, agent)
            self.sources[name] = replace(source, decisions=probe(agent, source))
        return self._agents[name]

    def own_network(self, name: str, width: int) -> "OwnNetwork":
        """Return a network of the user's class, from which `untrained` makes more. `width` counts the first time."""
        from ..policy.own_network import OwnNetwork  # This imports torch, which a sweep's main process may not need.

        if name not in self._networks:
            network = self._networks[name] = OwnNetwork(self.game, width, name)
            self.sources[str(name)] = Source(kind=NETWORK, entry=name.rpartition(":")[2], files=dict(network.files))
        return self._networks[name]

    def history(self, names: Iterable[str], stored: Mapping[str, Any], folder: Path, progress: str) -> History:
        """Return the history of the work in `folder`, which goes on with the loaded agents of these names.

        `stored` holds an earlier `History.to_data`, and is empty for new work. If a built-in agent or the code of the
        user's network has changed since then, that gives a warning and a note, with `progress` for how far the work
        had come. If any other agent has, it raises InputError.
        """
        try:
            sources = {name: Source(**source) for name, source in stored.get("sources", {}).items()}
        except (TypeError, AttributeError):
            raise InputError(f"{folder} is damaged: what it stores of its agents cannot be read") from None
        notes = list(stored.get("notes", ()))
        for name in names:
            now = self.sources[name]
            then, note = sources.get(name) or source_in_0_1(now), None
            if now.kind == NETWORK:
                if then.files and now.files and then.files != now.files:  # A class that is given as such has no files.
                    note = f"the code of the network {name} has changed"
            elif stored and (cause := change(then, now, self._agents[name])):
                if now.kind != BUILT_IN:
                    raise InputError(
                        f"cannot resume {folder}: {not_the_same(name, cause)}; undo that, or start a new run "
                        "(--start-from gives it this run's policy)"
                    )
                note = change_note(name, cause)
            if note:
                notes.append(f"{note}. After {progress}, training continues with the new version.")
                warnings.warn(notes[-1], stacklevel=2)
            sources[name] = now
        return History(sources, notes)
