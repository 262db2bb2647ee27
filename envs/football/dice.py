"""The die. A match's n-th roll is the n-th scripted one, or else depends on the seed and n alone."""

from typing import Any

import numpy as np

from ..core.arrays import Array, Ints, Keys
from ..core.chance import Stream, below, draw, stream
from ..core.checks import items, whole_number
from .state import FootballState


def unrolled(seeds: Keys) -> dict[str, Array]:
    """The state's fields of chance, for matches in which no die has been rolled."""
    return {
        "seed": seeds.copy(),
        "dice_key": stream(seeds, Stream.DICE),
        "rolls": np.zeros(len(seeds), np.uint32),
        "dice": np.zeros((len(seeds), 0), np.uint8),
    }


def read_dice(given: Any) -> Ints:
    """[K] scripted rolls."""
    return np.array([whole_number("a roll in dice", die, 1, 6) for die in items("dice", given)], np.uint8)


def roll(state: FootballState, games: Ints) -> Ints:
    """[K] one roll in each of the games."""
    numbers = state.rolls.take(games)
    state.rolls[games] = numbers + 1
    dice = below(draw(state.dice_key.take(games), numbers), 6) + 1
    if length := state.dice.shape[1]:
        scripted = state.dice[games, np.minimum(numbers, length - 1)]
        return np.where((numbers < length) & (scripted > 0), scripted, dice)
    return dice


def opening_roll(state: FootballState) -> Ints:
    """[N] the player with the higher roll. F20: player 0 rolls first, and both roll again on a tie."""
    winners = np.empty(len(state), np.int8)
    games = np.arange(len(state))
    while len(games):
        first, second = roll(state, games), roll(state, games)
        winners[games] = second > first
        games = games.compress(first == second)
    return winners
