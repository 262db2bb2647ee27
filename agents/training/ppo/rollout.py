"""The rollout buffer: the learner's experience between two updates, and its advantages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from ....envs.core.arrays import Bools, Floats, Ints
from ...policy.network import Inputs


@dataclass
class Decisions:
    """K decisions that the learner made in one step. They are from different matches, and become one minibatch."""

    rows: Ints  # [K] their matches
    inputs: Inputs
    signs: Ints  # [K] +1 where the rewards are the mover's, and -1 where they are the other side's
    chosen: Ints  # [K] among the inputs' legal actions
    log_probabilities: Floats  # [K] of the chosen actions, under the old policy
    values: Floats  # [K] for the mover


class RolloutBuffer:
    """The steps of one rollout. MaskablePPO's `train` reads `get`, `values` and `returns`."""

    def __init__(self, gamma: float, gae_lambda: float, device: torch.device, generator: np.random.Generator) -> None:
        self._gamma, self._lambda, self._device, self._generator = gamma, gae_lambda, device, generator
        self.reset()

    def reset(self) -> None:
        """Empty the buffer."""
        self._steps: list[tuple[Sequence[Decisions], Floats, Bools]] = []
        self._minibatches: list[MaskableRolloutBufferSamples] = []
        self.values = self.returns = np.zeros(0, np.float32)

    def add(self, decisions: Sequence[Decisions], rewards: Floats, dones: Bools) -> None:
        """Add one step of all N matches, with its rewards [N] and ends [N]. A match's rewards are for one seat."""
        self._steps.append((decisions, rewards, dones))

    def compute_returns_and_advantage(self) -> int:
        """Estimate advantages by GAE, as λ-returns less values, and return the number of minibatches that gives.

        Returns are kept for one seat, so that they pass through a change of mover. Every step discounts by γ, but only
        the learner's decisions have a value to blend in by λ. Each match's last decision only bootstraps the one
        before it, as its own return is not known.
        """
        future = np.full(len(self._steps[0][1]), np.nan, np.float32)  # each match's λ-return, once it is known
        all_values, all_returns = [self.values], [self.returns]
        for step, rewards, dones in reversed(self._steps):
            future = rewards + np.where(dones, 0, self._gamma * future)
            for decisions in step:
                values, returns = decisions.values, future[decisions.rows] * decisions.signs
                known = ~np.isnan(returns)
                blended = np.where(known, values + self._lambda * (returns - values), values)
                future[decisions.rows] = blended * decisions.signs
                if np.count_nonzero(known) > max(1, len(known) // 2):  # fewer would make a noisy gradient
                    self._minibatches.append(self._samples(decisions, known.nonzero()[0], returns[known]))
                    all_values.append(values[known])
                    all_returns.append(returns[known])
        self.values, self.returns = np.concatenate(all_values), np.concatenate(all_returns)
        return len(self._minibatches)

    def _samples(self, decisions: Decisions, kept: Ints, returns: Floats) -> MaskableRolloutBufferSamples:
        """Make a minibatch of the `kept` decisions, which are those whose `returns` are known."""
        returns, values = returns.astype(np.float32), decisions.values[kept]
        advantages = returns - values
        arrays = decisions.chosen[kept], values, decisions.log_probabilities[kept], advantages, returns
        observations: Any = decisions.inputs
        masks: Any = None  # the inputs hold the legal actions only
        return MaskableRolloutBufferSamples(
            observations, *(torch.as_tensor(a, device=self._device) for a in arrays), masks
        )  # type: ignore[call-arg]

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:
        """Yield the minibatches in random order. The decisions in one are from different matches, and stay together."""
        for number in self._generator.permutation(len(self._minibatches)):
            yield self._minibatches[number]
