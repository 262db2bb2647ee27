"""The forward pass of Football's policy network as compiled code, with which training plays its matches.

It is several times as quick as torch, whose matrix products gain little from such narrow layers, and which writes each
layer's outputs for all actions to memory. Here one decision's actions go through all the layers while they are in the
processor's cache. The results are torch's, but for rounding.

A tile is `LANES` outputs of a layer, which the processor works on at once. Zeros pad the outputs to whole tiles.
"""

from math import ceil, exp
from typing import TYPE_CHECKING

import numpy as np
from torch import nn

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.core.compiler import kernel, subroutine
from ...envs.core.state import State
from ..policy.network import LOWEST_LOGIT, Inputs, for_player_0
from .champion.nnue.vectors import LANES, load, maximum, multiply_add, store

if TYPE_CHECKING:
    from .network import FootballNetwork

_TILE = np.dtype([("lanes", np.float32, (1, LANES))], align=True)
_RELU, _LINEAR = 0.0, -np.inf  # the lower bounds on a layer's outputs


class CompiledNetwork:
    """A copy of a network's weights as they are now, which serves as an `Evaluator`."""

    def __init__(self, network: "FootballNetwork") -> None:
        self.game, self._features, self._critic = network.game, network.features, network.critic()
        self._critics = network.critics
        self._trunk = [_tiled(layer) for layer in network.trunk if isinstance(layer, nn.Linear)]
        self._value, self._context, self._option = map(_tiled, (network.value, network.context, network.option))
        self._middle, self._last = (_tiled(layer) for layer in network.scorer if isinstance(layer, nn.Linear))

    def policy_and_value(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Return the legal actions' probabilities [M] and the mover's values [N, critics]."""
        hidden, bounds = self._hidden(inputs.state_features), inputs.legal.bounds
        contexts, probabilities = _applied(self._context, hidden, _LINEAR), np.empty(bounds[-1], np.float32)
        layers = self._option, self._middle, self._last
        outputs = tuple(_room(layer, self.game.action_count) for layer in layers)
        _score(layers, outputs, inputs.action_features, bounds, contexts, probabilities)
        return probabilities, _applied(self._value, hidden, _LINEAR)[:, : self._critics]

    def state_values(self, state: State) -> Floats:
        """Return player 0's values [N], which are 0 in a finished match."""
        hidden = self._hidden(self._features.state(self.game.observe(state)))
        return for_player_0(_applied(self._value, hidden, _LINEAR)[:, self._critic], state)

    def _hidden(self, state_features: Floats) -> Floats:
        """Return the trunk's outputs for `state_features` [N, S]."""
        for layer in self._trunk:
            state_features = _applied(layer, state_features, _RELU)
        return state_features


def _tiled(layer: nn.Linear) -> Array:
    """Return a layer as records [tiles, 1 + inputs]. For each tile come its biases, and then each input's weights."""
    tiles = ceil(layer.out_features / LANES)
    table = np.zeros((1 + layer.in_features, tiles * LANES), np.float32)
    table[:, : layer.out_features] = np.vstack([layer.bias.detach().numpy(), layer.weight.detach().numpy().T])
    room = np.empty(table.size + LANES, np.float32)
    start = -room.ctypes.data % _TILE.itemsize // room.itemsize  # A tile loads quickest from a single cache line.
    tiled = room[start : start + table.size].view(_TILE).reshape(tiles, -1)
    tiled[:] = table.view(_TILE).T
    return tiled


def _room(layer: Array, count: int) -> Floats:
    """Return an empty array for `count` rows of a tiled layer's outputs."""
    return np.empty((count, len(layer) * LANES), np.float32)


def _applied(layer: Array, inputs: Floats, lowest: float) -> Floats:
    """Return a tiled layer's outputs for all the `inputs`, raised to `lowest` where they are below it."""
    outputs = _room(layer, len(inputs))
    _apply(layer, inputs, lowest, outputs)
    return outputs


@kernel
def _apply(layer: Array, inputs: Floats, lowest: float, outputs: Floats) -> None:
    """Do the work of `_applied`."""
    _dense(layer, layer[:, 0], inputs, lowest, outputs)


@kernel
def _score(
    layers: tuple[Array, ...],
    outputs: tuple[Floats, ...],
    features: Floats,
    bounds: Ints,
    contexts: Floats,
    probabilities: Floats,
) -> None:
    """Fill `probabilities` [M] from the actions' `features` [M, D], which `bounds` [N + 1] divides into decisions.

    `layers` are the scorer's three, and `outputs` has room for one decision in each. A decision's row of `contexts`
    takes the place of the first layer's biases.
    """
    (option, middle, last), (first_outputs, middle_outputs, logits) = layers, outputs
    for row in range(len(bounds) - 1):
        start, count = bounds[row], bounds[row + 1] - bounds[row]
        _dense(option, contexts[row].view(_TILE), features[start : start + count], _RELU, first_outputs)
        _dense(middle, middle[:, 0], first_outputs[:count], _RELU, middle_outputs)
        _dense(last, last[:, 0], middle_outputs[:count], _LINEAR, logits)

        highest, total = np.float32(-np.inf), np.float32(0)
        for number in range(count):
            highest = max(highest, logits[number, 0])
        for number in range(count):
            probabilities[start + number] = exp(max(logits[number, 0] - highest, np.float32(LOWEST_LOGIT)))
            total += probabilities[start + number]
        for number in range(count):
            probabilities[start + number] /= total


@subroutine
def _dense(layer: Array, biases: Array, inputs: Floats, lowest: float, outputs: Floats) -> None:
    """Write the tiled layer's outputs for each row of `inputs`, with these `biases` [tiles], into that of `outputs`.

    It takes four rows at a time, which share each load of weights and need not wait for each other's sums. At the end
    of the batch, the last row stands in for those that are missing.
    """
    final, tiles = len(inputs) - 1, outputs.view(_TILE)
    for first in range(0, len(inputs), 4):
        second, third, fourth = min(first + 1, final), min(first + 2, final), min(first + 3, final)
        in_1, in_2, in_3, in_4 = inputs[first], inputs[second], inputs[third], inputs[fourth]
        for tile in range(len(layer)):
            by_input = layer[tile, 1:]
            sum_1 = sum_2 = sum_3 = sum_4 = load(biases[tile].lanes, 0)
            for column in range(len(by_input)):
                weights = load(by_input[column].lanes, 0)
                sum_1 = multiply_add(weights, in_1[column], sum_1)
                sum_2 = multiply_add(weights, in_2[column], sum_2)
                sum_3 = multiply_add(weights, in_3[column], sum_3)
                sum_4 = multiply_add(weights, in_4[column], sum_4)
            store(tiles[first, tile].lanes, 0, maximum(sum_1, lowest))
            store(tiles[second, tile].lanes, 0, maximum(sum_2, lowest))
            store(tiles[third, tile].lanes, 0, maximum(sum_3, lowest))
            store(tiles[fourth, tile].lanes, 0, maximum(sum_4, lowest))
