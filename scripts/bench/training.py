"""Times training with default settings, in steps a CPU second over whole rounds of playing and learning.

The baseline is stock MaskablePPO, set up as in PettingZoo's tutorial on action masking with Stable-Baselines3. There
one policy plays both sides of one turn-based environment, which is dressed up as a Gymnasium one.
"""

import time
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, cast

import gymnasium
from sb3_contrib import MaskablePPO

from ...agents.core.thread_pools import torch_threads
from ...agents.training.ppo.learner import train
from ...agents.training.run import Progress
from ...envs.adapters.aec import TurnBasedEnv
from ...envs.core.arrays import Array
from ...envs.core.game import Game


class _EnoughError(Exception):
    """Breaks off a run that has been timed for long enough."""


def our_rate(game: Game[Any], seconds: float) -> float:
    """Time the default run of `train` for `seconds`, after a warm-up. It reports its progress once a round."""
    marks: list[tuple[float, int]] = []  # The CPU time and the steps so far, after each round.

    def mark(progress: Progress) -> None:
        if progress.steps:
            marks.append((time.process_time(), progress.steps))
        if len(marks) > 2 and marks[-1][0] - marks[1][0] >= seconds:
            raise _EnoughError

    with TemporaryDirectory() as folder, suppress(_EnoughError):
        train(game, out=folder, progress=mark, checkpoints=1, eval_games=2, threads=1, device="cpu")
    _, (began, first), *_, (ended, last) = marks
    return (last - first) / (ended - began)


def tutorial_rate(game: Game[Any], seconds: float) -> float:
    """Time the baseline for `seconds` on one thread, after a warm-up."""
    with torch_threads(1):
        tutorial_model(game, n_steps=64).learn(64)  # the warm-up
        model, began = tutorial_model(game), time.process_time()
        while not model.num_timesteps or time.process_time() - began < seconds:
            model.learn(model.n_steps, reset_num_timesteps=False)
        return model.num_timesteps / (time.process_time() - began)


class BothSides(gymnasium.Env[Array, Any]):
    """Each step gives the reward of the player who moved and the observation of the player who is next."""

    def __init__(self, table: TurnBasedEnv) -> None:
        self.table = table
        self.observation_space = cast(gymnasium.spaces.Dict, table.observation_space("player_0"))["observation"]
        self.action_space = table.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Begin a match, and return the first mover's observation."""
        self.table.reset(seed, options)
        return self._seen("observation"), {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Play one action for the player to move."""
        table, mover = self.table, self.table.agent_selection
        table.step(action)
        return self._seen("observation"), table.rewards[mover], table.terminations[mover], False, {}

    def action_masks(self) -> Array:
        """Return the mask of the player to move."""
        return self._seen("action_mask")

    def _seen(self, key: str) -> Array:
        return self.table.observe(self.table.agent_selection)[key]


def tutorial_model(game: Game[Any], **settings: Any) -> MaskablePPO:
    """Make the baseline's model. The tutorial leaves all of MaskablePPO's `settings` at their defaults."""
    return MaskablePPO("MlpPolicy", BothSides(TurnBasedEnv(game)), seed=0, device="cpu", **settings)
