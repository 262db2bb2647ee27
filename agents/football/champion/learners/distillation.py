"""Teaches a policy network by champion's value network. Run this module with the folder to write to.

The result is weaker than the policy that it began as, but PPO then takes it further than it takes that one.
The policy plays itself. In each position that it meets, all actions have a value, so its gradient is a sum over them
and not PPO's sample of one. The loss is the policy's expected regret, less an entropy bonus.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from torch import Tensor

from .....envs.core.arrays import Floats
from .....envs.core.chance import Stream, next_seeds, series
from .....envs.core.checks import whole_number
from .....envs.core.matches import Matches
from .....envs.games import make_game
from ....policy.network import MAX_WIDTH, Inputs, Network, make_network
from ....policy.trained import write_network
from ....training.adam import Adam
from ....training.device import torch_threads
from ....training.self_play import at_random_stages
from ....training.settings import parent_agent
from ... import CHAMPION
from ..agents import read_weights
from ..nnue.inference import network_record
from ..nnue.tables import board_record
from ..search.action_values import action_values
from ..search.workspace import workspace

_MATCHES = 256  # side by side; one decision of each is a minibatch
_MOST_REGRET = 0.5  # goals
_IMITATION = 0.1  # the weight of a cross-entropy, which raises the good actions that the policy has given up


class Teacher:
    def __init__(self, game: Any) -> None:
        self._setting, self._tables = game.setting, (board_record(game.pitch), network_record(read_weights(CHAMPION)))

    def values(self, matches: Matches) -> Floats:
        values = np.empty(matches.mask.shape, np.float32)
        action_values(self._setting, *self._tables, *workspace(), matches.state.records, values)
        return values


def widened(network: Network, width: int, seed: int) -> Network:
    """The same policy and value with more units. The new ones start with no weight in the old ones."""
    wider = make_network(network.game, width, network.critics, seed, network.architecture)
    with torch.no_grad():
        for old, new in zip(network.parameters(), wider.parameters(), strict=True):
            new[: len(old)] = 0
            new[tuple(map(slice, old.shape))] = old
    return wider


def _unclamped(network: Network, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """As the network's `forward`, without its floor under the log-probabilities, which would cut off gradients."""
    logits, values = network.score(inputs)
    rows, actions = torch.from_numpy(inputs.legal.rows), torch.from_numpy(inputs.legal.actions)
    table = torch.full((len(values), network.game.action_count), -torch.inf).index_put((rows, actions), logits)
    return table.log_softmax(dim=1)[rows, actions], values


def distil(network: Network, steps: int, learning_rate: float, temperature: float, seed: int) -> None:
    """The temperature is in goals. It falls to a third of itself, and the learning rate to zero."""
    game, generator = network.game, np.random.default_rng(seed)
    teacher, optimiser = Teacher(game), Adam(network.parameters())
    matches = at_random_stages(game, series(seed, np.arange(_MATCHES), Stream.TRAINING), generator)
    rounds, regrets = max(1, steps // _MATCHES), []
    for number in range(rounds):
        left = 1 - number / rounds
        inputs, values = network.encode(matches.observe(), matches.mask), teacher.values(matches)
        legal, best, heat = inputs.legal, values.max(axis=1), temperature * (1 + 2 * left) / 3
        regret = (best[legal.rows] - values[legal.rows, legal.actions]).clip(max=_MOST_REGRET)
        wanted = np.exp(-regret / heat)
        wanted /= np.add.reduceat(wanted, legal.bounds[:-1])[legal.rows]

        log_policy, critic = _unclamped(network, inputs)
        policy = log_policy.clamp(min=-30).exp()
        loss = policy.dot(torch.from_numpy(regret) + heat * log_policy) / temperature
        loss -= _IMITATION * log_policy.dot(torch.from_numpy(wanted))
        loss += (critic[:, network.critic()] - torch.from_numpy(best)).square().sum()
        optimiser.param_groups[0]["lr"] = learning_rate * min(left, (number + 1) / 100)
        optimiser.zero_grad()
        loss.div(_MATCHES).backward()  # type: ignore[no-untyped-call]
        optimiser.step()

        probabilities = policy.detach().numpy()
        regrets.append(regret[legal.best(probabilities)].mean())
        matches.play(legal.actions[legal.sample(probabilities, generator.random(_MATCHES))])
        if len(rows := np.flatnonzero(matches.state.done)):
            matches.put(rows, Matches(game, next_seeds(matches.state.seed[rows])))
        if len(regrets) == 1000:
            print(f"{(number + 1) * _MATCHES:,} decisions: a mean regret of {np.mean(regrets):.4f} goals", flush=True)
            regrets.clear()


def main(
    out: Path,
    start_from: str = "ppo-v0",
    width: int = 96,
    steps: int = 2_500_000,
    learning_rate: float = 0.001,
    temperature: float = 0.008,
    seed: int = 0,
) -> None:
    """Write an agent into the folder OUT, which `bordsport train --start-from` can go on from."""
    game, began = make_game("football").fastest(), time.process_time()
    network = parent_agent(game, start_from).network
    network = widened(network, whole_number("width", width, network.width, MAX_WIDTH), seed)
    out.mkdir(parents=True)
    with torch_threads(1):
        distil(network, steps, learning_rate, temperature, seed)
    write_network(out, network, steps)
    print(f"{time.process_time() - began:.0f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
