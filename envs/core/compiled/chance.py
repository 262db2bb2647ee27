"""The random numbers of `core.chance`, one at a time, for compiled code. Both modules give the same numbers."""

import numpy as np

from ..arrays import Array, Ints, Keys
from ..chance import FIRST, GOLDEN, SECOND
from ..compiler import inlined, kernel


@inlined
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """Return the 64 random bits at place `counter` in the sequence of `key`. The hash is SplitMix64.

    Given a seed and a `Stream`, it returns the key of that stream.
    """
    bits = key + np.uint64(counter) * np.uint64(GOLDEN)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(FIRST)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(SECOND)
    return bits ^ (bits >> np.uint64(31))


@kernel
def bits_for_each(matches: Array, stream: int, counters: Ints, bits: Keys) -> None:
    """Fill `bits` [N] with the random bits at `counters` [N] in one `Stream` of each match's seed."""
    for row in range(len(matches)):
        bits[row] = random_bits(random_bits(matches[row].seed, stream), counters[row])


@inlined
def below(bits: np.uint64, limit: int) -> int:
    """Turn 64 random bits into a whole number from 0 up to, but not including, `limit`.

    It reads the top 32 bits as a fraction between 0 and 1, and multiplies `limit` by that.
    """
    return int((np.int64(bits >> np.uint64(32)) * limit) >> 32)
