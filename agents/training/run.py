"""The run loop, which takes any learner from its settings to its final scores.

A run trains in stages, and each stage ends with an evaluation and a checkpoint. All of a stage's randomness comes from
the run's seed and the step at which it begins, so a run that is killed and resumed ends as an unbroken one does.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.chance import MAX_SEED, Stream
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.guards import seeded_globals
from ...envs.games import make_game
from ..arena.match import play_series
from ..arena.tally import MatchResult
from ..core.thread_pools import torch_threads
from ..loading import LoadedAgent
from . import folder as files
from .device import run_torch_tasks
from .folder import Checkpoint
from .learner import Learner, Setup
from .log import Log
from .named_agents import NamedAgents
from .settings import RunSettings, agent_name

_CHECKPOINT_SEED, _FINAL_SEED = 0, 1  # of the evaluations. The final scores come from matches that are new to the run.


@dataclass(frozen=True)
class Run:
    """A finished run. `load_agent(run.agent, game)` gives its agent."""

    folder: Path  # the run folder
    steps: int  # the number of decisions that it trained on
    seconds: float  # the time spent training, without the evaluations
    scores: dict[str, MatchResult]  # the final result against each opponent, on seeds that the run had not met
    log: list[dict[str, Any]]  # the rows of progress.csv
    device: str  # the device that it trained on, such as "cpu"
    provenance: dict[str, Any]  # the digests of its opponents, and of the agent that it started from
    agent: str  # the agent's name: the folder, followed by @ and the class if the network is the user's own


@dataclass(frozen=True)
class Progress:
    """What a run reports when it starts, after each round of updates, and after each checkpoint."""

    folder: Path  # the run folder
    steps: int  # the decisions trained on so far
    total: int  # the decisions that the run is to train on
    rows: list[dict[str, Any]]  # the log's new rows, if a checkpoint has just been saved
    device: str  # the device that it trains on, such as "cpu"


def run_learner(
    kind: type[Learner[Any]],
    game: str | Game[Any],
    given: Mapping[str, Any],
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    agents: NamedAgents | None = None,
    **extras: Any,
) -> Run:
    """Train a learner of this `kind` into the folder `out`, or into a new one under runs/.

    `given` has the settings that the user chose, and `rules` the game's options. With `resume`, the run in `out`, or
    else the latest one, goes on from its last checkpoint. `agents` are those that a sweep has already loaded, and
    `extras` go to the learner's constructor. Bad input raises InputError before anything is written.
    """
    # 1. Settle the game and the settings. A resumed run keeps those that it began with.
    made = make_game(game, **rules or {})
    family = made.name + kind.folder_suffix
    shown = files.named_folder(out, family, resume)
    stored: dict[str, Any] = {}
    if shown and resume:
        made, stored = files.read_run(shown, game, made.options() if isinstance(game, Game) else rules, kind.command)
    agents = agents or NamedAgents(made)
    if shown and resume:
        settings = _resumed_settings(kind.settings_class, shown, stored, given, agents)
    else:
        settings = kind.settings_class.make(given, agents)
        files.refuse_if_used(shown)

    # 2. Load every agent that the settings name. A run that has a checkpoint no longer needs its parent.
    if agents.game.backend == "numba":
        agents.game = agents.game.with_threads(settings.threads)
    opponents = {name: agents.load(name, settings.seed) for name in settings.opponent_names(made)}
    parent = None if shown and files.has_begun(shown) else settings.parent(agents)

    with torch_threads(1), ExitStack() as stack:
        # 3. Make the learner, lock the folder, and go back to its last checkpoint if it has one.
        learner = kind(Setup(agents.game, settings, agents, parent, stored), **extras)
        shown = stack.enter_context(files.claimed(shown, family, resume))
        folder = shown.absolute()  # The user's code may change the working folder.
        saved = _restore(learner, folder) if files.has_begun(folder) else Checkpoint(0, 0.0, [], learner.state())
        used = [name for name in (*opponents, learner.network_class) if name in agents.sources]
        history = agents.history(used, stored, shown, f"{saved.steps:,} decisions")
        if parent:
            history.sources.setdefault(str(settings.start_from), agents.sources[str(settings.start_from)])
        described = {"learner": kind.command, **learner.shape, **history.to_data()}
        files.write_settings(folder, agents.game, settings, learner.device, described)
        log = stack.enter_context(closing(Log(folder, made.name, saved.log)))

        def report(steps: int, rows: list[dict[str, Any]]) -> None:
            if progress:
                progress(Progress(shown, steps, settings.steps, rows, learner.device))

        def save() -> None:
            saved.write(folder, agents.game, learner.shape, keep=settings.keep_checkpoints)
            log.write()

        def evaluate_and_save() -> None:
            scores = _evaluate(learner, opponents, settings.eval_games, _CHECKPOINT_SEED)
            rows = log.add(saved.steps, saved.seconds, scores, learner.diagnostics)
            save()
            report(saved.steps, rows)

        # 4. Save at once, so that the folder is an agent from now on, and evaluate the untrained learner.
        save()
        learner.on_start(saved.steps, log.logger)
        report(saved.steps, [])
        if not saved.log:
            evaluate_and_save()

        # 5. Train stage by stage.
        while saved.steps < settings.steps:
            began = steps = saved.steps
            until, started = settings.next_checkpoint(began), time.perf_counter()
            global_seed = int(np.random.default_rng([began, settings.seed]).integers(MAX_SEED))
            with seeded_globals(global_seed):  # The user's code may draw on the global generators.
                for steps in learner.learn(began, until, np.random.default_rng([settings.seed, began])):
                    report(steps, [])
            if steps > began:
                saved = Checkpoint(steps, saved.seconds + time.perf_counter() - started, saved.log, learner.state())
                evaluate_and_save()
            if steps < until:  # The learner has stopped the run.
                break
        learner.on_end()
        log.logger.dump(saved.steps)

        # 6. Score the result.
        scores = _evaluate(learner, opponents, settings.final_games, _FINAL_SEED)
        files.write_scores(folder, saved, scores, history.provenance())
    name = agent_name(made, "the folder", shown) + (f"@{learner.network_class}" if learner.network_class else "")
    return Run(shown, saved.steps, saved.seconds, scores, saved.log, learner.device, history.provenance(), name)


def _resumed_settings(
    kind: type[RunSettings], folder: Path, stored: Mapping[str, Any], given: Mapping[str, Any], agents: NamedAgents
) -> RunSettings:
    """Return the stored settings with the given changes. Refuse a change that would make it another experiment."""
    with files.damage_in(folder):
        old = kind.from_stored(stored["settings"], agents)
    changes = old.changes(given, agents)
    for key, value in changes.items():
        if not old.may_change(key, value):
            raise InputError(f"the run in {folder} has {key}={getattr(old, key)!r}, and keeps that when it is resumed")
    return replace(old, **changes)


def _restore(learner: Learner[Any], folder: Path) -> Checkpoint:
    """Read the folder's checkpoint, and put the learner back in that state."""
    saved = Checkpoint.read(folder)
    try:
        learner.restore(saved.parts)
    except (KeyError, RuntimeError):
        raise InputError(f"{folder} is damaged: {files.CHECKPOINT} does not fit {files.SETTINGS}") from None
    return saved


def _evaluate(
    learner: Learner[Any], opponents: Mapping[str, LoadedAgent], games: int, seed: int
) -> dict[str, MatchResult]:
    """Play so many games of the learner's agent against each opponent, and return the results by opponent."""
    agent, threads = learner.agent(), learner.settings.threads
    if not all(opponent.capabilities.native for opponent in opponents.values()):
        threads = 1  # The user's code may draw on the global generators, or change the working folder.
    series = [
        partial(play_series, learner.game, agent, opponent, games, seed, Stream.EVALUATION)
        for opponent in opponents.values()
    ]
    with seeded_globals(seed):
        return dict(zip(opponents, run_torch_tasks(threads, series), strict=True))
