"""The value network, compiled: the sum of a position's rows, two small layers, and a value for each number of points.

A value is what the mover gains on par with so many points to spend, in about goals. One move changes few rows, so the
search keeps the sum of a base position and corrects it.
"""

from collections.abc import Mapping

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .feature_set import PLACES, ROWS, shared_parts
from .features import ACTIVE_FEATURES, extract_features
from .vectors import RUN, Vector, as_bits, load, lowest, maximum, run_of, store

ARCHITECTURE = "football-search-1"  # stored with the weights, and changed whenever inputs or layers are
UNITS, HIDDEN, HEADS = 128, 32, 16
WIDTH = 2 * UNITS  # of a row. A unit is the ReLU of one sum, times 1 plus another: a gated linear unit.
_ONE = 1024  # the first layer is in whole numbers of 1 / this, so a corrected sum is exactly the sum afresh
_BASE, _LATEST = 0, 1
_LAYERS = ("first", "second", "heads")

# A layer's last row is its bias.
NETWORK = np.dtype(
    [
        ("rows", np.int16, (ROWS, WIDTH)),
        ("first", np.float32, (UNITS + 1, HIDDEN)),
        ("second", np.float32, (HIDDEN + 1, HIDDEN)),
        ("heads", np.float32, (HIDDEN + 1, HEADS)),
    ]
)
ACTIVATIONS = [
    ("sums", np.int16, (2, WIDTH)),
    ("hidden", np.float32, (2, HIDDEN)),
    ("values", np.float32, (1, HEADS)),
    ACTIVE_FEATURES,
    ("base_rows", *ACTIVE_FEATURES[1:]),
]


def aligned_zeros(dtype: np.dtype[np.void]) -> Array:
    """[1], at the start of a cache line, where vectors load twice as fast."""
    raw = np.zeros(dtype.itemsize + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][: dtype.itemsize].view(dtype)


def fits(weights: Mapping[str, Array]) -> bool:
    """Whether these can be the weights of `learner.ValueNetwork`."""
    shapes: dict[str, tuple[int, ...]] = {"parts": (int(shared_parts()[0].max()) + 1, WIDTH)}
    for name in _LAYERS:
        inputs, outputs = NETWORK[name].shape
        shapes |= {f"{name}.weight": (outputs, inputs - 1), f"{name}.bias": (outputs,)}
    finite = all(np.isfinite(array).all() for array in weights.values())
    return finite and {name: array.shape for name, array in weights.items()} == shapes


def network_record(weights: Mapping[str, Array]) -> Array:
    """[1], from the weights of `learner.ValueNetwork`."""
    record, (parts, shares) = aligned_zeros(NETWORK), shared_parts()
    rows = sum(weights["parts"][parts[:, each]] * shares[:, each, None] for each in range(parts.shape[1]))
    record["rows"] = np.rint(_ONE * rows)
    for name in _LAYERS:
        record[name] = np.vstack([weights[f"{name}.weight"].T, weights[f"{name}.bias"]])
    record["first"][:, :UNITS] /= _ONE**2
    record["heads"] = record["heads"].cumsum(axis=2)
    return record


@subroutine
def evaluate(pitch: Struct, board: Struct, network: Struct, work: Struct, match: Struct, near_base: bool) -> None:
    """Read a position, and leave its values in `work` for `value`."""
    extract_features(pitch, board, match, work.features)
    rows, base_rows = work.features.flat, work.base_rows.flat
    if near_base:
        sums = load(work.sums, _BASE)
        for start in range(0, PLACES, RUN):
            changed = as_bits(run_of(work.features, start) != run_of(work.base_rows, start))
            while changed:
                place, changed = start + lowest(changed), changed & changed - 1
                sums += load(network.rows, rows[place]) - load(network.rows, base_rows[place])
    else:
        sums = _summed(network, work)
    store(work.sums, _LATEST, sums)

    hidden = load(network.first, UNITS)
    for start in range(0, UNITS, RUN):
        active = as_bits(run_of(work.sums, WIDTH + start) > 0)  # most are not, and ReLU leaves those out
        while active:
            unit, active = start + lowest(active), active & active - 1
            hidden += load(network.first, unit) * (work.sums[_LATEST, unit] * (_ONE + work.sums[_LATEST, UNITS + unit]))
    store(work.hidden, 0, maximum(hidden, 0))
    store(work.hidden, 1, maximum(_layer(network.second, work.hidden[0]), 0) + maximum(hidden, 0))
    store(work.values, 0, _layer(network.heads, work.hidden[1]))


@inlined
def make_base(work: Struct) -> None:
    """Of the position that was last evaluated."""
    for row in range(len(work.features)):
        store(work.base_rows, row, load(work.features, row))
    store(work.sums, _BASE, load(work.sums, _LATEST))


@inlined
def value(work: Struct, points: int) -> float:
    return work.values[0, min(points, HEADS - 1)]


@inlined
def _summed(network: Struct, work: Struct) -> Vector:
    sums, rows = load(network.rows, 0), work.features.flat
    for start in range(0, PLACES, RUN):
        used = as_bits(run_of(work.features, start) != 0)
        while used:
            place, used = start + lowest(used), used & used - 1
            sums += load(network.rows, rows[place])
    return sums


@inlined
def _layer(weights: Array, inputs: Array) -> Vector:
    sums = load(weights, HIDDEN)
    for row in range(0, HIDDEN, 4):  # four at a time, so that each addition need not wait for the one before
        pair = load(weights, row) * inputs[row] + load(weights, row + 1) * inputs[row + 1]
        sums += pair + (load(weights, row + 2) * inputs[row + 2] + load(weights, row + 3) * inputs[row + 3])
    return sums
