"""Whether a stored match or tournament is the one that is asked for, and how it goes on if a built-in agent changed."""

import hashlib
import json
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product
from os.path import expanduser
from pathlib import Path

from ..external.agent import ExternalAgent
from ..provenance import BUILT_IN, OBJECT, Source, as_in_0_1, change, change_note
from .plan import Entrant, Plan
from .store import ResultStore


def resumed(plan: Plan, store: ResultStore) -> Plan:
    """Return the plan to go on under, or raise an InputError if it differs from the stored one in what decides results.

    It keeps the stored names and batch size, since finished records and entries have them. The games of a built-in
    agent that has changed are dropped from the store, to be played again.
    """
    stored, data = store.plan, plan.to_data()
    keys = ["command", "env", "options", "seed", "games", "precision", "adjust_luck", "move_time", "own_teams"]
    if plan.batch is not None:
        keys.append("batch")
    store.require({key: data.get(key) for key in keys})
    names = stored.get("agents", ())
    if len(names) != len(plan.entrants):
        store.require({"agents": data["agents"]})
    notes, entrants = list(stored.get("notes", ())), []
    for number, (name, entrant) in enumerate(zip(names, plan.entrants, strict=True)):
        what, now = f"agent {number + 1}'s source", entrant.source
        then = Source(**stored["sources"][number]) if "sources" in stored else _source_in_0_1(stored.get(what), entrant)
        if then is None or (then.kind, then.entry) != (now.kind, now.entry):
            raise store.refusal("agents", f"number {number + 1} was {stored.get(what)}, and is now {entrant.given}")
        if cause := change(then, now, entrant.agent):
            if now.kind != BUILT_IN:
                raise store.refusal(what, f"{entrant.given} is not as it was, as {cause}")
            notes.append(f"{change_note(name, cause)}, so its games were played again")
            for pairing in plan.affected_by(number):
                store.forget(pairing)
        entrants.append(entrant._replace(name=name))
    for note in notes[len(stored.get("notes", ())) :]:
        warnings.warn(note.replace("were played", "are played"), stacklevel=2)
    if names != data["agents"]:
        warnings.warn(f"the agents keep the names that they began with: {', '.join(names)}", stacklevel=2)
    return replace(plan, entrants=entrants, batch=stored.get("batch"), notes=notes)


def _source_in_0_1(fingerprint: str | None, entrant: Entrant) -> Source | None:
    """Release 0.1 stored the name as given, after a digest of the bytes of a run's weights or an agent's file."""
    digest, _, given = str(fingerprint).partition(" ")
    now, agent = entrant.source, entrant.agent
    if now.kind == BUILT_IN:
        return as_in_0_1(now) if (given or digest).lower() == now.entry else None
    if now.kind == OBJECT:
        return now if fingerprint == entrant.given else None
    if not given or (now.entry and not given.endswith(f":{now.entry}")):
        return None
    file = agent.file if isinstance(agent, ExternalAgent) else None
    if file:
        forms = [[file.read_bytes()]]
    else:
        forms = [list(_savings(path)) for path in sorted(Path(expanduser(entrant.given)).glob("*.safetensors"))]
    digests = [[hashlib.sha256(content).digest() for content in contents] for contents in forms]
    if any(hashlib.sha256(b"".join(parts)).hexdigest()[:12] == digest for parts in product(*digests)):
        return now
    return replace(now, files={file.name: digest}) if file else replace(now, weights=digest)


def _savings(path: Path) -> Iterator[bytes]:
    """The bytes that a safetensors file may have had before it was saved again: its notes come in any order."""
    content = path.read_bytes()
    yield content
    end = 8 + int.from_bytes(content[:8], "little")
    try:
        notes = list(json.loads(content[8:end])["__metadata__"].items())
    except (ValueError, LookupError, TypeError):
        return
    texts = [json.dumps(dict(order), separators=(",", ":")).encode() for order in permutations(notes[:3])]
    yield from (content.replace(texts[0], text, 1) for text in texts[1:])
