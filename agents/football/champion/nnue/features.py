"""Feature extraction: finds a position's active features, in the groups that `feature_set.py` describes.

A side's chain is the pieces that free short passes reach. A link is a move that makes the chain longer. The focus is
the ball's point, or the front of the mover's chain if the ball may go there for free. `Cells` are bitboards, and a
`Vector` has a lane for each of a side's slots. `board` is a `tables.BOARD` record.
"""

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .....envs.football.actions import KEEPER, SLOTS
from .....envs.football.compiled import shots
from .....envs.football.compiled.moves import clears_row
from .....envs.football.compiled.state import holder, is_shared, own_rating, slot_at
from .....envs.football.passes import LONG_PASS_COST
from .....envs.football.pitch import SHOT_LOSS
from .....envs.football.squad import Skill
from .....envs.football.state import NOBODY, OTHER, OWN, Phase
from . import vectors as simd
from .bitboards import Cells, among, flood, one_move, only, side_cells, side_points, some, spread
from .equity import minutes_left, stance
from .feature_set import CUT_OFF, FAR, GROUPS, MAX_ACTIVE, NO_DUEL, OFFSETS, SHOOTERS, SQUARES, TACKLERS, Group
from .tables import BANDS
from .vectors import LANES, Vector, as_bits, astype, load, maximum, minimum, padded, store, take, where

SHOT, TACKLE, HEADER, SAVE = map(int, (Skill.SHOT, Skill.TACKLE, Skill.HEADER, Skill.SAVE))
# A record's field for a list of active features. Its rows are vectors, so all of a side's pieces are stored at once.
ACTIVE_FEATURES = ("features", np.int16, (MAX_ACTIVE // LANES, LANES))
_NONE = -99  # the best skill among no pieces
_NOWHERE = 40  # the distance to an empty set is at least this


@inlined
def extract_features(pitch: Struct, board: Struct, match: Struct, active: Array) -> None:
    """Write the position's active features into `active`, a field of the form `ACTIVE_FEATURES`."""
    offside, focus = offside_pieces(pitch, match), int(np.int64(match.ball))
    if may_pass(match) and not is_shared(match) and not offside and not match.may_head:
        focus = simd.highest(where(in_chain(pitch, board, match), side_points(pitch, match, OWN), 0))

    own, other = side_cells(board, match, OWN), side_cells(board, match, OTHER)
    _extract_side(pitch, board, match, active, OWN, focus, own, own | other)
    _extract_side(pitch, board, match, active, OTHER, focus, other, own | other)

    holders = 4 if match.locked else (holder(match) != NOBODY) + 2 * (match.on_ball[OTHER] != NOBODY)
    _activate(active, GROUPS.focus, holders * SQUARES + board.square[focus, focus])
    skill = HEADER if match.in_air else TACKLE
    edge = match.ratings[OWN, holder(match), skill] - match.ratings[OTHER, match.on_ball[OTHER], skill]
    _activate(active, GROUPS.duel, min(edge, 6) if is_shared(match) else 7)
    _activate(active, GROUPS.phase, match.phase)
    _activate(active, GROUPS.header, _best_header(pitch, match) - match.ratings[OTHER, KEEPER, SAVE])
    _activate(active, GROUPS.room, match.offside_line - pitch.rank[focus])
    _activate(active, GROUPS.offside, offside)
    _activate(active, GROUPS.stance, int(5 * stance(pitch, board, match) + 5.5) - 5)  # rounded to fifths
    first_half = match.minute <= pitch.half_length
    left_in_half = minutes_left(pitch, match) - pitch.half_length * first_half
    _activate(active, GROUPS.minutes, min(left_in_half, 5 + (left_in_half + 5) // 6))  # by sixes above 6
    _activate(active, GROUPS.second_half, not first_half)
    _activate(active, GROUPS.options, (not pitch.advanced) + 2 * pitch.row_tackles)
    _activate(active, GROUPS.length, pitch.ranks // 2)


@inlined
def _extract_side(
    pitch: Struct, board: Struct, match: Struct, active: Array, side: int, focus: int, team: Cells, occupied: Cells
) -> None:
    """Activate the features that each side has. `team` is this side's cells, and `occupied` is both sides'."""
    points, at_focus = side_points(pitch, match, side), only(board, match, focus)
    empty = load(board.window, match.ball) & ~occupied
    tackle = _skills(match, side, TACKLE)
    power = _skills(match, side, SHOT) - match.ratings[1 - side, KEEPER, SAVE]

    # Step 1. The chase: how soon the side could reach the focus, and how it would fare in a duel there.
    moves, soonest, later = _chase(at_focus, team, occupied, empty)
    if pitch.row_tackles and moves > 1:
        moves, soonest, later = _chase_along_rows(pitch, board, match, side, moves, soonest, later)
    chasers, later_chasers = among(board, match, points, soonest), among(board, match, points, later)
    rival = _best(side_points(pitch, match, 1 - side) == focus, _skills(match, 1 - side, TACKLE))
    edge = NO_DUEL if rival == _NONE else _clip(_best(chasers, tackle) - rival, -3, 3)
    later_edge = NO_DUEL if rival == _NONE else min(_best(later_chasers, tackle) - rival, 3)
    _activate(active, GROUPS.chase, moves, side)
    _activate(active, GROUPS.tackle, 8 * moves + 3 + edge, side)
    _activate(active, GROUPS.later_tackle, later_edge, side)
    _activate(active, GROUPS.chasers, _count(later_chasers), side)

    # Step 2. The advance: how far free passes could take the ball, now and after up to three links.
    line = _offside_line(pitch, match, side)
    onside = load(board.to_goal_line, _table_row(match, side)) >= line  # a flag for each rank
    chain = flood(at_focus, team)
    links = spread(where(onside, chain, 0)) & one_move(team, occupied) & empty
    in_one = flood(chain | links, team)
    in_two = _lengthened(in_one, onside, team, occupied, empty)
    in_three = _lengthened(in_two, onside, team, occupied, empty)
    chained, linked = among(board, match, points, chain), among(board, match, points, in_one)
    link_front = _to_goal(board, match, side, links)
    later_front, last_front = _to_goal(board, match, side, in_two), _to_goal(board, match, side, in_three)
    runners = among(board, match, points, one_move(_near_goal(board, match, side, links, link_front), occupied))
    _activate(active, GROUPS.line, line, side)
    _activate(active, GROUPS.beyond, _count(among(board, match, points, where(~onside, team, 0))), side)
    _activate(active, GROUPS.chain, _count(chained), side)
    _activate(active, GROUPS.links, _count(runners), side)
    _activate(active, GROUPS.front, _to_goal(board, match, side, chain), side)
    _activate(active, GROUPS.front_in_one, _to_goal(board, match, side, in_one), side)
    _activate(active, GROUPS.front_in_two, later_front, side)
    _activate(active, GROUPS.front_in_three, last_front, side)

    # Step 3. The shots that those advances would give.
    strength = power - take(board.shot_loss[side], points)  # of each piece's shot from where it stands
    shot = max(_best(chained, strength), _best(chasers, power) - board.shot_loss[side, focus])
    later_power = _best(linked | runners, power)
    receivers = among(board, match, take(pitch.turned, points), chain)  # A long pass lands on the opposite point.
    _activate(active, GROUPS.shot, shot, side)
    _activate(active, GROUPS.shot_after_chase, shot - moves, side)
    _activate(active, GROUPS.linked_shot, _best(linked, strength), side)
    _activate(active, GROUPS.runner_shot, _best(runners, power) - SHOT_LOSS * max(link_front, 1), side)
    _activate(active, GROUPS.later_shot, later_power - SHOT_LOSS * max(later_front, 1), side)
    _activate(active, GROUPS.last_shot, later_power - SHOT_LOSS * max(last_front, 1), side)
    _activate(active, GROUPS.long_shot, _best(receivers, strength) if pitch.advanced else _NONE, side)

    # Step 4. Each piece's square and offset, for all pieces at once. A piece that has left the match gets feature 0.
    keeper, playing = match.pieces[side, KEEPER], points != pitch.off
    shooter = astype(where(points != keeper, minimum(maximum(power, 0) + 1, SHOOTERS - 1), 0), np.int16)
    tackler = minimum(maximum(tackle - 3, 0), TACKLERS - 1)
    tackler = astype(where(chained, tackler + TACKLERS, tackler), np.int16)
    squares = (shooter + SHOOTERS * side) * SQUARES + astype(take(board.square[focus], points), np.int16)
    offsets = (tackler + 2 * TACKLERS * side) * OFFSETS + astype(take(board.offset[focus], points), np.int16)
    store(active, GROUPS.square.place // LANES + side, where(playing, squares + GROUPS.square.start, 0))
    store(active, GROUPS.offset.place // LANES + side, where(playing, offsets + GROUPS.offset.start, 0))

    # Step 5. The state of the team.
    from_goal = min(pitch.distance[keeper, pitch.own_goal if side == OWN else pitch.goal], 3)
    on_ball = match.on_ball[side]
    _activate(active, GROUPS.keeper, 4 if keeper == pitch.off else from_goal, side)
    _activate(active, GROUPS.missing, SLOTS - _count(playing), side)
    _activate(active, GROUPS.booked, _count(padded(match.yellow[side], SLOTS, 0) != 0), side)
    _activate(active, GROUPS.booked_on_ball, on_ball != NOBODY and match.yellow[side, on_ball] != 0, side)
    _activate(active, GROUPS.shooting, simd.total(minimum(maximum(power, 0), 8)), side)


@inlined
def offside_pieces(pitch: Struct, match: Struct) -> int:
    """Return 1 if the piece that ran in the last play is past the offside line, plus 2 if another own piece is."""
    points, last_onside_point = side_points(pitch, match, OWN), (match.offside_line + 1) * pitch.files - 1
    past = as_bits((points > last_onside_point) & (points != pitch.off))
    runner = 0 if match.runner == NOBODY else 1 << match.runner
    return ((past & runner) != 0) + 2 * ((past & ~runner) != 0)


@inlined
def may_pass(match: Struct) -> bool:
    """Return whether the mover has the ball in open play, and is free to play it."""
    return holder(match) != NOBODY and not match.locked and match.phase == Phase.PLAY


@inlined
def in_chain(pitch: Struct, board: Struct, match: Struct) -> Vector:
    """Return a flag for each of the mover's slots: whether it is on the ball, or free passes reach it from there."""
    chain = flood(only(board, match, match.ball), side_cells(board, match, OWN))
    return among(board, match, side_points(pitch, match, OWN), chain)


@inlined
def _activate(active: Array, group: Group, value: int, side: int = 0) -> None:
    """Make the group's feature for `value` the active one. A value out of the group's range is clipped."""
    first, place = group.start + side * (group.high - group.low + 1), group.place + side
    active[place // LANES, place % LANES] = first + _clip(value, group.low, group.high) - group.low


@inlined
def _clip(value: int, low: int, high: int) -> int:
    return max(low, min(int(value), high))  # `value` may be a flag, which older numbas cannot compare with a number.


@inlined
def _skills(match: Struct, side: int, skill: int) -> Vector:
    return padded(match.ratings[side, :, skill], SLOTS, 0)


@inlined
def _count(flags: Vector) -> int:
    return simd.bit_count(as_bits(flags))


@inlined
def _best(flags: Vector, values: Vector) -> int:
    """Return the highest of the values whose flag is set, or `_NONE`."""
    return simd.highest(where(flags, values, _NONE))


@inlined
def _chase(focus: Cells, team: Cells, occupied: Cells, empty: Cells) -> tuple[int, Cells, Cells]:
    """Search breadth first, outwards from the focus, for the team's nearest piece.

    Returns the fewest moves to the focus, the cells from which that many suffice, and those from which one more does.
    """
    if some(focus & team):
        return 0, focus, one_move(focus, occupied)
    reached, nowhere = focus, focus & 0
    for moves in range(1, FAR):
        around = one_move(reached, occupied)
        if some(around & team):
            return moves, around, one_move(reached | (around & empty), occupied)
        if not some(around & empty & ~reached):
            return CUT_OFF, nowhere, nowhere
        reached |= around & empty
    return FAR, nowhere, nowhere


@inlined
def _chase_along_rows(
    pitch: Struct, board: Struct, match: Struct, side: int, moves: int, soonest: Cells, later: Cells
) -> tuple[int, Cells, Cells]:
    """Correct the result of `_chase` for `row_tackles`, under which a jump along a row of pieces reaches the ball.

    If no piece can make such a jump now, one is taken to be at most three moves away.
    """
    for slot in range(SLOTS):
        if clears_row(pitch, match, match.pieces[side, slot]):
            piece = only(board, match, match.pieces[side, slot])
            return 1, piece, piece
    return min(moves, 3), soonest, later


@inlined
def _lengthened(chain: Cells, onside: Vector, team: Cells, occupied: Cells, empty: Cells) -> Cells:
    """Return the chain with every link that one more move could add. Nobody passes on from beyond the offside line."""
    links = spread(where(onside, chain, 0)) & one_move(team | chain, occupied | chain) & empty
    return flood(chain | links, team)


@inlined
def _offside_line(pitch: Struct, match: Struct, side: int) -> int:
    """Return the ranks from the goal line that the side attacks to the last outfield defender, or 0 without offside."""
    defenders = side_points(pitch, match, 1 - side)
    outfield = (defenders != pitch.off) & (defenders != match.pieces[1 - side, KEEPER])
    if side == OWN:
        last_defender = pitch.turned[simd.highest(where(outfield, defenders, 0))]
    else:
        last_defender = simd.lowest(where(outfield, defenders, pitch.off))
    return max(pitch.rank[last_defender], 0) * pitch.advanced


@inlined
def _table_row(match: Struct, side: int) -> int:
    """Return the row for this ball and side in `board.to_goal_line` and `board.near_goal`."""
    return 2 * int(np.int64(match.ball)) + side


@inlined
def _to_goal(board: Struct, match: Struct, side: int, cells: Cells) -> int:
    """Return the distance from the nearest of these cells to the goal that the side attacks.

    A cell's distance is the greater of those in ranks and in files, and the files count up to `BANDS - 1`.
    """
    row = _table_row(match, side)
    ranks = load(board.to_goal_line, row)
    distances = ranks | _NOWHERE  # for each rank, that of its nearest cell
    for band in range(BANDS - 1, -1, -1):
        distances = where((cells & board.near_goal[row, band]) != 0, maximum(ranks, band), distances)
    return simd.lowest(distances)


@inlined
def _near_goal(board: Struct, match: Struct, side: int, cells: Cells, distance: int) -> Cells:
    """Return those of the cells that are within `distance` of the goal that the side attacks."""
    row = _table_row(match, side)
    return where(load(board.to_goal_line, row) <= distance, cells & board.near_goal[row, min(distance, BANDS - 1)], 0)


@inlined
def _best_header(pitch: Struct, match: Struct) -> int:
    """Return the highest total of a header now or after a long pass or a cross, less the points left, or `_NONE`."""
    best = _NONE
    if pitch.advanced and may_pass(match):
        if match.may_head:
            best = shots.total(pitch, match, HEADER) - match.points
        if pitch.is_corner[match.ball]:
            for slot in range(SLOTS):
                if pitch.in_box[match.pieces[OWN, slot]]:
                    best = max(best, shots.cross_total(pitch, match, slot) - match.points)
        receiver = slot_at(match, OWN, pitch.turned[match.ball])
        if receiver != NOBODY:
            loss = LONG_PASS_COST + pitch.shot_loss[pitch.turned[match.ball]]
            best = max(best, own_rating(match, receiver, HEADER) - loss)
    return best
