"""Hockey's strongest agent."""

from abc import abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.chance import random_bits
from ....envs.core.checks import whole_number
from ....envs.core.game import Game
from ....envs.hockey.state import Action
from ...core.agent import NativeAgent
from ...storage.agent_files import WEIGHTS, describe_agent, misfit
from ...storage.files import read_arrays
from .attack import expected_margins
from .endgame import MAX_DECK, solve_endgames
from .outlook import expected_scores, lead_at_most, period_payoffs
from .table import Table, integers
from .value import FEATURES, LEADS, Layers, play_values

_ROUNDING = 1e-6  # plays this close in worth are equal, whatever the order in which the sums were done


class Planner(NativeAgent):
    """Searches to the end of the match from a deck of `exact_deck` cards (at most 8; each triples the work)."""

    preference_kind = "value"
    _EARLIER_PERIODS_DECK: ClassVar[int]  # from which it searches to the end of any other period

    def __init__(self, game: Game[Any], seed: int = 0, exact_deck: int = 6) -> None:
        super().__init__(game, seed)
        self.exact_deck = whole_number("exact_deck", exact_deck, 0, MAX_DECK)

    @abstractmethod
    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """For each play [N, A], NaN where illegal: its worth, and the margin of goals in the rest of the period."""

    def exact(self, observations: Floats) -> Bools:
        """[N]: where `preferences` gives the true expected score under the best play of both sides."""
        solved: Bools = integers(observations, "deck_size") <= self.exact_deck
        solved &= integers(observations, "periods_left") == 0
        return solved

    def preferences(self, observations: Floats, masks: Bools, keys: Keys | None = None) -> Array:
        return self.assess(observations, masks)[0]

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """The play that is worth most. Among equals, as when the match is decided, it plays for goals."""
        chosen: Ints = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            worth, margins = self.assess(observations[rows], masks[rows])
            chosen[rows] = _near_best(np.where(_near_best(worth, _ROUNDING), margins, np.nan), 10 * _ROUNDING).argmax(1)
        return chosen

    def assess(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Like `estimate`, but with the search's worth near the end of a period."""
        worth, margins = self.estimate(observations, masks)
        ending = self.exact(observations) | (integers(observations, "deck_size") <= self._EARLIER_PERIODS_DECK)
        if len(rows := np.flatnonzero(ending & masks.any(axis=1))):
            payoffs = period_payoffs(observations[rows])
            worth[rows] = np.where(masks[rows], payoffs[:, 1:2], np.nan)
            undecided = payoffs[:, 0] < payoffs[:, 2]
            rows, seen = rows[undecided], observations[rows[undecided]]
            solved = solve_endgames(Table.seen_in(seen), integers(seen, "drawn"), payoffs[undecided])
            worth[rows] = np.where(masks[rows], solved, np.nan)
        return worth, margins


def _near_best(values: Array, tolerance: float) -> Bools:
    near: Bools = values >= np.fmax.reduce(values, axis=1, keepdims=True) - tolerance
    return near


class Solver(Planner):
    """Weighs its attack against the opponent's, each solved by itself, and plays the end of the match exactly."""

    _EARLIER_PERIODS_DECK = 4

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        rows, actions = masks.nonzero()
        after, seen = Table.seen_in(observations).after(rows, actions), observations[rows]
        margin, goal = expected_margins(after), after.refilling * after.goal_probabilities(integers(seen, "drawn"))
        worth, margins = np.full((2, *masks.shape), np.nan)
        without, with_goal = expected_scores(seen, margin + np.arange(2)[:, None], after.deck)
        worth[rows, actions], margins[rows, actions] = without + goal * (with_goal - without), margin + goal
        return worth, margins


SHIPPED = Path(__file__).parents[1] / "weights" / "champion"
ARCHITECTURE = "hockey-value-1"  # stored with the weights, and changed whenever the features or the layers are
LAYER_SIZES = (FEATURES, 128, 64, 64, len(LEADS))


def as_arrays(layers: Layers) -> dict[str, Array]:
    """Name each layer's weights and biases, as files store them."""
    parts = ("weights", "biases")
    return {f"{part}.{n}": array for n, layer in enumerate(layers) for part, array in zip(parts, layer, strict=True)}


def as_layers(arrays: Mapping[str, Array]) -> Layers:
    """Turn the result of `as_arrays` back into layers."""
    return [(arrays[f"weights.{number}"], arrays[f"biases.{number}"]) for number in range(len(arrays) // 2)]


def read_layers(folder: Path, game: Game[Any]) -> Layers:
    """Read the value network in an agent's folder. Raise InputError if it is damaged or for another env version."""
    describe_agent(folder, game)
    arrays, _ = read_arrays(folder / WEIGHTS)
    expected = as_arrays(
        [(np.empty(size, np.float32), np.empty(size[1], np.float32)) for size in pairwise(LAYER_SIZES)]
    )
    if arrays.keys() != expected.keys() or any(arrays[name].shape != array.shape for name, array in expected.items()):
        raise misfit(folder)
    return as_layers(arrays)


class Champion(Planner):
    """Takes the play that leaves the best table, by a network learnt in self-play, and plays the end exactly."""

    _EARLIER_PERIODS_DECK = 3

    def __init__(
        self, game: Game[Any], seed: int = 0, folder: Path = SHIPPED, exact_deck: int = 6, layers: Layers | None = None
    ) -> None:
        """Play by the network in `folder`, which may be a run of `train-champion`, unless `layers` are given."""
        super().__init__(game, seed, exact_deck)
        self._layers = layers or read_layers(folder, game)

    def weights(self) -> dict[str, Array]:
        return as_arrays(self._layers)

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """The network knows only last periods. Before those, the later periods' margin counts as an unknown lead."""
        rows, actions = masks.nonzero()
        by_lead = play_values(self._layers, Table.seen_in(observations), integers(observations, "drawn"), rows, actions)
        at_most = lead_at_most(observations, np.append(LEADS[0] - 1, LEADS))
        worth, margins = np.full((2, *masks.shape), np.nan)
        worth[rows, actions] = np.einsum("kl,kl->k", by_lead, np.diff(at_most)[rows]) + 1 - at_most[rows, -1]
        margins[rows, actions] = by_lead.sum(axis=1) - len(LEADS) / 2
        return worth, margins


# By level: the chance that it overlooks a play.
_OVERSIGHT = (0.625, 0.59, 0.545, 0.495, 0.44, 0.37, 0.3, 0.22, 0.135)
_SURE = 0.75  # a shot with at least this chance is never overlooked


class Level(NativeAgent):
    """It judges as `champion` does, but overlooks some plays, and takes the best of those that it has seen."""

    def __init__(self, game: Game[Any], seed: int, level: int) -> None:
        super().__init__(game, seed)
        self._champion, self._oversight = Champion(game, seed, exact_deck=0), _OVERSIGHT[level - 1]
        self.weights = self._champion.weights

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        seen = random_bits(keys[:, None], np.arange(masks.shape[1])) >= self._oversight * 2.0**64
        seen[:, Action.NOTHING] = True
        seen[:, Action.SHOOT] |= (
            Table.seen_in(observations).goal_probabilities(integers(observations, "drawn")) >= _SURE
        )
        seen &= masks
        return self._champion.choose(observations, np.where(seen.any(axis=1, keepdims=True), seen, masks), keys)
