"""The base class of the agents that can say what each action is worth, and which turns are best.

An agent declares that ability by subclassing `Judge`. Reviews, advice, `action_worths` and the page's hints all take
their values from here, so they agree with `action_values`.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.checks import InputError, whole_number
from .agent import NativeAgent

MAX_TURNS = 10**6
_ABOVE_ZERO = 1e-12  # The choice has at least this value, so that the other actions can lie below it.


@dataclass(frozen=True)
class ValuedTurn:
    """A player's actions up to the next card, the next roll or the other player's decision, with their value."""

    actions: list[int]  # the turn's actions, in order
    value: float  # the score that the player can expect after them


class Judge(NativeAgent):
    """An agent that values actions. A value is the score, from 0 to 1, that the mover can expect against an equal.

    A subclass writes `choose` and `search_values`, and also `search_turns` if a turn can have several actions.
    """

    preference_kind = "value"

    def action_values(self, observations: Any, masks: Any) -> Array:
        """Return each action's value [N, A], for observations [N, F] and masks [N, A]. An illegal action has NaN.

        The highest value in a row is that of the action which `act` plays. Arguments that do not fit are an InputError.
        """
        observations, masks = self._checked(observations, masks)
        values = np.full(masks.shape, np.nan)
        if len(live := np.flatnonzero(masks.any(axis=1))):
            values[live] = self.values_of(observations[live], masks[live], masks[live])
        return values

    def best_turns(self, observation: Any, mask: Any, count: int) -> list[ValuedTurn]:
        """Return the `count` best ways to play the rest of the turn, for one observation [F] and its mask [A].

        The best comes first, and begins with the action that `act` plays. The list is shorter if the agent finds fewer
        distinct turns, and is empty for a finished match. Arguments that do not fit are an InputError.
        """
        count = whole_number("count", count, 1, MAX_TURNS)
        try:
            observations, masks = self.game.as_batch([observation], [mask])
        except InputError:
            shapes = f"one observation [{self.game.layout.size}] and one mask [{self.game.action_count}]"
            raise InputError(f"best_turns takes {shapes} of numbers, and no batch") from None
        self.game.check_observations(observations, masks)
        return self.search_turns(observations[0], masks[0], count) if masks.any() else []

    def preferences(self, observations: Floats, masks: Bools, keys: Keys | None = None) -> Array:
        """Do as `action_values` does, without checks, for N ≥ 1 live matches."""
        return self.values_of(observations, masks, masks)

    def values_of(self, observations: Floats, masks: Bools, wanted: Bools) -> Array:
        """Do as `preferences` does, but only for the agent's choice and the `wanted` actions [N, A]. That is quicker.

        The other actions are held just below the choice. A search of their own may find a line that the agent's
        search missed, and the agent may break a tie by more than the value.
        """
        choices, values = self.search_values(observations, masks, wanted)
        chosen = np.arange(masks.shape[1]) == choices[:, None]
        best = values[chosen].clip(_ABOVE_ZERO, 1)[:, None]
        others = np.where(wanted, values.clip(0, np.nextafter(best, 0)), np.nan)
        return np.where(chosen, best, others)

    @abstractmethod
    def search_values(self, observations: Floats, masks: Bools, wanted: Bools) -> tuple[Ints, Array]:
        """Return the actions [N] that `choose` gives, and values [N, A] for at least those and the `wanted` ones.

        An illegal action has NaN. An estimate may lie a little outside 0 to 1.
        """

    def search_turns(self, observation: Floats, mask: Bools, count: int) -> list[ValuedTurn]:
        """Do as `best_turns` does, without checks, for a live match. Here each action is a turn."""
        (values,) = self.preferences(observation[None], mask[None])
        ranked = sorted(np.flatnonzero(~np.isnan(values)).tolist(), key=lambda action: -values[action])
        return [ValuedTurn([action], float(values[action])) for action in ranked[:count]]
