"""Sweeps: PPO runs over several seeds and settings. A variant is one combination of the settings that are varied."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields, replace
from itertools import product
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, flag, items, whole_number
from ...envs.core.game import Game
from ...envs.games import make_game
from ..arena import benchmark as rating
from ..arena.plan import MAX_AGENTS, Entrant
from ..arena.store import FILE, ResultStore, open_store
from ..arena.workers import workers
from ..provenance import source_of
from ..storage import older_formats
from ..storage.files import output_path
from . import folder as runs
from .named_agents import NamedAgents
from .ppo.settings import PPOSettings
from .settings import FREE_ON_RESUME
from .sweep_results import SweepResult, SweepRun, summarise, write_sweep

MAX_RUNS = 1000
SETTINGS = [field.name for field in fields(PPOSettings) if field.name != "seed"]  # that a sweep can set or vary

Variants = dict[str, PPOSettings]  # by name, such as "entropy=0.01 width=32"
Given = list[tuple[str, dict[str, Any]]]  # each variant's name, and the settings that the user gave for it


def sweep(
    game: str | Game[Any],
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int = 3,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    jobs: int | None = None,
    ray: bool = False,
    rate: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> SweepResult:
    """Train runs with every combination of some settings and with several seeds, and return a summary of their scores.

    Args:
        game: "hockey", "football", or a game from `make_game`.
        vary: a mapping from the name of a training setting to the values to try. Each combination is a variant.
        seeds: how many runs to train of each variant.
        seed: the seed of each variant's first run. The others count up from it.
        out: the sweep's folder. By default it is a new one under runs/.
        resume: whether to continue a sweep. It keeps the settings and rule options that are not given again.
        jobs: the number of worker processes, or -1 for one per CPU.
        ray: whether to train on the running Ray cluster.
        rate: whether to end by rating each variant's runs together.
        rules: the game's rule options.
        progress: a function that is called with the number of finished runs and the number of all runs.
        settings: the settings of `train` that all the runs share.

    Raises:
        InputError: for bad input, before the first run starts.
    """
    made = make_game(game, **rules or {})
    whole_number("seed", seed, 0, MAX_SEED - whole_number("seeds", seeds, 1, MAX_RUNS))
    if flag("rate", rate):
        rating.suite_of(made)
        whole_number("seeds, in a sweep that is rated,", seeds, 1, MAX_AGENTS)
    given, family = _combinations(vary or {}, settings, seeds), f"{made.name}-sweep"
    shown = runs.named_folder(out, family, resume)
    is_new = not (shown and resume and (shown / FILE).exists())
    prepared = _new_variants(made, given, seed) if is_new else None  # Mistakes show here, before anything is written.

    with workers(jobs, ray) as spread:
        shown = shown or runs.numbered_folder(family)
        folder = output_path(shown)
        with open_store(folder, resume) as store:
            plan: dict[str, Any] = {"command": "sweep", "env": made.version, "seed": int(seed), "seeds": int(seeds)}
            store.require(plan)
            if store.plan:
                made = _stored_game(store, made, made.options() if isinstance(game, Game) else rules or {})
                prepared = _stored_variants(store, made, given if vary else None, settings)
            variants, agents = prepared or _new_variants(made, given, seed)
            history = agents.history(agents.sources, store.plan, shown, f"{len(store.finished()):,} finished runs")
            plan |= {"options": made.options(), "variants": list(variants)}
            plan |= {key: [getattr(chosen, key) for chosen in variants.values()] for key in SETTINGS}
            store.begin(plan | history.to_data(), lambda entry: _is_plausible(entry, folder))

            stored = store.finished()
            tasks = [
                (agents, folder, number, variant, replace(chosen, seed=own_seed))
                for number, (variant, chosen) in enumerate(variants.items())
                for own_seed in range(seed, seed + seeds)
                if (number, own_seed) not in stored
            ]
            report, total = progress or (lambda *_: None), len(variants) * seeds
            report(len(stored), total)
            for done, (number, run) in enumerate(spread(_train, tasks), len(stored) + 1):
                store.add(number, run.seed, asdict(run))
                report(done, total)
            entries = [entry for number in range(len(variants)) for entry in store.entries(number, 0, MAX_SEED)]

    finished = [SweepRun(**entry) for entry in entries]
    summary = summarise(finished, {variant: chosen.final_games for variant, chosen in variants.items()})
    result = SweepResult(made.version, str(shown), summary, finished, history.provenance())
    write_sweep(folder, result, plan)
    if rate:
        result = replace(result, ratings=_rated(agents, variants, finished, folder, jobs=jobs, ray=ray))
        write_sweep(folder, result, plan)
    return result


def _rated(
    agents: NamedAgents, variants: Variants, finished: list[SweepRun], folder: Path, **where: Any
) -> dict[str, rating.Rating]:
    """Rate each variant's runs together, in a folder of its own so that the rating resumes too."""
    ratings = {}
    for number, (variant, chosen) in enumerate(variants.items(), 1):
        out, own = folder / f"variant-{number}-rating", [run.folder for run in finished if run.variant == variant]
        entrants = {name: _trained(agents, chosen, folder / name) for name in own}
        ratings[variant] = rating.rate(agents.game, entrants, out=out, resume=(out / FILE).exists(), **where)
    return ratings


def _trained(agents: NamedAgents, chosen: PPOSettings, run: Path) -> Entrant:
    """Load a finished run's agent. A network of the user's own is built from the code that it was trained with."""
    from ..policy.trained import Trained, read_network  # This imports torch.

    own = chosen.own_network(agents, _as_trained(chosen).parent(agents))
    agent = Trained(agents.game, 0, read_network(run, agents.game, own.untrained if own else None))
    name = f"{run}@{chosen.network}" if own else str(run)
    return Entrant(name, name, agent, source_of(name, agent))


def _combinations(vary: Mapping[str, Any], shared: Mapping[str, Any], seeds: int) -> Given:
    """Return each combination of the values in `vary`, with the `shared` settings added."""
    if "seed" in vary:
        raise InputError("the seed is not varied like a setting: give the number of seeds")
    if both := sorted(vary.keys() & shared.keys()):
        raise InputError(f"{both[0]} is both varied and set")
    choices = [items(f"the values of {key}", values) for key, values in vary.items()]
    if not 1 <= (count := seeds * prod(map(len, choices))) <= MAX_RUNS:
        raise InputError(f"a sweep has from 1 to {MAX_RUNS:,} runs, not {count:,}")
    combinations = (dict(zip(vary, values, strict=True)) for values in product(*choices))
    return [
        (" ".join(f"{key}={value}" for key, value in own.items()) or "all runs", {**shared, **own})
        for own in combinations
    ]


def _new_variants(game: Game[Any], given: Given, seed: int) -> tuple[Variants, NamedAgents]:
    """Return the variants of a new sweep, and every agent that they name."""
    agents, variants = NamedAgents(game), Variants()
    for name, settings in given:
        chosen = PPOSettings.make(settings, agents)
        if chosen in variants.values():
            raise InputError(f"{name} is in the sweep twice")
        variants[name] = chosen
        _load_agents(chosen, agents, seed)
    return variants, agents


def _load_agents(settings: PPOSettings, agents: NamedAgents, seed: int) -> None:
    """Load all that a variant names, so that no worker has to."""
    for name in settings.opponent_names(agents.game):
        agents.load(name, seed)
    settings.own_network(agents, settings.parent(agents))


def _stored_game(store: ResultStore, game: Game[Any], rules: Mapping[str, Any]) -> Game[Any]:
    """Return the game with a resumed sweep's rule options. Refuse given `rules` that differ from them."""
    stored = make_game(game, **store.plan.get("options", {}))
    store.require({"options": make_game(stored, **rules).options()})
    return stored


def _stored_variants(
    store: ResultStore, game: Game[Any], given: Given | None, shared: dict[str, Any]
) -> tuple[Variants, NamedAgents]:
    """Return the variants of a resumed sweep, and every agent that they name.

    What is `given`, or `shared` if no setting was varied this time, must agree with what is stored.
    """
    plan, agents, variants = store.plan, NamedAgents(game), Variants()
    names = plan.get("variants", ())
    given = given or [(name, shared) for name in names]
    if len(given) != len(names):
        store.require({"variants": [name for name, _ in given]})
    for number, (name, (_, settings)) in enumerate(zip(names, given, strict=True)):
        old = PPOSettings.from_stored({key: plan[key][number] for key in SETTINGS if key in plan}, agents)
        changes = old.changes(settings, agents)
        for key in changes.keys() - FREE_ON_RESUME:
            raise store.refusal(key, f"it was begun with {getattr(old, key)!r}, not {changes[key]!r}")
        variants[name] = replace(old, **changes)
        _load_agents(_as_trained(variants[name]), agents, plan["seed"])
    return variants, agents


def _as_trained(settings: PPOSettings) -> PPOSettings:
    """Return a variant's settings with today's name for its parent. The plan keeps the name that it began with."""
    return replace(settings, start_from=older_formats.parent_of_sweep(settings.start_from, settings.width))


def _is_plausible(entry: dict[str, Any], folder: Path) -> bool:
    """Judge an entry that was stored without a checksum, by the scores in its run's own folder."""
    return older_formats.sweep_entry_is_plausible(entry, runs.read_scores(folder / SweepRun(**entry).folder))


def _train(agents: NamedAgents, folder: Path, number: int, variant: str, chosen: PPOSettings) -> tuple[int, SweepRun]:
    """Train or resume one run of variant `number`, in a worker. Return that number, and the run's entry."""
    from .ppo.learner import PPOLearner  # These import torch and Stable-Baselines3, which only the workers need.
    from .run import run_learner

    if not (folder / FILE).exists():
        raise InputError(f"a worker cannot see {folder}: a sweep on a cluster needs a shared file system")
    name, settings = f"variant-{number + 1}-seed-{chosen.seed}", asdict(_as_trained(chosen))
    if begun := (folder / name / runs.SETTINGS).exists():
        settings = {key: settings[key] for key in FREE_ON_RESUME}
    run = run_learner(PPOLearner, agents.game, settings, out=folder / name, resume=begun, agents=agents)
    scores = {opponent: result.score for opponent, result in run.scores.items()}
    curves = {
        opponent: [[row["steps"], row["score"]] for row in run.log if row["opponent"] == opponent]
        for opponent in scores
    }
    return number, SweepRun(variant, chosen.seed, name, run.steps, run.seconds, scores, curves)
