"""The value network in torch, for training. `value.py` plays with its weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .....envs.core.arrays import Array
from .....envs.core.compiler import kernel
from ....training.adam import Adam
from .feature_set import shared_parts
from .inference import HEADS, HIDDEN, UNITS, WIDTH

_MOST = 2.0  # goals. A target beyond it comes of dividing by a tiny stake.


class ValueNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._parts, self._shares = shared_parts()
        self.parts = nn.Parameter(0.06 * torch.randn(int(self._parts.max()) + 1, WIDTH))
        self.first, self.second, self.heads = (
            nn.Linear(UNITS, HIDDEN),
            nn.Linear(HIDDEN, HIDDEN),
            nn.Linear(HIDDEN, HEADS),
        )
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def forward(self, rows: Array) -> Tensor:
        """[N, inputs] -> [N, HEADS]. Each head gives what one more point adds, so rare ones learn from common ones."""
        table = _RowSums.apply(self.parts, self._parts, self._shares)
        sums = _RowSums.apply(table, rows, np.ones(rows.shape, np.float32))
        hidden = self.first(sums[:, :UNITS].relu() * (1 + sums[:, UNITS:])).relu()
        values: Tensor = self.heads(hidden + self.second(hidden).relu())
        return values.cumsum(dim=1)


def learn(network: ValueNetwork, optimiser: Adam, examples: Array) -> float:
    """One step of gradient descent. Gives the mean squared error."""
    values = network(np.ascontiguousarray(examples["features"]).reshape(len(examples), -1))
    chosen = values.gather(1, torch.from_numpy(examples["head"].astype(np.int64))[:, None]).squeeze(1)
    loss = nn.functional.mse_loss(chosen, torch.from_numpy(examples["target"].clip(-_MOST, _MOST)))
    optimiser.zero_grad()
    loss.mul(100).backward()  # Adam's ε is large beside the gradient of so small a loss
    optimiser.step()
    return loss.item()


class _RowSums(torch.autograd.Function):
    """torch's `embedding_bag`, whose gradient takes ten times as long on a CPU."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Array, weights: Array) -> Tensor:
        context.rows, context.weights, context.shape = rows, weights, table.shape
        sums = table.new_zeros(len(rows), table.shape[1])
        _add_rows(table.detach().numpy(), rows, weights, sums.numpy(), False)
        return sums

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        table = gradients[0].new_zeros(context.shape)
        _add_rows(table.numpy(), context.rows, context.weights, gradients[0].contiguous().numpy(), True)
        return table, None, None


@kernel
def _add_rows(table: Array, rows: Array, weights: Array, sums: Array, backwards: bool) -> None:
    for bag in range(len(rows)):
        for place in range(rows.shape[1]):
            row, weight = table[rows[bag, place]], weights[bag, place]
            if rows[bag, place]:
                source, target = (sums[bag], row) if backwards else (row, sums[bag])
                for column in range(WIDTH):
                    target[column] += weight * source[column]
