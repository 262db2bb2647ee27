"""The learner of `train-champion football`, which trains the search's value network by self-play.

It works in rounds: the search plays a round of matches while the network learns from earlier ones. The matches are
played, and the agent is saved, with a running average of the weights, which errs less than the latest weights do.
"""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Annotated, Any, cast

import numpy as np
import torch
from pydantic.dataclasses import dataclass

from .....envs.core.arrays import Array
from .....envs.core.chance import MAX_SEED, Stream, series
from .....envs.football.variety import draw_rules
from .....envs.games import make_game
from ....policy.trained import set_weights, weights_of
from ....training.adam import Adam
from ....training.device import run_torch_tasks
from ....training.folder import Parts
from ....training.learner import Learner, Setup
from ....training.settings import ChampionSettings, Fraction, Games, Steps, within
from ..agents import STALLING, SearchAgent
from ..nnue.inference import ARCHITECTURE, WIDTH, network_record
from ..nnue.tables import board_record
from ..nnue.torch_network import ValueNetwork, learn
from ..search.beam import STYLE
from ..search.workspace import MAX_BEAM, workspace
from .self_play import EXAMPLE, play_matches

_GROUPS = 8  # A round has so many groups of matches. A group shares one set of rule options and one thread.
_MINUTES = 720  # of play in a group's matches together
_BATCH = 512
_WARM_UP = 300_000  # steps over which the learning rate rises. At full rate, a new network's ReLUs may all die.
_REPLAY = 2  # how often an example is learnt from, on average
_MEMORY = 800_000  # the size of the replay buffer. A young run uses only its latest fifth, as it changes fast.
_AVERAGING = 0.15  # the latest weights' share in the average, each round. In a young run it is greater.
_EXPLORING = 0.1  # the share of the turns that open with a random move


@dataclass(frozen=True, kw_only=True)
class FootballChampionSettings(ChampionSettings):
    """A step is one example: a position with its target value. A match gives about 400."""

    steps: Steps = 5_000_000
    beam: Annotated[int, within(1, MAX_BEAM)] = 2  # the search's width in self-play
    learning_rate: Fraction = 0.0003  # after the warm-up; it then falls to a twentieth
    td_lambda: Fraction = 0.5  # the λ of the targets
    variety: Fraction = 0  # the share of the matches with other boards, squads and rule options
    stalling: Fraction = 0.05  # the share of the time in which `staller` plays the leading side
    eval_games: Games = 20
    final_games: Games = 100


class FootballChampionLearner(Learner[FootballChampionSettings]):
    """Fits the value network to the search's own results. The number of threads does not change what it learns."""

    command, settings_class, folder_suffix = "train-champion", FootballChampionSettings, "-champion"
    game: Any  # Football on its compiled back end
    network: ValueNetwork
    optimiser: Adam

    def __init__(self, setup: Setup[FootballChampionSettings]) -> None:
        super().__init__(setup)
        self.shape = {"architecture": ARCHITECTURE, "width": WIDTH, "critics": 1}
        self._board = board_record(self.game.pitch)
        self._styles = np.zeros(2, STYLE)  # the search's own, and `staller`'s
        self._styles["beam"], self._styles["stalling"] = self.settings.beam, (0, STALLING)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.settings.seed)
            self.network = ValueNetwork()
        if setup.parent:
            set_weights(self.network, setup.parent.weights())
        self.optimiser, self._average = Adam(self.network.parameters()), weights_of(self.network)

    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Play and learn in rounds. The replay buffer begins empty, as no checkpoint holds it."""
        settings, began, losses = self.settings, steps, list[float]()
        buffer = np.zeros(min(_MEMORY, 2 * settings.steps), EXAMPLE)  # a ring, in which example n is at n % its size
        new = np.empty(0, EXAMPLE)  # the last round's examples
        while steps < until:
            schedule = min(1, (steps + len(new)) / _WARM_UP) * (1 - 0.95 * steps / settings.steps)
            self.optimiser.set_learning_rate(settings.learning_rate * schedule)
            buffer.put(steps + np.arange(len(new)), new, mode="wrap")
            steps += len(new)

            # Learn from minibatches of recent examples, and meanwhile play the next round, if one is still needed.
            recent = min(max(steps // 5, 2 * len(new)), steps - began, len(buffer))
            ages = generator.integers(recent or 1, size=(ceil(_REPLAY * len(new) / _BATCH), _BATCH))
            learning = partial(self._fit, buffer, (steps - 1 - ages) % len(buffer))
            network, groups = network_record(self._average), generator.spawn(_GROUPS if steps < until else 0)
            playing = [partial(self._play, network, group) for group in groups]
            results: list[Any] = run_torch_tasks(settings.threads, [learning, *playing])
            losses += results[0]
            new = np.concatenate([new[:0], *results[1:]])

            latest, share = weights_of(self.network), max(_AVERAGING, _MEMORY / (_MEMORY + 10 * steps))
            self._average = {name: array + share * (latest[name] - array) for name, array in self._average.items()}
            yield steps
        self.diagnostics = {"value_loss": float(np.mean(losses))}

    def _play(self, network: Array, generator: np.random.Generator) -> Array:
        """Play one group of matches with this `network_record`, and return their examples."""
        settings, game, board = self.settings, self.game, self._board
        if generator.random() < settings.variety:
            game = cast(Any, make_game(game, **draw_rules(int(generator.integers(MAX_SEED)), game)))
            board = board_record(game.pitch)
        minutes = 2 * game.rules.half_length
        seeds = series(int(generator.integers(MAX_SEED)), np.arange(ceil(_MINUTES / minutes)), Stream.TRAINING)
        matches = game.new(seeds).records
        examples = np.zeros(10 * minutes * len(seeds), EXAMPLE)  # about twice as many as the matches give
        shares = float(settings.td_lambda), _EXPLORING, float(settings.stalling)
        count = play_matches(game.setting, board, network, self._styles, *workspace(), matches, *shares, examples)
        return examples[:count]

    def _fit(self, buffer: Array, minibatches: Array) -> list[float]:
        """Take a gradient step for each minibatch [K, _BATCH] of places in the buffer, and return the losses."""
        return [learn(self.network, self.optimiser, buffer.take(places)) for places in minibatches]

    def agent(self) -> SearchAgent:
        """Return the search with the averaged weights."""
        return SearchAgent(self.game, 0, self._average)

    def state(self) -> Parts:
        """Return the averaged weights, the latest weights and the optimiser's moments."""
        return super().state() | {"network": self._average, "latest": weights_of(self.network)}

    def restore(self, parts: Parts) -> None:
        """Take on a stored state."""
        super().restore(parts | {"network": parts["latest"]})
        self._average = parts["network"]
