"""The value network of `champion-v0`, which also measures luck. Its play and its values never change.

It is a smaller forerunner of the one in `value.py`, and knows only a match's last period. It has one output for each
lead, which is the expected score of the player who has just acted.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ....envs.core.arrays import Array, Floats, Ints
from .features import BASIC_FEATURES, basic_features
from .outlook import lead_at_most, period_payoffs
from .table import Table, integers
from .value import ROWS_AT_ONCE, Layers, forward, with_shot

LEADS = np.arange(-4, 5)  # The network has one output for each. A greater lead is taken to hold.
LEAD_BOUNDS = np.arange(-5, 5)  # Differences of a distribution function at these give the probabilities of `LEADS`.
_AT_THE_END = ((np.sign(LEADS) + 1) / 2).astype(np.float32)  # the score by lead when the deck has run out


@dataclass(frozen=True)
class ValueNetworkV0:
    """The network's weights, and what an agent asks of them."""

    architecture: ClassVar[str] = "hockey-value-1"
    sizes: ClassVar[tuple[int, ...]] = (BASIC_FEATURES, 128, 64, 64, len(LEADS))
    other_arrays: ClassVar[dict[str, tuple[int, ...]]] = {}

    layers: Layers

    def table_values(self, table: Table) -> Floats:
        """Return the expected score [N, leads] of the player who has just acted, with each of `LEADS`."""
        values = np.empty((len(table), len(LEADS)), np.float32)
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, len(table)))
            values[start : start + len(rows)] = forward(self.layers, basic_features(table.take(rows)))
        values[table.deck == 0] = _AT_THE_END
        return values

    def estimate(self, observations: Floats, rows: Ints, actions: Ints) -> tuple[Array, Array]:
        """Return the value and the margin [K] of playing `actions` [K] in the `rows` [K] of `observations`.

        Before the last period, the later periods' margin counts as an unknown part of the lead, and the outputs for
        all leads are averaged.
        """
        table = Table.seen_in(observations)
        after, scoring = table.after(rows, actions), table.goal_probabilities(integers(observations, "drawn"))
        by_lead = with_shot(self.table_values(after), scoring[rows] * after.refilling)
        at_most = lead_at_most(observations, LEAD_BOUNDS)
        # The last two terms are the probability of a lead above all of `LEADS`, which wins.
        values = np.einsum("kl,kl->k", by_lead, np.diff(at_most)[rows]) + 1 - at_most[rows, -1]
        # Each goal that is to come turns one more of the leads from a loss into a win.
        return values, by_lead.sum(axis=1) - len(LEADS) / 2

    def period_payoffs(self, observations: Floats) -> Array:
        """Return the expected score [N, 3] if the period ends a goal worse than now, as now, or a goal better."""
        return period_payoffs(observations)
