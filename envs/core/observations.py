"""The one check of the observations and masks that users pass in. Each game adds its own particulars to it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Bools, Floats, Ints
from .checks import InputError
from .layout import Layout

SAME_RULES = "give the same rules here as to the env, the board included"
_UNCHANGED = 'pass what an env with observation="flat", the default, gave, without scaling or padding'


class Misfit(InputError):
    """The match or observation in one `row` of a batch does not fit the rules. The message is the cause."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def require(holds: Bools | np.bool_, cause: str | Callable[[int], str], rows: Ints | None = None) -> None:
    """Raise a Misfit for the first row of `holds` [K, ...] that is not true throughout.

    `cause` is the message, or a function that makes it from the row's index in `holds`. If `holds` covers only part of
    a batch, `rows` [K] gives its row numbers in the whole.
    """
    if np.count_nonzero(holds) < holds.size:  # on a small array this is several times as quick as `all`
        index = int(np.argwhere(~holds)[0, 0])
        raise Misfit(cause if isinstance(cause, str) else cause(index), index if rows is None else int(rows[index]))


class ObservationCheck:
    """Tests a batch of flat observations against one game. `Game.check_observations` calls it.

    A game's subclass may narrow `low` and `high`, the bounds [F] of each number, and writes `waiting`, `may_be_over`
    and `check_particulars`. Those get the observations as int16. Agents run them at every decision, so they must be
    quick.
    """

    def __init__(self, name: str, layout: Layout) -> None:
        self.name, self.layout = name, layout
        self.low, self.high = layout.low.copy(), layout.high.copy()

    def waiting(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation in `seen` [N, F] is that of the player who is not to move."""
        return np.zeros(len(seen), bool)

    def may_be_over(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation in `seen` [N, F] could be that of a finished match."""
        return np.zeros(len(seen), bool)

    def check_particulars(self, seen: Ints, masks: Bools | None) -> None:
        """Raise a Misfit if the fields of `seen` [N, F], which are within bounds, contradict each other or `masks`."""

    def __call__(self, observations: Floats, masks: Bools | None, as_mover: bool) -> None:
        """Raise an InputError for a row that does not fit. `Game.check_observations` explains the arguments."""
        try:
            self._check(observations, masks, as_mover)
        except Misfit as misfit:
            if masks is None or as_mover or masks[misfit.row].any():
                raise self.refusal(misfit) from None
            live = np.flatnonzero(masks.any(axis=1))  # that row needs no answer, so try again without its like
            try:
                self._check(observations[live], masks[live], as_mover)
            except Misfit as again:
                raise self.refusal(again, live) from None

    def refusal(self, misfit: Misfit, rows: Ints | None = None) -> InputError:
        """Return the error that the user sees. `rows` are the checked rows' numbers in the user's batch."""
        row = misfit.row if rows is None else rows[misfit.row]
        return InputError(f"observation {row} is no flat {self.name} observation that fits here: {misfit}")

    def out_of_bounds(self, observation: Floats) -> str:
        """Say in words which field of one observation [F] is outside `low` and `high`."""
        column = int(np.argmin((observation >= self.low) & (observation <= self.high)))
        name = next(name for name, part in self.layout.slices.items() if column < part.stop)
        return (
            f"its {name} has {observation[column]:g}, where {self.low[column]:g} to {self.high[column]:g} is possible; "
            f"{_UNCHANGED}"
        )

    def _check(self, observations: Floats, masks: Bools | None, as_mover: bool) -> None:
        within = observations >= self.low
        within &= observations <= self.high  # NaN is within no bounds
        require(within, lambda row: self.out_of_bounds(observations[row]))
        seen = observations.astype(np.int16)
        require(seen == observations, f"it has numbers that are not whole; {_UNCHANGED}")
        if (masks is not None or as_mover) and np.count_nonzero(waiting := self.waiting(seen)):
            self._check_waiting(seen, masks, waiting, as_mover)
        self.check_particulars(seen, masks)

    def _check_waiting(self, seen: Ints, masks: Bools | None, waiting: Bools, as_mover: bool) -> None:
        """Refuse the `waiting` rows that would be read as the mover's. In a finished match nobody moves."""
        read_as_mover: Any = as_mover and ~self.may_be_over(seen)
        if masks is not None:  # Gymnasium's adapters give a finished match the mask that allows action 0 alone
            read_as_mover = (read_as_mover & ~masks[:, 0]) | masks[:, 1:].any(axis=1)
        require(~(waiting & read_as_mover), "it is the waiting player's; pass the observation of the player to move")
