"""The NNUE in compiled code, for play.

It estimates the mover's advantage in goals, beyond what the lead and the clock already give. It has one output, or
head, for each number of points left in the turn.

The first layer, the feature transformer, adds up the weights of a position's active features. That sum is the
accumulator. A play changes few features, so the search keeps the accumulator of a base position, and updates it
incrementally for the positions nearby. Two small dense layers and the heads follow.
"""

from collections.abc import Mapping

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined, subroutine
from .feature_set import FEATURE_COUNT, MAX_ACTIVE, factorisation
from .features import ACTIVE_FEATURES, extract_features
from .vectors import BLOCK, Vector, as_bits, load, load_block, lowest_bit, maximum, store

ARCHITECTURE = "football-search-1"  # It is stored with the weights, and changes whenever the features or layers do.
UNITS, HIDDEN, HEADS = 128, 32, 16  # the outputs of the feature transformer, of each dense layer, and of the network
WIDTH = 2 * UNITS  # of the accumulator. Unit u is gated: relu(accumulator[u]) * (1 + accumulator[UNITS + u]).
# The feature transformer is quantised to int16 at this scale. Integer sums are exact, so an incremental update of the
# accumulator equals a full refresh.
_SCALE = 1024
_BASE, _LATEST = 0, 1
_DENSE_LAYERS = ("first", "second", "heads")

# The weights, which compiled code calls `network`. A dense layer has a row for each input, and then one for its bias.
NETWORK = np.dtype(
    [
        ("transformer", np.int16, (FEATURE_COUNT, WIDTH)),  # a row for each feature, with no bias
        ("first", np.float32, (UNITS + 1, HIDDEN)),
        ("second", np.float32, (HIDDEN + 1, HIDDEN)),  # Its output is added to its input, as in a residual block.
        ("heads", np.float32, (HIDDEN + 1, HEADS)),
    ]
)
# The fields that `evaluate` needs in the record `work`.
ACTIVATIONS = [
    ("accumulators", np.int16, (2, WIDTH)),  # of the base position, and of the latest one that was evaluated
    ("hidden", np.float32, (2, HIDDEN)),  # the outputs of the two dense layers
    ("advantages", np.float32, (1, HEADS)),  # the network's outputs for the latest position, by points left
    ACTIVE_FEATURES,  # "features": those of the latest position
    ("base_features", *ACTIVE_FEATURES[1:]),  # those of the base position
]


def aligned_zeros(dtype: np.dtype[np.void]) -> Array:
    """Return an array of one zeroed record that begins on a cache line, where vectors load twice as fast."""
    raw = np.zeros(dtype.itemsize + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + dtype.itemsize].view(dtype)


def fits(weights: Mapping[str, Array]) -> bool:
    """Return whether these arrays are finite, and have the names and shapes of a `torch_network.ValueNetwork`'s."""
    factors, _ = factorisation()
    shapes: dict[str, tuple[int, ...]] = {"parts": (int(factors.max()) + 1, WIDTH)}
    for name in _DENSE_LAYERS:
        inputs, outputs = NETWORK[name].shape
        shapes |= {f"{name}.weight": (outputs, inputs - 1), f"{name}.bias": (outputs,)}
    finite = all(np.isfinite(array).all() for array in weights.values())
    return finite and {name: array.shape for name, array in weights.items()} == shapes


def network_record(weights: Mapping[str, Array]) -> Array:
    """Quantise the weights of a `torch_network.ValueNetwork` into an array of one `NETWORK` record."""
    record, (factors, coefficients) = aligned_zeros(NETWORK), factorisation()
    transformer = sum(weights["parts"][factors[:, term]] * coefficients[:, term, None] for term in range(3))
    record["transformer"] = np.rint(_SCALE * transformer)
    for name in _DENSE_LAYERS:
        record[name] = np.vstack([weights[f"{name}.weight"].T, weights[f"{name}.bias"]])
    record["first"][:, :UNITS] /= _SCALE**2  # Each of its inputs is a product of two quantised numbers.
    record["heads"] = record["heads"].cumsum(axis=2)  # In training, a head gives only what one more point adds.
    return record


@subroutine
def evaluate(pitch: Struct, board: Struct, network: Struct, work: Struct, match: Struct, incremental: bool) -> None:
    """Run the network on a position, and leave its outputs in `work` for `advantage` to read.

    With `incremental`, it starts from the accumulator that `set_base` saved. The result is the same, and comes sooner
    if the two positions are alike.
    """
    # Step 1. Find the active features, and sum their weights.
    extract_features(pitch, board, match, work.features)
    store(work.accumulators, _LATEST, _updated(network, work) if incremental else _refreshed(network, work))

    # Step 2. Apply the first dense layer. ReLU makes most of its inputs zero, so it visits only the others.
    hidden = load(network.first, UNITS)
    for start in range(0, UNITS, BLOCK):
        positive = as_bits(load_block(work.accumulators, _LATEST * WIDTH + start) > 0)
        while positive:
            unit, positive = start + lowest_bit(positive), positive & (positive - 1)  # Take the lowest bit off.
            gate = _SCALE + work.accumulators[_LATEST, UNITS + unit]
            hidden += load(network.first, unit) * (work.accumulators[_LATEST, unit] * gate)
    store(work.hidden, 0, maximum(hidden, 0))

    # Step 3. Apply the second dense layer and the heads.
    store(work.hidden, 1, maximum(_dense(network.second, work.hidden[0]), 0) + maximum(hidden, 0))
    store(work.advantages, 0, _dense(network.heads, work.hidden[1]))


@inlined
def set_base(work: Struct) -> None:
    """Make the position that was last evaluated the base of incremental updates."""
    for row in range(len(work.features)):
        store(work.base_features, row, load(work.features, row))
    store(work.accumulators, _BASE, load(work.accumulators, _LATEST))


@inlined
def advantage(work: Struct, points: int) -> float:
    """Return the mover's advantage in goals, in the position that was last evaluated, if it has `points` to spend."""
    return work.advantages[0, min(points, HEADS - 1)]


@inlined
def _refreshed(network: Struct, work: Struct) -> Vector:
    """Return the accumulator of `work.features`, summed from nothing."""
    accumulator, features = load(network.transformer, 0), work.features.flat  # Feature 0 is padding, and all zeros.
    for start in range(0, MAX_ACTIVE, BLOCK):
        used = as_bits(load_block(work.features, start) != 0)
        while used:
            place, used = start + lowest_bit(used), used & (used - 1)  # Take the lowest bit off.
            accumulator += load(network.transformer, features[place])
    return accumulator


@inlined
def _updated(network: Struct, work: Struct) -> Vector:
    """Return the accumulator of `work.features`, from the base position's and the features that differ."""
    accumulator, added, removed = load(work.accumulators, _BASE), work.features.flat, work.base_features.flat
    for start in range(0, MAX_ACTIVE, BLOCK):
        changed = as_bits(load_block(work.features, start) != load_block(work.base_features, start))
        while changed:
            place, changed = start + lowest_bit(changed), changed & (changed - 1)  # Take the lowest bit off.
            accumulator += load(network.transformer, added[place]) - load(network.transformer, removed[place])
    return accumulator


@inlined
def _dense(weights: Array, inputs: Array) -> Vector:
    """Return a dense layer's outputs for `HIDDEN` inputs, before any ReLU."""
    outputs = load(weights, HIDDEN)
    for row in range(0, HIDDEN, 4):  # It takes four at a time, so that an addition need not wait for the one before.
        pair = load(weights, row) * inputs[row] + load(weights, row + 1) * inputs[row + 1]
        outputs += pair + (load(weights, row + 2) * inputs[row + 2] + load(weights, row + 3) * inputs[row + 3])
    return outputs
