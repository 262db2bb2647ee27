"""Where pieces go when they must make way for a free kick, a corner or a penalty (ruling F16)."""

import numpy as np

from ..core.arrays import Ints
from .actions import KEEPER, SLOTS
from .pitch import Pitch
from .state import NOBODY, OTHER, OWN, FootballState, holders, put_ball, slot_at


def nearest_empty(
    pitch: Pitch, state: FootballState, rows: Ints, sides: Ints | int, points: Ints, outside_box: bool = False
) -> Ints:
    """Return the empty point [K] nearest to each of `points` [K], for a piece of the given side.

    A tie goes to the point nearest that side's own goal line, and then furthest to its left, which is the lowest number
    in its view. With `outside_box`, points in the penalty box that the mover attacks do not count.
    """
    # `remoteness` [K, P + 1] sorts the points by distance first, and then by their number in the side's view.
    order = np.where(np.reshape(sides, (-1, 1)) == OWN, np.arange(pitch.off + 1), pitch.turned)
    remoteness = pitch.distance.take(points, axis=0).astype(np.intp) * pitch.off + order
    never = np.iinfo(np.intp).max
    remoteness[np.arange(len(rows))[:, None], state.pieces.take(rows, axis=0).reshape(-1, 2 * SLOTS)] = never
    if outside_box:
        remoteness[:, pitch.in_box] = never
    nearest: Ints = remoteness[:, :-1].argmin(axis=1)
    return nearest


def put_taker(pitch: Pitch, state: FootballState, rows: Ints, slots: Ints, points: Ints) -> None:
    """Put the own `slots` [K] and the ball on `points` [K].

    A piece that stood there goes to the nearest empty point, and the own side's piece goes first.
    """
    state.pieces[rows, OWN, slots] = pitch.off
    occupants = slot_at(state.pieces.take(rows, axis=0), points[:, None])
    state.pieces[rows, OWN, slots] = points
    for side in OWN, OTHER:
        if len(subset := (occupants[:, side] != NOBODY).nonzero()[0]):
            crowded, displaced = rows[subset], occupants[subset, side]
            state.pieces[crowded, side, displaced] = nearest_empty(pitch, state, crowded, side, points[subset])
    put_ball(state, rows, points)


def clear_box(pitch: Pitch, state: FootballState, rows: Ints) -> None:
    """Set up a penalty: the taker and the ball go to the spot, and the defending keeper to his goal.

    All other pieces leave the box one at a time, the kicking side first, in the order of their slots.
    """
    takers = holders(state, rows)
    inside = pitch.in_box.take(state.pieces.take(rows, axis=0))
    inside[np.arange(len(rows)), OWN, takers] = inside[:, OTHER, KEEPER] = False
    while len(subset := np.flatnonzero(inside.any(axis=(1, 2)))):  # each round moves one piece in each such match
        sides, slots = np.divmod(inside[subset].reshape(-1, 2 * SLOTS).argmax(axis=1), SLOTS)
        piece = rows[subset], sides, slots
        state.pieces[piece] = nearest_empty(pitch, state, rows[subset], sides, state.pieces[piece], outside_box=True)
        inside[subset, sides, slots] = False

    state.pieces[rows[state.pieces[rows, OTHER, KEEPER] != pitch.off], OTHER, KEEPER] = pitch.goal
    state.pieces[rows, OWN, takers] = pitch.spot
    put_ball(state, rows, np.full(len(rows), pitch.spot))
