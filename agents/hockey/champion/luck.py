"""Hockey's luck, measured by `champion-v0`'s values: that of a shot, of the cards that are laid out, and of the draw.

The luck of a card is the value of what came, less the mean value of what could have come. Whatever is unseen is equally
likely to lie anywhere, so each of these cards is a plain draw from the unseen ones.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.chance import Stream, random_bits
from ....envs.core.game import Game
from ....envs.hockey.cards import ACE, LOWEST, PACK
from ....envs.hockey.state import Action
from ...core.luck import Luck
from .outlook import lead_at_most
from .table import BITS, RANKS, Table, integers, rank_counts
from .value import with_shot
from .value_v0 import LEAD_BOUNDS, LEADS, ValueNetworkV0
from .weights import read_network

_LAYOUTS = 4  # This many random ways to fill the gaps, and their opposites, stand for all. Any number is unbiased.
_FACE_UP = 10  # the face-up places of both rinks
_BARRED = 9.0  # An illegal play loses this much value, so that it is never the best.


class HockeyLuck(Luck):
    """Measures luck for player 0, in expected score."""

    script = "decks"

    def __init__(self, game: Game[Any], weights: Path) -> None:
        super().__init__(game, weights)
        self._network = ValueNetworkV0(read_network(weights, game).layers)

    def of_opening(self, state: Any) -> Array:
        """Return the luck [N] of the deal and the first draw."""
        return self._of_new_cards(state, np.ones((len(state), _FACE_UP), bool))

    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        """Return the luck [N] of any shot among `actions`, of the refill or deal that follows, and of the next draw."""
        luck, gaps = np.zeros(len(actions)), np.zeros((len(actions), _FACE_UP), bool)
        if len(rows := np.flatnonzero(actions == Action.SHOOT)):
            seen, shooters = self.game.observe(before.take(rows)), before.to_move[rows]
            table, scored = Table.seen_in(seen), after.score[rows, shooters] > before.score[rows, shooters]
            values = self._network.table_values(table.after(np.arange(len(rows)), actions[rows]))
            goal_value = _mean_over_leads(seen, with_shot(values, np.ones(len(rows), np.float32)) - values)
            luck[rows] = (scored - table.goal_probabilities(integers(seen, "drawn"))) * goal_value * (1 - 2 * shooters)
            gaps[rows, :5] = table.theirs == 0
        gaps[after.period != before.period] = True
        if len(rows := np.flatnonzero(~after.done)):
            luck[rows] += self._of_new_cards(after.take(rows), gaps[rows])
        return luck

    def _of_new_cards(self, state: Any, gaps: Bools) -> Array:
        """Return player 0's luck [N] in the drawn card, and in the cards that have just filled `gaps`.

        `gaps` [N, 10] flags places in the mover's rink, and then in the other's.
        """
        seen = self.game.observe(state)
        table, drawn = Table.seen_in(seen), integers(seen, "drawn")
        table = replace(table, unseen=table.unseen + (drawn[:, None] == RANKS))  # as it was before the draw
        luck = self._of_the_draw(seen, table, drawn)
        if len(rows := np.flatnonzero(gaps.any(axis=1))):
            part = state.take(rows)
            keys = part.bits(Stream.LUCK, len(PACK) * part.period.astype(int) + part.deck_size)
            seen_by_other = self.game.observe(part, 1 - part.to_move)
            luck[rows] -= self._of_the_layout(seen_by_other, table.take(rows), gaps[rows], keys)
        luck *= 1 - 2 * state.to_move
        return luck

    def _of_the_draw(self, seen: Floats, table: Table, drawn: Ints) -> Array:
        """Return the mover's luck [N] in drawing the ranks `drawn` [N] from `table`, in which they are still unseen."""
        # Step 1. Value each play that some card allows, once for all ranks. A shot's goal is valued apart.
        rows, actions = table.legal(np.full(len(table), ACE)).nonzero()
        by_lead = self._network.table_values(table.after(rows, actions))
        values = np.full((len(table), len(Action)), -_BARRED)
        weights = _lead_probabilities(seen)[rows]
        values[rows, actions] = np.einsum("kl,kl->k", by_lead, weights)
        shots, goal_value = actions == Action.SHOOT, np.zeros((len(table), 1))
        gains = np.diff(by_lead[shots], append=np.float32(1))
        goal_value[rows[shots], 0] = np.einsum("kl,kl->k", gains, weights[shots])

        # Step 2. Find the value of the best play [N, 13] for each rank. The goalie is one of the other unseen cards.
        at_most = table.unseen.cumsum(axis=1)
        counts, shot = at_most[:, -1:], values[:, Action.SHOOT, None]
        best = np.maximum(values[:, Action.NOTHING, None], shot + goal_value * (at_most - 1) / (counts - 1))
        for place in range(len(BITS)):
            too_low = table.theirs[:, place, None] > RANKS
            np.maximum(best, values[:, 1 + place, None] - _BARRED * too_low, out=best)

        # Step 3. Compare the rank that came with the mean over the unseen cards.
        luck: Array = best[np.arange(len(table)), drawn - LOWEST] - (best * table.unseen / counts).sum(axis=1)
        return luck

    def _of_the_layout(self, seen: Floats, table: Table, gaps: Bools, keys: Keys) -> Array:
        """Return the luck [N] of the player who is not to move in the cards that filled `gaps` [N, 10].

        `seen` is that player's observation, and `table` is the mover's, before the draw. The random bits `keys` [N]
        choose the other layouts that the actual one is compared with.
        """
        # Step 1. Put the new cards back. The pool is all that could have been laid out, sorted by rank.
        cards = np.hstack([table.own, table.theirs])
        pool = table.unseen + rank_counts(cards * gaps)
        size = pool.sum(axis=1).astype(np.intp)[:, None, None]

        # Step 2. Shuffle each pool `_LAYOUTS` times, by sorting random numbers, and deal the first cards to the gaps.
        tickets = random_bits(keys[:, None], np.arange(_LAYOUTS * len(PACK))).reshape(-1, _LAYOUTS, len(PACK))
        order = np.where(np.arange(len(PACK)) < size, tickets >> np.uint64(1), np.uint64(2**63)).argsort(axis=2)
        gap_numbers = (gaps.cumsum(axis=1) - 1).clip(0)
        picks = np.take_along_axis(order, gap_numbers[:, None], axis=2)  # [N, _LAYOUTS, 10] indices into the pool
        picks = np.hstack([picks, size - 1 - picks])  # Antithetic layouts swap low cards for high ones.
        all_pools, pool_starts = np.tile(RANKS, len(pool)).repeat(pool.astype(np.intp).ravel()), size.cumsum(0) - size
        others = all_pools[pool_starts + picks]

        # Step 3. Value the actual layout, which comes first, against the mean of the others.
        layouts = np.hstack([cards[:, None], np.where(gaps[:, None], others, cards[:, None])])
        unseen = (pool[:, None] - rank_counts(layouts * gaps[:, None])).reshape(-1, len(RANKS))
        flat, decks = layouts.reshape(-1, _FACE_UP), (table.deck + 1).repeat(layouts.shape[1])
        by_lead = self._network.table_values(Table(flat[:, :5], flat[:, 5:], unseen, decks, np.zeros(len(flat), bool)))
        by_lead = by_lead.reshape(len(table), -1, len(LEADS))
        return _mean_over_leads(seen, by_lead[:, 0] - by_lead[:, 1:].mean(axis=1))


def _lead_probabilities(seen: Floats) -> Array:
    """Return the probability [N, leads] that the observer's lead plus the later periods' margin is each of `LEADS`."""
    return np.diff(lead_at_most(seen, LEAD_BOUNDS))


def _mean_over_leads(seen: Floats, differences: Array) -> Array:
    """Return the mean [N] of `differences` in value [N, leads], weighted by the probability of each lead."""
    mixed: Array = np.einsum("nl,nl->n", differences, _lead_probabilities(seen))
    return mixed
