"""MaskablePPO with our own policy and collection of rollouts. The training loop and the update are the library's."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule
from torch import Tensor, nn

from ...envs.core.arrays import Array, Floats, Ints
from ..network import Inputs, Network
from .rollout import Decisions, RolloutBuffer
from .self_play import SelfPlayVecEnv
from .settings import Settings

# An action's gradient is in proportion to its probability. So the update leaves out those that are less likely than
# this and were not chosen, which in Football soon is most of them.
NEGLIGIBLE = 0.003


class Policy(nn.Module):
    """The part of a policy that MaskablePPO's update uses."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def moments(self) -> dict[str, Array]:
        """The optimiser's state, as flat arrays."""
        state = self.optimizer.state_dict()["state"]
        return {f"{number}.{name}": value.cpu().numpy() for number in state for name, value in state[number].items()}

    def set_moments(self, moments: Mapping[str, Array]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, array in moments.items():
            number, _, name = key.partition(".")
            state.setdefault(int(number), {})[name] = torch.tensor(array)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})

    def evaluate_actions(
        self, observations: tuple[Inputs, Ints], chosen: Tensor, action_masks: None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The values and log-probabilities of the chosen legal actions, and the mean entropy."""
        inputs, critics = observations
        log_probabilities, values = self.network(inputs)
        rows = self.network.tensor(inputs.legal.rows)[chosen]
        entropy = -log_probabilities.exp().dot(log_probabilities) / len(values)
        return values[rows, self.network.tensor(critics)], log_probabilities[chosen], entropy


class Learner(MaskablePPO):
    def __init__(
        self, network: Network, env: SelfPlayVecEnv, settings: Settings, generator: np.random.Generator
    ) -> None:
        super().__init__(
            "MlpPolicy",
            env,
            learning_rate=LinearSchedule(settings.learning_rate, 0, 1),
            n_steps=settings.rollout,
            n_epochs=settings.epochs,
            vf_coef=settings.value_weight,
            device=next(network.parameters()).device,
            _init_setup_model=False,
        )
        self._setup_lr_schedule()
        self.clip_range = FloatSchedule(self.clip_range)
        self.set_logger(Logger(None, []))
        self.policy: Any = Policy(network)
        self.rollout_buffer: Any = RolloutBuffer(settings.gamma, settings.gae_lambda, self.device, generator)
        self.network, self._settings, self._generator = network, settings, generator

    def learn_until(self, steps: int, report: Callable[[int], None]) -> None:
        self._report = report
        self.learn(steps - self.num_timesteps, log_interval=2**62, reset_num_timesteps=False)

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """The schedules run over the whole run, and by where each rollout began, so that the last one counts too."""
        self._current_progress_remaining = 1 - self._rollout_began / self._settings.steps
        self.ent_coef = self._settings.entropy * (0.1 + 0.9 * self._current_progress_remaining)
        self._report(num_timesteps)

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        self._rollout_began = self.num_timesteps
        while True:
            rollout_buffer.reset()
            for _ in range(n_rollout_steps):
                self._step(env, rollout_buffer)
            if rollout_buffer.finish():
                return True

    def _step(self, env: SelfPlayVecEnv, rollout: RolloutBuffer) -> None:
        masks = env.action_masks()
        actions = masks.argmax(axis=1)
        rows = np.flatnonzero(env.learners & (np.count_nonzero(masks, axis=1) > 1))
        decisions = self._decide(env, rows) if len(rows) else None
        if decisions:
            actions[rows] = decisions.inputs.legal.actions[decisions.chosen]
        observations, rewards, ended, _ = env.step(actions)
        rollout.add(decisions, rewards, ended)
        self._last_obs = observations  # type: ignore[assignment]
        self.num_timesteps += len(rows)

    def _decide(self, env: SelfPlayVecEnv, rows: Ints) -> Decisions:
        observations: Floats = np.asarray(self._last_obs)
        inputs = self.network.encode(observations[rows], env.action_masks()[rows])
        probabilities, values = self.network.policy_and_value(inputs)
        chosen = inputs.legal.sample(probabilities, self._generator.random(len(rows)))
        likely = probabilities > NEGLIGIBLE
        likely[chosen] = True
        kept = likely.nonzero()[0]
        shares = probabilities[chosen] / np.add.reduceat(probabilities * likely, inputs.legal.bounds[:-1])
        critics = env.groups[rows]
        own_values = values[np.arange(len(rows)), critics]
        return Decisions(
            rows, inputs.only(kept), critics, env.signs[rows], kept.searchsorted(chosen), np.log(shares), own_values
        )
