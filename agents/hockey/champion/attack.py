"""The solver's dynamic programme over one attack, whose state is the five opposing cards and the size of the deck.

Draws are taken as independent, and the opponent as a steady source of shots, each of which may score and uses up
cards. A value is the attacker's expected goals less the opponent's, to the end of the period.

A place's grade is 0 if it is empty, and else from 1 for a two to 13 for an ace. An array of values for all rinks has
the shape `_SHAPE`, with an axis of grades for each place.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ....envs.core.arrays import Array, Floats, Ints
from .table import MIRROR, Table

# The opponent's habits, rounded from the solver's matches against itself.
_SHOTS_A_TURN = 0.17
_GOALS_A_SHOT = 0.75
_REFILL_SIZES = {3: 0.87, 4: 0.13}  # the share of its shots that use up so many cards

_HORIZON = 24  # With more cards than this, the end of the period is too far off to matter.
_GRADES = 14
_SHAPE = (_GRADES,) * 5  # The axes are defence 0-1, and then midfield 0-2.
_STRIDES = _GRADES ** np.array([2, 1, 0, 4, 3])  # into a flattened array, for places in the order of `Table`
_UNIT = np.float32(2**-13)  # The large tables are quantised to int16, in this fraction of a goal.


class _Tables(NamedTuple):
    """Values by the size of the deck and a flattened rink."""

    moving: Ints  # when the attacker is about to draw, in `_UNIT`
    waiting: Ints  # when the opponent is about to draw, in `_UNIT`
    refilled: Floats  # `waiting` in goals, for rinks without defender 0, averaged over the cards that may fill the gaps


def _with_grade(values: Floats, axis: int, grade: int) -> Floats:
    """Return a view of the values of the rinks that have this grade in one place. Its axes are the other four."""
    return values[(slice(None),) * axis + (grade,)]


def _knock_out_values(waiting: Floats, axis: int) -> Floats:
    """Return the value of emptying one place, by the other four. It is -inf for a defender who is still covered."""
    values = _with_grade(waiting, axis, 0).copy()
    if axis == 0:
        values[:, 1:, 1:, :] = -np.inf
    if axis == 1:
        values[:, :, 1:, 1:] = -np.inf
    return values


def _turn(waiting: Floats, after_shot: Floats) -> Floats:
    """Return each rink's value before a draw: the mean over the drawn card of its best play.

    `waiting` has the rinks' values after a play. `after_shot` has those of the rinks without defender 0 after a shot,
    apart from its goal. A higher card may do all that a lower one may, so `best` carries over from grade to grade.
    """
    best, total = waiting.copy(), np.zeros(_SHAPE, np.float32)  # A discard is always legal.
    knock_outs = [_knock_out_values(waiting, axis) for axis in range(5)]
    for grade in range(1, _GRADES):
        for axis, values in enumerate(knock_outs):
            beaten = _with_grade(best, axis, grade)
            np.maximum(beaten, values, out=beaten)
        shot = after_shot + np.float32(grade / 13)
        np.maximum(best[0], shot, out=best[0])
        np.maximum(best[:, 0], shot.swapaxes(1, 3), out=best[:, 0])  # Without defender 1, the rink is mirrored.
        total += best
    return total / np.float32(13)


def _refilled(waiting: Floats) -> Floats:
    """Return the values of the rinks without defender 0, with each gap averaged over the cards that may fill it."""
    values: Floats = waiting[1:].mean(axis=0)
    for axis in range(4):
        by_grade = values.swapaxes(0, axis)
        by_grade[0] = by_grade[1:].mean(axis=0)
    return values


@cache
def _tables() -> _Tables:
    """Solve the attack backwards from an empty deck."""
    moving, waiting = np.zeros((2, _HORIZON + 1, *_SHAPE), np.int16)
    refilled = np.zeros((_HORIZON + 1, *_SHAPE[1:]), np.float32)
    refill_sizes = 2 + (np.indices(_SHAPE[1:]) == 0).sum(axis=0)  # the goalie, defender 0 and the other gaps
    for deck in range(1, _HORIZON + 1):
        after_shot = np.take_along_axis(refilled, np.maximum(deck - 1 - refill_sizes, 0)[None], axis=0)[0]
        moving[deck] = np.rint(_turn(waiting[deck - 1] * _UNIT, after_shot) / _UNIT)
        # The opponent's turn uses up one card, and more if it shoots.
        values = moving[deck - 1] * ((1 - _SHOTS_A_TURN) * _UNIT) - np.float32(_SHOTS_A_TURN * _GOALS_A_SHOT)
        for size, share in _REFILL_SIZES.items():
            values += moving[max(deck - 1 - size, 0)] * (_SHOTS_A_TURN * share * _UNIT)
        waiting[deck], refilled[deck] = np.rint(values / _UNIT), _refilled(values)
    flat = _HORIZON + 1, -1
    return _Tables(moving.reshape(flat), waiting.reshape(flat), refilled.reshape(flat))


def _look_up(values: Array, decks: Ints, rinks: Ints, grades: Array) -> Array:
    """Return the entry [N] of one of the `_Tables` for `decks` [N] and `rinks` [N, 5] of ranks.

    `grades` [N, 16] gives each rank a fractional grade. The entry at the nearest whole grades is corrected along each
    place's axis by linear interpolation.
    """
    exact = np.take_along_axis(grades, rinks, axis=1)
    nearest = np.minimum(np.rint(exact), _GRADES - 1).astype(np.intp)
    upwards = (nearest == 1) | ((exact > nearest) & (nearest < _GRADES - 1))  # It never steps to 0 or past an ace.
    steps = np.where(upwards, 1, -1) * (rinks > 0)
    at = decks * values.shape[1] + nearest @ _STRIDES
    here = values.take(at).astype(np.float64)
    slopes = (values.take(at[:, None] + steps * _STRIDES) - here[:, None]) * steps
    entries: Array = here + (slopes * (exact - nearest)).sum(axis=1)
    return entries


def expected_margins(table: Table) -> Array:
    """Return how many more goals [N] than the opponent, who is about to draw, the player expects in this period.

    That is the value of the player's attack less that of the opponent's. The unseen cards come in through the grades:
    a card gets the grade that would be as hard to beat from a full pack.
    """
    tables, decks = _tables(), np.minimum(table.deck, _HORIZON)
    grades = _GRADES - 13 * table.at_least()
    grades[:, 0] = 0
    attack = _look_up(tables.waiting, decks, table.theirs, grades) * _UNIT
    if len(shots := np.flatnonzero(table.refilling)):
        rinks = table.theirs[shots]
        rinks = np.where(rinks[:, 3:4] == 0, rinks, rinks[:, MIRROR])  # so that defender 0 is the one gone
        attack[shots] = _look_up(tables.refilled, decks[shots], rinks, grades[shots])
    turn = _SHOTS_A_TURN * _GOALS_A_SHOT / 2  # the value of drawing first, which both tables count
    margins: Array = attack - _look_up(tables.moving, decks, table.own, grades) * _UNIT + turn * (decks > 0)
    return margins
