"""What an environment hands out as its observation: the form, with or without the mask, and its space."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..core.arrays import Array, Floats
from ..core.checks import flag
from ..core.game import Game


class Observer:
    def __init__(self, game: Game[Any], observation: str = "flat", mask_in_observation: bool = False) -> None:
        self.form, self.name = game.form(observation), observation
        self.with_mask = flag("mask_in_observation", mask_in_observation)
        self._action_count = game.action_count

    def box(self) -> spaces.Box:
        return spaces.Box(self.form.low, self.form.high, dtype=np.float32)

    def space(self) -> spaces.Space[Any]:
        masks = spaces.Box(0, 1, (self._action_count,), np.int8)
        return spaces.Dict(observation=self.box(), action_mask=masks) if self.with_mask else self.box()

    def batch(self, observations: Floats, masks: Array | None) -> Any:
        """From flat observations [N, F] and, if they are wanted, masks [N, A]."""
        encoded = self.form.encode(observations)
        return {"observation": encoded, "action_mask": masks} if self.with_mask else encoded


def one_of_batch(batch: Any, row: int) -> Any:
    return {key: part[row] for key, part in batch.items()} if isinstance(batch, dict) else batch[row]
