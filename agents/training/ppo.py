"""PPO: collect a rollout, estimate its advantages, and update the policy on it.

The update is sb3-contrib's `MaskablePPO.train`: the clipped surrogate objective, the value loss and the entropy bonus,
with advantages normalised in each minibatch and the gradient's norm clipped at 0.5.
GAE and minibatches are in `rollout.py`.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule

from ...envs.core.arrays import Floats
from ..core.catalog import catalog_for
from ..policy.network import Network
from ..policy.trained import write_network
from .device import torch_threads
from .policy import Policy
from .rollout import RolloutBuffer
from .self_play import SelfPlayVecEnv, Transition
from .settings import Settings


class Learner(MaskablePPO):
    """One serves a whole run, and is its callbacks' `model`. `num_timesteps` counts the learner's decisions."""

    def __init__(self, network: Network, env: SelfPlayVecEnv, settings: Settings, threads: Executor) -> None:
        super().__init__(
            "MlpPolicy",  # SB3 asks for one, but ours takes its place below
            env,
            learning_rate=LinearSchedule(settings.learning_rate, 0, 1),
            n_steps=settings.rollout,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            vf_coef=settings.value_weight,
            device=network.device,
            _init_setup_model=False,
        )
        self._setup_lr_schedule()
        self.clip_range = FloatSchedule(settings.clip_range)
        self.policy: Any = Policy(network)
        self.diagnostics: dict[str, float] = {}  # what SB3 recorded of the last update
        self._network, self._env, self._settings, self._threads = network, env, settings, threads
        baseline = catalog_for(network.game).chance_baseline
        self._chance_baseline = resolve_name(baseline) if baseline else None

    def begin(self, steps: int, logger: Logger, callback: BaseCallback) -> None:
        """Go on after so many `steps`. It takes the place of `learn`'s opening."""
        self.num_timesteps, self._callback = steps, callback
        self.set_logger(logger)
        self._last_obs = np.empty(0)  # or SB3 would reset the env, which `learn_until` does
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Training and eval env are not of the same type")  # they never are
            self._setup_learn(self._settings.steps - steps, callback, reset_num_timesteps=False)
        callback.on_training_start({"self": self, "total_timesteps": self._settings.steps}, {})

    def learn_until(self, steps: int, generator: np.random.Generator, report: Callable[[int], None]) -> bool:
        """Train in new matches. False if a callback has stopped it, and the rollout under way then does not count."""
        self._generator, self._last_obs = generator, self._env.reset()
        self.rollout_buffer: Any = RolloutBuffer(self.gamma, self.gae_lambda, self.device, generator)
        while (began := self.num_timesteps) < steps:
            if not self.collect_rollouts(self._env, self._callback, self.rollout_buffer, self.n_steps):
                self.num_timesteps = began
                return False
            report(self.num_timesteps)
            self.logger.dump(self.num_timesteps)
            # Annealing goes by where a rollout began, so that the last one's learning rate is above zero too.
            self._current_progress_remaining = 1 - began / self._settings.steps
            self.ent_coef = self._settings.entropy * (0.1 + 0.9 * self._current_progress_remaining)
            with torch_threads(self._settings.threads):
                self.train()
            self.diagnostics = dict(self.logger.name_to_value)
        return True

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        """Threads sample each step's minibatches side by side, and share out the chance baselines at the end."""
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        minibatches = -(-self.n_envs // self._settings.batch_size)  # in each step
        while True:  # until there is something to learn from, which a very short rollout may lack
            rollout_buffer.reset()
            steps, transitions, generators = [], [], self._generator.spawn(n_rollout_steps)
            for _ in range(n_rollout_steps):
                shared = self._last_obs, env.action_masks(), env.mover_signs, self._generator.random(self.n_envs)
                parts = [rows for rows in np.array_split(env.to_decide, minibatches) if len(rows)]
                deciding = [self._threads.submit(self.policy.decide, rows, *shared) for rows in parts]
                actions = env.other_actions()
                for part in (decisions := [each.result() for each in deciding]):
                    actions[part.rows] = part.inputs.legal.actions[part.chosen]
                    self.num_timesteps += len(part.rows)
                self._last_obs, rewards, dones, infos = env.step(actions)
                steps.append((decisions, rewards, dones))
                transitions.append(env.transition)

                seen = {"new_obs": self._last_obs, "actions": actions, "rewards": rewards, "dones": dones}
                callback.update_locals(seen | {"infos": infos, "env": env, "rollout_buffer": rollout_buffer})
                if not callback.on_step():
                    return False
            lucks = self._threads.map(self._luck, transitions, generators)
            for (decisions, rewards, dones), luck in zip(steps, lucks, strict=True):
                rollout_buffer.add(decisions, rewards - luck, dones)
            if rollout_buffer.compute_returns_and_advantage():
                callback.on_rollout_end()
                return True

    def _luck(self, transition: Transition, generator: np.random.Generator) -> Floats | float:
        """[N]: the game's chance baseline, for the learner's seat.

        It is a control variate: its mean is zero whatever the action, and subtracting it leaves far less noise.
        """
        if self._chance_baseline is None:
            return 0.0
        luck: Floats = self._chance_baseline(self._network, *transition, self._settings.goal_reward, generator)
        return luck * self._env.seat_signs

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """For callbacks. Where SB3 would write NAME.zip, this writes the agent's two files into the folder NAME."""
        (folder := Path(str(path).removesuffix(".zip"))).mkdir(parents=True, exist_ok=True)
        write_network(folder, self._network, self.num_timesteps)
