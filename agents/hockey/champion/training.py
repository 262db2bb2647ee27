"""The learner of `train-champion hockey`, which fits the champion's value network by value iteration.

A table is a position just after a play, without the score or a drawn card. The tables come from self-play. A table's
target is an average over the cards that may come next, and not the result of one match, so it holds next to no luck.
Both sides play their best in it, so the network learns no particular opponent's habits.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
import torch
from pydantic.dataclasses import dataclass
from torch import Tensor, nn

from ....envs.core.arrays import Floats, Ints
from ....envs.core.chance import MAX_SEED, Stream, series
from ....envs.core.matches import Matches
from ....envs.core.playout import play_out
from ...policy.trained import weights_of
from ...training.adam import Adam
from ...training.learner import Learner, Setup
from ...training.settings import ChampionSettings, Fraction, Games, Steps, within
from .agents import ARCHITECTURE, LAYER_SIZES, Champion, as_layers
from .table import RANKS, Table
from .value import LEADS, Layers, features, table_values, values_by_reply

_EXPLORING = 0.1  # the share of the plays that are random, which brings tables that good players avoid
_RANDOM_TABLES = 0.6  # the share of the tables that follow a random play, whether or not it was the one that was made
_REFILLS = 12  # sampled for each table after a shot
_MOST_SHOWN = 6  # cards that a shot and its refill turn face up: the goalie, and one for each of five places
_REPLAY = 4  # rounds in which a target is learnt from
_BATCH = 512


@dataclass(frozen=True, kw_only=True)
class HockeyChampionSettings(ChampionSettings):
    """A step is one table with its target. A match of three periods gives about 80."""

    steps: Steps = 2_000_000
    matches: Annotated[int, within(1, 2000)] = 200  # played in each round, before the network learns from them
    learning_rate: Fraction = 0.0003  # at the start; it falls to zero
    eval_games: Games = 200
    final_games: Games = 2000


class _ValueNetwork(nn.Module):
    """The champion's network in torch. Its parameters have the names under which an agent's file stores them."""

    def __init__(self, layers: Layers) -> None:
        super().__init__()
        self.weights = nn.ParameterList(torch.tensor(weights) for weights, _ in layers)
        self.biases = nn.ParameterList(torch.tensor(biases) for _, biases in layers)

    def forward(self, signal: Tensor) -> Tensor:
        """Turn features [N, FEATURES] into the logits [N, leads] of the expected score with each lead."""
        for number, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            signal = torch.addmm(biases, signal.relu() if number else signal, weights)
        return signal


class HockeyChampionLearner(Learner[HockeyChampionSettings]):
    """Fits the value network to its own values one event further on, by the cross-entropy."""

    command, settings_class, folder_suffix = "train-champion", HockeyChampionSettings, "-champion"

    def __init__(self, setup: Setup[HockeyChampionSettings]) -> None:
        super().__init__(setup)
        self.shape = {"architecture": ARCHITECTURE, "width": LAYER_SIZES[1], "critics": 1}
        layers = as_layers(setup.parent.weights()) if setup.parent else _new_layers(self.settings.seed)
        self.network = _ValueNetwork(layers)
        self.optimiser = Adam(self.network.parameters(), beta2=0.99, eps=1e-8)

    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Play and learn in rounds. The loss in the log is the mean squared error on the last round's new targets."""
        settings = self.settings
        replay: deque[tuple[Tensor, Tensor]] = deque(maxlen=_REPLAY)  # each round's features and targets
        while steps < until:
            seeds = series(int(generator.integers(MAX_SEED)), np.arange(settings.matches), Stream.TRAINING)
            tables = _tables_from_self_play(self.agent(), Matches(self.game, seeds), generator)
            layers = as_layers(weights_of(self.network))
            targets = _targets(layers, tables, generator)
            self.diagnostics = {"value_loss": float(np.mean((table_values(layers, tables) - targets) ** 2))}

            replay.append((torch.tensor(features(tables)), torch.tensor(targets)))
            inputs, wanted = (torch.cat(parts).contiguous() for parts in zip(*replay, strict=True))
            self.optimiser.set_learning_rate(settings.learning_rate * (1 - steps / settings.steps) ** 1.5)
            for rows in torch.tensor(generator.permutation(len(inputs))).tensor_split(1 + len(inputs) // _BATCH):
                logits = self.network(inputs.index_select(0, rows))
                self.optimiser.zero_grad()
                logits.backward((logits.detach().sigmoid() - wanted[rows]) / len(rows))  # the cross-entropy's gradient
                self.optimiser.step()
            steps += len(tables)
            yield steps

    def agent(self) -> Champion:
        """Return a champion that plays by the latest weights."""
        return Champion(self.game, 0, as_layers(weights_of(self.network)))


def _new_layers(seed: int) -> Layers:
    """Return an untrained network, which knows only that a greater lead is better."""
    generator = np.random.default_rng(seed)
    layers = [
        (generator.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(LAYER_SIZES)
    ]
    layers[-1][1][:] = 1.5 * LEADS
    return layers


def _tables_from_self_play(champion: Champion, matches: Matches, generator: np.random.Generator) -> Table:
    """Play the matches out, and return a table for each decision that leaves cards in the deck."""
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
    return tables.take(np.flatnonzero(tables.deck))


def _targets(layers: Layers, tables: Table, generator: np.random.Generator) -> Floats:
    """Return the tables' values [N, leads] from one event further on: the opponent's reply, or a shot's refill."""
    targets = np.empty((len(tables), len(LEADS)), np.float32)
    for rows in np.array_split(np.flatnonzero(~tables.refilling), 1 + len(tables) // 1024):
        targets[rows] = values_by_reply(layers, tables.take(rows))
    targets[tables.refilling] = _values_by_refill(layers, tables.take(np.flatnonzero(tables.refilling)), generator)
    return targets.clip(0, 1)


def _values_by_refill(layers: Layers, table: Table, generator: np.random.Generator) -> Floats:
    """Return the mean values [N, leads] of tables after a shot, over a systematic sample of their refills.

    The first refill takes unseen cards at random. Each later one shifts all of them by the same distance, round the
    unseen cards in order of rank. So every gap in the rink meets cards from low to high.
    """
    totals = table.unseen.sum(axis=1).astype(np.intp)[:, None]
    is_card = np.arange(totals.max()) < totals
    shuffled = np.where(is_card, generator.random(is_card.shape), 2).argsort(axis=1)  # places among the unseen cards
    shown = np.column_stack([np.ones(len(table), bool), table.theirs == 0])  # [N, 6] the old goalie, then the gaps
    first = np.take_along_axis(np.pad(shuffled, ((0, 0), (0, _MOST_SHOWN))), shown.cumsum(axis=1) - 1, axis=1)

    rows, up_to_rank = np.arange(len(table)), table.unseen.cumsum(axis=1)[:, None]
    values = np.zeros((len(table), len(LEADS)), np.float32)
    for refill in range(_REFILLS):
        places = (first + refill * totals // _REFILLS) % totals
        ranks = (places[:, :, None] >= up_to_rank).sum(axis=2)  # [N, 6] as indices into RANKS
        unseen = table.unseen.copy()
        for card in range(_MOST_SHOWN):
            unseen[rows, ranks[:, card]] -= shown[:, card]
        theirs = np.where(shown[:, 1:], RANKS[ranks[:, 1:]], table.theirs)
        values += table_values(layers, Table(theirs, table.own, unseen, table.deck, ~table.refilling))
    return values / np.float32(_REFILLS)
