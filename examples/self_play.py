"""Self-play PPO for Hockey in plain PyTorch. One network plays both sides, and meets no one else until it is rated."""

import gymnasium
import numpy as np
import torch
import typer
from rich.progress import track
from torch import Tensor, nn
from torch.distributions import Categorical

from bordsport.agents import rate
from bordsport.envs import features

ROLLOUT, MINIBATCHES, EPOCHS = 32, 32, 2
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 0.004, 0.99, 0.7, 0.2, 0.01


def inputs(observations: np.ndarray, masks: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the network's inputs: Hockey's 48 features of each position, and the masks as booleans."""
    return torch.as_tensor(features("hockey", observations, masks).state), torch.as_tensor(masks != 0)


class Network(nn.Module):
    """An actor and a critic on one trunk. The method `act` makes it an agent."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(48, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.policy, self.value = nn.Linear(64, 7), nn.Linear(64, 1)

    def forward(self, states: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        """Return the policy and the value, both for the side to move."""
        hidden = self.trunk(states)
        logits = self.policy(hidden).masked_fill(~masks, -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(hidden).squeeze(1)

    @torch.no_grad()
    def act(self, observations: np.ndarray, masks: np.ndarray) -> Tensor:
        """Return the likeliest legal action in each match."""
        return self(*inputs(observations, masks))[0].mode


@torch.no_grad()
def play(
    network: Network, envs: gymnasium.vector.VectorEnv, observations: np.ndarray, infos: dict[str, np.ndarray]
) -> tuple[list[Tensor], np.ndarray, dict[str, np.ndarray]]:
    """Play a rollout, and return it with the observations and infos to go on from.

    The rollout has a row for each decision. Its columns are the features, masks, actions, log-probabilities, values
    and advantages.
    """
    decisions, outcomes = [], []
    for _ in range(ROLLOUT):
        states, masks = inputs(observations, infos["action_mask"])
        policy, values = network(states, masks)
        actions, seats = policy.sample(), infos["seat"]
        observations, rewards, ended, _, infos = envs.step(actions.numpy())
        # The reward is for the side that acted, and the next value is for the side that now moves.
        # If those differ, what is good for the one is bad for the other, so the discount changes sign.
        discounts = GAMMA * np.where(infos["seat"] == seats, 1, -1) * ~ended
        decisions.append((states, masks, actions, policy.log_prob(actions), values))
        outcomes.append((torch.as_tensor(rewards).float(), torch.as_tensor(discounts).float(), values))

    # Generalised advantage estimation works backwards, from an advantage of zero after the last step.
    _, next_values = network(*inputs(observations, infos["action_mask"]))
    advantages = [torch.zeros(envs.num_envs)]
    for rewards, discounts, values in reversed(outcomes):
        advantages.insert(0, rewards + discounts * (next_values + LAMBDA * advantages[0]) - values)
        next_values = values
    columns = [torch.cat(column) for column in zip(*decisions, strict=True)]
    return [*columns, torch.cat(advantages[:-1])], observations, infos


def learn(network: Network, optimiser: torch.optim.Optimizer, rollout: list[Tensor]) -> None:
    """Update the network on a rollout from `play`, with PPO's clipped objective."""
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(rollout[0])).chunk(MINIBATCHES):
            states, masks, actions, old_log_probs, old_values, advantages = (column[rows] for column in rollout)
            policy, values = network(states, masks)
            ratios = (policy.log_prob(actions) - old_log_probs).exp()
            scaled = (advantages - advantages.mean()) / advantages.std()
            gain = torch.minimum(ratios * scaled, ratios.clamp(1 - CLIP, 1 + CLIP) * scaled)
            value_loss = (values - (old_values + advantages)) ** 2
            optimiser.zero_grad()
            (0.5 * value_loss - gain - ENTROPY * policy.entropy()).mean().backward()
            optimiser.step()


def main(steps: int = 6_000_000, num_envs: int = 1024, games: int = 10_000, seed: int = 0) -> None:
    """Train for `steps` decisions, and then rate the network in `games` games."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the network is too small to gain from more
    envs = gymnasium.make_vec(
        "bordsport.envs:bordsport/Hockey-v0",
        num_envs,
        opponent=None,
        reward="goals",
        autoreset_mode="SameStep",  # so that every step is a real decision
        backend="numba",
    )
    network, updates = Network(), max(1, steps // (num_envs * ROLLOUT))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)
    observations, infos = envs.reset(seed=seed)
    for _ in track(range(updates), "Training"):
        rollout, observations, infos = play(network, envs, observations, infos)
        learn(network, optimiser, rollout)
        schedule.step()

    result = rate("hockey", network, games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
