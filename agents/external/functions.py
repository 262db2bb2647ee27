"""Plain functions as agents: one that plays any match, and one that is made anew for each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.guards import Caught, seeded_globals
from ...envs.core.matches import Matches, as_actions, as_array
from ...envs.core.seat import Capabilities, Memory
from ..core.agent import Agent

NEEDS_A_MATCH = "this agent has a memory, so it needs a whole match: ask its for_new_match() for each"
_TRIAL_MATCHES, _TRIAL_BATCH = 4, 3


class FunctionAgent(Agent):
    """A function of observations and masks, which takes either a batch or one of each."""

    capabilities = Capabilities(batched=False)

    def __init__(self, game: Game[Any], seed: int, function: Callable[[Floats, Bools], Any]) -> None:
        super().__init__(game, seed)
        self._function, self._seed = function, seed
        self._takes_batches: bool | None = None  # None until a trial has shown which form it takes.

    def try_out(self) -> None:
        """Call the function on a few opening positions, to find out whether it takes batches."""
        trial = Matches(self.game, as_seeds(0, _TRIAL_MATCHES))
        with seeded_globals(self._seed):
            forms = map(self._form_taken, trial.observe(), trial.mask)
            self._takes_batches = next((form for form in forms if form is not None), None)
        self.capabilities = replace(self.capabilities, batched=bool(self._takes_batches))

    def _form_taken(self, observation: Floats, mask: Bools) -> bool | None:
        """Return True if it answers this position in a batch, False if it does so alone, and None if it fails."""
        with Caught():
            batch = np.tile(observation, (_TRIAL_BATCH, 1)), np.tile(mask, (_TRIAL_BATCH, 1))
            if as_array(self._function(*batch)).size == _TRIAL_BATCH:
                return True
        with Caught():
            if as_array(self._function(observation.copy(), mask.copy())).size == 1:
                return False
        return None

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the function's actions [N], from one call if it takes batches and else from one for each match."""
        if self._takes_batches:
            return self._call(observations, masks, len(masks))
        return np.concatenate(list(map(self._call_for_one, observations, masks)))

    def _call(self, observations: Floats, masks: Bools, count: int) -> Ints:
        return as_actions(self._function(observations, masks), self.game, count).copy()

    def _call_for_one(self, observation: Floats, mask: Bools) -> Ints:
        """Return one match's action [1]. If the trial showed nothing, try both forms, and name both failures."""
        if self._takes_batches is not None:
            return self._call(observation, mask, 1)
        with Caught() as in_a_batch:
            return self._call(observation[None].copy(), mask[None].copy(), 1)
        with Caught() as alone:
            return self._call(observation, mask, 1)
        if alone.fault and str(in_a_batch) == str(alone):
            raise alone.fault
        raise InputError(f"with a batch, {in_a_batch}; with one match, {alone}") from alone.fault


class FunctionPerMatch(Agent):
    """An agent with a memory.

    `make` gives each match a function of one observation and mask, or an object with `act`.
    """

    capabilities = Capabilities(batched=False, remembers=True)

    def __init__(self, game: Game[Any], seed: int, make: Callable[[], Any]) -> None:
        super().__init__(game, seed)
        self._make = make

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Raise an InputError, since this agent cannot play without its memories."""
        raise InputError(NEEDS_A_MATCH)

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return actions [N], each from its match's own function, which is made at the match's first decision."""
        actions = []
        for memory, observation, mask in zip(memories, observations, masks, strict=True):
            if not memory:
                player = self._make()
                if not callable(function := getattr(player, "act", player)):
                    raise InputError(f"for_new_match must give a function or an object with act, not {player!r}")
                memory["act"] = function
            actions.append(as_actions(memory["act"](observation, mask), self.game, 1))
        return np.concatenate(actions)
