"""What all agents have in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import Stream, as_seeds, random_bits, stream
from ...envs.core.game import Game
from .picking import pick


class Agent(ABC):
    """A player that sees observations and masks, and nothing else.

    Subclasses write `choose`, and take all their chance from its keys. Inside environments and the arena the keys
    belong to the match, so that a match is the same in any batch.
    """

    preference_kind: Literal["choice", "probability", "value"] = "choice"  # what `preferences` gives

    def __init__(self, game: Game[Any], seed: int = 0) -> None:
        self.game = game
        self._key = stream(as_seeds(seed), Stream.AGENT)
        self._decisions = 0

    def act(self, observations: Any, masks: Any) -> Ints:
        """Observations [N, F] and masks [N, A], with 1 for a legal action -> actions [N]."""
        observations, masks = self._checked(observations, masks)
        keys = random_bits(self._key, self._decisions + np.arange(len(masks)))
        self._decisions += len(masks)
        chosen, live = np.zeros(len(masks), np.intp), np.flatnonzero(masks.any(axis=1))
        if len(live):
            rows = live if len(live) < len(masks) else slice(None)
            chosen[rows] = self.choose(observations[rows], masks[rows], keys[rows])
        return chosen

    def _checked(self, observations: Any, masks: Any) -> tuple[Floats, Bools]:
        observations, masks = self.game.as_batch(observations, masks)
        if self._needs_flat():
            self.game.check_observations(observations, masks)
        return observations, masks

    def _needs_flat(self) -> bool:
        """What a user's own code does with other numbers is up to it."""
        return type(self).__module__.startswith("bordsport.") and not getattr(self, "blind", False)

    @abstractmethod
    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Like `act`, unchecked, for N ≥ 1 live matches, with fresh random bits [N]. It changes no argument."""

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """[N, A]: the agent's view of the actions, NaN where it has none. The highest is the one it prefers.

        By `preference_kind`: 1 for its choice and else 0; its probabilities; or the score (0 to 1) it expects.
        """
        chosen = self.choose(observations, masks, keys)
        return np.where(masks, np.arange(masks.shape[1]) == chosen[:, None], np.nan)


class NativeAgent(Agent):
    """An agent whose code is bordsport's own, so that it needs none of the guards that other people's code gets."""

    revision: ClassVar[int] = 1  # Raise this whenever the play changes, so that a resume mixes no old games with new.
    setting: ClassVar[str | None] = None  # The constructor's keyword that the name "NAME:VALUE" sets, if it has one.

    def weights(self) -> dict[str, Array]:
        """Return all that the agent has learnt, by name. Results record a digest of it."""
        return {}


class RandomAgent(NativeAgent):
    """Any legal action, each as likely as the next."""

    blind = True  # it reads no observations, so an env need not make them

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self.game.backend == "numba":
            from . import compiled_picking

            return compiled_picking.pick(masks, keys)
        return pick(masks, keys)
