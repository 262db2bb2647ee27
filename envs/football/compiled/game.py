"""Compiled Football behind the Game interface."""

from ...core.compiled.game import CompiledGame, one_match
from ...core.compiled.state import RecordState
from ..game import Football
from ..state import FootballState
from . import kernels
from .events import LOG
from .pitch import pitch_record
from .state import FootballRecords


class CompiledFootball(CompiledGame, Football):
    state_class = FootballRecords
    log_format = LOG

    def __init__(self, game: Football) -> None:
        super().__init__(game, kernels, pitch_record(game.rules, game.pitch))
        self._kick_off_records = FootballRecords.of(game._kick_offs).records

    def begin(self, state: RecordState) -> None:
        kernels.begin(self._kick_off_records, state.records, state.scripts)

    def most_events(self, state: RecordState) -> int:
        return 16 + state.scripts.shape[1] // 2  # a duel goes on for as long as its dice tie

    def cost(self, state: FootballState, row: int, action: int) -> int:
        return super().cost(one_match(state, row), 0, action)

    def path(self, state: FootballState, row: int, action: int) -> tuple[str, str]:
        return super().path(one_match(state, row), 0, action)
