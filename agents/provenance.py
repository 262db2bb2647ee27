"""What an agent is made of. Results record it, and a resume compares it, so that two agents never pass for one."""

from collections.abc import Iterable
from importlib.metadata import version
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..envs.core.chance import as_seeds
from ..envs.core.seat import Seat
from .core.agent import Agent
from .core.names import display_name, is_built_in
from .core.random_play import random_decisions
from .external.agent import ExternalAgent
from .external.chat import ChatAgent
from .loading import LoadedAgent
from .storage.digests import BUILT_IN, IMPORTED, MODEL, OBJECT, RUN, Source, file_digest, weights_digest
from .storage.older_formats import agents_own_files, graph_digest_in_0_2

# Stored answers are compared with new ones, so the probe's positions, batches and seed must never change.
_PROBE_MATCHES, _PROBE_BATCH_STARTS, _PROBE_POSITIONS = 8, (0, 4, 20, 84), 256
_NO_ANSWER = "?"
_NEAR_TIES = 1  # This many answers may differ by another processor's rounding.


def source_of(given: Any, agent: LoadedAgent) -> Source:
    """Return the identity of `agent`, which `as_agent` made of `given`. No file is read again for it."""
    if isinstance(agent, ChatAgent):
        return Source(kind=MODEL, entry=agent.endpoint.model, prompt=agent.prompt_digest())
    weights = weights_digest(agent.weights())
    if isinstance(agent, ExternalAgent):
        if agent.file is None:
            return Source(kind=OBJECT, entry=display_name(given), weights=weights)
        return Source(kind=IMPORTED, entry=agent.attribute, weights=weights, files=agent.files())
    if is_built_in(given, agent.game):
        return Source(kind=BUILT_IN, entry=given.lower(), revision=agent.revision, weights=weights)
    if isinstance(given, str | PathLike):
        return Source(kind=RUN, entry="", weights=weights, files=agent.files())
    return Source(kind=OBJECT, entry=display_name(given), weights=weights)


def probe(agent: Agent, source: Source) -> str:
    """Return the agent's actions in 256 fixed positions from random play, separated by spaces.

    An agent that is built in is not asked, as its revision and weights say all. Nor is one whose answers cost money.
    """
    if source.kind == BUILT_IN or agent.capabilities.metered:
        return ""
    found = random_decisions(agent.game, as_seeds(0, _PROBE_MATCHES))
    with_a_choice = np.flatnonzero(np.count_nonzero(found.mask, axis=1) > 1)
    rows = with_a_choice[found.keys()[with_a_choice].argsort()[:_PROBE_POSITIONS]]
    answers = []
    for start, stop in pairwise((*_PROBE_BATCH_STARTS, _PROBE_POSITIONS)):
        if len(part := found.take(rows[start:stop])):
            actions, forfeits = Seat(agent).decide(part.observe(), part.mask, part.keys(), np.arange(len(part)), seed=0)
            answers += [_NO_ANSWER if row in forfeits else str(action) for row, action in enumerate(actions)]
    return " ".join(answers)


def change(then: Source, now: Source, agent: LoadedAgent) -> str | None:
    """Say what differs between a stored source and the present one, which is `agent`'s. None if nothing does."""
    file = agent.file if isinstance(agent, ExternalAgent) else None
    folder = file.parent if file else Path()
    for name, digest in agents_own_files(then.files).items():
        if name in now.files:
            same = now.files[name] == digest
        else:  # It may have been renamed, or not have been read yet.
            same = digest in now.files.values() or file_digest(folder / name) == digest
        if not same:
            return f"its file {name} has changed"
    if then.weights != now.weights and not (file and then.weights and then.weights == graph_digest_in_0_2(file)):
        return "its weights have changed"
    if then.prompt != now.prompt:
        return "its prompt has changed"
    if then.revision != now.revision:
        return "its code has changed"
    differing, compared = _differences(then.decisions, now.decisions)
    # An agent with a random generator of its own differs from itself as well, and then the probe tells nothing.
    if differing > _NEAR_TIES and _differences(now.decisions, probe(agent, now))[0] == 0:
        return f"it now plays a different action in {differing} of {compared} fixed positions"
    return None


def change_note(name: str, cause: str) -> str:
    """Return the sentence, without its full stop, that says that this release has changed a built-in agent."""
    return f"the built-in agent {name} plays differently in bordsport {version('bordsport')}, because {cause}"


def not_the_same(name: str, cause: str) -> str:
    """Return the sentence, without its full stop, that says that an agent of the user's has changed."""
    return f"{name} is no longer the same agent, because {cause}"


def provenance(sources: Iterable[tuple[str, Source]], notes: Iterable[str]) -> dict[str, Any]:
    """Return what a result says of its making: the release, each named agent, and notes on what changed on the way."""
    agents = [
        {"name": name, "kind": each.kind, "revision": each.revision, "weights": each.weights, "files": each.files}
        | ({"model": each.entry, "prompt": each.prompt} if each.kind == MODEL else {})
        for name, each in sources
    ]
    return {"bordsport": version("bordsport"), "agents": agents, "notes": list(notes)}


def _differences(first: str, second: str) -> tuple[int, int]:
    """Count the positions in which two probes got different answers, and those in which both got one."""
    answered = [pair for pair in zip(first.split(), second.split(), strict=False) if _NO_ANSWER not in pair]
    return sum(one != other for one, other in answered), len(answered)
