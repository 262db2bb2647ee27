"""Compiled Hockey behind the Game interface."""

from ...core.compiled.game import CompiledGame
from ...core.compiled.state import RecordState
from ..game import Hockey
from . import kernels
from .state import LOG, HockeyRecords


class CompiledHockey(CompiledGame, Hockey):
    """Hockey on the numba back end. The kernels' only setting is the number of periods."""

    state_class = HockeyRecords
    log_format = LOG
    least_share = 2048

    def __init__(self, game: Hockey) -> None:
        super().__init__(game, kernels, game.periods)

    def begin(self, state: RecordState) -> None:
        """Start matches that are blank but for their seeds, in place."""
        kernels.begin(state.records, state.scripts)

    def most_events(self, state: RecordState) -> int:
        """Return the most events that one action can cause."""
        return 3  # a shot, its goal and the end of the period
