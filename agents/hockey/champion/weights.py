"""The champion's value networks as arrays by name, which is how an agent's folder stores them."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from ....envs.core.arrays import Array
from ....envs.core.game import Game
from ...storage.agent_files import WEIGHTS, describe_agent, misfit
from ...storage.files import read_arrays
from .value import ValueNetwork
from .value_v0 import ValueNetworkV0

AnyNetwork: TypeAlias = ValueNetwork | ValueNetworkV0


def as_arrays(network: AnyNetwork) -> dict[str, Array]:
    """Return the network's arrays by name."""
    arrays = {name: getattr(network, name) for name in network.other_arrays}
    for number, (weights, biases) in enumerate(network.layers):
        arrays |= {f"weights.{number}": weights, f"biases.{number}": biases}
    return arrays


def read_network(folder: Path, game: Game[Any]) -> AnyNetwork:
    """Read the value network in an agent's folder. Raise InputError if it is damaged or for another env version."""
    architecture = describe_agent(folder, game)["architecture"]
    kind = ValueNetworkV0 if architecture == ValueNetworkV0.architecture else ValueNetwork
    arrays, _ = read_arrays(folder / WEIGHTS)
    shapes = dict(kind.other_arrays)
    for number, (inputs, outputs) in enumerate(pairwise(kind.sizes)):
        shapes |= {f"weights.{number}": (inputs, outputs), f"biases.{number}": (outputs,)}
    if {name: array.shape for name, array in arrays.items()} != shapes:
        raise misfit(folder)
    return kind(layers_in(arrays), *(arrays[name] for name in kind.other_arrays))


def layers_in(arrays: Mapping[str, Array]) -> list[tuple[Array, Array]]:
    """Return each layer's weights and biases, from arrays that are named as `as_arrays` names them."""
    count = sum(name.startswith("weights.") for name in arrays)
    return [(arrays[f"weights.{number}"], arrays[f"biases.{number}"]) for number in range(count)]
