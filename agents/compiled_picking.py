"""`picking.pick` for those who have numba loaded anyway. It gives the same pick."""

import numpy as np

from ..envs.core.arrays import Bools, Ints, Keys
from ..envs.core.compiled.chance import below
from ..envs.core.compiler import rule_kernel


def pick(masks: Bools, keys: Keys) -> Ints:
    chosen = np.empty(len(masks), np.intp)
    _pick(np.ascontiguousarray(masks, bool), np.array(keys, np.uint64).reshape(len(masks)), chosen)
    return chosen


@rule_kernel
def _pick(masks: Bools, keys: Keys, chosen: Ints) -> None:
    for row in range(len(masks)):
        mask, count = masks[row], 0
        for action in range(len(mask)):
            count += mask[action]
        wanted, so_far, choice = below(keys[row], count), 0, 0
        for action in range(len(mask)):  # without a break, which the processor could not foresee
            so_far += mask[action]
            choice += so_far <= wanted
        chosen[row] = choice
