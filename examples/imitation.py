"""Behaviour cloning: a small network learns Hockey from the decisions of `champion`."""

import numpy as np
import torch
import typer
from rich.progress import track
from torch import Tensor, nn

from bordsport.agents import rate
from bordsport.agents.analysis import simulate
from bordsport.envs import features

BATCH, LEARNING_RATE = 512, 0.005


def inputs(observations: np.ndarray, masks: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the network's inputs: Hockey's 48 features of each position, and the masks."""
    return torch.as_tensor(features("hockey", observations, masks).state), torch.as_tensor(masks)


class Pupil(nn.Module):
    """A policy network. Its method `act` makes it an agent."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(48, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 7))

    def forward(self, states: Tensor, masks: Tensor) -> Tensor:
        """Return the logits of the 7 actions, with the illegal ones masked."""
        return self.layers(states).masked_fill(~masks, -1e9)

    @torch.no_grad()
    def act(self, observations: np.ndarray, masks: np.ndarray) -> Tensor:
        """Return the likeliest legal action in each match."""
        return self(*inputs(observations, masks)).argmax(dim=1)


def main(demonstrations: int = 5000, epochs: int = 6, games: int = 10_000, seed: int = 0) -> None:
    """Learn from `demonstrations` matches of the champion's, and then rate the network in `games` games."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the network is too small to gain from more
    data = simulate("hockey", "champion", games=demonstrations, seed=seed).arrays()
    states, masks = inputs(data.observations, data.masks)
    actions = torch.as_tensor(data.actions)
    # A forced decision teaches nothing. Whole matches are held out, since the decisions of one are alike.
    free, held_out = data.masks.sum(axis=1) > 1, data.matches % 20 == 1
    training, test = torch.as_tensor(np.flatnonzero(free & ~held_out)), np.flatnonzero(free & held_out)

    pupil = Pupil()
    optimiser = torch.optim.Adam(pupil.parameters(), LEARNING_RATE)
    batches = [rows for _ in range(epochs) for rows in training[torch.randperm(len(training))].split(BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for rows in track(batches, "Training"):
        optimiser.zero_grad()
        nn.functional.cross_entropy(pupil(states[rows], masks[rows]), actions[rows]).backward()
        optimiser.step()
        schedule.step()

    agreed = pupil.act(data.observations[test], data.masks[test]) == actions[test]
    print(f"plays as champion does in {agreed.float().mean():.1%} of the held-out decisions")
    result = rate("hockey", pupil, games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
