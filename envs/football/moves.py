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

# A set of directions is a byte, with bit d for direction d. These are the sets by change of rank, and of file.
_UP, _LEVEL, _DOWN = (np.array(bits, np.uint8) for bits in (0b10000011, 0b01000100, 0b00111000))
_RIGHT, _STRAIGHT, _LEFT = (np.array(bits, np.uint8) for bits in (0b00001110, 0b00010001, 0b11100000))


def legal_moves(rules: Rules, pitch: Pitch, state: FootballState, games: Ints) -> tuple[Ints, Ints]:
    """[K, 11] twice: the set of directions in which each own piece may step, and jump, given a point to spend.

    A step needs a line to a free point. A jump needs a piece beside it and a free point straight behind that.
    `compiled/moves.py` has the same for one match. Here all boards lie end to end in one array, `marks`, so that
    `_around` looks in one direction from every point with one shift of it.
    """
    pieces = state.pieces.take(games, axis=0).swapaxes(0, 1).astype(np.intp, order="C")  # [2, K, 11]
    margin = 2 * pitch.files + 2
    end = margin + len(games) * (pitch.off + 1)
    boards = np.arange(margin, end, pitch.off + 1)
    cells = pieces + boards.repeat(SLOTS).reshape(-1, SLOTS)
    own, own_cells = pieces[OWN], cells[OWN]
    marks = np.zeros(end + margin, np.uint8)
    # A jump may go over a piece of either side.
    marks[cells] = 255
    hurdles = _around(pitch, marks, own_cells, 1)

    # No piece may land on a team-mate (F1), nor on an opponent without the ball unless that foul is allowed (F8).
    # So unmark the ball's point, where landing is a tackle, or all opponents, and then mark the own pieces again.
    marks[cells[OTHER] if rules.off_ball_fouls else boards + state.ball[games]] = 0
    marks[own_cells] = 255
    steps = pitch.lines.take(own) & ~_around(pitch, marks, own_cells, 1)
    jumps = pitch.long_lines.take(own) & hurdles & ~_around(pitch, marks, own_cells, 2)

    if rules.row_tackles:  # the house rule: a jump straight at the ball clears an unbroken row of pieces
        bearings = pitch.bearing[own, state.ball[games, None]].view(np.uint8)
        rows, slots = ((hurdles >> bearings) & 1).nonzero()  # in line with the ball, and with a piece next that way
        clear = _clears_row(pitch, state, games[rows], own[rows, slots])
        rows, slots = rows[clear], slots[clear]
        at_ball = 1 << bearings[rows, slots]  # that jump lands on the ball, unless a team-mate has it (F1)
        jumps[rows, slots] = jumps[rows, slots] & ~at_ball | at_ball * (holders(state, games[rows]) == NOBODY)
    return steps, jumps


def legal_kick_offs(pitch: Pitch, state: FootballState, games: Ints) -> Ints:
    """[K, 11] F7: only the strikers' steps to the centre."""
    steps: Ints = pitch.line_to[pitch.start[OWN], pitch.centre] * (state.pieces[games, OWN] != pitch.off)
    steps[:, : STRIKERS[0]] = 0
    return steps


def destinations(rules: Rules, pitch: Pitch, state: FootballState, games: Ints, origins: Ints, actions: Ints) -> Ints:
    """[K] where these steps and jumps from `origins` land."""
    targets: Ints = pitch.landing.take(16 * origins.astype(np.intp) + _LANDING[actions])
    if rules.row_tackles:
        balls = state.ball[games]
        rows = (_JUMPS[actions] & (pitch.bearing[origins, balls] == DIRECTION[actions])).nonzero()[0]
        if len(rows):
            rows = rows[_clears_row(pitch, state, games[rows], origins[rows])]
            targets[rows] = balls[rows]
    return targets


def move(context: Context, games: Ints, actions: Ints) -> None:
    """A step or a jump, for one point. F4: either may be a tackle."""
    state, slots = context.state, SLOT[actions]
    pieces, places = state.pieces.reshape(-1), games * (2 * SLOTS) + slots
    origins = pieces[places]
    targets = destinations(context.rules, context.pitch, state, games, origins, actions)
    pieces[places] = targets
    if context.events is not None:
        for kind, which in ("step", ~_JUMPS[actions]), ("jump", _JUMPS[actions]):
            context.tell(kind, games[which], slot=slots[which], origin=origins[which], target=targets[which])

    state.points[games] -= 1
    state.phase[games] = _PLAY
    state.passed[games] = 0
    state.may_head[games] = False
    note_runner(context, games, slots, origins, targets)

    balls = state.ball[games]
    rows = ((origins == balls) | (targets == balls)).nonzero()[0]
    if len(rows):
        at_ball, arrives = games[rows], targets[rows] == balls[rows]
        state.on_ball[at_ball, OWN] = np.where(arrives, slots[rows], NOBODY)
        state.locked[at_ball] = arrives & (state.on_ball[at_ball, OTHER] != NOBODY)  # F5
    if context.rules.off_ball_fouls:
        foul = (slot_at(state.pieces.take(games, axis=0)[:, OTHER], targets) != NOBODY) & (targets != balls)
        if foul.any():
            _foul_off_the_ball(context, games[foul], slots[foul], targets[foul])


def _foul_off_the_ball(context: Context, games: Ints, slots: Ints, points: Ints) -> None:
    """F8: the piece is sent off, and the turn goes on."""
    context.tell("foul", games, slot=slots, point=points, off_ball=np.ones(len(games), bool))
    context.state.runner[games] = NOBODY
    send_off(context, games, OWN, slots)
    count_pieces(context, games)


def _clears_row(pitch: Pitch, state: FootballState, games: Ints, origins: Ints) -> Bools:
    """[K] the house rule: does an unbroken row of pieces lead from each origin to the ball? They must be in line."""
    balls = state.ball[games]
    length = pitch.distance[origins, balls] - 1
    row = pitch.ray[origins, pitch.bearing[origins, balls]]
    occupied = np.zeros((len(games), pitch.off + 1), bool)
    each = np.arange(len(games))[:, None]
    occupied[each, state.pieces.take(games, axis=0).reshape(-1, 2 * SLOTS)] = True
    unbroken = (occupied[each, row] | (np.arange(row.shape[1]) >= length[:, None])).all(axis=1)
    clears: Bools = unbroken & (length > 0)
    return clears


def _around(pitch: Pitch, marks: Ints, cells: Ints, reach: int) -> Ints:
    """For each cell, the set of directions in which the cell `reach` points away is marked with 255.

    A look past an edge sees some other cell, but no line leads there.
    """
    up = reach * pitch.files
    # First the ranks above, level and below, then the files: a bit survives only where both agree on its direction.
    columns = marks[2 * up :] & _UP
    columns |= marks[up:-up] & _LEVEL
    columns |= marks[: -2 * up] & _DOWN
    around = np.empty_like(marks)
    inner = around[up + reach : -up - reach]
    np.bitwise_and(columns[2 * reach :], _RIGHT, out=inner)
    inner |= columns[reach:-reach] & _STRAIGHT
    inner |= columns[: -2 * reach] & _LEFT
    return around.take(cells)
