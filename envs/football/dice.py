"""The die. A match's n-th roll is the n-th of its script, if it has one, or else depends on the seed and n alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.chance import Stream, below, random_bits, stream
from ..core.checks import items, whole_number


@dataclass(kw_only=True)
class Dice:
    """The part of the state that decides the rolls."""

    dice_key: Keys  # [N] the seed's stream of dice
    rolls: Ints  # [N] uint32: dice rolled so far
    dice: Ints  # [N, K] uint8: scripted rolls; where it has zero, and after it, the stream decides

    @staticmethod
    def unrolled(seeds: Keys, script: Ints | None = None) -> "Dice":
        """Return the dice of matches with these `seeds` [N] before any roll. All begin with the rolls in `script`."""
        dice = np.zeros((len(seeds), 0), np.uint8) if script is None else np.tile(script, (len(seeds), 1))
        return Dice(dice_key=stream(seeds, Stream.DICE), rolls=np.zeros(len(seeds), np.uint32), dice=dice)


def read_dice(given: Any) -> Ints:
    """Return the start option `dice` as a uint8 array. Raises `InputError` unless it lists rolls from 1 to 6."""
    return np.array([whole_number("a roll in dice", die, 1, 6) for die in items("dice", given)], np.uint8)


def peek(state: Dice, rows: Ints, count: int) -> Ints:
    """Return the next `count` rolls of the matches in `rows` [K], as [count, K], without using them up.

    A caller that does use some must add their number to `state.rolls`.
    """
    return _rolls_at(state, rows, state.rolls[rows] + np.arange(count, dtype=np.uint32)[:, None])


def roll(state: Dice, rows: Ints) -> Ints:
    """Roll one die in each of the matches in `rows` [K], and return the results [K]."""
    numbers = state.rolls[rows]
    state.rolls[rows] = numbers + 1
    return _rolls_at(state, rows, numbers)


def _rolls_at(state: Dice, rows: Ints, numbers: Ints) -> Ints:
    """Return the rolls that have these `numbers` [..., K] in each match's sequence, which is counted from 0."""
    dice = below(random_bits(state.dice_key[rows], numbers), 6) + 1
    if length := state.dice.shape[1]:
        scripted = state.dice[rows, np.minimum(numbers, length - 1)]
        return np.where((numbers < length) & (scripted > 0), scripted, dice)
    return dice
