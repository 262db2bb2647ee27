"""Training over several seeds and settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from itertools import product
from math import prod
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, flag, items, whole_number
from ...envs.core.game import Game
from ...envs.games import make_game
from ..arena import benchmark as rating
from ..arena.plan import MAX_AGENTS
from ..arena.reports import write_csv, write_results
from ..arena.store import FILE, ResultStore, open_store
from ..arena.workers import workers
from ..core.names import SELF
from ..storage.files import output_path
from . import folder as runs
from .cast import Cast
from .settings import FREE_ON_RESUME, Settings, make_settings, stored_settings, yardsticks
from .sweep_result import SweepResult, SweepRun, summarise

MAX_RUNS = 1000
_PLANNED = [key for key in Settings.__annotations__ if key != "seed"]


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
    """Train each combination of the values in `vary`, with `seeds` seeds from `seed` on.

    `settings` are those of `train`, and hold for all runs. `out` is by default a new folder under runs/.
    `progress` is told how many runs are done, and of how many. `jobs`, `ray` and `resume` are as in `tournament`,
    and a sweep that is resumed keeps the settings and rule options that are not given. With `rate`, it ends by rating
    each variant's runs together.
    """
    made = make_game(game, **rules or {})
    whole_number("seed", seed, 0, MAX_SEED - whole_number("seeds", seeds, 1, MAX_RUNS))
    if flag("rate", rate):
        rating.suite_of(made)
        whole_number("seeds, in a sweep that is rated,", seeds, 1, MAX_AGENTS)
    changes = _changes(vary or {}, settings, seeds)
    variants = _variants(made, changes)
    cast = _cast(made, variants)  # whatever is wrong shows before anything is written
    name = f"{made.name}-sweep"
    with workers(jobs, ray) as spread:
        shown = (
            Path(expanduser(out)) if out is not None else (runs.latest_folder if resume else runs.numbered_folder)(name)
        )
        folder = output_path(shown)
        with open_store(folder, resume) as store:
            plan: dict[str, Any] = {"command": "sweep", "env": made.version, "seed": int(seed), "seeds": int(seeds)}
            store.require(plan)
            if store.plan:
                made = _stored_game(store, made, made.options() if isinstance(game, Game) else rules or {})
                variants = _stored_variants(store, made, changes if vary else None, settings)
                cast = _cast(made, variants)
                cast.go_on_from(store.plan, shown, f"{len(store.finished()):,} finished runs")
            plan |= {"options": made.options(), "variants": list(variants)}
            plan |= {key: [getattr(chosen, key) for chosen in variants.values()] for key in _PLANNED}
            store.begin(plan | cast.to_data(), lambda entry: _agrees_with_its_run(SweepRun(**entry), folder))
            stored = store.finished()
            tasks = [
                (made, folder, number, variant, replace(chosen, seed=own), cast.has_changed(chosen.start_from))
                for number, (variant, chosen) in enumerate(variants.items())
                for own in range(seed, seed + seeds)
                if (number, own) not in stored
            ]
            report, total = progress or (lambda *_: None), len(variants) * seeds
            report(len(stored), total)
            for done, (number, run) in enumerate(spread(_train, tasks), len(stored) + 1):
                store.add(number, run.seed, asdict(run))
                report(done, total)
            entries = [entry for number in range(len(variants)) for entry in store.entries(number, 0, MAX_SEED)]
    finished = [SweepRun(**entry) for entry in entries]
    summary = summarise(finished, {variant: chosen.final_games for variant, chosen in variants.items()})
    result = SweepResult(made.version, str(shown), summary, finished, cast.provenance())
    _save(result, plan, folder)
    if rate:
        result = replace(result, ratings=_rated(made, variants, finished, folder, jobs=jobs, ray=ray))
        _save(result, plan, folder)
    return result


def _rated(
    game: Game[Any], variants: Mapping[str, Settings], finished: list[SweepRun], folder: Path, **where: Any
) -> dict[str, rating.Rating]:
    ratings = {}
    for number, (variant, chosen) in enumerate(variants.items(), 1):
        network, out = f"@{chosen.network}" if chosen.network else "", folder / f"variant-{number}-rating"
        agents = {run.folder: f"{folder / run.folder}{network}" for run in finished if run.variant == variant}
        ratings[variant] = rating.rate(game, agents, out=out, resume=(out / FILE).exists(), **where)
    return ratings


def _changes(vary: Mapping[str, Any], shared: Mapping[str, Any], seeds: int) -> list[tuple[str, dict[str, Any]]]:
    """The name of each combination, and the settings that are given for it."""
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


def _variants(game: Game[Any], changes: list[tuple[str, dict[str, Any]]]) -> dict[str, Settings]:
    variants: dict[str, Settings] = {}
    for name, given in changes:
        chosen = make_settings(game, given)
        if chosen in variants.values():
            raise InputError(f"{name} is in the sweep twice")
        variants[name] = chosen
    return variants


def _cast(game: Game[Any], variants: Mapping[str, Settings]) -> Cast:
    names = [name for chosen in variants.values() for name in (*chosen.opponent, chosen.start_from)]
    return Cast(game, [*yardsticks(game), *(name for name in names if name is not None and name != SELF)], 0)


def _stored_game(store: ResultStore, game: Game[Any], rules: Mapping[str, Any]) -> Game[Any]:
    stored = make_game(game, **store.plan.get("options", {}))
    store.require({"options": make_game(stored, **rules).options()})
    return stored


def _stored_variants(
    store: ResultStore, game: Game[Any], changes: list[tuple[str, dict[str, Any]]] | None, shared: dict[str, Any]
) -> dict[str, Settings]:
    """What is given must agree with what is stored. Today's defaults have no say."""
    plan, variants = store.plan, {}
    names = plan.get("variants", ())
    changes = changes or [(name, shared) for name in names]
    if len(changes) != len(names):
        store.require({"variants": [name for name, _ in changes]})
    for number, (name, (_, given)) in enumerate(zip(names, changes, strict=True)):
        old = stored_settings(game, {key: plan[key][number] for key in _PLANNED if key in plan})
        new = make_settings(game, asdict(old) | given)
        for key in given.keys() - FREE_ON_RESUME:
            if getattr(new, key) != getattr(old, key):
                raise store.refusal(key, f"it was begun with {getattr(old, key)!r}, not {getattr(new, key)!r}")
        variants[name] = replace(new, opponent=old.opponent)  # in their old order, by which matches draw them
    return variants


def _agrees_with_its_run(run: SweepRun, folder: Path) -> bool:
    """A run's folder may have been cleared away, and then there is nothing to hold the entry against."""
    if not (folder / run.folder / runs.SCORES).exists():
        return run.folder.startswith("variant-")
    stored = runs.read_scores(folder / run.folder)
    return stored["steps"] != run.steps or run.scores == {name: one["score"] for name, one in stored["scores"].items()}


def _train(
    game: Game[Any], folder: Path, number: int, variant: str, chosen: Settings, parent_changed: bool
) -> tuple[int, SweepRun]:
    from .run import train

    if not (folder / FILE).exists():
        raise InputError(f"a worker cannot see {folder}: a sweep on a cluster needs a shared file system")
    name, settings = f"variant-{number + 1}-seed-{chosen.seed}", asdict(chosen)
    if begun := (folder / name / runs.SETTINGS).exists():
        settings = {key: settings[key] for key in FREE_ON_RESUME}
    elif parent_changed:
        del settings["width"]  # it is the shipped agent's
    run = train(game, out=folder / name, resume=begun, **settings)
    scores = {opponent: result.score for opponent, result in run.scores.items()}
    curves = {
        opponent: [[row["steps"], row["score"]] for row in run.log if row["opponent"] == opponent]
        for opponent in scores
    }
    return number, SweepRun(variant, chosen.seed, name, run.steps, run.seconds, scores, curves)


def _save(result: SweepResult, plan: dict[str, Any], folder: Path) -> None:
    from ..storage.display import save
    from .sweep_chart import plot_sweep

    write_results(folder, result, plan)
    write_csv(folder / "summary.csv", map(vars, result.summary))
    save(plot_sweep(result), folder / "curves.png")
