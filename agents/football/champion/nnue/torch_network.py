"""The NNUE in torch, for training. `inference.py` quantises its weights and plays with them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .....envs.core.arrays import Array
from .....envs.core.compiler import kernel
from ....training.adam import Adam
from .feature_set import factorisation
from .inference import HEADS, HIDDEN, UNITS, WIDTH

_MAX_TARGET = 2.0  # in goals. A target beyond this is noise, from a position in which a goal hardly matters.


class ValueNetwork(nn.Module):
    """The NNUE in floating point. Stored weights have the names of its parameters."""

    def __init__(self) -> None:
        super().__init__()
        self._factors, self._coefficients = factorisation()
        self.parts = nn.Parameter(0.06 * torch.randn(int(self._factors.max()) + 1, WIDTH))  # a row for each factor
        self.first = nn.Linear(UNITS, HIDDEN)
        self.second = nn.Linear(HIDDEN, HIDDEN)
        self.heads = nn.Linear(HIDDEN, HEADS)
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def forward(self, features: Array) -> Tensor:
        """Return the advantages in goals [N, HEADS], by points left, for lists of active features [N, MAX_ACTIVE]."""
        transformer = _EmbeddingBag.apply(self.parts, self._factors, self._coefficients)
        accumulator = _EmbeddingBag.apply(transformer, features, np.ones(features.shape, np.float32))
        hidden = self.first(accumulator[:, :UNITS].relu() * (1 + accumulator[:, UNITS:])).relu()
        # Each head gives what one more point adds, so the rare numbers of points learn from the common ones.
        return self.heads(hidden + self.second(hidden).relu()).cumsum(dim=1)


def learn(network: ValueNetwork, optimiser: Adam, examples: Array) -> float:
    """Take one step of gradient descent, and return the mean squared error before it.

    `examples` [N] are records with a position's active `features`, the `head` to train, and its `target` in goals.
    """
    advantages = network(np.ascontiguousarray(examples["features"]).reshape(len(examples), -1))
    chosen = advantages.gather(1, torch.from_numpy(examples["head"].astype(np.int64))[:, None]).squeeze(1)
    loss = nn.functional.mse_loss(chosen, torch.from_numpy(examples["target"].clip(-_MAX_TARGET, _MAX_TARGET)))
    optimiser.zero_grad()
    loss.mul(100).backward()  # Adam's ε is large beside the gradient of so small a loss.
    optimiser.step()
    return loss.item()


class _EmbeddingBag(torch.autograd.Function):
    """Weighted sums of a table's rows, like `embedding_bag`, whose gradient takes ten times as long on a CPU."""

    @staticmethod
    def forward(context: Any, table: Tensor, indices: Array, weights: Array) -> Tensor:
        """Return [N, WIDTH]: for each of N bags, the sum of the rows `indices` [N, K] times `weights` [N, K]."""
        context.indices, context.weights, context.shape = indices, weights, table.shape
        bags = table.new_zeros(len(indices), table.shape[1])
        _add_rows(table.detach().numpy(), indices, weights, bags.numpy(), False)
        return bags

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        """Return the gradient of the table, given that of the bags."""
        table = gradients[0].new_zeros(context.shape)
        _add_rows(table.numpy(), context.indices, context.weights, gradients[0].contiguous().numpy(), True)
        return table, None, None


@kernel
def _add_rows(table: Array, indices: Array, weights: Array, bags: Array, backwards: bool) -> None:
    """Add the table's weighted rows to their bags, or `backwards` each bag to its rows. Index 0 is padding."""
    for bag in range(len(indices)):
        for place in range(indices.shape[1]):
            row, weight = table[indices[bag, place]], weights[bag, place]
            if indices[bag, place]:
                source, target = (bags[bag], row) if backwards else (row, bags[bag])
                for column in range(WIDTH):
                    target[column] += weight * source[column]
