"""TorchRL's PPO learns Hockey against `heuristic`, on our vector env and with its own masked distribution."""

import gymnasium
import numpy as np
import torch
import typer
from rich.progress import track
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from bordsport.agents import rate
from bordsport.envs import encode

ROLLOUT, MINIBATCHES, EPOCHS = 32, 16, 2


def main(steps: int = 1_500_000, num_envs: int = 1024, games: int = 10_000, seed: int = 0) -> None:
    """Train for `steps` decisions, and then rate the actor in `games` games."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the networks are too small to gain from more
    envs = gymnasium.make_vec(
        "bordsport.envs:bordsport/Hockey-v0",
        num_envs,
        opponent="heuristic",
        reward="goals",
        observation="scaled",
        mask_in_observation=True,
        autoreset_mode="Disabled",  # TorchRL resets the finished matches itself
        illegal="raise",  # so that a mask which is not applied does not go unnoticed
        backend="numba",
    )
    # Gymnasium's masks are int8, and TorchRL's are bool.
    env = GymWrapper(envs, categorical_action_encoding=True).append_transform(
        DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"], in_keys_inv=[])
    )
    env.set_seed(seed)

    network = MLP(31, 7, num_cells=[64, 64], activation_class=torch.nn.ReLU)
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(31, 1, num_cells=[64, 64], activation_class=torch.nn.ReLU))
    advantage = GAE(gamma=0.99, lmbda=0.7, value_network=critic)
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    size = num_envs * ROLLOUT
    updates = max(1, steps // size)
    optimiser = torch.optim.Adam(loss.parameters(), 0.004)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)

    collector = Collector(
        env, actor, frames_per_batch=size, total_frames=updates * size, auto_register_policy_transforms=False
    )
    for rollout in track(collector, "Training"):
        with torch.no_grad():
            decisions = advantage(rollout).select(*loss.in_keys, strict=False).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(size).chunk(MINIBATCHES):
                losses = loss(decisions[rows])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimiser.step()
        schedule.step()

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray) -> torch.Tensor:
        """Choose the likeliest actions. The arena gives flat observations, so scale them as the env did."""
        logits = network(torch.as_tensor(encode("hockey", observations, "scaled")))
        return MaskedCategorical(logits, mask=torch.as_tensor(masks)).mode

    result = rate("hockey", act, games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
