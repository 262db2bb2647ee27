"""Agents that remember their match. Whoever runs the matches keeps a `Memory` for each, which begins empty."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Memory, as_actions
from ..core.agent import Agent


class Remembering(Agent):
    remembers = True

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        raise InputError("this agent has a memory, so it needs a whole match: ask its for_new_match() for each")

    @abstractmethod
    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """`choose`, with each match's memory, which it brings up to date."""


class OnePerMatch(Remembering):
    """`make` gives a function of one observation and one mask, or an object whose `act` is that."""

    batched = False

    def __init__(self, game: Game[Any], seed: int, make: Callable[[], Any]) -> None:
        super().__init__(game, seed)
        self._make = make

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        actions = []
        for memory, observation, mask in zip(memories, observations, masks, strict=True):
            if not memory:
                player = self._make()
                if not callable(function := getattr(player, "act", player)):
                    raise InputError(f"for_new_match must give a function or an object with act, not {player!r}")
                memory["act"] = function
            actions.append(as_actions(memory["act"](observation, mask), self.game, 1))
        return np.concatenate(actions)
