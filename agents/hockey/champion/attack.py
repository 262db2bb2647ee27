"""Dynamic programming over one attack: the five opposing cards and the size of the deck.

Draws are taken as independent, and the opponent as a steady source of shots, each of which may score and uses up
cards. The tables hold the attacker's goals less the opponent's, to the end of the period.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ....envs.core.arrays import Array, Floats, Ints
from .table import MIRROR, Table

# The opponent's habits, rounded from the solver's matches against itself.
_SHOTS_A_TURN = 0.17
_GOALS_A_SHOT = 0.75
_REFILL_SIZES = {3: 0.87, 4: 0.13}

_HORIZON = 24  # with more cards than this the end of the period is too far off to matter
_LEVELS = 14  # an empty place, and the ranks from 2 to ace
_SHAPE = (_LEVELS,) * 5  # defence 0-1, then midfield 0-2
_STRIDES = _LEVELS ** np.array([2, 1, 0, 4, 3])  # by place
_UNIT = np.float32(2**-13)  # goals are kept as int16


class _Tables(NamedTuple):
    moving: Ints  # [deck, rink]: the attacker is about to draw
    waiting: Ints  # [deck, rink]: the opponent is
    refilled: Floats  # [deck, rink with defender 0 gone]: `waiting`, averaged over the cards that may fill the gaps


def _knock_out_worth(waiting: Floats, axis: int) -> Floats:
    """The worth of emptying one place, by the other four; minus infinity for a defender who is covered."""
    worth: Floats = waiting[(slice(None),) * axis + (0,)].copy()
    if axis == 0:
        worth[:, 1:, 1:, :] = -np.inf
    if axis == 1:
        worth[:, :, 1:, 1:] = -np.inf
    return worth


def _turn(waiting: Floats, after_shot: Floats) -> Floats:
    """The worth of drawing a card. A higher card may do all that a lower one may, so the best play only improves."""
    best, total = waiting.copy(), np.zeros(_SHAPE, np.float32)
    knock_outs = [_knock_out_worth(waiting, axis) for axis in range(5)]
    for level in range(1, _LEVELS):
        for axis, worth in enumerate(knock_outs):
            beaten = best[(slice(None),) * axis + (level,)]
            np.maximum(beaten, worth, out=beaten)
        shot = after_shot + np.float32(level / 13)
        np.maximum(best[0], shot, out=best[0])
        np.maximum(best[:, 0], shot.swapaxes(1, 3), out=best[:, 0])
        total += best
    return total / np.float32(13)


def _refilled(waiting: Floats) -> Floats:
    worth: Floats = waiting[1:].mean(axis=0)
    for axis in range(4):
        by_level = worth.swapaxes(0, axis)
        by_level[0] = by_level[1:].mean(axis=0)
    return worth


@cache
def _tables() -> _Tables:
    moving, waiting = np.zeros((2, _HORIZON + 1, *_SHAPE), np.int16)
    refilled = np.zeros((_HORIZON + 1, *_SHAPE[1:]), np.float32)
    refill_sizes = 2 + (np.indices(_SHAPE[1:]) == 0).sum(axis=0)
    for deck in range(1, _HORIZON + 1):
        after_shot = np.take_along_axis(refilled, np.maximum(deck - 1 - refill_sizes, 0)[None], axis=0)[0]
        moving[deck] = np.rint(_turn(waiting[deck - 1] * _UNIT, after_shot) / _UNIT)
        worth = moving[deck - 1] * ((1 - _SHOTS_A_TURN) * _UNIT) - np.float32(_SHOTS_A_TURN * _GOALS_A_SHOT)
        for size, share in _REFILL_SIZES.items():
            worth += moving[max(deck - 1 - size, 0)] * (_SHOTS_A_TURN * share * _UNIT)
        waiting[deck], refilled[deck] = np.rint(worth / _UNIT), _refilled(worth)
    flat = _HORIZON + 1, -1
    return _Tables(moving.reshape(flat), waiting.reshape(flat), refilled.reshape(flat))


def _look_up(worth: Array, decks: Ints, rinks: Ints, levels: Array) -> Array:
    """A table's entry for each rink [N, 5], in a straight line between the nearest levels of its cards."""
    exact = np.take_along_axis(levels, rinks, axis=1)
    nearest = np.minimum(np.rint(exact), _LEVELS - 1).astype(np.intp)
    steps = np.where((nearest == 1) | ((exact > nearest) & (nearest < _LEVELS - 1)), 1, -1) * (rinks > 0)
    at = decks * worth.shape[1] + nearest @ _STRIDES
    here = worth.take(at).astype(np.float64)
    slopes = (worth.take(at[:, None] + steps * _STRIDES) - here[:, None]) * steps
    entries: Array = here + (slopes * (exact - nearest)).sum(axis=1)
    return entries


def expected_margins(table: Table) -> Array:
    """[N]: how many more goals than the opponent, who is about to draw, the player expects in the rest of the period.

    It is the one attack less the other. The count of unseen cards comes in through each card's level: the rank that
    is as hard to beat from a full pack.
    """
    tables, decks = _tables(), np.minimum(table.deck, _HORIZON)
    levels = _LEVELS - 13 * table.at_least()
    levels[:, 0] = 0
    attack = _look_up(tables.waiting, decks, table.theirs, levels) * _UNIT
    if len(shots := np.flatnonzero(table.refilling)):
        rinks = table.theirs[shots]
        rinks = np.where(rinks[:, 3:4] == 0, rinks, rinks[:, MIRROR])
        attack[shots] = _look_up(tables.refilled, decks[shots], rinks, levels[shots])
    turn = _SHOTS_A_TURN * _GOALS_A_SHOT / 2  # the worth of drawing first, which both tables count
    margins: Array = attack - _look_up(tables.moving, decks, table.own, levels) * _UNIT + turn * (decks > 0)
    return margins
