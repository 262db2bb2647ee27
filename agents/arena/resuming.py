"""Whether a stored match or tournament is the one that is asked for, and how it goes on if a built-in agent changed."""

import warnings
from dataclasses import replace

from ..external.agent import ExternalAgent
from ..provenance import change, change_note, not_the_same
from ..storage.digests import BUILT_IN, Source
from ..storage.older_formats import source_in_plan_of_0_1
from .plan import Plan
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
    notes, changes, entrants = list(stored.get("notes", ())), [], []
    for number, (name, entrant) in enumerate(zip(names, plan.entrants, strict=True)):
        what, now = f"agent {number + 1}'s source", entrant.source
        file = entrant.agent.file if isinstance(entrant.agent, ExternalAgent) else None
        then = (
            Source(**stored["sources"][number])
            if "sources" in stored
            else source_in_plan_of_0_1(str(stored.get(what)), now, entrant.given, file)
        )
        if then is None or (then.kind, then.entry) != (now.kind, now.entry):
            raise store.refusal("agents", f"number {number + 1} was {stored.get(what)}, and is now {entrant.given}")
        if cause := change(then, now, entrant.agent):
            if now.kind != BUILT_IN:
                raise store.refusal(what, not_the_same(entrant.given, cause))
            changes.append(change_note(name, cause))
            for pairing in plan.affected_by(number):
                store.forget(pairing)
        entrants.append(entrant._replace(name=name))
    for changed in changes:
        warnings.warn(f"{changed}. Its games will be played again.", stacklevel=2)
        notes.append(f"{changed}. Its games were played again.")
    if names != data["agents"]:
        warnings.warn(f"the agents keep the names that they began with: {', '.join(names)}", stacklevel=2)
    return replace(plan, entrants=entrants, batch=stored.get("batch"), notes=notes)
