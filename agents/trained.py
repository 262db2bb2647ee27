"""Trained agents, and their two files: agent.json says what the network is, agent.safetensors holds its weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..envs.core.checks import InputError, whole_number
from ..envs.core.game import Game
from .base import Agent
from .catalog import catalog_for
from .network import Network, make_network
from .storage import read_arrays, read_json, write_arrays, write_json

FORMAT, VERSION = "bordsport-agent", 1
DESCRIPTION, WEIGHTS = "agent.json", "agent.safetensors"
MAX_WIDTH, MAX_CRITICS = 1024, 33
_AT_ONCE = 40_000  # legal actions to a call of the network; more would not fit in the processor's cache


class Trained(Agent):
    """Plays the action that its network finds likeliest."""

    view = "probability"

    def __init__(self, game: Game[Any], seed: int, network: Network) -> None:
        super().__init__(game, seed)
        self.network = network

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        actions = np.empty(len(masks), np.intp)
        for rows in blocks(len(masks), _AT_ONCE * len(masks) // int(np.count_nonzero(masks))):
            inputs = self.network.encode(observations[rows], masks[rows])
            probabilities, _ = self.network.policy_and_value(inputs)
            actions[rows] = inputs.legal.actions[inputs.legal.best(probabilities)]
        return actions

    def weigh(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        shares = np.full(masks.shape, np.nan)
        shares[masks], _ = self.network.policy_and_value(self.network.encode(observations, masks))
        return shares

    def weights(self) -> dict[str, Array]:
        return weights_of(self.network)


def weights_of(network: Network) -> dict[str, Array]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def set_weights(network: Network, weights: Mapping[str, Array]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def write_network(folder: Path, network: Network, steps: int) -> None:
    """The description is the same all through a run, so the two files agree whenever the run is stopped."""
    shape = {"architecture": network.architecture, "width": network.width, "critics": network.critics}
    write_json(folder / DESCRIPTION, {"format": FORMAT, "version": VERSION, "env": network.game.version} | shape)
    write_arrays(folder / WEIGHTS, weights_of(network), {"steps": steps})


def read_network(folder: Path, game: Game[Any]) -> Network:
    path = folder / DESCRIPTION
    described = read_json(path, FORMAT, VERSION, ("env", "architecture", "width", "critics"))
    if described["env"] != game.version:
        raise InputError(f"the agent in {folder} plays {described['env']}, not {game.version}")
    width = whole_number(f"the width in {path}", described["width"], 1, MAX_WIDTH)
    critics = whole_number(f"the critics in {path}", described["critics"], 1, MAX_CRITICS)
    if described["architecture"] not in list(catalog_for(game).networks):
        raise InputError(f"{path} names the architecture {described['architecture']!r}, which this bordsport lacks")
    network = make_network(game, width, critics, architecture=described["architecture"])
    weights, _ = read_arrays(folder / WEIGHTS)
    try:
        set_weights(network, weights)
    except RuntimeError:
        raise InputError(f"{folder} is damaged: {WEIGHTS} does not fit the network in {DESCRIPTION}") from None
    return network
