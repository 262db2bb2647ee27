"""Plays the matches of a plan, which names the agents and says how long each pairing of them goes on.

Play proceeds in rounds. Before each, the plan looks at the results so far and sets a target for each pairing, in pairs
of matches (a pair is one seed played from both seats). The missing pairs are cut into batches, which go to any workers
in any order and are stored as they arrive.

A pairing with a metered agent, such as a language model, is played in this process. Its time goes on waiting for the
agent, so workers would gain nothing, and here one limit holds for all its calls and each answer is stored at once.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext, suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from ...envs.core.seat import Outage
from ...envs.games import make_game
from ..core.agent import Agent
from ..external.agent import ExternalAgent
from ..external.chat import ChatAgent, foretell_calls
from ..external.timed import TimedAgent
from ..provenance import probe
from ..storage.files import output_path
from ..storage.older_formats import tally_of_0_1_is_sound
from .batches import Batch, play_batches
from .plan import Entrant, Plan
from .reports import claim_records_file
from .resuming import resumed
from .store import ResultStore, StoredReceipts, open_store
from .tally import Tally
from .workers import Spread, WorkerLost, in_this_process, workers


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
    """Play all that the plan asks for and the store in `out` lacks. The keywords are those of `tournament`.

    Returns the plan as it was played, which a resume may have amended, and a tally for each of its pairings.
    """
    with (
        workers(jobs, ray) as spread,
        nullcontext() if records is None else claim_records_file(output_path(records), out, resume) as file,
        open_store(out, resume) as store,
    ):
        if out is not None and not plan.move_time:  # the probe has no time limit, so an agent might hang in it
            plan = replace(plan, entrants=[_probed(entrant, spread) for entrant in plan.entrants])
        if store.plan:
            plan = resumed(plan, store)
            if file and not store.plan.get("records"):
                raise store.refusal("records", "it was begun without them, so its finished games have none")
        keep_records = bool(file or store.plan.get("records"))
        sources = [asdict(entrant.source) for entrant in plan.entrants]
        stored_plan = plan.to_data() | {"records": keep_records, "sources": sources, "notes": plan.notes}
        store.begin(stored_plan, tally_of_0_1_is_sound)
        try:
            tallies = _play(plan, spread, store, keep_records, progress or (lambda _: None))
        except Outage as outage:
            way_on = "every reply so far is stored, and --resume goes on" if out else "with --out, --resume could go on"
            raise Outage(f"{outage}; {way_on}") from None
        if file:
            file.write(store, _names(plan))
    return plan, tallies


def _play(
    plan: Plan, spread: Spread, store: ResultStore, keep_records: bool, progress: Callable[[int], None]
) -> list[Tally]:
    """Play round after round until every pairing has reached its target, and return the pairings' tallies."""
    pairings, names, stored = plan.meetings(), _names(plan), store.finished()
    tallies = [Tally() for _ in pairings]
    agents = [_as_it_plays(plan, number, store) for number in range(len(plan.entrants))]
    metered = [any(agents[entrant].capabilities.metered for entrant in sides) for sides in pairings]
    swapped = make_game(plan.game, **plan.game.swapped_options()) if plan.own_teams else None

    def batch(pairing: int, cut: range) -> Batch:
        sides = tuple(agents[entrant] for entrant in pairings[pairing])
        return Batch(plan.game, sides, names[pairing], plan.seed, pairing, cut, keep_records, plan.adjust_luck, swapped)

    while spans := _next_round(plan, tallies):
        if stored:
            progress(sum(2 * len(cut) for pairing, cut in _cuts(plan, spans) if (pairing, cut.start) in stored))
        for place, stays_here in (spread, False), (in_this_process, True):
            cuts = _cuts(plan, [span for span in spans if metered[span[0]] == stays_here])
            missing = (batch(pairing, cut) for pairing, cut in cuts if (pairing, cut.start) not in stored)
            for played in play_batches(place, missing):
                store.add(played.pairing, played.cut.start, asdict(played.tally), played.records)
                progress(2 * len(played.cut))
        # The store gives the batches in order, so the sums do not depend on which worker finished first.
        for pairing, start, stop in spans:
            for entry in store.entries(pairing, start, stop):
                tallies[pairing].add(Tally(**entry))
    return tallies


def _next_round(plan: Plan, tallies: list[Tally]) -> list[tuple[int, int, int]]:
    """Return a span for each pairing that must play on: its number, the pairs it has played, and its target."""
    played, targets = [sum(tally.pairs) for tally in tallies], plan.targets(tallies)
    return [(pairing, played[pairing], target) for pairing, target in enumerate(targets) if target > played[pairing]]


def _cuts(plan: Plan, spans: list[tuple[int, int, int]]) -> Iterator[tuple[int, range]]:
    """Yield, for each batch of a round, its pairing and the numbers of its pairs."""
    return ((pairing, cut) for pairing, start, stop in spans for cut in plan.cuts(pairing, start, stop))


def _names(plan: Plan) -> list[tuple[str, str]]:
    """Return the two agents' names in each pairing."""
    return [(plan.entrants[first].name, plan.entrants[second].name) for first, second in plan.meetings()]


def _as_it_plays(plan: Plan, entrant: int, store: ResultStore) -> Agent:
    """Put an external agent under the plan's time limit, if there is one, and let a language model use the store."""
    agent = plan.entrants[entrant].agent
    if isinstance(agent, ChatAgent):
        receipts, games = StoredReceipts(store, entrant), plan.games_of(entrant)
        calls = f"{'up to ' * bool(plan.precision)}about {games * agent.calls_a_match():,} calls for {games:,} games"
        if stored := receipts.count():
            calls += f", of which {stored:,} are stored and will not be made again"
        foretell_calls(plan.entrants[entrant].name, calls)
        return agent.with_receipts(receipts)
    if not plan.move_time or not isinstance(agent, ExternalAgent):
        return agent
    with closing(TimedAgent(agent, float(plan.move_time))) as timed:
        timed.start()  # If it hangs in its first calls, that is found out once and not in every batch.
    return timed


def _probed(entrant: Entrant, spread: Spread) -> Entrant:
    """Add the agent's decisions in fixed positions, by which a resume tells whether it has changed."""
    if entrant.agent.capabilities.metered:  # It is not asked, and never goes to a worker.
        return entrant
    with suppress(WorkerLost):  # its games will show what is wrong
        (decisions,) = spread(probe, [(entrant.agent, entrant.source)])
        return entrant._replace(source=replace(entrant.source, decisions=decisions))
    return entrant
