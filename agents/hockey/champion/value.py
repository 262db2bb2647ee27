"""The champion's value network, a small multilayer perceptron in numpy.

It values an afterstate: the table as a play leaves it, before the next draw. It has one output for each lead, which is
the expected score of the player who has just acted, if this is the match's last period. It sees a card only as the
probability that an unseen card beats it, which is all that a rank means.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints
from ....envs.hockey.state import FULL_DECK
from .table import MIRROR, RANKS, Table

LEADS = np.arange(-4, 5)  # The network has one output for each. A greater lead is taken to hold.
LEAD_BOUNDS = np.arange(-5, 5)  # Differences of a distribution function at these give the probabilities of `LEADS`.
Layers: TypeAlias = Sequence[tuple[Floats, Floats]]  # each layer's weights [inputs, outputs] and biases [outputs]

_AT_THE_END = ((np.sign(LEADS) + 1) / 2).astype(np.float32)  # the score by lead when the deck has run out
_RINK_FEATURES = 16
_DECKS = np.arange(FULL_DECK + 2)[:, None]
# By the size of the deck: that size one-hot up to 20, scaled, and its parity, which decides who draws last.
_DECK_FEATURES = np.hstack([np.arange(1, 21) == _DECKS, _DECKS / 20 - 1, _DECKS % 2]).astype(np.float32)
FEATURES = 2 * _RINK_FEATURES + 6 + _DECK_FEATURES.shape[1]
_ROWS_AT_ONCE = 2048  # so that the layers stay in the processor's cache


def _rink_features(beatable: Floats, gaps: Bools, refilling: Bools, out: Floats) -> Bools:
    """Write the features of N rinks into `out` [16, N], and return their gaps [5, N] after mirroring.

    `beatable` [5, N] is the probability that an unseen card beats each place. `gaps` [5, N] says which places are
    empty, and `refilling` [N] whether those are about to be filled.
    """
    # Mirror each rink so that its weaker side comes first. A gap is weaker than any card.
    weakness = np.where(gaps, np.float32(2), beatable)
    mirrored = (weakness[4] > weakness[3]) | ((weakness[4] == weakness[3]) & (weakness[2] > weakness[0]))
    gaps = np.where(mirrored, gaps[MIRROR], gaps)
    beatable = np.where(gaps, np.float32(0.5), np.where(mirrored, beatable[MIRROR], beatable))
    empty = gaps & ~refilling

    # Estimate the draws that it takes to beat each card, and each defender with the easier midfielder before him.
    draws = ~empty / (beatable + np.float32(0.03))
    draws_to_open = np.minimum(draws[[0, 2]], draws[1]) + draws[3:]

    out[:5], out[5:10] = 4 * beatable - 2, empty
    out[10:12] = 6 / (2 + draws_to_open) - 1
    out[12] = out[10:12].max(axis=0)
    out[13], out[14] = empty[3], empty[:3].any(axis=0)  # whether the rink is open, and whether a defender is uncovered
    out[15] = empty[3] * (empty.sum(axis=0) - 2)  # how many more cards than the fewest a shot's refill would use up
    return gaps


def features(table: Table) -> Floats:
    """Return the network's inputs [N, FEATURES]: both rinks, the gaps to be refilled, the unseen cards and the deck."""
    out = np.empty((FEATURES, len(table)), np.float32)
    at_least, row_starts = table.at_least(), 16 * np.arange(len(table))
    theirs, own = (np.ascontiguousarray(rink.T) for rink in (table.theirs, table.own))
    gaps = _rink_features(at_least.take(row_starts + theirs), theirs == 0, table.refilling, out[:16])
    _rink_features(at_least.take(row_starts + own), own == 0, np.zeros(len(table), bool), out[16:32])
    out[32:37] = gaps & table.refilling
    # The probability that two unseen cards have the same rank, scaled. A tie goes to the attacker.
    out[37] = 10 * np.einsum("nr,nr->n", table.unseen, table.unseen) / np.einsum("nr->n", table.unseen) ** 2 - 1
    out[38:] = _DECK_FEATURES.take(table.deck, axis=0).T
    return out.T


def table_values(layers: Layers, table: Table) -> Floats:
    """Return the expected score [N, leads] of the player who has just acted, with each of `LEADS`."""
    values = np.empty((len(table), len(LEADS)), np.float32)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(table)))
        signal = features(table.take(rows))
        for number, (weights, biases) in enumerate(layers):
            if number:
                np.maximum(signal, 0, out=signal)
            signal = signal @ weights
            signal += biases
        values[start : start + len(rows)] = 0.5 + 0.5 * np.tanh(signal / 2)  # a sigmoid that cannot overflow
    values[table.deck == 0] = _AT_THE_END
    return values


def with_shot(values: Floats, goal_probabilities: Floats) -> Floats:
    """Return `values` [N, leads] as they are before a shot's result is known. A goal raises the lead by one."""
    with_goal = np.ones_like(values)
    with_goal[:, :-1] = values[:, 1:]
    mixed: Floats = values + goal_probabilities[:, None] * (with_goal - values)
    return mixed


def play_values(layers: Layers, table: Table, drawn: Ints, rows: Ints, actions: Ints) -> Floats:
    """Return the expected score [K, leads] of playing `actions` [K] in `rows` [K], with the ranks `drawn` [N]."""
    after = table.after(rows, actions)
    return with_shot(table_values(layers, after), table.goal_probabilities(drawn)[rows] * after.refilling)


def values_by_reply(layers: Layers, table: Table) -> Floats:
    """Return `table_values` after one Bellman backup: the mean over the opponent's draw of its best play.

    No table may be refilling or have an empty deck.
    """
    # Make one position for each table and each rank that can be drawn from it.
    sources, rank_indices = table.unseen.nonzero()
    now, drawn, draws = table.take(sources), RANKS[rank_indices], (np.arange(len(sources)), rank_indices)
    probabilities = now.unseen[draws] / np.einsum("nr->n", now.unseen)
    now.unseen[draws] -= 1
    replying = Table(now.own, now.theirs, now.unseen, now.deck - 1, now.refilling)

    rows, actions = replying.legal(drawn).nonzero()
    best = np.maximum.reduceat(play_values(layers, replying, drawn, rows, actions), _group_starts(rows))
    for_opponent = np.add.reduceat(probabilities[:, None] * best, _group_starts(sources))
    values: Floats = 1 - for_opponent[:, ::-1]  # The opponent's lead is the negative of the player's.
    return values


def _group_starts(sorted_rows: Ints) -> Ints:
    """Return the index at which each run of equal row numbers begins."""
    return np.flatnonzero(np.diff(sorted_rows, prepend=-1))
