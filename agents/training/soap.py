"""SOAP (arXiv:2409.11321): Adam in the eigenbases of each layer's gradient covariances, as in Shampoo.

It fits a small network to targets without noise in far fewer steps than Adam does. Torch does not have it.
"""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from ...envs.core.arrays import Array

_MEAN_DECAY, _SQUARE_DECAY = 0.95, 0.99
_STEPS_A_BASIS = 40  # The eigenvectors are found anew after so many steps.
_WARM_UP = 100  # The learning rate rises over so many steps, while the estimates are poor.


class Soap:
    """Updates linear layers, each given as its weights [inputs, outputs] and its biases [outputs].

    It has the methods of `Adam` that learners and checkpoints use. The learning rate is 0 until it is set.
    """

    def __init__(self, layers: Iterable[tuple[Tensor, Tensor]]) -> None:
        self._layers, self._rate, self._steps = list(layers), 0.0, torch.zeros(())
        self._states: list[dict[str, Tensor]] = []
        for weights, biases in self._layers:
            shape = len(weights) + 1, len(biases)  # The biases count as one more row of the weights.
            state = {"mean": torch.zeros(shape), "square": torch.zeros(shape)}
            for side, size in zip(("left", "right"), shape, strict=True):
                state |= {f"{side}_covariance": torch.zeros(size, size), f"{side}_basis": torch.eye(size)}
            self._states.append(state)

    def set_learning_rate(self, rate: float) -> None:
        """Use this rate from the next step on."""
        self._rate = rate

    def zero_grad(self) -> None:
        """Drop the gradients."""
        for weights, biases in self._layers:
            weights.grad = biases.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Update every layer by its gradients."""
        steps = int(self._steps.add_(1))
        rate = self._rate * min(steps / _WARM_UP, 1) * (1 - _SQUARE_DECAY**steps) ** 0.5 / (1 - _MEAN_DECAY**steps)
        for (weights, biases), state in zip(self._layers, self._states, strict=True):
            assert weights.grad is not None
            assert biases.grad is not None
            gradient = torch.vstack([weights.grad, biases.grad])
            for side, product in ("left", gradient @ gradient.T), ("right", gradient.T @ gradient):
                covariance = state[f"{side}_covariance"].lerp_(product, 1 - _SQUARE_DECAY)
                if steps % _STEPS_A_BASIS == 1:  # In single precision, dead units can keep this from converging.
                    state[f"{side}_basis"].copy_(torch.linalg.eigh(covariance.double()).eigenvectors)

            left, right = state["left_basis"], state["right_basis"]
            mean = state["mean"].lerp_(gradient, 1 - _MEAN_DECAY)
            square = state["square"].lerp_((left.T @ gradient @ right).square(), 1 - _SQUARE_DECAY)
            update = left @ (left.T @ mean @ right / (square.sqrt() + 1e-10)) @ right.T
            weights.sub_(update[:-1], alpha=rate)
            biases.sub_(update[-1], alpha=rate)

    def moments(self) -> dict[str, Array]:
        """Return a copy of the state: the count of steps, and each layer's moments, covariances and bases."""
        return {key: tensor.numpy().copy() for key, tensor in self._by_key().items()}

    def set_moments(self, moments: Mapping[str, Array]) -> None:
        """Take on a state from `moments`."""
        tensors = self._by_key()
        for key, array in moments.items():
            tensors[key].copy_(torch.tensor(array).reshape(tensors[key].shape))

    def _by_key(self) -> dict[str, Tensor]:
        layers = {f"{number}.{name}": each for number, state in enumerate(self._states) for name, each in state.items()}
        return {"steps": self._steps, **layers}
