"""One observation, read as pieces on numbered points. The features and the compiled heuristic start from this.

Here `seen` is the flat observation as an `OBSERVATION` record, `sight` is a `SIGHT` record that `look` has filled from
it, and `pitch` is the record from `tables.feature_tables`.
"""

import numpy as np

from ...core.arrays import Array, Floats
from ...core.checks import InputError
from ...core.columns import record_type, within
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from .. import offside, shots
from ..actions import KEEPER, SLOTS
from ..compiled.pitch import POINTS
from ..observation import LAYOUT
from ..shots import MIN_TOTAL
from ..squad import Skill
from ..state import NOBODY, OTHER, OWN

OBSERVATION = record_type(LAYOUT)
_LOW, _HIGH = LAYOUT.low, LAYOUT.high
SHOT, TACKLE, HEADER, CROSS, FREE_KICK, PENALTY, SAVE, _ = map(int, Skill)

# An axis of 2 is by side, OWN then OTHER.
SIGHT = np.dtype(
    [
        ("ball", np.uint8),  # the ball's point
        ("pieces", np.uint8, (2, SLOTS)),  # the point by slot, or `off`
        ("slot_on", np.int8, (2, POINTS)),  # the slot by point, or NOBODY
        ("on_ball", np.int8, 2),  # a slot, or NOBODY
        ("keeper_home", np.uint8, 2),  # whether the keeper stands on his keeper point
    ],
    align=True,
)

_FACES = shots.scoring_faces(np.arange(7), 0)  # scoring faces, by an attempt's total less the keeper's `save`


def refusal(pitches: Array, observations: Floats, row: int) -> InputError:
    """Return the error to raise when `look` has refused this `row` of `observations` [N, F]."""
    pitch, (files, ranks) = pitches[0], LAYOUT.read(observations[row], "board")
    return InputError(
        f"observation {row} is no flat football observation on a board of {pitch['files']} by {pitch['ranks']} points "
        f"(it says {files:g} by {ranks:g}): pass what the env gave, and give the same `board` here as there"
    )


@inlined
def look(pitch: Struct, seen: Struct, sight: Struct) -> bool:
    """Fill `sight` from the observation `seen`, and return whether that is a valid one for this board.

    Compiled code checks no index, so a caller must not go on if the answer is False.
    """
    if not within(seen, _LOW, _HIGH):
        return False
    file, rank = int(seen.ball[0]), int(seen.ball[1])
    fits = (seen.board[0] == pitch.files) & (seen.board[1] == pitch.ranks) & (seen.offside_line < pitch.ranks)
    if not fits or file >= pitch.files or rank >= pitch.ranks:
        return False
    sight.ball = rank * pitch.files + file
    for side in range(2):
        for point in range(POINTS):
            sight.slot_on[side, point] = NOBODY
        for slot in range(SLOTS):
            file, rank = int(seen.pieces[side, slot, 0]), int(seen.pieces[side, slot, 1])
            if file >= pitch.files or rank >= pitch.ranks or (file < 0) != (rank < 0):
                return False
            point = pitch.off if file < 0 else rank * pitch.files + file
            sight.pieces[side, slot] = point
            sight.slot_on[side, point] = slot
        sight.slot_on[side, pitch.off] = NOBODY
        sight.on_ball[side] = seen.on_ball[side]
        sight.keeper_home[side] = sight.pieces[side, KEEPER] == (pitch.own_goal if side == OWN else pitch.goal)
    return True


@inlined
def row_leads_to_ball(pitch: Struct, sight: Struct, origin: int, direction: int) -> bool:
    """Return whether an unbroken row of pieces leads from the point `origin` to the ball, in `direction`.

    Under the house rule `row_tackles`, a jump along such a row lands on the ball.
    """
    point = pitch.neighbour[origin, direction]
    while max(sight.slot_on[OWN, point], sight.slot_on[OTHER, point]) != NOBODY:
        point = pitch.neighbour[point, direction]
        if point == sight.ball:
            return True
    return False


_is_offside = inlined(offside.is_offside)


@inlined
def anyone_offside(pitch: Struct, seen: Struct, sight: Struct) -> bool:
    """Return whether a forward pass would be stopped for offside now."""
    found = False
    for slot in range(SLOTS):
        rank = pitch.rank[sight.pieces[OWN, slot]]
        found |= _is_offside(slot, rank, int(seen.offside_line), sight.on_ball[OWN], int(seen.runner))
    return found


@inlined
def scoring_faces(seen: Struct, sight: Struct, total: int) -> int:
    """Return how many of the six faces of the keeper's die would let in an own attempt with this `total`."""
    if not sight.keeper_home[OTHER]:
        return 6 if total >= MIN_TOTAL else 0
    excess = total - int(seen.ratings[OTHER, KEEPER, SAVE])
    faces: int = _FACES[min(max(excess, 0), 6)]
    return faces
