"""Plays a plan: its batches go to any workers in any order, and are stored as they arrive."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from ..core.agent import Agent
from ..external.agent import ExternalAgent
from ..sources import probe
from ..storage.files import output_path
from .batches import Batch, play_batches
from .plan import Entrant, Plan
from .records_file import claim
from .resuming import resumed
from .store import ResultStore, open_store
from .tally import Tally
from .timed import Timed
from .workers import Spread, WorkerLost, workers


def play_plan(
    plan: Plan,
    *,
    jobs: int | None,
    ray: bool,
    out: Path | None,
    resume: bool,
    records: str | PathLike[str] | None,
    progress: Callable[[int], None] | None,
) -> tuple[Plan, list[Tally]]:
    """The plan as it was played, which a resume may amend, and a tally for each of its meetings."""
    with (
        workers(jobs, ray) as spread,
        nullcontext() if records is None else claim(output_path(records), out, resume) as file,
        open_store(out, resume) as store,
    ):
        if out is not None and not plan.move_time:  # else an agent might hang
            plan = replace(plan, entrants=[_probed(entrant, spread) for entrant in plan.entrants])
        if store.plan:
            plan = resumed(plan, store)
            if file and not store.plan.get("records"):
                raise store.refusal("records", "it was begun without them, so its finished games have none")
        keep = bool(file or store.plan.get("records"))
        sources = [asdict(entrant.source) for entrant in plan.entrants]
        store.begin(plan.to_data() | {"records": keep, "sources": sources, "notes": plan.notes}, Tally.adds_up)
        tallies = _play(plan, spread, store, keep, progress or (lambda _: None))
        if file:
            file.write(store, [(first.name, second.name) for first, second in _sides(plan)])
    return plan, tallies


def _play(plan: Plan, spread: Spread, store: ResultStore, keep: bool, report: Callable[[int], None]) -> list[Tally]:
    meetings, stored = plan.meetings(), store.finished()
    tallies, agents = [Tally() for _ in meetings], [_as_it_plays(plan, entrant.agent) for entrant in plan.entrants]

    def batch(number: int, cut: range) -> Batch:
        first, second = meetings[number]
        names = plan.entrants[first].name, plan.entrants[second].name
        return Batch(plan.game, (agents[first], agents[second]), names, plan.seed, number, cut, keep, plan.adjust_luck)

    while spans := [
        (number, sum(tally.pairs), target)
        for number, (tally, target) in enumerate(zip(tallies, plan.targets(tallies), strict=True))
        if target > sum(tally.pairs)
    ]:
        if stored:
            report(sum(2 * len(cut) for number, cut in _cuts(plan, spans) if (number, cut.start) in stored))
        left = (batch(number, cut) for number, cut in _cuts(plan, spans) if (number, cut.start) not in stored)
        for played in play_batches(spread, left):
            store.add(played.pairing, played.cut.start, asdict(played.tally), played.records)
            report(2 * len(played.cut))
        for span in spans:
            for entry in store.entries(*span):
                tallies[span[0]].add(Tally(**entry))
    return tallies


def _as_it_plays(plan: Plan, agent: Agent) -> Agent:
    return Timed(agent, float(plan.move_time)) if plan.move_time and isinstance(agent, ExternalAgent) else agent


def _sides(plan: Plan) -> list[tuple[Entrant, Entrant]]:
    return [(plan.entrants[first], plan.entrants[second]) for first, second in plan.meetings()]


def _cuts(plan: Plan, spans: list[tuple[int, int, int]]) -> Iterator[tuple[int, range]]:
    return ((number, cut) for number, start, stop in spans for cut in plan.cuts(number, start, stop))


def _probed(entrant: Entrant, spread: Spread) -> Entrant:
    with suppress(WorkerLost):  # its games will show what is wrong
        (decisions,) = spread(probe, [(entrant.agent,)])
        return entrant._replace(source=replace(entrant.source, decisions=decisions))
    return entrant
