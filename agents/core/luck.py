"""The luck in a match, as a control variate for its score (AIVAT, arXiv:1612.06915).

At each card or roll, the luck is the value of what came, less the mean value of all that might have come. Its mean is
zero whoever plays and however poor the values are. So a score less its luck is still unbiased, and it is less noisy.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np

from ...envs.core.arrays import Array, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.playout import STOP
from .catalog import catalog_for


class Luck(ABC):
    """Measures one game's luck in a batch of N matches, as the change in player 0's expected score.

    It goes by the value network in the agent's folder `weights`.
    """

    script: ClassVar[str]  # the start option that fixes the cards or dice

    def __init__(self, game: Game[Any], weights: Path) -> None:
        self.game = game

    @abstractmethod
    def of_opening(self, state: Any) -> Array:
        """Return the luck [N] of the cards or dice that led to new matches' first decision."""

    @abstractmethod
    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        """Return the luck [N] of all that came between `actions` [N], played in `before`, and the state `after`."""


def luck_class(game: Game[Any]) -> type[Luck]:
    """Return the class that measures a game's luck. Raises an InputError if it has none."""
    kind: type[Luck] = resolve_name(_entry(game)[0])
    return kind


def luck_for(game: Game[Any]) -> Luck:
    """Make a game's measure of luck, with the weights that its catalog names. Raises an InputError if it has none."""
    return luck_class(game)(game, _entry(game)[1])


def _entry(game: Game[Any]) -> tuple[str, Path]:
    if (entry := catalog_for(game).luck) is None:
        raise InputError(f"{game.version} has no values by which to measure luck")
    return entry


def luck_by_move(game: Game[Any], seeds: Keys, actions: Ints, start: Mapping[str, Any] | None = None) -> Array:
    """Play N matches again, and return player 0's luck [N, 1 + T]: that of the opening, and then of each move.

    Each row of `actions` [N, T] must be legal up to its first STOP. A match with `start` options has no opening luck.
    """
    game = game.fastest()
    measure, state, rows = luck_for(game), game.new(seeds, start), np.arange(len(seeds))
    luck = np.zeros((len(seeds), 1 + actions.shape[1]))
    if not start:
        luck[:, 0] = measure.of_opening(state)
    for move, column in enumerate(actions.T, 1):
        if not len(going := np.flatnonzero(column[rows] != STOP)):
            break
        before, rows = state.take(going), rows[going]
        state, played = before.copy(), column[rows].astype(np.intp)
        game.step(state, played)
        luck[rows, move] = measure.of_step(before, played, state)
    return luck
