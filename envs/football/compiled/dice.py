"""The die. A match's n-th roll is the n-th scripted one, or else depends on the seed and n alone."""

from ...core.arrays import Ints
from ...core.compiled.chance import below, random_bits
from ...core.compiled.state import Struct
from ...core.compiler import inlined


@inlined
def roll(match: Struct, dice: Ints) -> int:
    """`dice` [K] is the match's script, which may be empty."""
    number = match.rolls
    match.rolls += 1
    if number < len(dice) and dice[number] > 0:
        return dice[number]
    return below(random_bits(match.dice_key, number), 6) + 1
