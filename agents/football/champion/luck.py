"""Football's `Luck`. `search/luck.py` has the reckoning."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Ints
from ...core.luck import Luck
from .. import CHAMPION
from .agents import read_weights
from .nnue.inference import network_record
from .nnue.tables import board_record
from .search.luck import OPENING, of_steps
from .search.workspace import workspace


class FootballLuck(Luck):
    script = "dice"

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._tables = game.setting, board_record(game.pitch), network_record(read_weights(CHAMPION))

    def of_opening(self, state: Any) -> Array:
        return self.of_step(state, np.full(len(state), OPENING), state)

    def of_step(self, before: Any, actions: Ints, after: Any) -> Array:
        luck = np.empty(len(actions))
        of_steps(*self._tables, *workspace(), before.records, before.scripts, actions, luck)
        return luck
