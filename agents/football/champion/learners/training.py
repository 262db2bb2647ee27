"""Trains the search's value network by self-play: a round of matches is played while the last is learnt from.

The matches are played, and the agent is saved, with a running average of the weights, which errs less than the latest.
"""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import asdict, fields
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic.dataclasses import dataclass

from .....envs.core.arrays import Array
from .....envs.core.chance import MAX_SEED, Stream, series
from .....envs.core.checks import InputError, keyed
from .....envs.games import make_game
from ....arena.match import play_series
from ....arena.tally import MatchResult
from ....loading import load_agent
from ....policy.trained import set_weights, weights_of
from ....provenance import source_of
from ....storage.agent_files import write_agent
from ....training import folder as files
from ....training.adam import Adam
from ....training.cast import Cast
from ....training.device import torch_threads, worker_threads
from ....training.folder import Checkpoint
from ....training.log import Log
from ....training.run import Progress, Run
from ....training.settings import Games, agent_name, validated, within
from ..agents import STALLING, SearchAgent
from ..nnue.inference import ARCHITECTURE, WIDTH, network_record
from ..nnue.tables import board_record
from ..nnue.torch_network import ValueNetwork, learn
from ..search.beam import STYLE
from ..search.workspace import MAX_BEAM, workspace
from .self_play import EXAMPLE, play_matches
from .variety import varied

NAME = "football-champion"  # of its folders under runs/
NOTHING = "nothing"
_RIVALS = ("heuristic", "ppo")
_TABLES, _MINUTES = 8, 720  # in a round: so many tables, at each of which matches of so many minutes in all are played
_BATCH = 512
_WARM_UP = 300_000  # steps over which the learning rate rises. At full rate, a new network's ReLUs may all die.
_REPLAY = 2  # how often an example is learnt from, on average
_MEMORY = 800_000  # the most examples that are kept. A young run keeps only its latest fifth, as it changes fast.
_AVERAGING = 0.15  # the latest weights' share in the average, each round
_EXPLORING = 0.1  # the share of the turns that open with a random move


@dataclass(frozen=True, kw_only=True)
class Settings:
    steps: Annotated[int, within(1, 10**12)] = 5_000_000  # positions to learn from; a match gives about 400
    seed: Annotated[int, within(0, MAX_SEED)] = 0
    start_from: str = "champion"  # or a run folder of this kind, or "nothing"
    beam: Annotated[int, within(1, MAX_BEAM)] = 2  # in self-play
    learning_rate: Annotated[float, within(0, 1)] = 0.0003  # after the warm-up; it then falls to a twentieth
    td_lambda: Annotated[float, within(0, 1)] = 0.5
    variety: Annotated[float, within(0, 1)] = 0  # the share of the matches with other boards, squads and rule options
    stalling: Annotated[float, within(0, 1)] = 0.05  # the share of the time in which the staller plays the leading side
    checkpoints: Annotated[int, within(1, 1000)] = 4
    eval_games: Games = 20  # against each rival, at each checkpoint
    final_games: Games = 100  # the same at the end, on other seeds
    threads: Annotated[int, within(1, 256)] = 1  # they do not change the result


def train_champion(
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **given: Any,
) -> Run:
    """As `train`, with the fields of this module's `Settings`."""
    folder, game = None if out is None else Path(expanduser(out)), make_game("football", **rules or {})
    keyed("the training settings", given, (), [field.name for field in fields(Settings)])
    if "start_from" in given:
        given["start_from"] = agent_name(game, "start_from", given["start_from"])
    if resume:
        folder = folder or files.latest_folder(NAME)
        game, stored = files.read_run(folder, "football", rules or {}, of_search=True)
        with files.damage_in(folder):
            old = validated(Settings, stored["settings"])
        files.refuse_changes(folder, old, settings := validated(Settings, asdict(old) | given), given)
    else:
        settings = validated(Settings, given)
        if folder:
            files.refuse_if_used(folder)

    with torch_threads(1), worker_threads(settings.threads) as threads:
        trainer = _Trainer(game.fastest(), settings, threads, progress)
        if not (folder and (folder / files.CHECKPOINT).exists()):
            trainer.inherit()  # whatever is wrong shows here, before anything is written
        with files.claimed(folder, NAME, resume) as folder:
            return trainer.run(folder)


class _Trainer:
    def __init__(
        self, game: Any, settings: Settings, threads: Executor, progress: Callable[[Progress], None] | None
    ) -> None:
        self._game, self._settings, self._threads, self._progress = game, settings, threads, progress
        self._cast, self._board = Cast(game, _RIVALS, settings.seed), board_record(game.pitch)
        self._styles = np.array([(settings.beam, 0, 0), (settings.beam, 0, STALLING)], STYLE)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self._network = ValueNetwork()
        self._optimiser = Adam(self._network.parameters())

    def inherit(self) -> None:
        if (name := self._settings.start_from).lower() != NOTHING:
            if not isinstance(parent := load_agent(name, self._game), SearchAgent):
                raise InputError(f"start_from must be champion, {NOTHING}, or a run folder from `train-champion`")
            self._cast.add_parent(name, source_of(name, parent))
            set_weights(self._network, parent.weights())

    def run(self, shown: Path) -> Run:
        settings, self._folder, self._shown = self._settings, shown.absolute(), shown
        saved = self._restore()
        files.write_settings(
            self._folder, self._game, settings, "cpu", {"architecture": ARCHITECTURE} | self._cast.to_data()
        )
        with closing(Log(self._folder, self._game.name, saved.log)) as log:
            self._save(saved, log)
            self._report(saved.steps, [])
            while saved.steps < settings.steps:
                saved, loss = self._stage(saved)
                rows = log.add(
                    saved.steps,
                    saved.seconds,
                    self._evaluate(saved, settings.eval_games, 0),
                    {"train/value_loss": loss},
                )
                self._save(saved, log)
                self._report(saved.steps, rows)
        scores, provenance = self._evaluate(saved, settings.final_games, 1), self._cast.provenance()
        files.write_scores(self._folder, saved, scores, provenance)
        name = agent_name(self._game, "the folder", shown)
        return Run(shown, saved.steps, saved.seconds, scores, saved.log, "cpu", provenance, name)

    def _restore(self) -> Checkpoint:
        if not (self._folder / files.CHECKPOINT).exists():
            return Checkpoint(0, 0.0, [], dict.fromkeys(("network", "latest"), weights_of(self._network)))
        saved = Checkpoint.read(self._folder)
        try:
            set_weights(self._network, saved.parts["latest"])
            self._optimiser.set_moments(saved.parts.get("moments", {}))
        except (KeyError, RuntimeError):
            raise InputError(f"{self._shown} is damaged: {files.CHECKPOINT} does not fit {files.SETTINGS}") from None
        self._cast.go_on_from(files.read_description(self._folder), self._shown, f"{saved.steps:,} decisions")
        return saved

    def _stage(self, saved: Checkpoint) -> tuple[Checkpoint, float]:
        """Train up to the next checkpoint, and give the mean loss. All chance comes from the seed and the step."""
        settings, steps, started = self._settings, saved.steps, time.perf_counter()
        generator, losses = np.random.default_rng([settings.seed, steps]), list[float]()
        stage = steps * settings.checkpoints // settings.steps + 1
        until, examples = -(-stage * settings.steps // settings.checkpoints), np.empty(0, EXAMPLE)
        memory, average = np.zeros(min(_MEMORY, 2 * settings.steps), EXAMPLE), saved.parts["network"]
        while steps < until:
            schedule = min(1, (steps + len(examples)) / _WARM_UP) * (1 - 0.95 * steps / settings.steps)
            self._optimiser.param_groups[0]["lr"] = settings.learning_rate * schedule
            memory.put(steps + np.arange(len(examples)), examples, mode="wrap")
            steps += len(examples)
            kept = min(max(steps // 5, 2 * len(examples)), steps - saved.steps, len(memory))
            ages = generator.integers(kept or 1, size=(-(-_REPLAY * len(examples) // _BATCH), _BATCH))
            learning = self._threads.submit(self._learn, memory, (steps - 1 - ages) % len(memory))
            network, tables = network_record(average), generator.spawn(_TABLES * (steps < until))
            playing = [self._threads.submit(self._play, network, each) for each in tables]
            examples = np.concatenate([examples[:0], *(each.result() for each in playing)])
            losses += learning.result()
            latest, share = weights_of(self._network), max(_AVERAGING, _MEMORY / (_MEMORY + 10 * steps))
            average = {name: array + share * (latest[name] - array) for name, array in average.items()}
            self._report(steps, [])
        parts = {"network": average, "latest": latest, "moments": self._optimiser.moments()}
        return Checkpoint(steps, saved.seconds + time.perf_counter() - started, saved.log, parts), float(
            np.mean(losses)
        )

    def _play(self, network: Array, generator: np.random.Generator) -> Array:
        settings, game, board = self._settings, self._game, self._board
        if generator.random() < settings.variety:
            game = varied(game, generator)
            board = board_record(game.pitch)
        count = -(-_MINUTES // (2 * game.rules.half_length))
        matches = game.new(series(int(generator.integers(MAX_SEED)), np.arange(count), Stream.TRAINING)).records
        examples = np.zeros(10 * count * 2 * game.rules.half_length, EXAMPLE)
        shares = float(settings.td_lambda), _EXPLORING, float(settings.stalling)
        return examples[
            : play_matches(game.setting, board, network, self._styles, *workspace(), matches, *shares, examples)
        ]

    def _learn(self, memory: Array, batches: Array) -> list[float]:
        return [learn(self._network, self._optimiser, memory.take(rows)) for rows in batches]

    def _save(self, saved: Checkpoint, log: Log) -> None:
        saved.write(self._folder)
        shape = {"architecture": ARCHITECTURE, "width": WIDTH, "critics": 1}
        write_agent(self._folder, self._game, shape, saved.parts["network"], saved.steps)
        log.write()

    def _evaluate(self, saved: Checkpoint, games: int, seed: int) -> dict[str, MatchResult]:
        agent = SearchAgent(self._game, 0, saved.parts["network"])
        playing = {
            name: self._threads.submit(play_series, self._game, agent, rival, games, seed, Stream.EVALUATION)
            for name, rival in self._cast.agents.items()
        }
        return {name: series.result() for name, series in playing.items()}

    def _report(self, steps: int, rows: list[dict[str, Any]]) -> None:
        if self._progress:
            self._progress(Progress(self._shown, steps, self._settings.steps, rows, "cpu"))
