"""Football's features: the inputs that a network reads for a position, and for each of its legal actions.

They fit any board, and compiled code makes them one match at a time. `sight.py` reads an observation, `survey.py` works
out what many features share, and `state.py` and `action.py` write the features that `layouts.py` lists.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...core.arrays import Array, Floats, Ints
from ...core.columns import clear, record_type, rescale
from ...core.compiler import kernel, local
from ...core.features import FeatureMaker
from ...core.threads import share_rows
from .action import write_action
from .layouts import ACTION, STATE
from .sight import OBSERVATION, SIGHT, look, refusal
from .state import write_board, write_prospects, write_teams, write_turn_and_clock
from .survey import SURVEY, take_survey
from .tables import feature_tables

if TYPE_CHECKING:
    from ..game import Football

_STATE_RECORD, _ACTION_RECORD = record_type(STATE), record_type(ACTION)
_STATE_SCALING, _ACTION_SCALING = STATE.scaling, ACTION.scaling
_LEAST_SHARE = 64  # A thread is given at least so many positions.


class FootballFeatures(FeatureMaker):
    """Makes the features of flat Football observations, for the board of the given game."""

    state_layout, action_layout = STATE, ACTION

    def __init__(self, game: "Football") -> None:
        super().__init__(game)
        self._pitch = feature_tables(game.rules, game.pitch)

    def _make(self, observations: Floats, rows: Ints, actions: Ints) -> tuple[Floats, Floats]:
        """Return the features of `observations` [N, F], and those of `actions` [K] in the sorted `rows` [K].

        Raises `InputError` for an observation that is out of bounds or from another board.
        """
        state = np.empty((len(observations), STATE.size), np.float32)
        per_action = np.empty((len(actions), ACTION.size), np.float32)
        records = np.frombuffer(state, _STATE_RECORD), np.frombuffer(per_action, _ACTION_RECORD)
        seen = np.frombuffer(observations, OBSERVATION)

        def write(piece: range) -> None:
            if (reached := _write(self._pitch, piece.start, piece.stop, rows, actions, seen, *records)) < piece.stop:
                raise refusal(self._pitch, observations, reached)

        share_rows(self._threads, _LEAST_SHARE, write, range(len(observations)))
        return state, per_action


@kernel
def _write(
    pitches: Array,
    start: int,
    end: int,
    rows: Ints,
    actions: Ints,
    observations: Array,
    state: Array,
    per_action: Array,
) -> int:
    """Fill the records `state` [N] and `per_action` [K] with features, for the positions from `start` up to `end`.

    `observations` [N] are records too, and `pitches` holds the one record of `feature_tables`. Returns the first row
    that `look` refuses, or `end` if there is none.
    """
    pitch, sight, survey = pitches[0], local(SIGHT), local(SURVEY)
    stop = np.searchsorted(rows, start)
    for row in range(start, end):
        seen, out = observations[row], state[row]
        if not look(pitch, seen, sight):
            return row
        take_survey(pitch, seen, sight, survey)

        clear(out)
        write_board(pitch, sight, out)
        write_teams(pitch, seen, sight, survey, out)
        write_prospects(pitch, seen, sight, survey, out)
        write_turn_and_clock(seen, out)
        rescale(out, _STATE_SCALING)

        first = stop  # This row's actions are those from `first` up to `stop`.
        while stop < len(rows) and rows[stop] == row:
            clear(per_action[stop])
            write_action(pitch, seen, sight, survey, actions[stop], per_action[stop])
            stop += 1
        # This is a second loop because a CPU is slow to read as a whole what it has just written in parts.
        for index in range(first, stop):
            rescale(per_action[index], _ACTION_SCALING)
    return end
