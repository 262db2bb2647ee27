"""The learner's experience between two updates, in the form that MaskablePPO's `train` reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from ...envs.core.arrays import Bools, Floats, Ints
from ..network import Inputs


@dataclass
class Decisions:
    """The K decisions that the learner made in one step of all N matches."""

    rows: Ints  # [K]
    inputs: Inputs
    critics: Ints  # [K] which of the network's values applies: one for each opponent
    signs: Ints  # [K] +1 where it played as player 0, else -1
    chosen: Ints  # [K] among the inputs' legal actions
    log_probabilities: Floats  # [K]
    values: Floats  # [K] for the mover


class RolloutBuffer:
    def __init__(self, gamma: float, gae_lambda: float, device: torch.device, generator: np.random.Generator) -> None:
        self._gamma, self._lambda, self._device, self._generator = gamma, gae_lambda, device, generator
        self.reset()

    def reset(self) -> None:
        self._steps: list[tuple[Decisions | None, Floats, Bools]] = []
        self._minibatches: list[MaskableRolloutBufferSamples] = []
        self.values = self.returns = np.zeros(0, np.float32)

    def add(self, decisions: Decisions | None, rewards: Floats, ended: Bools) -> None:
        """One step: the learner's decisions, if it had any, and player 0's rewards [N]."""
        self._steps.append((decisions, rewards, ended))

    def finish(self) -> int:
        """Estimate advantages, and return the number of minibatches.

        This is GAE, run on player 0's returns so that it passes through changes of mover, and with a step of λ at
        the learner's decisions only. In each match the last decision has no known future, and just lends its value.
        """
        future = np.full(len(self._steps[0][1]), np.nan, np.float32)
        all_values, all_returns = [self.values], [self.returns]
        for decisions, rewards, ended in reversed(self._steps):
            future = rewards + np.where(ended, 0, self._gamma * future)
            if decisions is None:
                continue
            values, returns = decisions.values, future[decisions.rows] * decisions.signs
            known = ~np.isnan(returns)
            future[decisions.rows] = (
                np.where(known, values + self._lambda * (returns - values), values) * decisions.signs
            )
            if np.count_nonzero(known) > max(1, len(known) // 2):
                self._minibatches.append(self._samples(decisions, known.nonzero()[0], returns[known]))
                all_values.append(values[known])
                all_returns.append(returns[known])
        self.values, self.returns = np.concatenate(all_values), np.concatenate(all_returns)
        return len(self._minibatches)

    def _samples(self, decisions: Decisions, kept: Ints, returns: Floats) -> MaskableRolloutBufferSamples:
        values = decisions.values[kept]
        arrays = decisions.chosen[kept], values, decisions.log_probabilities[kept], returns - values, returns
        observations: Any = decisions.inputs, decisions.critics[kept]
        masks: Any = None  # the inputs hold the legal actions only
        return MaskableRolloutBufferSamples(
            observations, *(torch.as_tensor(a, device=self._device) for a in arrays), masks
        )  # type: ignore[call-arg]

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:
        """The steps in random order. A step's decisions are all from different matches, so need no more shuffling."""
        for number in self._generator.permutation(len(self._minibatches)):
            yield self._minibatches[number]
