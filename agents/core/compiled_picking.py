"""The compiled form of `picking.pick`, for games on the numba back end. It gives the same pick."""

import numpy as np

from ...envs.core.arrays import Bools, Ints, Keys
from ...envs.core.compiled.chance import below
from ...envs.core.compiler import inlined, kernel
from ...envs.core.threads import share_rows
from .picking import NTH_BIT

_ONES = np.bitwise_count(np.arange(256))
_LEAST_SHARE = 100_000  # A thread is given masks with at least so many entries in all.


def pick(masks: Bools, keys: Keys, threads: int = 1) -> Ints:
    """Return for each mask [N, A] the legal action [N] that its random bits in `keys` [N] point at."""
    chosen = np.empty(len(masks), np.intp)
    masks, keys = np.ascontiguousarray(masks, bool), np.array(keys, np.uint64).reshape(len(masks))
    share_rows(threads, _LEAST_SHARE // masks.shape[1], _pick, masks, keys, chosen)
    return chosen


@kernel
def _pick(masks: Bools, keys: Keys, chosen: Ints) -> None:
    for row in range(len(masks)):
        chosen[row] = (
            _in_one_byte(masks[row], keys[row]) if masks.shape[1] <= 8 else _by_counting(masks[row], keys[row])
        )


@inlined
def _in_one_byte(mask: Bools, key: np.uint64) -> int:
    byte = 0
    for action in range(8):  # a loop of fixed length is unrolled
        if action < len(mask):
            byte |= mask[action] << action
    return NTH_BIT[byte, below(key, _ONES[byte])]


@inlined
def _by_counting(mask: Bools, key: np.uint64) -> int:
    count = 0
    for action in range(len(mask)):
        count += mask[action]
    to_skip = below(key, count)
    for action in range(len(mask)):
        to_skip -= mask[action]
        if to_skip < 0:
            return action
    return 0
