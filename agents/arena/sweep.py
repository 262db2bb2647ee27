"""Training over several seeds and settings."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import chdir
from dataclasses import asdict, dataclass
from itertools import product
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, items, whole_number
from ...envs.core.game import Game
from ...envs.games import make_game
from ..loading import load_agent
from ..training import folder as runs
from ..training.settings import SELF, Settings, make_settings
from .intervals import mean_interval
from .ledger import FILE, open_ledger
from .reports import write_csv, write_results
from .workers import workers

MAX_RUNS = 1000


@dataclass(frozen=True)
class SweepRun:
    variant: str  # the varied settings, as "entropy=0.01 width=32"
    seed: int
    folder: str  # inside the sweep's
    steps: int
    seconds: float
    scores: dict[str, float]  # at the end, by opponent
    curves: dict[str, list[list[float]]]  # by opponent: the steps and the score at each checkpoint


@dataclass(frozen=True)
class Summary:
    """One variant against one opponent, over the seeds."""

    variant: str
    opponent: str
    seeds: int
    score: float
    ci95: tuple[float, float] | None  # one seed tells nothing of how seeds differ
    worst: float
    best: float


@dataclass(frozen=True)
class SweepResult:
    env: str
    folder: str
    summary: list[Summary]
    runs: list[SweepRun]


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
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> SweepResult:
    """Train each combination of the values in `vary`, with `seeds` seeds from `seed` on.

    `settings` are those of `train`, and hold for all runs. `out` is by default a new folder under runs/.
    `progress` is told how many runs are done, and of how many. `jobs`, `ray` and `resume` are as in `tournament`.
    """
    game = make_game(game, **rules or {})
    whole_number("seed", seed, 0, MAX_SEED - whole_number("seeds", seeds, 1, MAX_RUNS))
    variants = _variants(game, vary or {}, settings, seeds)
    plan = {"command": "sweep", "env": game.version, "options": game.options(), "seed": int(seed), "seeds": int(seeds)}
    plan |= {"variants": list(variants)} | {
        key: [getattr(chosen, key) for chosen in variants.values()] for key in Settings.__annotations__ if key != "seed"
    }
    with workers(jobs, ray) as spread:
        name = f"{game.name}-sweep"
        folder = Path(out) if out is not None else runs.latest_folder(name) if resume else runs.numbered_folder(name)
        with open_ledger(folder, plan, resume) as ledger:
            stored = ledger.finished()
            tasks = [
                (game, Path.cwd(), folder, number, variant, asdict(chosen) | {"seed": own})
                for number, (variant, chosen) in enumerate(variants.items())
                for own in range(seed, seed + seeds)
                if (number, own) not in stored
            ]
            report, total = progress or (lambda *_: None), len(variants) * seeds
            report(len(stored), total)
            for done, (number, run) in enumerate(spread(_train, tasks), len(stored) + 1):
                ledger.add(number, run.seed, asdict(run))
                report(done, total)
            entries = [entry for number in range(len(variants)) for entry in ledger.entries(number, 0, MAX_SEED)]
    finished = [SweepRun(**entry) for entry in entries]
    result = SweepResult(game.version, str(folder), _summarise(finished), finished)
    _save(result, plan, folder)
    return result


def _variants(game: Game[Any], vary: Mapping[str, Any], shared: Mapping[str, Any], seeds: int) -> dict[str, Settings]:
    """Every combination, checked before the first run begins."""
    if "seed" in vary:
        raise InputError("the seed is not varied like a setting: give the number of seeds")
    if both := sorted(vary.keys() & shared.keys()):
        raise InputError(f"{both[0]} is both varied and set")
    choices = [items(f"the values of {key}", values) for key, values in vary.items()]
    if not 1 <= (count := seeds * prod(map(len, choices))) <= MAX_RUNS:
        raise InputError(f"a sweep has from 1 to {MAX_RUNS:,} runs, not {count:,}")
    variants: dict[str, Settings] = {}
    for values in product(*choices):
        own = dict(zip(vary, values, strict=True))
        name = " ".join(f"{key}={value}" for key, value in own.items())
        chosen = make_settings(game.name, {**shared, **own})
        if chosen in variants.values():
            raise InputError(f"{name} is in the sweep twice")
        variants[name or "all runs"] = chosen
    for agent in {name for chosen in variants.values() for name in (*chosen.opponent, chosen.start_from)}:
        if agent not in (None, SELF):
            load_agent(str(agent), game)
    return variants


def _train(
    game: Game[Any], home: Path, folder: Path, number: int, variant: str, settings: dict[str, Any]
) -> tuple[int, SweepRun]:
    from ..training.run import train

    if not (home / folder / FILE).exists():
        raise InputError(f"a worker cannot see {home / folder}: a sweep on a cluster needs a shared file system")
    name = f"variant-{number + 1}-seed-{settings['seed']}"
    with chdir(home):  # opponents may be relative paths, and a worker may have begun elsewhere
        run = train(game, out=folder / name, resume=(folder / name / runs.SETTINGS).exists(), **settings)
    scores = {opponent: result.score for opponent, result in run.scores.items()}
    curves = {
        opponent: [[row["steps"], row["score"]] for row in run.log if row["opponent"] == opponent]
        for opponent in scores
    }
    return number, SweepRun(variant, settings["seed"], name, run.steps, run.seconds, scores, curves)


def _summarise(finished: list[SweepRun]) -> list[Summary]:
    groups: dict[tuple[str, str], list[float]] = {}
    for run in finished:
        for opponent, score in run.scores.items():
            groups.setdefault((run.variant, opponent), []).append(score)
    return [
        Summary(*key, len(scores), float(np.mean(scores)), mean_interval(scores), min(scores), max(scores))
        for key, scores in groups.items()
    ]


def _save(result: SweepResult, plan: dict[str, Any], folder: Path) -> None:
    from .pictures import draw_sweep, save

    write_results(folder, result, plan)
    write_csv(folder / "summary.csv", map(vars, result.summary))
    save(draw_sweep(result), folder / "curves.png")
