"""Adam, with a state that a checkpoint can hold.

The arithmetic is torch's. Its class `torch.optim.Adam` would import torch's compiler, which takes two seconds.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from ...envs.core.arrays import Array


class Adam:
    """Has what Stable-Baselines3 uses of an optimiser. The learning rate is 0 until it is set."""

    def __init__(self, parameters: Iterable[Tensor], beta2: float = 0.999, eps: float = 1e-5) -> None:
        self._parameters = list(parameters)
        self.param_groups: list[dict[str, Any]] = [{"params": self._parameters, "lr": 0.0}]  # where SB3 sets the rate
        self._constants: dict[str, Any] = {"beta1": 0.9, "beta2": beta2, "eps": eps}
        self._constants |= {"amsgrad": False, "weight_decay": 0.0, "maximize": False, "fused": True}
        self._state = {
            "exp_avg": [torch.zeros_like(each) for each in self._parameters],
            "exp_avg_sq": [torch.zeros_like(each) for each in self._parameters],
            "step": [torch.zeros((), device=each.device) for each in self._parameters],
        }

    def set_learning_rate(self, rate: float) -> None:
        """Use this rate from the next step on."""
        self.param_groups[0]["lr"] = rate

    def zero_grad(self) -> None:
        """Drop the gradients."""
        for parameter in self._parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Update each parameter that has a gradient."""
        gradients = {number: each.grad for number, each in enumerate(self._parameters) if each.grad is not None}
        parameters, means, squares, steps = (
            [tensors[number] for number in gradients] for tensors in (self._parameters, *self._state.values())
        )
        rate = self.param_groups[0]["lr"]
        adam(parameters, [*gradients.values()], means, squares, [], steps, lr=rate, **self._constants)

    def moments(self) -> dict[str, Array]:
        """Return a copy of the state: each parameter's two running moments, and its count of steps."""
        return {key: tensor.cpu().numpy().copy() for key, tensor in self._by_key().items()}

    def set_moments(self, moments: Mapping[str, Array]) -> None:
        """Take on a state from `moments`."""
        tensors = self._by_key()
        for key, array in moments.items():
            tensors[key].copy_(torch.tensor(array).reshape(tensors[key].shape))

    def _by_key(self) -> dict[str, Tensor]:
        return {f"{number}.{name}": each for name, state in self._state.items() for number, each in enumerate(state)}
