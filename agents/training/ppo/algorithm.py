"""PPO: collect a rollout, estimate its advantages, and update the policy on it.

The update is sb3-contrib's `MaskablePPO.train`: the clipped surrogate objective, the value loss and the entropy bonus,
with advantages normalised in each minibatch and the gradient's norm clipped at 0.5.
GAE and minibatches are in `rollout.py`.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from math import ceil
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule
from torch import Tensor, nn

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.checks import InputError
from ...core.catalog import catalog_for
from ...core.thread_pools import torch_threads
from ...policy.network import Evaluator, Inputs, Network
from ...policy.trained import Trained, write_network
from ..adam import Adam
from ..device import run_torch_tasks
from ..log import DIAGNOSTICS
from .rollout import Decisions, RolloutBuffer
from .self_play import SelfPlayVecEnv, Transition
from .settings import PPOSettings


class Policy(nn.Module):
    """One of our networks in the role of an SB3 policy: it samples actions, and evaluates them again in the update."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self._critic = network, network.critic()
        self._weights = list(network.parameters())
        self.optimizer = Adam(self._weights)
        self._generator = np.random.default_rng(0)  # `predict` has its own, so that a callback changes no training.

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        """Yield the network's parameters. SB3 asks for them in each minibatch, and torch's own search is slow."""
        return iter(self._weights if recurse else ())

    def set_training_mode(self, mode: bool) -> None:
        """Turn dropout and the like on or off."""
        self.train(mode)

    def decide(
        self, evaluator: Evaluator, rows: Ints, observations: Floats, masks: Bools, signs: Ints, uniforms: Array
    ) -> Decisions:
        """Sample an action in each of the matches in `rows` [K], by the `evaluator` of this policy's network.

        The other arguments are for all N matches: observations [N, F], masks [N, A], the signs [N] that turn a match's
        rewards into its mover's, and random numbers [N] from 0 to 1.
        """
        inputs = self.network.encode(observations.take(rows, axis=0), masks.take(rows, axis=0))
        probabilities, values = evaluator.policy_and_value(inputs)
        chosen = inputs.legal.sample(probabilities, uniforms[rows])
        if self.network.negligible:  # Actions that are less likely than this are left out of the update, to save time.
            likely = probabilities > self.network.negligible
            likely[chosen] = True
            kept = likely.nonzero()[0]
            inputs, chosen, probabilities = inputs.only(kept), kept.searchsorted(chosen), probabilities[kept]
            # The update's softmax is over those that are kept, so the old policy's must be too.
            probabilities /= np.add.reduceat(probabilities, inputs.legal.bounds[:-1])[inputs.legal.rows]
        return Decisions(rows, inputs, signs[rows], chosen, np.log(probabilities[chosen]), values[:, self._critic])

    def evaluate_actions(self, inputs: Inputs, chosen: Tensor, action_masks: None) -> tuple[Tensor, Tensor, Tensor]:
        """Return the values [K], the log-probabilities [K] of the `chosen` legal actions, and the mean entropy."""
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
        """Return the action for one flat observation, or those for a batch, as SB3's `predict` does for callbacks."""
        if action_masks is None:
            raise InputError("this policy scores the legal actions only, so predict needs action_masks")
        self.eval()
        agent = Trained(self.network.game, 0, self.network)
        probabilities = agent.probabilities(np.atleast_2d(observation), np.atleast_2d(action_masks))
        if not deterministic:  # the Gumbel-max trick, in its exponential form
            probabilities /= self._generator.exponential(size=probabilities.shape)
        return probabilities.argmax(axis=1).reshape(np.shape(observation)[:-1]), None


class SelfPlayPPO(MaskablePPO):
    """sb3-contrib's PPO with our policy and rollouts. It is the callbacks' `model` for a whole run.

    `num_timesteps` counts the learner's decisions, and not the steps of the environment.
    """

    def __init__(self, network: Network, env: SelfPlayVecEnv, settings: PPOSettings) -> None:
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
        self._network, self._env, self._settings = network, env, settings
        baseline = catalog_for(network.game).chance_baseline
        self._chance_baseline = resolve_name(baseline) if baseline else None

    def begin(self, steps: int, logger: Logger, callback: BaseCallback) -> None:
        """Prepare to go on after so many `steps`, and start the callbacks, as the opening of SB3's `learn` does."""
        self.num_timesteps, self._callback = steps, callback
        self.set_logger(logger)
        self._last_obs = np.empty(0)  # or SB3 would reset the env, which `updates_until` does
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Training and eval env are not of the same type")  # they never are
            self._setup_learn(self._settings.steps - steps, callback, reset_num_timesteps=False)
        callback.on_training_start({"self": self, "total_timesteps": self._settings.steps}, {})

    def updates_until(self, steps: int, generator: np.random.Generator) -> Iterator[dict[str, float]]:
        """Train in new matches until `num_timesteps` reaches `steps`, and yield SB3's diagnostics of each update.

        If a callback asks to stop, this ends early, and the rollout under way does not count.
        """
        self._generator, self._last_obs = generator, self._env.reset()
        self.rollout_buffer: Any = RolloutBuffer(self.gamma, self.gae_lambda, self.device, generator)
        while (began := self.num_timesteps) < steps:
            if not self.collect_rollouts(self._env, self._callback, self.rollout_buffer, self.n_steps):
                self.num_timesteps = began
                return
            self.logger.dump(self.num_timesteps)
            # Annealing goes by where a rollout began, so that the last one's learning rate is above zero too.
            self._current_progress_remaining = 1 - began / self._settings.steps
            self.ent_coef = self._settings.entropy * (0.1 + 0.9 * self._current_progress_remaining)
            with torch_threads(self._settings.threads):
                self.train()
            yield {name: self.logger.name_to_value[f"train/{name}"] for name in DIAGNOSTICS}

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        """Play so many steps of all matches into the buffer, and estimate advantages. Return False to stop the run."""
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        self._evaluator = self._network.for_rollout()
        while True:  # until there is something to learn from, which a very short rollout may lack
            rollout_buffer.reset()
            steps, transitions, generators = [], [], self._generator.spawn(n_rollout_steps)
            for _ in range(n_rollout_steps):
                decisions, actions = self._decide()
                self._last_obs, rewards, dones, infos = env.step(actions)
                steps.append((decisions, rewards, dones))
                transitions.append(env.transition)

                seen = {"new_obs": self._last_obs, "actions": actions, "rewards": rewards, "dones": dones}
                callback.update_locals(seen | {"infos": infos, "env": env, "rollout_buffer": rollout_buffer})
                if not callback.on_step():
                    return False
            tasks = [partial(self._luck, *each) for each in zip(transitions, generators, strict=True)]
            lucks = run_torch_tasks(self._settings.threads, tasks)
            for (decisions, rewards, dones), luck in zip(steps, lucks, strict=True):
                rollout_buffer.add(decisions, rewards - luck, dones)
            if rollout_buffer.compute_returns_and_advantage():
                callback.on_rollout_end()
                return True

    def _decide(self) -> tuple[list[Decisions], Ints]:
        """Return the learner's decisions in this step, by minibatch, and the actions [N] of all matches.

        The threads sample the minibatches side by side, while this one asks the opponents.
        """
        env, minibatches = self._env, ceil(self.n_envs / self._settings.batch_size)
        shared = self._last_obs, env.action_masks(), env.mover_signs, self._generator.random(self.n_envs)
        parts = [rows for rows in np.array_split(env.to_decide, minibatches) if len(rows)]
        deciding = [partial(self.policy.decide, self._evaluator, rows, *shared) for rows in parts]
        tasks: list[Any] = [env.other_actions, *deciding]
        actions, *decisions = run_torch_tasks(self._settings.threads, tasks)
        for part in decisions:
            actions[part.rows] = part.inputs.legal.actions[part.chosen]
            self.num_timesteps += len(part.rows)
        return decisions, actions

    def _luck(self, transition: Transition, generator: np.random.Generator) -> Floats | float:
        """Return the luck [N] of one step's cards or dice for the learner's seat, by the game's chance baseline.

        It is a control variate: its mean is zero whatever the action, and subtracting it leaves far less noise.
        """
        if self._chance_baseline is None:
            return 0.0
        luck: Floats = self._chance_baseline(self._evaluator, *transition, self._settings.goal_reward, generator)
        return luck * self._env.seat_signs

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """Write the agent's two files into the folder NAME, where SB3 would write NAME.zip. Callbacks call this."""
        write_network(Path(str(path).removesuffix(".zip")), self._network, self.num_timesteps)
