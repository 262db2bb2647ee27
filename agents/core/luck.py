"""Luck as a control variate (AIVAT, arXiv:1612.06915): at each card or roll, the value of what came less its mean.

That has the mean zero whoever plays and whatever the values are, so a score less its luck is still unbiased.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np

from ...envs.core.arrays import Array, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.playout import STOP
from .catalog import catalog_for


class Luck(ABC):
    """One game's. Both methods give [N] in expected score for player 0."""

    script: ClassVar[str]  # the start option that fixes the cards or dice

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def of_opening(self, state: Any) -> Array:
        """Of what led to new matches' first decision."""

    @abstractmethod
    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        """Of all that came between an action and the next decision."""


def luck_class(game: Game[Any]) -> type[Luck]:
    if (entry := catalog_for(game).luck) is None:
        raise InputError(f"{game.version} has no values by which to measure luck")
    kind: type[Luck] = resolve_name(entry)
    return kind


def luck_by_move(game: Game[Any], seeds: Keys, actions: Ints, start: Mapping[str, Any] | None = None) -> Array:
    """[N, 1 + T] for player 0: the opening's luck, and then each move's. `actions` [N, T] are legal up to a STOP."""
    game = game.fastest()
    judge, state, rows = luck_class(game)(game), game.new(seeds, start), np.arange(len(seeds))
    luck = np.zeros((len(seeds), 1 + actions.shape[1]))
    if not start:
        luck[:, 0] = judge.of_opening(state)
    for move, column in enumerate(actions.T, 1):
        if not len(going := np.flatnonzero(column[rows] != STOP)):
            break
        before, rows = state.take(going), rows[going]
        state, played = before.copy(), column[rows].astype(np.intp)
        game.step(state, played)
        luck[rows, move] = judge.of_step(before, played, state)
    return luck
