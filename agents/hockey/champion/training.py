"""The learner of `train-champion hockey`: fitted value iteration on tables from the champion's own matches.

A table's target is the network's own value one event further on. That is the mean over all the cards that may come
next, and not the result of one match, so it holds next to no luck. Both sides play their best in it, so the network
learns no particular opponent's habits. A period's end is valued as the mean over the deals that may follow it.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
import torch
from pydantic.dataclasses import dataclass
from torch import Tensor, nn

from ....envs.core.arrays import Floats, Ints, blocks
from ....envs.core.chance import MAX_SEED, Stream, series
from ....envs.core.checks import InputError
from ....envs.core.matches import Matches
from ....envs.core.playout import play_out
from ...policy.trained import weights_of
from ...training.learner import Learner, Setup
from ...training.settings import NOTHING, ChampionSettings, Fraction, Games, Steps, within
from ...training.soap import Soap
from .agents import Champion
from .features import features
from .table import MOST_SHOWN, Table, sample_cards, sample_deals
from .value import FINAL_SCORES, LEADS, LOOK_AHEADS_AT_ONCE, Stage, ValueNetwork, for_opponent
from .weights import layers_in

_EXPLORING = 0.1  # the share of the plays that are random, which brings tables that good players avoid
_RANDOM_TABLES = 0.6  # the share of the tables that follow a random play, whether or not it was the one that was made
_REFILLS = 34  # The target of a table after a shot is a mean over so many sampled refills.
_DEALS = 4096  # The value of a period's end is a mean over so many deals, which each round samples anew.
_REPLAY = 10  # The replay buffer holds the tables of so many rounds.
_BATCH_A_MATCH = 10  # A minibatch has so many tables for each match in a round, so a small round has as many updates.


@dataclass(frozen=True, kw_only=True)
class HockeyChampionSettings(ChampionSettings):
    """A step is one table with its target. A match of three periods gives about 75."""

    steps: Steps = 1_000_000
    matches: Annotated[int, within(1, 2000)] = 200  # played in each round, before the network learns from them
    learning_rate: Fraction = 0.0002  # at the start; it falls to zero
    eval_games: Games = 200
    final_games: Games = 2000


class _TorchNetwork(nn.Module):
    """The champion's network in torch. Its tensors have the names under which an agent's file stores them."""

    period_ends: Tensor

    def __init__(self, network: ValueNetwork) -> None:
        super().__init__()
        self.weights = nn.ParameterList(torch.tensor(weights) for weights, _ in network.layers)
        self.biases = nn.ParameterList(torch.tensor(biases) for _, biases in network.layers)
        self.register_buffer("period_ends", torch.tensor(network.period_ends))

    def forward(self, signal: Tensor) -> Tensor:
        """Turn features [N, FEATURES] into the logits [N, stages × leads] of the expected scores."""
        for number, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            signal = torch.addmm(biases, signal.relu_() if number else signal, weights)
        return signal

    def in_numpy(self) -> ValueNetwork:
        """Return a copy of the network as agents use it."""
        arrays = weights_of(self)
        return ValueNetwork(layers_in(arrays), arrays["period_ends"])


class HockeyChampionLearner(Learner[HockeyChampionSettings]):
    """Fits the value network to its own values one event further on, by the cross-entropy."""

    command, settings_class, folder_suffix = "train-champion", HockeyChampionSettings, "-champion"
    network: _TorchNetwork

    def __init__(self, setup: Setup[HockeyChampionSettings]) -> None:
        super().__init__(setup)
        self.shape = {"architecture": ValueNetwork.architecture, "width": ValueNetwork.sizes[1], "critics": 1}
        first = setup.parent.network if isinstance(setup.parent, Champion) else _new_network(self.settings.seed)
        if not isinstance(first, ValueNetwork):
            raise InputError(f"{self.settings.start_from} has an older network: start from champion, or {NOTHING}")
        self.network = _TorchNetwork(first)
        self.optimiser = Soap(zip(self.network.weights, self.network.biases, strict=True))

    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Play and learn in rounds. The loss in the log is the mean squared error on the last round's new targets."""
        settings = self.settings
        replay: deque[tuple[Tensor, Tensor]] = deque(maxlen=_REPLAY)  # each round's features and targets
        while steps < until:
            seeds = series(int(generator.integers(MAX_SEED)), np.arange(settings.matches), Stream.TRAINING)
            tables = _tables_from_self_play(self.agent(), Matches(self.game, seeds), generator)
            network = self.network.in_numpy()
            targets = bellman_targets(network, tables, generator)
            self.diagnostics = {"value_loss": float(np.mean((network.table_values(tables) - targets) ** 2))}
            replay.append((torch.tensor(features(tables)).contiguous(), torch.tensor(targets).flatten(1)))

            rate = settings.learning_rate * (1 - steps / settings.steps)
            all_inputs, all_targets = map(torch.cat, zip(*replay, strict=True))
            self._fit(all_inputs, all_targets, rate, generator)
            if rate:
                self.network.period_ends.copy_(torch.tensor(_period_ends(network, generator)))
            steps += len(tables)
            yield steps

    def _fit(self, inputs: Tensor, targets: Tensor, rate: float, generator: np.random.Generator) -> None:
        """Make one pass over the examples, in minibatches."""
        self.optimiser.set_learning_rate(rate)
        minibatches = 1 + len(inputs) // (_BATCH_A_MATCH * self.settings.matches)
        for rows in torch.tensor(generator.permutation(len(inputs))).tensor_split(minibatches):
            logits = self.network(inputs.index_select(0, rows))
            errors = logits.detach().sigmoid() - targets.index_select(0, rows)  # the cross-entropy's gradient
            self.optimiser.zero_grad()
            logits.backward(errors / len(rows))
            self.optimiser.step()

    def agent(self) -> Champion:
        """Return a champion that plays by the latest weights."""
        return Champion(self.game, 0, self.network.in_numpy())


def _new_network(seed: int) -> ValueNetwork:
    """Return an untrained network, which knows only that a greater lead is better."""
    generator = np.random.default_rng(seed)
    layers = [
        (generator.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(ValueNetwork.sizes)
    ]
    layers[-1][1][:] = np.tile(1.5 * LEADS, len(Stage))
    return ValueNetwork(layers, np.tile(FINAL_SCORES, (len(Stage), 1)))


def _tables_from_self_play(champion: Champion, matches: Matches, generator: np.random.Generator) -> Table:
    """Play the matches out, and return a table for each decision after which a shot can still come in the period."""
    seen, tried = [], []

    def exploring(live: Matches, *_: object) -> Ints:
        observations = live.observe()
        best = np.nanargmax(champion.estimate(observations, live.mask)[0], axis=1)
        random = (generator.random(live.mask.shape) + live.mask).argmax(axis=1)
        draws = generator.random(len(live))
        seen.append(observations)
        tried.append(np.where(draws < _RANDOM_TABLES, random, best))
        played: Ints = np.where(draws < _EXPLORING, random, best)
        return played

    play_out(matches, exploring)
    actions = np.concatenate(tried)
    tables = Table.seen_in(np.concatenate(seen)).after(np.arange(len(actions)), actions)
    return tables.take(np.flatnonzero(~tables.settled()))


def bellman_targets(network: ValueNetwork, tables: Table, generator: np.random.Generator) -> Floats:
    """Return the tables' values [N, stages, leads] from one event further on: the opponent's reply, or a refill."""
    targets = np.empty((len(tables), len(Stage), len(LEADS)), np.float32)
    quiet, shots = np.flatnonzero(~tables.refilling), np.flatnonzero(tables.refilling)
    for part in blocks(len(quiet), LOOK_AHEADS_AT_ONCE):
        targets[quiet[part]] = for_opponent(network.draw_values(tables.take(quiet[part]).turned()).means)
    for part in blocks(len(shots), LOOK_AHEADS_AT_ONCE):
        rows = shots[part]
        shown = sample_cards(tables.unseen[rows], _REFILLS, MOST_SHOWN, generator).reshape(-1, MOST_SHOWN)
        values = network.table_values(tables.take(rows.repeat(_REFILLS)).refilled(shown))
        targets[rows] = values.reshape(len(rows), _REFILLS, *targets.shape[1:]).mean(axis=1)
    return targets.clip(0, 1)


def _period_ends(network: ValueNetwork, generator: np.random.Generator) -> Floats:
    """Return the value [stages, leads] of a period's end, as the network's mean over the next period's deals."""
    answering = network.table_values(sample_deals(_DEALS, generator)).mean(axis=0, dtype=np.float64)
    opening = for_opponent(answering)
    ends = np.tile(FINAL_SCORES, (len(Stage), 1))
    ends[Stage.ONE_MORE_TO_OPEN], ends[Stage.ONE_MORE_TO_ANSWER] = opening[Stage.LAST], answering[Stage.LAST]
    ends[Stage.TWO_MORE] = (opening[Stage.ONE_MORE_TO_ANSWER] + answering[Stage.ONE_MORE_TO_OPEN]) / 2
    return ends
