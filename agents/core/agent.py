"""The base classes of all agents, and the simplest agent."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import Stream, as_seeds, random_bits, stream
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.seat import Capabilities, Memory
from .picking import pick


class Agent(ABC):
    """The base class of agents, which see observations and masks and nothing else.

    A subclass writes `choose`, and takes all its randomness from the `keys` that it is given there. In environments
    and the arena those keys come from the match's seed, so that a match is the same in any batch. When you call `act`
    yourself, they come from `seed`.
    """

    capabilities = Capabilities()
    preference_kind: Literal["choice", "probability", "value"] = "choice"  # What `preferences` returns.
    rollout_stand_in: str | None = None  # The built-in agent that plays its rollouts, if it is too slow for them.

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        self.game = game
        self._key = stream(as_seeds(seed), Stream.AGENT)
        self._decisions = 0

    def act(self, observations: Any, masks: Any) -> Ints:
        """Return actions [N] for observations [N, F] and masks [N, A], in which 1 marks a legal action.

        A finished match, whose mask allows nothing, gets action 0. Arguments that do not fit are an InputError.
        """
        observations, masks = self._checked(observations, masks)
        keys = self._next_keys(len(masks))
        chosen, live = np.zeros(len(masks), np.intp), np.flatnonzero(masks.any(axis=1))
        if len(live):
            rows = live if len(live) < len(masks) else slice(None)
            chosen[rows] = self.choose(observations[rows], masks[rows], keys[rows])
        return chosen

    def _next_keys(self, count: int) -> Keys:
        self._decisions += count
        return random_bits(self._key, np.arange(self._decisions - count, self._decisions))

    def _checked(self, observations: Any, masks: Any) -> tuple[Floats, Bools]:
        observations, masks = self.game.as_batch(observations, masks)
        if self.capabilities.observations == "flat":
            self.game.check_observations(observations, masks)
        return observations, masks

    @abstractmethod
    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return actions [N] for N ≥ 1 unfinished matches. Unlike `act`, this trusts its arguments.

        `keys` [N] hold 64 fresh random bits for each decision. The method must not change its arguments.
        """

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Do as `choose` does, with each match's memory. Only an agent that declares `remembers` overrides this."""
        return self.choose(observations, masks, keys)

    def play_turns(self, matches: Matches, rows: Ints) -> bool:
        """Return False, so that it is asked for one action at a time. `Player.play_turns` describes the other way."""
        return False

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """Return [N, A] numbers that are highest for the action that the agent prefers, and NaN where it has no view.

        `preference_kind` says what they are: 1 for its "choice" and 0 for the other legal actions, each action's
        "probability", or its "value", which is the expected score from 0 to 1.
        """
        chosen = self.choose(observations, masks, keys)
        return np.where(masks, np.arange(masks.shape[1]) == chosen[:, None], np.nan)


class NativeAgent(Agent):
    """An agent whose code is bordsport's own, so that it needs none of the guards that other people's code gets."""

    capabilities = Capabilities(native=True, observations="flat")
    revision: ClassVar[int] = 1  # Raise this whenever the play changes, so that a resume mixes no old games with new.
    setting: ClassVar[str | None] = None  # The constructor's keyword that the name "NAME:VALUE" sets, if it has one.

    def weights(self) -> dict[str, Array]:
        """Return all that the agent has learnt, by name. Results record a digest of it."""
        return {}

    def files(self) -> dict[str, str | None]:
        """Return the digests of any of the user's files that the agent was made from, such as a network's class."""
        return {}


class RandomAgent(NativeAgent):
    """Plays any legal action, each as likely as the next."""

    capabilities = Capabilities(native=True, observations="unread")

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal action [N] that each key picks from its mask."""
        if self.game.backend == "numba":
            from . import compiled_picking

            return compiled_picking.pick(masks, keys, self.game.threads)
        return pick(masks, keys)
