"""A network in the role of an SB3 policy: it samples actions, and evaluates them again for the update."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.checks import InputError
from ..policy.network import Inputs, Network
from ..policy.trained import Trained
from .adam import Adam
from .rollout import Decisions


class Policy(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self._critic = network, network.critic()
        self.optimizer = Adam(network.parameters())
        self._generator = np.random.default_rng(0)  # for `predict`, so that a callback's questions change no training

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def decide(self, rows: Ints, observations: Floats, masks: Bools, signs: Ints, uniforms: Array) -> Decisions:
        """Sample an action in each of `rows`. The other arguments are for all matches."""
        inputs = self.network.encode(observations.take(rows, axis=0), masks.take(rows, axis=0))
        probabilities, values = self.network.policy_and_value(inputs)
        chosen = inputs.legal.sample(probabilities, uniforms[rows])
        if self.network.negligible:
            likely = probabilities > self.network.negligible
            likely[chosen] = True
            kept = likely.nonzero()[0]
            inputs, chosen, probabilities = inputs.only(kept), kept.searchsorted(chosen), probabilities[kept]
            # The update's softmax is over those that are kept, so the old policy's must be too.
            probabilities /= np.add.reduceat(probabilities, inputs.legal.bounds[:-1])[inputs.legal.rows]
        return Decisions(rows, inputs, signs[rows], chosen, np.log(probabilities[chosen]), values[:, self._critic])

    def evaluate_actions(self, inputs: Inputs, chosen: Tensor, action_masks: None) -> tuple[Tensor, Tensor, Tensor]:
        """The values and log-probabilities of the chosen legal actions, and the mean entropy."""
        log_probabilities, values = self.network(inputs)
        rows = self.network.tensor(inputs.legal.rows).gather(0, chosen)
        entropy = -log_probabilities.exp().dot(log_probabilities) / len(values)
        return values[:, self._critic].gather(0, rows), log_probabilities.gather(0, chosen), entropy

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Ints, None]:
        """SB3's `predict`, for callbacks: the action for one flat observation, or those for a batch."""
        if action_masks is None:
            raise InputError("this policy scores the legal actions only, so predict needs action_masks")
        self.eval()
        agent = Trained(self.network.game, 0, self.network)
        probabilities = agent.probabilities(np.atleast_2d(observation), np.atleast_2d(action_masks))
        if not deterministic:  # the Gumbel-max trick, in its exponential form
            probabilities /= self._generator.exponential(size=probabilities.shape)
        return probabilities.argmax(axis=1).reshape(np.shape(observation)[:-1]), None
