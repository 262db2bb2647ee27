"""Counter-based chance: the n-th random number of a stream depends on the seed, the stream and n alone.

So a seed gives the same cards and dice in any batch, on any platform and with any numpy. A *stream* is one use of a
seed, such as the dice. A *key* is 64 bits that stand for a sequence of random numbers. The hash is SplitMix64.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from .arrays import Ints, Keys
from .checks import whole_number

MAX_SEED = 2**63 - 1

# SplitMix64's increment, multipliers and shifts. As arrays they cost numpy less than as Python's numbers.
GOLDEN, FIRST, SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_GOLDEN, _FIRST, _SECOND = (np.array(constant, np.uint64) for constant in (GOLDEN, FIRST, SECOND))
_27, _30, _31, _32 = (np.array(shift, np.uint64) for shift in (27, 30, 31, 32))


class Stream(IntEnum):
    """The independent uses of one seed. The numbers decide the matches, so they never change."""

    DEAL = 1
    COIN = 2
    DICE = 3
    AGENT = 4
    SEAT = 5
    NEXT_MATCH = 6
    SERIES = 7
    TRAINING = 8
    EVALUATION = 9
    SEARCH = 10
    RESAMPLE = 11
    OPPONENT = 12
    LUCK = 13
    SQUADS = 14
    VARIETY = 15


def random_bits(keys: Keys, counters: Ints | int) -> Keys:
    """Return the 64 random bits at each counter of each key's sequence. The arguments broadcast.

    The result can itself serve as a key.
    """
    bits = keys + np.multiply(np.asarray(counters).astype(np.uint64), _GOLDEN)
    bits ^= bits >> _30
    bits *= _FIRST
    bits ^= bits >> _27
    bits *= _SECOND
    bits ^= bits >> _31
    return bits


def stream(seeds: Keys, which: Stream) -> Keys:
    """Return the keys [N] of the stream `which` of each of `seeds` [N]."""
    return random_bits(seeds, int(which))


def below(bits: Keys, limit: Ints | int) -> Ints:
    """Turn random bits into whole numbers from 0 up to, but not including, `limit`."""
    scaled: Keys = (bits >> _32) * np.asarray(limit).astype(np.uint64)
    return (scaled >> _32).astype(np.intp)


def as_seeds(seed: Any, count: int = 1) -> Keys:
    """Return `count` seeds: `seed`, `seed + 1` and so on, with 0 after MAX_SEED.

    None asks the operating system for a seed. Anything else but a whole number from 0 to MAX_SEED is an InputError.
    """
    if seed is None:
        seed = int(np.random.SeedSequence().generate_state(1, np.uint64)[0]) & MAX_SEED
    first = np.uint64(whole_number("seed", seed, 0, MAX_SEED))
    return (np.arange(count, dtype=np.uint64) + first) & np.uint64(MAX_SEED)


def series(seed: int, numbers: Ints, which: Stream = Stream.SERIES) -> Keys:
    """Return the seeds [N] of the matches with these `numbers` [N] in the series of matches that `seed` stands for.

    A series with another seed or stream shares no matches with it.
    """
    return random_bits(stream(as_seeds(seed), which), numbers) & np.uint64(MAX_SEED)


def next_seeds(seeds: Keys) -> Keys:
    """Return the seeds [N] of the matches that follow those of `seeds` when an env is reset without a seed."""
    return stream(seeds, Stream.NEXT_MATCH) & np.uint64(MAX_SEED)
