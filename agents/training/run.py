"""A training run, from its settings to its final scores."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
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
from ...envs.core.guards import seeded_globals
from ...envs.core.seat import Player
from ...envs.games import make_game
from ..arena.match import play_series
from ..arena.tally import MatchResult
from ..core.names import SELF
from ..external.agent import ExternalAgent
from ..policy.network import OWN_ARCHITECTURE, Network, make_network
from ..policy.own_network import OwnNetwork
from ..policy.trained import Trained, set_weights, weights_of, write_network
from ..provenance import source_of
from ..storage.agent_files import WEIGHTS
from . import folder as files
from .callbacks import as_callback
from .cast import Cast
from .device import ThisThread, choose_device, torch_threads, worker_threads
from .folder import Checkpoint
from .log import Log
from .ppo import Learner
from .self_play import SelfPlayVecEnv, SnapshotOpponent
from .settings import Settings, agent_name, make_settings, parent_agent, yardsticks

MAX_SNAPSHOTS = 16  # the latest checkpoints
_SNAPSHOT = "pool"  # begins the name of each in a checkpoint


@dataclass(frozen=True)
class Run:
    """A finished run. `load_agent(run.agent, game)` gives its agent."""

    folder: Path
    steps: int
    seconds: float  # spent training, without the evaluations
    scores: dict[str, MatchResult]  # by opponent, on seeds that the run had not met
    log: list[dict[str, Any]]  # the rows of progress.csv
    device: str
    provenance: dict[str, Any]
    agent: str  # its name: the folder, and after an @ the class of a network of the user's own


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
    callback: Any = None,
    **settings: Any,
) -> Run:
    """Train a PPO agent into the folder `out`, or a new one under runs/. `rules` are the game's options.

    The settings are the fields of `Settings`. With `resume`, a run goes on from its last checkpoint.
    `callback` is a Stable-Baselines3 callback, or a list of them.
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
    parent = parent_agent(made, str(chosen.start_from), chosen.width) if inherits else None
    with torch_threads(1), worker_threads(chosen.threads) as threads:
        network = _new_network(made.fastest(), chosen, parent, folder if resume else None)
        # Whatever is wrong shows here, before anything is written.
        trainer = Trainer(network, chosen, parent, threads, progress, callback)
        with files.claimed(folder, made.name, resume) as folder:
            return trainer.run(folder)


class Trainer:
    def __init__(
        self,
        network: Network,
        settings: Settings,
        parent: Trained | None,
        threads: Executor,
        progress: Callable[[Progress], None] | None,
        callback: Any,
    ) -> None:
        self._game, self._settings, self._threads, self._progress = network.game, settings, threads, progress
        fixed = [name for name in settings.opponent if name != SELF]
        self._cast = Cast(self._game, [*yardsticks(self._game), *fixed], settings.seed)
        if parent:
            self._cast.add_parent(str(settings.start_from), source_of(settings.start_from, parent))
        self._network = network.to(choose_device(settings.device))
        self._env = SelfPlayVecEnv(self._game, settings)
        self._callback = as_callback(callback, self._env)

    def run(self, shown: Path) -> Run:
        settings, folder = self._settings, shown.absolute()  # `progress` may change the working folder
        self._folder, self._shown = folder, shown
        saved = self._restore()
        shape = {"architecture": self._network.architecture, "critics": self._network.critics}
        files.write_settings(folder, self._game, settings, str(self._network.device), shape | self._cast.to_data())
        learner = Learner(self._network, self._env, settings, self._threads)
        learner.policy.optimizer.set_moments(saved.parts.get("moments", {}))

        with closing(Log(folder, self._game.name, saved.log)) as log:
            self._save(saved, log)
            learner.begin(saved.steps, log.logger, self._callback)
            self._report(saved.steps, [])
            if not saved.log:
                self._checkpoint(saved, log, {})
            going_on = True
            while going_on and saved.steps < settings.steps:
                with seeded_globals(int(np.random.default_rng([saved.steps, settings.seed]).integers(MAX_SEED))):
                    later, going_on = self._stage(learner, saved)  # the user's code may draw on the global generators
                if later.steps > saved.steps:
                    self._checkpoint(saved := later, log, learner.diagnostics)
            self._callback.on_training_end()
            learner.logger.dump(saved.steps)
        scores, provenance = self._evaluate(settings.final_games, seed=1), self._cast.provenance()
        files.write_scores(folder, saved, scores, provenance)
        name = agent_name(self._game, "the folder", shown) + (f"@{settings.network}" if settings.network else "")
        return Run(shown, saved.steps, saved.seconds, scores, saved.log, str(self._network.device), provenance, name)

    def _restore(self) -> Checkpoint:
        """The last checkpoint, whose weights the network takes, or else one of the untrained network."""
        folder, own = self._folder, self._settings.network
        new = Checkpoint(0, 0.0, [], {"network": weights_of(self._network)})
        saved = Checkpoint.read(folder) if _has_begun(folder) else new
        try:
            set_weights(self._network, saved.parts["network"])
        except (KeyError, RuntimeError):
            if own:
                raise InputError(f"the weights in {folder} do not fit {own}: name the class that made them") from None
            raise InputError(f"{folder} is damaged: {files.CHECKPOINT} does not fit {files.SETTINGS}") from None
        if (folder / files.SETTINGS).exists():
            self._cast.go_on_from(files.read_description(folder), self._shown, f"{saved.steps:,} decisions")
        return saved

    def _stage(self, learner: Learner, saved: Checkpoint) -> tuple[Checkpoint, bool]:
        """Train up to the next checkpoint, and tell whether the callbacks let the run go on.

        A stage has new matches, and all its chance comes from the seed and the step, so resuming changes nothing.
        """
        settings, network, started = self._settings, self._network, time.perf_counter()
        generator = np.random.default_rng([settings.seed, saved.steps])
        opponents: list[tuple[Player, float]] = [
            (self._cast.agents[name], weight) for name, weight in settings.opponent.items() if name != SELF
        ]
        self_play, snapshots = settings.opponent.get(SELF, 0.0), []
        if against_snapshots := self_play * settings.snapshot_share:
            earlier = [saved.parts[name] for name in sorted(saved.parts) if name.startswith(_SNAPSHOT)]
            snapshots = [*earlier, weights_of(network)][-MAX_SNAPSHOTS:]
            opponents.append((SnapshotOpponent(network, snapshots, generator), against_snapshots))
        self._env.set_mix(self_play - against_snapshots, opponents, generator)

        stage = saved.steps * settings.checkpoints // settings.steps + 1
        until = -(-stage * settings.steps // settings.checkpoints)
        going_on = learner.learn_until(until, generator, lambda steps: self._report(steps, []))
        parts = {"network": weights_of(network), "moments": learner.policy.optimizer.moments()}
        parts |= {f"{_SNAPSHOT}{number:02}": weights for number, weights in enumerate(snapshots)}
        seconds = saved.seconds + time.perf_counter() - started
        return Checkpoint(learner.num_timesteps, seconds, saved.log, parts), going_on

    def _checkpoint(self, saved: Checkpoint, log: Log, diagnostics: Mapping[str, float]) -> None:
        rows = log.add(saved.steps, saved.seconds, self._evaluate(self._settings.eval_games, seed=0), diagnostics)
        self._save(saved, log)
        self._report(saved.steps, rows)

    def _save(self, saved: Checkpoint, log: Log) -> None:
        """The checkpoint comes first. The other files follow from it, and are written again on resuming."""
        saved.write(self._folder)
        write_network(self._folder, self._network, saved.steps)
        log.write()

    def _evaluate(self, games: int, seed: int) -> dict[str, MatchResult]:
        agent, rivals = Trained(self._game, 0, self._network.eval()), self._cast.agents
        # An opponent of the user's may draw on the global generators, or change the working folder.
        threads = ThisThread() if any(isinstance(rival, ExternalAgent) for rival in rivals.values()) else self._threads
        with seeded_globals(seed):
            playing = {
                name: threads.submit(play_series, self._game, agent, rival, games, seed, Stream.EVALUATION)
                for name, rival in rivals.items()
            }
            return {name: series.result() for name, series in playing.items()}

    def _report(self, steps: int, rows: list[dict[str, Any]]) -> None:
        if self._progress:
            self._progress(Progress(self._shown, steps, self._settings.steps, rows, str(self._network.device)))


def _has_begun(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() or (folder / files.CHECKPOINT).exists()


def _new_network(game: Game[Any], settings: Settings, parent: Trained | None, resumed: Path | None) -> Network:
    if settings.network:
        network: Network = OwnNetwork(game, settings.width, settings.network, settings.seed)
    else:
        inherited = parent.network.architecture if parent else None
        if inherited == OWN_ARCHITECTURE:
            raise InputError("the agent to start from has a network of your own: name its class as network too")
        architecture, critics = files.network_of(resumed, game, settings) if resumed else (None, 1)
        network = make_network(game, settings.width, critics, settings.seed, inherited or architecture)
    if parent:
        _inherit(network, parent.network)
    return network


def _inherit(network: Network, parent: Network) -> None:
    """Take a trained network's weights."""
    if parent.width != network.width:
        raise InputError(f"width is {network.width}, but the agent to start from has width {parent.width}")
    weights = weights_of(parent)
    if parent.critics != network.critics:
        for name in ("value.weight", "value.bias"):
            weights[name] = weights[name][[parent.critic()] * network.critics]
    try:
        set_weights(network, weights)
    except RuntimeError:
        raise InputError(
            "the agent to start from has another network than this run, so its weights do not fit"
        ) from None
