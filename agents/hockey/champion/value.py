"""The champion's value network, a multilayer perceptron in numpy.

It values an afterstate: the table as a play leaves it, before the next draw. Each output is the expected score of the
player who has just acted, with one lead and in one `Stage` of the match. The network's training and the bound on the
best response both look one event ahead of it, at the next draw or at a shot's refill.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from ....envs.core.arrays import Array, Floats, Ints, blocks
from ...core.thread_pools import one_blas_thread
from .features import FEATURES, features
from .outlook import lead_at_most
from .table import RANKS, Table, integers

Layers: TypeAlias = Sequence[tuple[Floats, Floats]]  # each layer's weights [inputs, outputs] and biases [outputs]
ROWS_AT_ONCE = 2048  # so that the layers stay in the processor's cache
LOOK_AHEADS_AT_ONCE = 256  # Callers look one event ahead from so many tables at a time, for the same reason.
MAX_LEAD = 5
LEADS = np.arange(-MAX_LEAD, MAX_LEAD + 1)  # A greater lead is taken to hold.
_LEAD_BOUNDS = np.arange(-MAX_LEAD - 1, MAX_LEAD + 1)  # A distribution function's differences at these are by lead.


class Stage(IntEnum):
    """What follows the present period, for one player. Whoever opens a period has a slight edge in it."""

    LAST = 0
    ONE_MORE_TO_OPEN = 1
    ONE_MORE_TO_ANSWER = 2
    TWO_MORE = 3  # Each side opens one of them.


OPPONENTS_STAGE = np.array([Stage.LAST, Stage.ONE_MORE_TO_ANSWER, Stage.ONE_MORE_TO_OPEN, Stage.TWO_MORE])
ALL_STAGES = slice(None)
FINAL_SCORES = ((np.sign(LEADS) + 1) / 2).astype(np.float32)  # by lead


def stages(periods_left: Ints, opened: Ints) -> Ints:
    """Return the `Stage` [N] of players who `opened` [N] the present period or not. More periods count as two."""
    return np.where(periods_left >= 2, Stage.TWO_MORE, periods_left * (1 + opened))


@one_blas_thread()
def forward(layers: Layers, signal: Floats) -> Floats:
    """Return the outputs [N, outputs] for these inputs [N, inputs], through ReLU layers and a last sigmoid."""
    for number, (weights, biases) in enumerate(layers):
        if number:
            np.maximum(signal, 0, out=signal)
        signal = signal @ weights
        signal += biases
    return np.asarray(0.5 + 0.5 * np.tanh(signal / 2))  # a sigmoid that cannot overflow


def with_shot(values: Floats, goal_probabilities: Floats) -> Floats:
    """Return `values` [N, ..., leads] as they are before a shot's result is known. A goal raises the lead by one."""
    shots = np.flatnonzero(goal_probabilities)
    saved = values[shots]
    scored = np.ones_like(saved)
    scored[..., :-1] = saved[..., 1:]
    mixed = values.copy()
    mixed[shots] = saved + goal_probabilities[shots].reshape(-1, *[1] * (values.ndim - 1)) * (scored - saved)
    return mixed


def for_opponent(values: Floats) -> Floats:
    """Turn one player's `values` [..., stages, leads] into the other's."""
    turned: Floats = 1 - values[..., OPPONENTS_STAGE, ::-1]
    return turned


class Draws(NamedTuple):
    """K draws from N tables: one for each rank that a table has unseen. They are in the order of the tables."""

    rows: Ints  # [K] the table
    ranks: Ints  # [K]
    values: Floats  # [K, stages, leads] the value of the best play with that card, to the player who drew it
    means: Floats  # [N, stages, leads] the mean of each table's `values`, by the probabilities of the ranks


@dataclass(frozen=True)
class ValueNetwork:
    """The network's weights, and what agents, training and the bound ask of them."""

    architecture: ClassVar[str] = "hockey-value-2"  # It changes whenever the features or the layers do.
    sizes: ClassVar[tuple[int, ...]] = (FEATURES, 160, 96, 64, len(Stage) * len(LEADS))
    other_arrays: ClassVar[dict[str, tuple[int, ...]]] = {"period_ends": (len(Stage), len(LEADS))}

    layers: Layers
    period_ends: Floats  # [stages, leads] the expected score when the period is over and the next is not yet dealt

    def table_values(self, table: Table, wanted: slice = ALL_STAGES) -> Floats:
        """Return the expected score [N, stages, leads] of the player who has just acted, in the `wanted` stages."""
        values = np.tile(self.period_ends[wanted], (len(table), 1, 1))
        outputs = np.arange(self.sizes[-1]).reshape(self.period_ends.shape)[wanted].ravel()
        layers = [*self.layers[:-1], (self.layers[-1][0][:, outputs], self.layers[-1][1][outputs])]
        live = np.flatnonzero(~table.settled())
        for part in blocks(len(live), ROWS_AT_ONCE):
            values[live[part]] = forward(layers, features(table.take(live[part]))).reshape(-1, *values.shape[1:])
        return values

    def play_values(self, table: Table, drawn: Ints, rows: Ints, actions: Ints, wanted: slice = ALL_STAGES) -> Floats:
        """Return the value [K, stages, leads] of playing `actions` [K] in `rows` [K], with the ranks `drawn` [N]."""
        after = table.after(rows, actions)
        return with_shot(self.table_values(after, wanted), table.goal_probabilities(drawn)[rows] * after.refilling)

    def draw_values(self, table: Table, wanted: slice = ALL_STAGES) -> Draws:
        """Value every card that the player can draw. No table may be refilling or have an empty deck."""
        sources, rank_indices = table.unseen.nonzero()
        before, drawn, cards = table.take(sources), RANKS[rank_indices], (np.arange(len(sources)), rank_indices)
        probabilities = before.unseen[cards] / np.einsum("nr->n", before.unseen)
        before.unseen[cards] -= 1
        holding = Table(before.theirs, before.own, before.unseen, before.deck - 1, before.refilling)

        rows, actions = holding.legal(drawn).nonzero()
        best = _reduce_groups(np.maximum, self.play_values(holding, drawn, rows, actions, wanted), rows)
        return Draws(sources, drawn, best, _reduce_groups(np.add, probabilities[:, None, None] * best, sources))

    def estimate(self, observations: Floats, rows: Ints, actions: Ints) -> tuple[Array, Array]:
        """Return the value and the margin [K] of playing `actions` [K] in the `rows` [K] of `observations`."""
        by_stage = self.play_values(Table.seen_in(observations), integers(observations, "drawn"), rows, actions)
        stage, weights, above = _outlook(observations)
        values = np.einsum("kl,kl->k", by_stage[np.arange(len(rows)), stage[rows]], weights[rows]) + above[rows]
        # Each goal that is to come turns one more of the leads from a loss into a win.
        return values, by_stage[:, Stage.LAST].sum(axis=1) - len(LEADS) / 2

    def period_payoffs(self, observations: Floats) -> Array:
        """Return the expected score [N, 3] if the period ends a goal worse than now, as now, or a goal better."""
        stage, weights, above = _outlook(observations)
        ends = np.pad(self.period_ends, ((0, 0), (1, 1)), constant_values=(0, 1))[stage]
        by_goal = np.stack([ends[:, :-2], ends[:, 1:-1], ends[:, 2:]], axis=1)
        payoffs: Array = np.einsum("ngl,nl->ng", by_goal, weights) + above[:, None]
        return payoffs


def _outlook(observations: Floats) -> tuple[Ints, Array, Array]:
    """Return the observers' stages [N], the weight [N, leads] of each lead, and that [N] of all greater leads.

    Up to three periods, all the weight is on the present lead. The margin of any periods beyond those that the network
    knows counts as an unknown part of the lead.
    """
    periods_left = integers(observations, "periods_left")
    at_most = lead_at_most(observations, _LEAD_BOUNDS, np.maximum(periods_left - 2, 0))
    return stages(periods_left, integers(observations, "opened")), np.diff(at_most), 1 - at_most[:, -1]


def _reduce_groups(operation: np.ufunc, values: Floats, groups: Ints) -> Floats:
    """Reduce the rows of `values` [K, ...] within each of the sorted `groups` [K], as `reduceat` does more slowly."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    sizes, reduced = np.diff(starts, append=len(groups)), values[starts]
    for place in range(1, sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > place)
        reduced[longer] = operation(reduced[longer], values[starts[longer] + place])
    return reduced
