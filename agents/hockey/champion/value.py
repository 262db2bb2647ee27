"""The champion's network: what a table is worth, after a play, with each lead in the match's last period.

It reads cards only as chances of being beaten by an unseen card, which is all that a rank means.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints
from ....envs.hockey.state import FULL_DECK
from .table import MIRROR, RANKS, Table

LEADS = np.arange(-4, 5)  # one output for each; a greater lead is taken to hold
Layers: TypeAlias = Sequence[tuple[Floats, Floats]]  # weights [inputs, outputs] and biases

_AT_THE_END = ((np.sign(LEADS) + 1) / 2).astype(np.float32)
_RINK_FEATURES = 16
_DECKS = np.arange(FULL_DECK + 2)[:, None]
_DECK_FEATURES = np.hstack([np.arange(1, 21) == _DECKS, _DECKS / 20 - 1, _DECKS % 2]).astype(np.float32)
FEATURES = 2 * _RINK_FEATURES + 6 + _DECK_FEATURES.shape[1]
_ROWS_AT_ONCE = 2048  # so that the layers stay in the processor's cache


def _rink_features(chances: Floats, gaps: Bools, refilling: Bools, out: Floats) -> Bools:
    """Describe rinks [5, N] in `out` [16, N], each turned so that its weaker side is first. Returns the turned gaps."""
    ease = np.where(gaps, np.float32(2), chances)
    turned = (ease[4] > ease[3]) | ((ease[4] == ease[3]) & (ease[2] > ease[0]))
    gaps = np.where(turned, gaps[MIRROR], gaps)
    chances = np.where(gaps, np.float32(0.5), np.where(turned, chances[MIRROR], chances))
    empty = gaps & ~refilling
    waits = ~empty / (chances + np.float32(0.03))  # about how many draws it takes to beat each card
    lanes = np.minimum(waits[[0, 2]], waits[1]) + waits[3:]
    out[:5], out[5:10] = 4 * chances - 2, empty
    out[10:12] = 6 / (2 + lanes) - 1
    out[12] = out[10:12].max(axis=0)
    out[13], out[14] = empty[3], empty[:3].any(axis=0)
    out[15] = empty[3] * (empty.sum(axis=0) - 2)
    return gaps


def features(table: Table) -> Floats:
    """[N, FEATURES]."""
    out = np.empty((FEATURES, len(table)), np.float32)
    at_least, rows = table.at_least(), 16 * np.arange(len(table))
    theirs, own = (np.ascontiguousarray(rink.T) for rink in (table.theirs, table.own))
    gaps = _rink_features(at_least.take(rows + theirs), theirs == 0, table.refilling, out[:16])
    _rink_features(at_least.take(rows + own), own == 0, np.zeros(len(table), bool), out[16:32])
    out[32:37] = gaps & table.refilling
    out[37] = 10 * np.einsum("nr,nr->n", table.unseen, table.unseen) / np.einsum("nr->n", table.unseen) ** 2 - 1  # ties
    out[38:] = _DECK_FEATURES.take(table.deck, axis=0).T
    return out.T


def table_values(layers: Layers, table: Table) -> Floats:
    """[N, leads]: the expected score of the player who has just acted."""
    worth = np.empty((len(table), len(LEADS)), np.float32)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(table)))
        signal = features(table.take(rows))
        for number, (weights, biases) in enumerate(layers):
            signal = (np.maximum(signal, 0, out=signal) if number else signal) @ weights
            signal += biases
        worth[start : start + len(rows)] = 0.5 + 0.5 * np.tanh(signal / 2)
    worth[table.deck == 0] = _AT_THE_END
    return worth


def with_shot(worth: Floats, goal_chances: Floats) -> Floats:
    """[N, leads]: the worth before it is known whether a goal has been scored."""
    with_goal = np.ones_like(worth)
    with_goal[:, :-1] = worth[:, 1:]
    mixed: Floats = worth + goal_chances[:, None] * (with_goal - worth)
    return mixed


def play_values(layers: Layers, table: Table, drawn: Ints, rows: Ints, actions: Ints) -> Floats:
    """[K, leads]: the worth of each action in its row."""
    after = table.after(rows, actions)
    return with_shot(table_values(layers, after), table.goal_probabilities(drawn)[rows] * after.refilling)


def values_by_reply(layers: Layers, table: Table) -> Floats:
    """`table_values` from one turn further on: over every card that the opponent may draw, and its best play.

    No table may be refilling or have an empty deck.
    """
    sources, ranks = table.unseen.nonzero()
    now = table.take(sources)
    chances = now.unseen[np.arange(len(now)), ranks] / np.einsum("nr->n", now.unseen)
    now.unseen[np.arange(len(now)), ranks] -= 1
    replying = Table(now.own, now.theirs, now.unseen, now.deck - 1, now.refilling)
    rows, actions = replying.legal(RANKS[ranks]).nonzero()
    best = np.maximum.reduceat(play_values(layers, replying, RANKS[ranks], rows, actions), _firsts(rows))
    worth: Floats = 1 - np.add.reduceat(chances[:, None] * best, _firsts(sources))[:, ::-1]
    return worth


def _firsts(sorted_rows: Ints) -> Ints:
    return np.flatnonzero(np.diff(sorted_rows, prepend=-1))
