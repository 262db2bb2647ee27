"""A training run, from its settings to its final scores."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.chance import MAX_SEED, Stream
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..arena.match import play_series
from ..arena.tally import MatchResult
from ..mixes import SELF
from ..network import Network, make_network
from ..outside.guards import seeded_globals
from ..sources import source_of
from ..trained import WEIGHTS, Trained, set_weights, weights_of, write_network
from . import folder as files
from .cast import Cast
from .device import choose_device, torch_threads
from .folder import Checkpoint
from .log import Log
from .ppo import Learner
from .self_play import SelfPlayVecEnv, SnapshotOpponent
from .settings import Settings, make_settings, parent_agent, yardsticks

POOL_SHARE = 0.25  # of self-play; in the rest the learner plays both sides
POOL_SIZE = 16  # the latest checkpoints


@dataclass(frozen=True)
class Run:
    """A finished run. `load_agent(run.folder, game)` gives its agent."""

    folder: Path
    steps: int
    seconds: float  # spent training, without the evaluations
    scores: dict[str, MatchResult]  # by opponent, on seeds that the run had not met
    log: list[dict[str, Any]]  # the rows of progress.csv
    device: str
    provenance: dict[str, Any]


@dataclass(frozen=True)
class Progress:
    folder: Path
    steps: int
    total: int
    rows: list[dict[str, Any]]  # the log's new rows, if a checkpoint has just been saved
    device: str


def train(
    game: str | Game[Any],
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Run:
    """Train a PPO agent into the folder `out`, or a new one under runs/. `rules` are the game's options.

    The settings are the fields of `Settings`. With `resume`, a run goes on from its last checkpoint.
    """
    folder, made = None if out is None else Path(expanduser(out)), make_game(game, **rules or {})
    if resume:
        folder = folder or files.latest_folder(made.name)
        given = made.options() if isinstance(game, Game) else rules or {}
        made, chosen = files.read_settings(folder, game, given, settings)
    else:
        chosen = make_settings(made, settings)
        if folder:
            files.refuse_if_used(folder)

    inherits = chosen.start_from is not None and not (folder and _has_begun(folder))
    parent = parent_agent(made, str(chosen.start_from)) if inherits else None
    with torch_threads(chosen.threads):
        architecture = files.architecture_of(folder, made) if resume and folder else None
        trainer = Trainer(made, chosen, parent, architecture, progress)  # faults show before anything is written
        folder = folder or files.numbered_folder(made.name)
        folder.mkdir(parents=True, exist_ok=True)
        with files.locked(folder):
            if not resume:
                files.refuse_if_used(folder)
            return trainer.run(folder)


class Trainer:
    def __init__(
        self,
        game: Game[Any],
        settings: Settings,
        parent: Trained | None,
        architecture: str | None,
        progress: Callable[[Progress], None] | None,
    ) -> None:
        self._game, self._settings, self._progress = game, settings, progress
        fixed = [name for name in settings.opponent if name != SELF]
        self._cast = Cast(game, [*yardsticks(game), *fixed], settings.seed)
        # The first critic is always that of play against oneself, which is the one that searching agents use.
        architecture = parent.network.architecture if parent else architecture
        self._network = make_network(game, settings.width, 2 + len(fixed), settings.seed, architecture)
        if parent:
            _inherit(self._network, parent.network)
            self._cast.add_parent(str(settings.start_from), source_of(settings.start_from, parent))
        self._device = choose_device(settings.device)
        self._network.to(self._device)

    def run(self, shown: Path) -> Run:
        settings, folder = self._settings, shown.absolute()  # `progress` may change the working folder
        self._folder, self._shown = folder, shown
        saved = Checkpoint.read(folder) if _has_begun(folder) else self._beginning()
        try:
            set_weights(self._network, saved.parts["network"])
        except (KeyError, RuntimeError):
            raise InputError(f"{folder} is damaged: {files.CHECKPOINT} does not fit {files.SETTINGS}") from None
        if (folder / files.SETTINGS).exists():
            self._cast.go_on_from(files.read_description(folder), shown, f"{saved.steps:,} decisions")
        files.write_settings(
            folder, self._game, settings, self._network.architecture, str(self._device), self._cast.to_data()
        )

        with closing(Log(folder, self._game.name, saved.log)) as log:
            self._save(saved, log)
            while saved.steps < settings.steps:
                with seeded_globals(int(np.random.default_rng([saved.steps, settings.seed]).integers(MAX_SEED))):
                    saved, recorded = self._stage(saved)  # a user's own opponent may draw on the global generators
                rows = log.add(saved.steps, saved.seconds, self._evaluate(settings.eval_games, seed=0), recorded)
                self._save(saved, log)
                self._report(saved.steps, rows)
        scores = self._evaluate(settings.final_games, seed=1)
        files.write_scores(folder, saved, scores, self._cast.provenance())
        return Run(shown, saved.steps, saved.seconds, scores, saved.log, str(self._device), self._cast.provenance())

    def _beginning(self) -> Checkpoint:
        return Checkpoint(0, 0.0, [], {"network": weights_of(self._network)})

    def _stage(self, saved: Checkpoint) -> tuple[Checkpoint, dict[str, float]]:
        """Train up to the next checkpoint. A stage starts from the last one alone, so resuming changes nothing."""
        settings, network, started = self._settings, self._network, time.perf_counter()
        generator = np.random.default_rng([settings.seed, saved.steps])
        shares = dict(settings.opponent)
        own = shares.pop(SELF, 0.0)
        earlier = [saved.parts[name] for name in sorted(saved.parts) if name.startswith("pool")]
        snapshots = [*earlier, weights_of(network)][-POOL_SIZE:] if own else []
        pool = SnapshotOpponent(network, snapshots, generator) if own else None
        opponents = [(None, own * (1 - POOL_SHARE)), (pool, own * POOL_SHARE)]
        fixed = [(self._cast.agents[name], share) for name, share in shares.items()]
        learner = Learner(
            network, SelfPlayVecEnv(network, [*opponents, *fixed], settings, generator), settings, generator
        )
        learner.num_timesteps = saved.steps
        learner.policy.set_moments(saved.parts.get("moments", {}))

        stage = saved.steps * settings.checkpoints // settings.steps + 1
        learner.learn_until(-(-stage * settings.steps // settings.checkpoints), lambda steps: self._report(steps, []))
        parts = {"network": weights_of(network), "moments": learner.policy.moments()}
        parts |= {f"pool{number:02}": weights for number, weights in enumerate(snapshots)}
        seconds = saved.seconds + time.perf_counter() - started
        return Checkpoint(learner.num_timesteps, seconds, saved.log, parts), learner.logger.name_to_value

    def _save(self, saved: Checkpoint, log: Log) -> None:
        """The checkpoint comes first. The other files follow from it, and are written again on resuming."""
        saved.write(self._folder)
        write_network(self._folder, self._network, saved.steps)
        log.write()

    def _evaluate(self, games: int, seed: int) -> dict[str, MatchResult]:
        agent = Trained(self._game, 0, self._network)
        with seeded_globals(seed):
            return {
                name: play_series(self._game, agent, rival, games, seed, Stream.EVALUATION)
                for name, rival in self._cast.agents.items()
            }

    def _report(self, steps: int, rows: list[dict[str, Any]]) -> None:
        if self._progress:
            self._progress(Progress(self._shown, steps, self._settings.steps, rows, str(self._device)))


def _has_begun(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() or (folder / files.CHECKPOINT).exists()


def _inherit(network: Network, parent: Network) -> None:
    """Take a trained network's weights. Its opponents may have been others, so every critic starts as its first."""
    if parent.width != network.width:
        raise InputError(f"width is {network.width}, but the agent to start from has width {parent.width}")
    weights = weights_of(parent)
    for name in ("value.weight", "value.bias"):
        weights[name] = weights[name][:1].repeat(network.critics, axis=0)
    set_weights(network, weights)
