"""Observations and information states, through OpenSpiel's interface for observers."""

import numpy as np
import pyspiel

from ..core.layout import Layout
from .state import OpenSpielState


class Observer:
    """The tensor is the flat observation. With perfect recall the string is the history, all of which is public."""

    def __init__(self, layout: Layout, kind: pyspiel.IIGObservationType | None) -> None:
        self._layout = layout
        self._public: bool = kind is None or kind.public_info
        self._recall: bool = kind is not None and kind.perfect_recall
        self.tensor = np.zeros(layout.size if self._public else 0, np.float32)
        self.dict = {"observation": self.tensor} if self._public else {}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        if self._public:
            self.tensor[:] = state.flat_observation(player)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        if not self._public:
            return ""
        if self._recall:
            return f"{state.origin}player_{player}: {state.history_str()}"
        numbers = state.flat_observation(player).astype(int).tolist()
        fields = (f"{name}: {' '.join(map(str, numbers[part]))}" for name, part in self._layout.slices.items())
        return "\n".join([*fields, *state.pending()])
