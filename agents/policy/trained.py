"""The agent that plays by a policy network, and how such a network is written to a run folder and read back.

Shapes use N for matches and A for actions.
"""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ...envs.core.checks import InputError, whole_number
from ...envs.core.game import Game
from ..core.agent import NativeAgent
from ..core.catalog import catalog_for
from ..core.thread_pools import torch_threads
from ..storage.agent_files import DESCRIPTION, WEIGHTS, describe_agent, misfit, write_agent
from ..storage.files import read_arrays
from .network import MAX_WIDTH, OWN_ARCHITECTURE, Evaluator, LegalActions, Network, make_network

MAX_CRITICS = 33
_AT_ONCE = 40_000  # Legal actions in one call of the network. More would not fit in the processor's cache.


class Trained(NativeAgent):
    """Plays the action that its network finds likeliest. An `evaluator` may work that out in the network's place."""

    preference_kind = "probability"

    def __init__(self, game: Game[Any], seed: int, network: Network, evaluator: Evaluator | None = None) -> None:
        super().__init__(game, seed)
        self.network, self._evaluator = network, evaluator

    @torch_threads()
    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the likeliest legal actions [N]."""
        actions = np.empty(len(masks), np.intp)
        for rows, legal, probabilities in self._in_blocks(observations, masks):
            actions[rows] = legal.actions[legal.best(probabilities)]
        return actions

    def probabilities(self, observations: Any, masks: Any) -> Floats:
        """Return the policy [N, A], with 0 for an illegal action. The arguments are those of `act`."""
        return self._policy(*self._checked(observations, masks))

    @torch_threads()
    def values(self, observations: Any) -> Floats:
        """Return the discounted rewards [N], as training paid them, that the player to move expects."""
        observations = self.game.check_observations(observations, as_mover=True)
        return self.network.values(observations)[:, self.network.critic()] if len(observations) else observations[:, 0]

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """Return the policy [N, A], with NaN for an illegal action."""
        return np.where(masks, self._policy(observations, masks).astype(float), np.nan)

    @torch_threads()
    def _policy(self, observations: Floats, masks: Bools) -> Floats:
        policy = np.zeros(masks.shape, np.float32)
        if len(live := np.flatnonzero(masks.any(axis=1))):
            for rows, legal, probabilities in self._in_blocks(observations[live], masks[live]):
                policy[live[rows][legal.rows], legal.actions] = probabilities
        return policy

    def _in_blocks(self, observations: Floats, masks: Bools) -> Iterator[tuple[slice, LegalActions, Floats]]:
        """Run the network on one block of rows at a time, and yield its rows, legal actions and their probabilities."""
        block_size = _AT_ONCE * len(masks) // int(np.count_nonzero(masks))
        for rows in blocks(len(masks), block_size):
            inputs = self.network.encode(observations[rows], masks[rows])
            yield rows, inputs.legal, (self._evaluator or self.network).policy_and_value(inputs)[0]

    def weights(self) -> dict[str, Array]:
        """Return a copy of the network's weights, by name."""
        return weights_of(self.network)

    def files(self) -> dict[str, str | None]:
        """Return the digests of the files behind a network of the user's own."""
        return dict(self.network.files)


def weights_of(network: torch.nn.Module) -> dict[str, Array]:
    """Return a copy of a module's parameters and buffers as numpy arrays, by name."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def set_weights(network: torch.nn.Module, weights: Mapping[str, Array]) -> None:
    """Copy weights from `weights_of` into a module. torch raises a RuntimeError if they do not fit."""
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def write_network(folder: Path, network: Network, steps: int) -> None:
    """Write a network that has been trained for `steps` as the agent of a folder."""
    shape = {"architecture": network.architecture, "width": network.width, "critics": network.critics}
    write_agent(folder, network.game, shape, weights_of(network), steps)


@torch_threads()
def read_network(folder: Path, game: Game[Any], own: Callable[[int], Network] | None = None) -> Network:
    """Read the network of a folder's agent, or raise an InputError that says why it cannot be used for `game`.

    `own` makes the user's own network of a given width. The folder never names that class, and so runs no code.
    """
    path, described = folder / DESCRIPTION, describe_agent(folder, game)
    width = whole_number(f"the width in {path}", described["width"], 1, MAX_WIDTH)
    critics = whole_number(f"the critics in {path}", described["critics"], 1, MAX_CRITICS)
    if (architecture := described["architecture"]) == OWN_ARCHITECTURE and not own:
        raise InputError(
            f"the agent in {folder} has a network of your own, and a folder alone runs no code: "
            f"name the class too, as in {folder}@mine.py:Network or {folder}@module:Network"
        )
    if own and architecture != OWN_ARCHITECTURE:
        raise InputError(f"the agent in {folder} has a built-in network: leave out the @ and the class")
    if not own and architecture not in list(catalog_for(game).networks):
        raise InputError(f"{path} names the architecture {architecture!r}, which this bordsport lacks")
    network = own(width) if own else make_network(game, width, critics, architecture=architecture)
    weights, _ = read_arrays(folder / WEIGHTS)
    try:
        set_weights(network, weights)
    except RuntimeError as error:
        if own:
            raise InputError(f"the weights in {folder} are of another class: {' '.join(str(error).split())}") from None
        raise misfit(folder) from None
    return network
