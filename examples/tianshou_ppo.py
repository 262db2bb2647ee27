"""Tianshou's PPO learns Hockey against `heuristic`. The mask comes with the observation, and the actor applies it."""

from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactoryLinear
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP
from torch import Tensor

from bordsport.agents import rate
from bordsport.envs import encode

NUM_ENVS, STEPS_AN_UPDATE = 32, 2048


class Actor(MLP):
    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[Tensor, None]:
        """Return the logits with the illegal actions masked, and no recurrent state."""
        return super().forward(obs.observation).masked_fill(torch.as_tensor(obs.action_mask == 0), -1e9), None


class Critic(MLP):
    def forward(self, obs: Batch) -> Tensor:
        """Return the values, which do not need the mask."""
        return super().forward(obs.observation)


def make_env() -> gymnasium.Env:
    """Make one match against `heuristic`, whose observation includes the mask."""
    return gymnasium.make(
        "bordsport.envs:bordsport/Hockey-v0",
        opponent="heuristic",
        reward="goals",
        observation="scaled",
        mask_in_observation=True,
        illegal="raise",  # so that a mask which is not applied does not go unnoticed
        backend="numba",
    )


def main(steps: int = 100_000, games: int = 10_000, seed: int = 0) -> None:
    """Train for `steps` decisions, and then rate the actor in `games` games."""
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou shuffles with the global generator)
    torch.set_num_threads(1)  # the networks are too small to gain from more
    envs = DummyVectorEnv([make_env] * NUM_ENVS)
    envs.seed(seed)
    actor = Actor(input_dim=31, output_dim=7, hidden_sizes=[64, 64])
    critic = Critic(input_dim=31, output_dim=1, hidden_sizes=[64, 64])
    schedule = LRSchedulerFactoryLinear(1, steps, STEPS_AN_UPDATE)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
        critic=critic,
        optim=AdamOptimizerFactory(lr=0.004).with_lr_scheduler_factory(schedule),
        gamma=0.95,
        gae_lambda=0.6,
        max_batchsize=STEPS_AN_UPDATE,
    )
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(ppo, envs, VectorReplayBuffer(STEPS_AN_UPDATE, NUM_ENVS)),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=STEPS_AN_UPDATE,
            update_step_num_repetitions=3,
            batch_size=256,
        )
    )

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        """Choose the likeliest actions. The arena gives flat observations, so scale them as the env did."""
        return actor(Batch(observation=encode("hockey", observations, "scaled"), action_mask=masks))[0].argmax(dim=1)

    result = rate("hockey", act, games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
