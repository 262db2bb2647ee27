"""Picking a legal action evenly. The three ways give the same pick, and each is the quickest for its shape of batch."""

import numpy as np

from ...envs.core.arrays import Bools, Ints, Keys
from ...envs.core.chance import below

_BIT = 1 << np.arange(8, dtype=np.uint8)
NTH_BIT = np.argsort(np.arange(256)[:, None] & _BIT == 0, axis=1, kind="stable")  # [256, 8] Where a byte's ones are.


def pick(masks: Bools, keys: Keys) -> Ints:
    """Return for each mask [N, A], which must allow something, the legal action [N] that its random bits [N] pick."""
    if masks.shape[1] <= 8:
        return _in_one_byte(masks, keys)
    return _from_a_list(masks, keys) if len(masks) < 512 else _byte_by_byte(masks, keys)


def _in_one_byte(masks: Bools, keys: Keys) -> Ints:
    """Pack each mask into a byte, and look its n-th set bit up in a table."""
    byte = masks @ _BIT[: masks.shape[1]]
    return NTH_BIT.take(byte * np.intp(8) + below(keys, np.bitwise_count(byte)))


def _from_a_list(masks: Bools, keys: Keys) -> Ints:
    """List the legal actions of all matches end to end, and pick within each match's stretch of that list."""
    starts = np.arange(0, masks.size + 1, masks.shape[1])
    legal = masks.reshape(-1).nonzero()[0]
    bounds = legal.searchsorted(starts)
    chosen: Ints = legal[bounds[:-1] + below(keys, bounds[1:] - bounds[:-1])] - starts[:-1]
    return chosen


def _byte_by_byte(masks: Bools, keys: Keys) -> Ints:
    """Pack each mask into bytes, find the byte with the n-th set bit by running counts, and then the bit in it."""
    count, rows = len(masks), np.arange(len(masks))
    packed = np.packbits(masks, axis=1 if masks.shape[1] % 8 else None, bitorder="little").reshape(count, -1)
    so_far = np.bitwise_count(packed.T, order="C").astype(np.int16)  # [bytes, N] The loop makes these running counts.
    for place in range(1, len(so_far)):
        so_far[place] += so_far[place - 1]
    wanted = below(keys, so_far[-1]).astype(np.int16)
    places = (so_far <= wanted).sum(axis=0, dtype=np.int16).astype(np.intp)
    byte = packed.take(rows * packed.shape[1] + places)
    within = wanted - so_far.take(places * count + rows) + np.bitwise_count(byte)
    chosen: Ints = 8 * places + NTH_BIT.take(byte * np.intp(8) + within)
    return chosen
