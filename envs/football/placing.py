"""Where pieces go when they must make way: ruling F16."""

import numpy as np

from ..core.arrays import Ints
from .actions import KEEPER, SLOTS
from .pitch import Pitch
from .state import NOBODY, OTHER, OWN, FootballState, holders, put_ball, slot_at


def nearest_empty(
    pitch: Pitch, state: FootballState, games: Ints, sides: Ints | int, points: Ints, outside_box: bool = False
) -> Ints:
    """[K] the empty point nearest to each of `points`, for a piece of the given side.

    A tie goes to the point nearest that side's own goal line, then furthest to its left: the lowest number in its view.
    """
    order = np.where(np.reshape(sides, (-1, 1)) == OWN, np.arange(pitch.off + 1), pitch.turned)
    remoteness = pitch.distance.take(points, axis=0).astype(np.intp) * pitch.off + order
    never = np.iinfo(np.intp).max
    remoteness[np.arange(len(games))[:, None], state.pieces.take(games, axis=0).reshape(-1, 2 * SLOTS)] = never
    if outside_box:
        remoteness[:, pitch.in_box] = never
    nearest: Ints = remoteness[:, :-1].argmin(axis=1)
    return nearest


def put_taker(pitch: Pitch, state: FootballState, games: Ints, slots: Ints, points: Ints) -> None:
    """Put an own piece and the ball on a point. Whoever stood there goes to the nearest empty one, own side first."""
    state.pieces[games, OWN, slots] = pitch.off
    there = slot_at(state.pieces.take(games, axis=0), points[:, None])
    state.pieces[games, OWN, slots] = points
    for side in OWN, OTHER:
        if len(rows := (there[:, side] != NOBODY).nonzero()[0]):
            crowded = games[rows]
            state.pieces[crowded, side, there[rows, side]] = nearest_empty(pitch, state, crowded, side, points[rows])
    put_ball(state, games, points)


def clear_box(pitch: Pitch, state: FootballState, games: Ints) -> None:
    """Before a penalty all but the taker and the defending keeper leave the box, the kicking side first, by slot."""
    takers = holders(state, games)
    inside = pitch.in_box.take(state.pieces.take(games, axis=0))
    inside[np.arange(len(games)), OWN, takers] = inside[:, OTHER, KEEPER] = False
    while len(rows := np.flatnonzero(inside.any(axis=(1, 2)))):
        sides, slots = np.divmod(inside[rows].reshape(-1, 2 * SLOTS).argmax(axis=1), SLOTS)
        piece = games[rows], sides, slots
        state.pieces[piece] = nearest_empty(pitch, state, games[rows], sides, state.pieces[piece], outside_box=True)
        inside[rows, sides, slots] = False

    state.pieces[games[state.pieces[games, OTHER, KEEPER] != pitch.off], OTHER, KEEPER] = pitch.goal
    state.pieces[games, OWN, takers] = pitch.spot
    put_ball(state, games, np.full(len(games), pitch.spot))
