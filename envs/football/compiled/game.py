"""Compiled Football behind the `Game` interface."""

from ...core.compiled.game import CompiledGame, one_match
from ...core.compiled.state import RecordState
from ..game import Football
from ..state import FootballState
from . import kernels
from .events import LOG
from .pitch import pitch_record
from .state import FootballRecords


class CompiledFootball(CompiledGame, Football):
    """The given numpy game, with its rules run as machine code. `Football.on("numba")` makes one."""

    state_class = FootballRecords
    log_format = LOG
    least_share = 1024

    def __init__(self, game: Football) -> None:
        super().__init__(game, kernels, pitch_record(game.rules, game.pitch))
        self._kick_off_records = FootballRecords.of(game._kick_offs).records

    def begin(self, state: RecordState) -> None:
        """Roll for the kick-off in each match, line its pieces up, and draw any random squads."""
        kernels.begin(self._kick_off_records, state.records, state.scripts)
        if self.random_squads:
            kernels.draw_skills(self._column_tables, state.records)

    def most_events(self, state: RecordState) -> int:
        """Return the room in the log for one step of one match. Scripted dice can make a duel tie many times."""
        return 16 + state.scripts.shape[1] // 2

    def cost(self, state: FootballState, row: int, action: int) -> int:
        """Return the points that a legal action spends, as the numpy game works them out."""
        return super().cost(one_match(state, row), 0, action)

    def path(self, state: FootballState, row: int, action: int) -> tuple[str, str]:
        """Return the names of the points that a legal action joins, as the numpy game works them out."""
        return super().path(one_match(state, row), 0, action)
