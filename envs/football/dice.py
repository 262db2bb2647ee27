"""The die. A match's n-th roll is the n-th scripted one, or else depends on the seed and n alone."""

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
        dice = np.zeros((len(seeds), 0), np.uint8) if script is None else np.tile(script, (len(seeds), 1))
        return Dice(dice_key=stream(seeds, Stream.DICE), rolls=np.zeros(len(seeds), np.uint32), dice=dice)


def read_dice(given: Any) -> Ints:
    """[K] scripted rolls."""
    return np.array([whole_number("a roll in dice", die, 1, 6) for die in items("dice", given)], np.uint8)


def peek(state: Dice, games: Ints, count: int) -> Ints:
    """[count, K] the next rolls in each of the games. Whoever uses some adds their number to `state.rolls`."""
    return _dice(state, games, state.rolls[games] + np.arange(count, dtype=np.uint32)[:, None])


def roll(state: Dice, games: Ints) -> Ints:
    """[K] one roll in each of the games."""
    numbers = state.rolls[games]
    state.rolls[games] = numbers + 1
    return _dice(state, games, numbers)


def _dice(state: Dice, games: Ints, numbers: Ints) -> Ints:
    dice = below(random_bits(state.dice_key[games], numbers), 6) + 1
    if length := state.dice.shape[1]:
        scripted = state.dice[games, np.minimum(numbers, length - 1)]
        return np.where((numbers < length) & (scripted > 0), scripted, dice)
    return dice
