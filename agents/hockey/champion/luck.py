"""Hockey's luck, by the champion's values: that of a shot, of the cards that are laid out, and of the drawn one.

Whatever is unseen is equally likely to lie anywhere, so each of these cards is a plain draw from the unseen ones.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.chance import Stream, random_bits
from ....envs.core.game import Game
from ....envs.hockey.cards import ACE, LOWEST, PACK
from ....envs.hockey.state import Action
from ...core.luck import Luck
from .agents import SHIPPED, read_layers
from .outlook import lead_at_most
from .table import BITS, RANKS, Table, integers
from .value import LEADS, table_values, with_shot

_LAYOUTS = (
    4  # random ones, each with its opposite, that stand for all the ways to fill the gaps. Any number is unbiased.
)
_FACE_UP = 10
_BARRED = 9.0  # what an illegal play loses


class HockeyLuck(Luck):
    script = "decks"

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self._layers = read_layers(SHIPPED, game)

    def of_opening(self, state: Any) -> Array:
        return self._of_new_cards(state, np.ones((len(state), _FACE_UP), bool))

    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        luck, gaps = np.zeros(len(actions)), np.zeros((len(actions), _FACE_UP), bool)
        if len(rows := np.flatnonzero(actions == Action.SHOOT)):
            seen, shooters = self.game.observe(before.take(rows)), before.to_move[rows]
            table, scored = Table.seen_in(seen), after.score[rows, shooters] > before.score[rows, shooters]
            worth = table_values(self._layers, table.after(np.arange(len(rows)), actions[rows]))
            at_stake = _by_the_score(seen, with_shot(worth, np.ones(len(rows), np.float32)) - worth)
            luck[rows] = (scored - table.goal_probabilities(integers(seen, "drawn"))) * at_stake * (1 - 2 * shooters)
            gaps[rows, :5] = table.theirs == 0
        gaps[after.period != before.period] = True
        if len(rows := np.flatnonzero(~after.done)):
            luck[rows] += self._of_new_cards(after.take(rows), gaps[rows])
        return luck

    def _of_new_cards(self, state: Any, gaps: Bools) -> Array:
        """The drawn card, and those that have just filled `gaps` [N, 10]: the mover's rink, and then the other's."""
        seen = self.game.observe(state)
        table, drawn = Table.seen_in(seen), integers(seen, "drawn")
        table = replace(table, unseen=table.unseen + (drawn[:, None] == RANKS))
        luck = self._of_the_draw(seen, table, drawn)
        if len(rows := np.flatnonzero(gaps.any(axis=1))):
            part = state.take(rows)
            keys = part.bits(Stream.LUCK, len(PACK) * part.period.astype(int) + part.deck_size)
            luck[rows] -= self._of_the_layout(
                self.game.observe(part, 1 - part.to_move), table.take(rows), gaps[rows], keys
            )
        luck *= 1 - 2 * state.to_move
        return luck

    def _of_the_draw(self, seen: Floats, table: Table, drawn: Ints) -> Array:
        """For the mover. Each play is valued once for all ranks, with the drawn card still among the unseen."""
        rows, actions = table.legal(np.full(len(table), ACE)).nonzero()
        by_lead = table_values(self._layers, table.after(rows, actions))
        worths = np.full((len(table), len(Action)), -_BARRED)
        weights = _lead_chances(seen)[rows]
        worths[rows, actions] = np.einsum("kl,kl->k", by_lead, weights)
        shots, at_stake = actions == Action.SHOOT, np.zeros((len(table), 1))
        gains = np.diff(by_lead[shots], append=np.float32(1))
        at_stake[rows[shots], 0] = np.einsum("kl,kl->k", gains, weights[shots])

        at_most = table.unseen.cumsum(axis=1)
        counts, shot = at_most[:, -1:], worths[:, Action.SHOOT, None]
        best = np.maximum(worths[:, Action.NOTHING, None], shot + at_stake * (at_most - 1) / (counts - 1))
        for place in range(len(BITS)):  # a card knocks out what is no higher
            np.maximum(best, worths[:, 1 + place, None] - _BARRED * (table.theirs[:, place, None] > RANKS), out=best)
        luck: Array = best[np.arange(len(table)), drawn - LOWEST] - (best * table.unseen / counts).sum(axis=1)
        return luck

    def _of_the_layout(self, seen: Floats, table: Table, gaps: Bools, keys: Keys) -> Array:
        """For the side that waits, whose view `seen` is. `table` is the mover's, before the draw."""
        cards = np.hstack([table.own, table.theirs])
        pool = table.unseen + _counts(cards * gaps)
        size = pool.sum(axis=1).astype(np.intp)[:, None, None]
        tickets = random_bits(keys[:, None], np.arange(_LAYOUTS * len(PACK))).reshape(-1, _LAYOUTS, len(PACK))
        order = np.where(np.arange(len(PACK)) < size, tickets >> np.uint64(1), np.uint64(2**63)).argsort(axis=2)
        places = np.take_along_axis(order, (gaps.cumsum(axis=1) - 1)[:, None].clip(0), axis=2)  # in the sorted pool
        places = np.hstack([places, size - 1 - places])
        pools = np.tile(RANKS, len(pool)).repeat(pool.astype(np.intp).ravel())  # end to end
        others = pools[size.cumsum(axis=0) - size + places]

        layouts = np.hstack([cards[:, None], np.where(gaps[:, None], others, cards[:, None])])
        unseen = (pool[:, None] - _counts(layouts * gaps[:, None])).reshape(-1, len(RANKS))
        flat, decks = layouts.reshape(-1, _FACE_UP), (table.deck + 1).repeat(layouts.shape[1])
        by_lead = table_values(self._layers, Table(flat[:, :5], flat[:, 5:], unseen, decks, np.zeros(len(flat), bool)))
        by_lead = by_lead.reshape(len(table), -1, len(LEADS))
        return _by_the_score(seen, by_lead[:, 0] - by_lead[:, 1:].mean(axis=1))


def _counts(cards: Ints) -> Floats:
    """[..., places] -> [..., 13] by rank."""
    starts = (ACE + 1) * np.arange(cards[..., 0].size).reshape(*cards.shape[:-1], 1)
    tally = np.bincount((starts + cards).ravel(), minlength=starts.size * (ACE + 1))
    counts: Floats = tally.reshape(*cards.shape[:-1], -1)[..., LOWEST:].astype(np.float32)
    return counts


def _lead_chances(seen: Floats) -> Array:
    """[N, leads]: as `Champion.estimate` weighs them."""
    return np.diff(lead_at_most(seen, np.append(LEADS[0] - 1, LEADS)))


def _by_the_score(seen: Floats, differences: Array) -> Array:
    """[N, leads] -> [N]."""
    mixed: Array = np.einsum("nl,nl->n", differences, _lead_chances(seen))
    return mixed
