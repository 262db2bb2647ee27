"""What the solver and the champion share: an estimate of each play's worth, and an exact search near the end."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.checks import whole_number
from ....envs.core.game import Game
from ...core.agent import NativeAgent
from .endgame import MAX_DECK, solve_endgames
from .outlook import period_payoffs
from .table import Table, whole

_ROUNDING = 1e-6  # plays this close in worth are equal, whatever the order in which the sums were done


class Planner(NativeAgent):
    """Searches to the end of the match from a deck of `exact_deck` cards (at most 8; each triples the work)."""

    preference_kind = "value"
    _EARLIER_PERIODS_DECK: ClassVar[int]  # from which it searches to the end of any other period

    def __init__(self, game: Game[Any], seed: int = 0, exact_deck: int = 6) -> None:
        super().__init__(game, seed)
        self.exact_deck = whole_number("exact_deck", exact_deck, 0, MAX_DECK)

    @abstractmethod
    def estimate(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """For each play [N, A], NaN where illegal: its worth, and the margin of goals in the rest of the period."""

    def exact(self, observations: Floats) -> Bools:
        """[N]: where `preferences` gives the true expected score under the best play of both sides."""
        solved: Bools = whole(observations, "deck_size") <= self.exact_deck
        solved &= whole(observations, "periods_left") == 0
        return solved

    def preferences(self, observations: Floats, masks: Bools, keys: Keys | None = None) -> Array:
        return self.assess(observations, masks)[0]

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """The play that is worth most. Among equals, as when the match is decided, it plays for goals."""
        chosen: Ints = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            worth, margins = self.assess(observations[rows], masks[rows])
            chosen[rows] = _near_best(np.where(_near_best(worth, _ROUNDING), margins, np.nan), 10 * _ROUNDING).argmax(1)
        return chosen

    def assess(self, observations: Floats, masks: Bools) -> tuple[Array, Array]:
        """Like `estimate`, but with the search's worth near the end of a period."""
        worth, margins = self.estimate(observations, masks)
        ending = self.exact(observations) | (whole(observations, "deck_size") <= self._EARLIER_PERIODS_DECK)
        if len(rows := np.flatnonzero(ending & masks.any(axis=1))):
            payoffs = period_payoffs(observations[rows])
            worth[rows] = np.where(masks[rows], payoffs[:, 1:2], np.nan)
            undecided = payoffs[:, 0] < payoffs[:, 2]
            rows, seen = rows[undecided], observations[rows[undecided]]
            solved = solve_endgames(Table.seen_in(seen), whole(seen, "drawn"), payoffs[undecided])
            worth[rows] = np.where(masks[rows], solved, np.nan)
        return worth, margins


def _near_best(values: Array, tolerance: float) -> Bools:
    near: Bools = values >= np.fmax.reduce(values, axis=1, keepdims=True) - tolerance
    return near
