"""A function of observations and masks as an agent, whether it takes a batch or one of each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches, as_actions, as_array
from ..core.agent import Agent
from .guards import Caught, seeded_globals

_TRIAL_MATCHES = 4
_untried = ContextVar("untried", default=False)


@contextmanager
def untried() -> Iterator[None]:
    """Functions that become agents in this block are not called until their `try_out`, as they might hang."""
    token = _untried.set(True)
    try:
        yield
    finally:
        _untried.reset(token)


class FunctionAgent(Agent):
    def __init__(self, game: Game[Any], seed: int, function: Callable[[Floats, Bools], Any]) -> None:
        super().__init__(game, seed)
        self._function, self._seed = function, seed
        self.batched: bool | None = None
        if not _untried.get():
            self.try_out()

    def try_out(self) -> None:
        with seeded_globals(self._seed):
            self.batched = self._takes_batches()

    def _takes_batches(self) -> bool | None:
        """Whether the function answers a batch of opening positions with as many actions. None if it always fails."""
        trial = Matches(self.game, as_seeds(0, _TRIAL_MATCHES))
        for observation, mask in zip(trial.observe(), trial.mask, strict=True):
            with Caught():
                if as_array(self._function(np.tile(observation, (3, 1)), np.tile(mask, (3, 1)))).size == 3:
                    return True
            with Caught():
                if as_array(self._function(observation.copy(), mask.copy())).size == 1:
                    return False
        return None

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self.batched:
            return self._ask(observations, masks, len(masks))
        return np.concatenate([self._ask_one(*pair) for pair in zip(observations, masks, strict=True)])

    def _ask(self, observations: Floats, masks: Bools, count: int) -> Ints:
        return as_actions(self._function(observations, masks), self.game, count).copy()

    def _ask_one(self, observation: Floats, mask: Bools) -> Ints:
        if self.batched is not None:
            return self._ask(observation, mask, 1)
        with Caught() as as_batch:
            return self._ask(observation[None].copy(), mask[None].copy(), 1)
        with Caught() as alone:
            return self._ask(observation, mask, 1)
        if alone.fault and str(as_batch) == str(alone):
            raise alone.fault
        raise InputError(f"with a batch, {as_batch}; with one match, {alone}") from alone.fault
