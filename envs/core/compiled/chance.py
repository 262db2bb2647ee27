"""`core.chance` for one number at a time."""

import numpy as np

from ..arrays import Array, Ints, Keys
from ..chance import FIRST, GOLDEN, SECOND
from ..compiler import inlined, kernel


@inlined
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """The 64 random bits at a counter of a key's sequence. With a seed and a `Stream`, the key of that stream."""
    bits = key + np.uint64(counter) * np.uint64(GOLDEN)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(FIRST)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(SECOND)
    return bits ^ bits >> np.uint64(31)


@kernel
def bits_for_each(matches: Array, stream: int, counters: Ints, bits: Keys) -> None:
    for row in range(len(matches)):
        bits[row] = random_bits(random_bits(matches[row].seed, stream), counters[row])


@inlined
def below(bits: np.uint64, limit: int) -> int:
    """A whole number from 0 up to, but not including, `limit`."""
    return int(np.int64(bits >> np.uint64(32)) * limit >> 32)
