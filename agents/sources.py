"""What an agent is made of. Results record it, and a resume compares it, so that two agents never pass for one."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from ..envs.core.chance import as_seeds
from ..envs.core.game import Game
from ..envs.core.matches import Matches
from .core.agent import Agent
from .core.random_play import random_decisions
from .external.agent import weights_of_agent
from .external.guards import seeded_globals
from .external.imported import Imported
from .forfeits import decide
from .loading import is_built_in
from .storage.digests import file_digest, weights_digest

BUILT_IN, RUN, IMPORTED, OBJECT = "built-in", "run folder", "imported", "object"
_PROBE_MATCHES, _PROBE_POSITIONS, _PROBE_SECONDS = 8, 256, 1.0
_NEAR_TIES = 1  # so many of the probe's decisions may differ by another processor's rounding
_UNSTEADY = "?"

# Release 0.1 stored the names of built-in agents and no more. Their revision was 1, and their weights among these.
_WEIGHTS_OF_0_1 = (None, "0276947d8b49", "576178ec0976", "ba22b0f75ecb")


@dataclass(frozen=True, kw_only=True)
class Source:
    kind: str
    entry: str  # a built-in agent's name, an imported one's attribute, or an object's own name
    revision: int | None = None  # of a built-in agent's code: its class raises this whenever its play changes
    weights: str | None = None  # a digest
    files: dict[str, str | None] = field(default_factory=dict)  # digests, by path from the agent's own file
    decisions: str = ""  # from `probe`: they show a change that neither weights nor files do


def given_name(given: Any) -> str:
    return fspath(given) if isinstance(given, str | PathLike) else getattr(given, "__name__", type(given).__name__)


def source_of(given: Any, agent: Agent) -> Source:
    """`agent` is what `as_agent` made of `given`."""
    if isinstance(given, str) and is_built_in(given, agent.game):
        return built_in_source(given.lower(), agent)
    weights = weights_digest(weights_of_agent(agent))
    if isinstance(agent, Imported):
        files = {_relative(path, agent): file_digest(path) for path in sorted(agent.files)}
        return Source(kind=IMPORTED, entry=agent.attribute, weights=weights, files=files)
    if isinstance(given, str | PathLike):
        return Source(kind=RUN, entry="", weights=weights)
    return Source(kind=OBJECT, entry=given_name(given), weights=weights)


def built_in_source(name: str, agent: Agent) -> Source:
    weights = weights_digest(weights_of_agent(agent))
    return Source(kind=BUILT_IN, entry=name, revision=getattr(agent, "revision", 1), weights=weights)


def as_in_0_1(source: Source) -> Source:
    """The source that release 0.1 would have stored. Only for a built-in agent can it differ from today's."""
    if source.kind != BUILT_IN:
        return source
    weights = source.weights if source.weights in _WEIGHTS_OF_0_1 else "those of 0.1"
    return Source(kind=BUILT_IN, entry=source.entry, revision=1, weights=weights)


def probe(agent: Agent) -> str:
    """The agent's actions in some fixed positions, as many as it decides in about a second.

    Each is asked twice, and an answer that is not repeated counts as unsteady.
    """
    positions, answers, began = _probe_positions(agent.game), list[str](), time.monotonic()
    while len(answers) < len(positions) and time.monotonic() - began < _PROBE_SECONDS:
        part = positions.take(np.arange(len(positions))[len(answers) : 4 * len(answers) + 4])
        tries = []
        for _ in range(2):
            with seeded_globals(0):
                actions, faults = decide(agent, part.observe(), part.mask, part.keys())
            tries.append([_UNSTEADY if row in faults else str(action) for row, action in enumerate(actions)])
        answers += [first if first == second else _UNSTEADY for first, second in zip(*tries, strict=True)]
    return " ".join(answers)


def change(then: Source, now: Source, agent: Agent) -> str | None:
    """What has changed between a stored source and the present one, which is `agent`'s."""
    for name, digest in then.files.items():
        on_disk = file_digest(agent.file.parent / name) if isinstance(agent, Imported) else None
        if digest != on_disk and (name in now.files or digest not in now.files.values()):
            return f"its file {name} has changed"
    if then.weights != now.weights:
        return "its weights have changed"
    if then.revision != now.revision:
        return "its code has changed"
    pairs = list(zip(then.decisions.split(), now.decisions.split(), strict=False))
    steady = [old != new for old, new in pairs if _UNSTEADY not in (old, new)]
    if len(steady) >= max(0.98 * len(pairs), 20) and sum(steady) > _NEAR_TIES:
        return f"it now decides otherwise in {sum(steady)} of {len(steady)} fixed positions"
    return None


def change_note(name: str, cause: str) -> str:
    return f"the built-in agent {name} is another in bordsport {version('bordsport')}, as {cause}"


def provenance(sources: Iterable[tuple[str, Source]], notes: Iterable[str]) -> dict[str, Any]:
    """What a result says of its making. `notes` tell of what changed on the way."""
    agents = [
        {"name": name} | {key: getattr(source, key) for key in ("kind", "revision", "weights", "files")}
        for name, source in sources
    ]
    return {"bordsport": version("bordsport"), "agents": agents, "notes": list(notes)}


def _relative(path: Path, agent: Imported) -> str:
    same_drive = path.drive == agent.file.drive
    return Path(os.path.relpath(path, agent.file.parent) if same_drive else path).as_posix()


def _probe_positions(game: Game[Any]) -> Matches:
    """From random play, and in every release the same. Each offers a choice."""
    found = random_decisions(game, as_seeds(0, _PROBE_MATCHES))
    rows = np.flatnonzero(np.count_nonzero(found.mask, axis=1) > 1)
    return found.take(rows[found.keys()[rows].argsort()[:_PROBE_POSITIONS]])
