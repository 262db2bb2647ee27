"""Hockey's strongest agent."""

from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats
from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ...storage.files import read_arrays
from .outlook import lead_at_most
from .planner import Planner
from .table import Table, whole
from .value import LEADS, Layers, play_worth

SHIPPED = Path(__file__).parents[1] / "weights" / "champion.safetensors"


def as_arrays(layers: Layers) -> dict[str, Array]:
    parts = ("weights", "biases")
    return {f"{part}.{n}": array for n, layer in enumerate(layers) for part, array in zip(parts, layer, strict=True)}


def read_layers(path: Path, game: Game[Any]) -> Layers:
    arrays, about = read_arrays(path)
    if about.get("env") != game.version:
        raise InputError(f"{path} is for {about.get('env')}, not {game.version}")
    return [(arrays[f"weights.{number}"], arrays[f"biases.{number}"]) for number in range(len(arrays) // 2)]


class Champion(Planner):
    """Takes the play that leaves the best table, by a network learnt in self-play, and plays the end exactly."""

    _EARLIER_PERIODS_DECK = 3

    def __init__(self, game: Game[Any], seed: int = 0, exact_deck: int = 6, layers: Layers | None = None) -> None:
        super().__init__(game, seed, exact_deck)
        self._layers = layers or read_layers(SHIPPED, game)

    def weights(self) -> dict[str, Array]:
        return as_arrays(self._layers)

    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """The network knows only last periods. Before those, the later periods' margin counts as an unknown lead."""
        rows, actions = masks.nonzero()
        by_lead = play_worth(self._layers, Table.seen_in(observations), whole(observations, "drawn"), rows, actions)
        at_most = lead_at_most(observations, np.append(LEADS[0] - 1, LEADS))
        worth, margins = np.full((2, *masks.shape), np.nan)
        worth[rows, actions] = np.einsum("kl,kl->k", by_lead, np.diff(at_most)[rows]) + 1 - at_most[rows, -1]
        margins[rows, actions] = by_lead.sum(axis=1) - len(LEADS) / 2
        return worth, margins
