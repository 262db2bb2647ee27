"""Moving a piece without the ball: steps and jumps, and the tackles and fouls that they can be."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import DIRECTION, KIND, SLOT, SLOTS, STRIKERS, Action
from .clock import count_pieces
from .context import Context, Rules
from .duel import send_off
from .offside import note_runner
from .pitch import Pitch
from .state import NOBODY, OTHER, OWN, FootballState, Phase, holders, slot_at

_JUMPS = KIND == Action.JUMP
_LANDING = DIRECTION + 8 * _JUMPS  # [A] the action's column in `Pitch.landing`
_PLAY = int(Phase.PLAY)
_MARKED = 0b11111111  # a point's mark has the bit of every direction, so that `_around` can keep the one it needs

# A set of directions is a byte, with bit d for direction d. These are the sets by change of rank, and of file.
_UP, _SAME_RANK, _DOWN = (np.array(bits, np.uint8) for bits in (0b10000011, 0b01000100, 0b00111000))
_RIGHT, _SAME_FILE, _LEFT = (np.array(bits, np.uint8) for bits in (0b00001110, 0b00010001, 0b11100000))


def legal_moves(rules: Rules, pitch: Pitch, state: FootballState, rows: Ints) -> tuple[Ints, Ints]:
    """Return the legal steps and the legal jumps in matches that have a point to spend.

    Each is [K, 11] by own slot, and holds a set of directions as one byte. A step needs a line to a free point. A jump
    needs a piece beside the jumper, and a free point straight behind that piece.

    `compiled/moves.py` has the same for one match. Here all K boards lie end to end in one array, `marks`, so that one
    shift of it looks in one direction from every point. An index into that array is called a cell.
    """
    pieces = state.pieces.take(rows, axis=0).swapaxes(0, 1).astype(np.intp, order="C")  # [2, K, 11]
    padding = 2 * pitch.files + 2  # spare cells at both ends, as far as a jump can look
    end = padding + len(rows) * (pitch.off + 1)
    first_cells = np.arange(padding, end, pitch.off + 1)
    cells = pieces + first_cells.repeat(SLOTS).reshape(-1, SLOTS)
    own, own_cells = pieces[OWN], cells[OWN]
    marks = np.zeros(end + padding, np.uint8)
    # A jump may go over a piece of either side.
    marks[cells] = _MARKED
    hurdles = _around(pitch, marks, own_cells, 1)  # the directions with a piece next to the mover

    # No piece may land on a team-mate (F1), nor on an opponent without the ball unless that foul is allowed (F8).
    # So unmark the ball's point, where landing is a tackle, or all opponents, and then mark the own pieces again.
    marks[cells[OTHER] if rules.off_ball_fouls else first_cells + state.ball[rows]] = 0
    marks[own_cells] = _MARKED
    steps = pitch.lines.take(own) & ~_around(pitch, marks, own_cells, 1)
    jumps = pitch.long_lines.take(own) & hurdles & ~_around(pitch, marks, own_cells, 2)

    if rules.row_tackles:  # the house rule: a jump straight at the ball clears an unbroken row of pieces
        # A bearing of -1, for a piece that is not in line with the ball, becomes 255 here and shifts out every bit.
        bearings = pitch.bearing[own, state.ball[rows, None]].view(np.uint8)
        subset, slots = ((hurdles >> bearings) & 1).nonzero()  # in line with the ball, and with a piece next that way
        clear = _clears_row(pitch, state, rows[subset], own[subset, slots])
        subset, slots = subset[clear], slots[clear]
        at_ball = 1 << bearings[subset, slots]  # that jump lands on the ball, unless a team-mate has it (F1)
        may_land = holders(state, rows[subset]) == NOBODY
        jumps[subset, slots] = (jumps[subset, slots] & ~at_ball) | (at_ball * may_land)
    return steps, jumps


def legal_kick_offs(pitch: Pitch, state: FootballState, rows: Ints) -> Ints:
    """Return each own slot's set of legal step directions [K, 11] at a kick-off.

    F7: only a striker's step to the centre is allowed.
    """
    steps: Ints = pitch.line_to[pitch.start[OWN], pitch.centre] * (state.pieces[rows, OWN] != pitch.off)
    steps[:, : STRIKERS[0]] = 0
    return steps


def destinations(rules: Rules, pitch: Pitch, state: FootballState, rows: Ints, origins: Ints, actions: Ints) -> Ints:
    """Return the points [K] on which the steps and jumps `actions` [K] land, from the points `origins` [K]."""
    # This is `pitch.landing[origins, _LANDING[actions]]`, but a flat index is quicker.
    targets: Ints = pitch.landing.take(16 * origins.astype(np.intp) + _LANDING[actions])
    if rules.row_tackles:
        balls = state.ball[rows]
        subset = (_JUMPS[actions] & (pitch.bearing[origins, balls] == DIRECTION[actions])).nonzero()[0]
        if len(subset):
            subset = subset[_clears_row(pitch, state, rows[subset], origins[subset])]
            targets[subset] = balls[subset]
    return targets


def move(context: Context, rows: Ints, actions: Ints) -> None:
    """Play a step or a jump, which costs one point. Either is a tackle if it lands on an opponent's ball (F4)."""
    state, slots = context.state, SLOT[actions]
    pieces, places = state.pieces.reshape(-1), rows * (2 * SLOTS) + slots  # `places` are flat indices of the movers
    origins = pieces[places]
    targets = destinations(context.rules, context.pitch, state, rows, origins, actions)
    pieces[places] = targets
    if context.events is not None:
        for kind, which in ("step", ~_JUMPS[actions]), ("jump", _JUMPS[actions]):
            context.tell(kind, rows[which], slot=slots[which], origin=origins[which], target=targets[which])

    state.points[rows] -= 1
    state.phase[rows] = _PLAY
    state.passed[rows] = 0
    state.may_head[rows] = False
    note_runner(context, rows, slots, origins, targets)

    balls = state.ball[rows]
    subset = ((origins == balls) | (targets == balls)).nonzero()[0]  # the piece leaves the ball or comes to it
    if len(subset):
        at_ball, arrives = rows[subset], targets[subset] == balls[subset]
        state.on_ball[at_ball, OWN] = np.where(arrives, slots[subset], NOBODY)
        state.locked[at_ball] = arrives & (state.on_ball[at_ball, OTHER] != NOBODY)  # F5
    if context.rules.off_ball_fouls:
        foul = (slot_at(state.pieces.take(rows, axis=0)[:, OTHER], targets) != NOBODY) & (targets != balls)
        if foul.any():
            _foul_off_the_ball(context, rows[foul], slots[foul], targets[foul])


def _foul_off_the_ball(context: Context, rows: Ints, slots: Ints, points: Ints) -> None:
    """Send off the own `slots` [K], which moved onto an opponent without the ball. The turn goes on (F8)."""
    context.tell("foul", rows, slot=slots, point=points, off_ball=np.ones(len(rows), bool))
    context.state.runner[rows] = NOBODY
    send_off(context, rows, OWN, slots)
    count_pieces(context, rows)


def _clears_row(pitch: Pitch, state: FootballState, rows: Ints, origins: Ints) -> Bools:
    """Return whether an unbroken row of pieces leads from each of `origins` [K] to the ball.

    Each origin must be in a straight line with the ball. Only the house rule `row_tackles` asks this.
    """
    balls = state.ball[rows]
    length = pitch.distance[origins, balls] - 1  # the number of points between the two
    ray = pitch.ray[origins, pitch.bearing[origins, balls]]  # [K, L] the points towards the ball and past it
    occupied = np.zeros((len(rows), pitch.off + 1), bool)
    each = np.arange(len(rows))[:, None]
    occupied[each, state.pieces.take(rows, axis=0).reshape(-1, 2 * SLOTS)] = True
    at_or_past_ball = np.arange(ray.shape[1]) >= length[:, None]
    clears: Bools = (occupied[each, ray] | at_or_past_ball).all(axis=1) & (length > 0)
    return clears


def _around(pitch: Pitch, marks: Ints, cells: Ints, reach: int) -> Ints:
    """Return for each of `cells` the set of directions in which the cell `reach` points away is marked.

    A look past a board's edge sees some other cell, so the caller must keep only the directions that have a line.
    """
    up = reach * pitch.files
    # First the ranks above, alongside and below, then the files: a bit survives only where both agree on its direction.
    columns = marks[2 * up :] & _UP
    columns |= marks[up:-up] & _SAME_RANK
    columns |= marks[: -2 * up] & _DOWN
    around = np.empty_like(marks)
    inner = around[up + reach : -up - reach]
    np.bitwise_and(columns[2 * reach :], _RIGHT, out=inner)
    inner |= columns[reach:-reach] & _SAME_FILE
    inner |= columns[: -2 * reach] & _LEFT
    return around.take(cells)
