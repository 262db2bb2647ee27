"""Hockey's planning agents: `solver`, `champion` and the levels.

A play's value is the score that its player can then expect from the match, from 0 to 1. Its margin is how many more
goals than the opponent that player can expect in the rest of the period.
"""

from abc import abstractmethod
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ....envs.core.chance import random_bits
from ....envs.core.checks import whole_number
from ....envs.core.game import Game
from ....envs.core.threads import run_tasks
from ....envs.hockey.state import Action
from ...core.agent import NativeAgent
from ...core.judge import Judge
from ...core.thread_pools import one_blas_thread
from .attack import expected_margins
from .endgame import MAX_DECK, solve_endgames
from .outlook import expected_scores, period_payoffs
from .table import Table, integers
from .weights import AnyNetwork, as_arrays, read_network

_ROUNDING = 1e-6  # Plays this close in value count as equal, so that the order of a sum cannot decide between them.
_OVERSIGHT = (0.625, 0.59, 0.545, 0.495, 0.44, 0.37, 0.3, 0.22, 0.135)  # by level: the probability of missing a play
_BLOCK = 2048  # the most matches that one thread assesses at a time
_SURE = 0.75  # No level overlooks a shot that scores with at least this probability.


class Planner(Judge):
    """Takes the play of the highest value, which a subclass estimates and an exact search finds near a period's end.

    In the last period the search begins at a deck of `exact_deck` cards. That is at most 8, and each triples the work.
    """

    _EARLIER_PERIODS_DECK: ClassVar[int]  # the size of the deck at which the search begins in the other periods

    def __init__(self, game: Game[Any], seed: int = 0, exact_deck: int = 6) -> None:
        super().__init__(game, seed)
        self.exact_deck = whole_number("exact_deck", exact_deck, 0, MAX_DECK)

    @abstractmethod
    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Estimate each play's value and margin without search. Both are [N, A], with NaN where a play is illegal."""

    def period_payoffs(self, observations: Floats) -> Array:
        """Return the expected score [N, 3] if the period ends a goal worse than now, as now, or a goal better."""
        return period_payoffs(observations)

    def exact(self, observations: Floats) -> Bools:
        """Return flags [N] for where the values are the true expected scores under the best play of both sides."""
        solved: Bools = integers(observations, "deck_size") <= self.exact_deck
        solved &= integers(observations, "periods_left") == 0
        return solved

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the best plays [N]. A lone legal play needs no value."""
        chosen: Ints = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            chosen[rows] = self.search_values(observations[rows], masks[rows], masks[rows])[0]
        return chosen

    def search_values(self, observations: Floats, masks: Bools, wanted: Bools) -> tuple[Ints, Array]:
        """Return the best plays [N] and all values [N, A]. Among equals, as in a decided match, the margin decides."""
        values, margins = self.assess(observations, masks)
        margins = np.where(_near_best(values, _ROUNDING), margins, np.nan)
        return _near_best(margins, 10 * _ROUNDING).argmax(axis=1), values

    @one_blas_thread()
    def assess(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Return the values and margins [N, A] of `estimate`, with the search's values near the end of a period."""
        if len(masks) > _BLOCK:  # A network's rounding depends on its batch, so the blocks ignore the threads' number.
            tasks = [partial(self.assess, observations[rows], masks[rows]) for rows in blocks(len(masks), _BLOCK)]
            values, margins = map(np.concatenate, zip(*run_tasks(self.game.threads, tasks), strict=True))
            return values, margins
        values, margins = self.estimate(observations, masks)
        ending = self.exact(observations) | (integers(observations, "deck_size") <= self._EARLIER_PERIODS_DECK)
        if len(rows := np.flatnonzero(ending & masks.any(axis=1))):
            payoffs = self.period_payoffs(observations[rows])
            values[rows] = np.where(masks[rows], payoffs[:, 1:2], np.nan)
            undecided = payoffs[:, 0] < payoffs[:, 2]  # Elsewhere one goal cannot change the result.
            rows, seen = rows[undecided], observations[rows[undecided]]
            solved = solve_endgames(Table.seen_in(seen), integers(seen, "drawn"), payoffs[undecided])
            values[rows] = np.where(masks[rows], solved, np.nan)
        return values, margins


def _near_best(values: Array, tolerance: float) -> Bools:
    """Flag the values [N, A] that are within `tolerance` of their row's highest. NaN is never flagged."""
    near: Bools = values >= np.fmax.reduce(values, axis=1, keepdims=True) - tolerance
    return near


class Solver(Planner):
    """`solver`: it sets its attack against the opponent's, each solved alone by dynamic programming."""

    _EARLIER_PERIODS_DECK = 4

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Return each play's value and margin [N, A], from the two attacks' expected goals."""
        rows, actions = masks.nonzero()
        after, seen = Table.seen_in(observations).after(rows, actions), observations[rows]
        margin, scoring = expected_margins(after), after.refilling * after.goal_probabilities(integers(seen, "drawn"))
        values, margins = np.full((2, *masks.shape), np.nan)
        without, with_goal = expected_scores(seen, margin + np.arange(2)[:, None], after.deck)
        values[rows, actions], margins[rows, actions] = without + scoring * (with_goal - without), margin + scoring
        return values, margins


class Champion(Planner):
    """`champion`: it takes the play that leaves the best table, by a value network that was learnt in self-play."""

    _EARLIER_PERIODS_DECK = 3

    def __init__(self, game: Game[Any], seed: int, weights: Path | AnyNetwork, exact_deck: int = 6) -> None:
        """`weights` is an agent's folder, such as a run of `train-champion`, or the network itself."""
        super().__init__(game, seed, exact_deck)
        self.network = read_network(weights, game) if isinstance(weights, Path) else weights

    def weights(self) -> dict[str, Array]:
        """Return the network's arrays by name, as they are stored."""
        return as_arrays(self.network)

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Return each play's value and margin [N, A], by the network."""
        plays = masks.nonzero()
        values, margins = np.full((2, *masks.shape), np.nan)
        values[plays], margins[plays] = self.network.estimate(observations, *plays)
        return values, margins

    def period_payoffs(self, observations: Floats) -> Array:
        """Return the payoffs [N, 3] that agree with the network's values."""
        return self.network.period_payoffs(observations)


class Level(NativeAgent):
    """`level-1` to `level-9`: it judges as `champion` does, but overlooks some plays and takes the best of the rest."""

    def __init__(self, game: Game[Any], seed: int, weights: Path, level: int) -> None:
        super().__init__(game, seed)
        self._champion, self._oversight = Champion(game, seed, weights, exact_deck=0), _OVERSIGHT[level - 1]

    def weights(self) -> dict[str, Array]:
        """Return the network's arrays by name."""
        return self._champion.weights()

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the best plays [N] among those that it notices, which `keys` decide. It always notices a discard."""
        noticed = random_bits(keys[:, None], np.arange(masks.shape[1])) >= self._oversight * 2.0**64
        noticed[:, Action.NOTHING] = True
        drawn = integers(observations, "drawn")
        noticed[:, Action.SHOOT] |= Table.seen_in(observations).goal_probabilities(drawn) >= _SURE
        noticed &= masks
        return self._champion.choose(observations, np.where(noticed.any(axis=1, keepdims=True), noticed, masks), keys)
