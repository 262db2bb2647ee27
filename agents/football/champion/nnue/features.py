"""A position as the rows of `inputs.py`."""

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
from .bitboards import Cells, among, flood, one_move, only, side_cells, side_points, some, spread
from .equity import minutes_left, stance
from .feature_set import CUT_OFF, FAR, INPUTS, NO_DUEL, OFFSETS, PLACES, SHOOTERS, SQUARES, TACKLERS, Input
from .tables import BANDS
from .vectors import (
    LANES,
    Vector,
    as_bits,
    astype,
    least,
    load,
    maximum,
    minimum,
    most,
    ones,
    padded,
    store,
    take,
    total,
    where,
)

SHOT, TACKLE, HEADER, SAVE = map(int, (Skill.SHOT, Skill.TACKLE, Skill.HEADER, Skill.SAVE))
ACTIVE_FEATURES = ("features", np.int16, (PLACES // LANES, LANES))  # a record's field for `read` to fill
_NONE = -99  # the best of nothing
_NOWHERE = 40  # the distance to nothing


@inlined
def note(rows: Array, fact: Input, value: int, side: int = 0) -> None:
    row = fact.start + side * (fact.high - fact.low + 1) + clip(value, fact.low, fact.high) - fact.low
    rows[(fact.place + side) // LANES, (fact.place + side) % LANES] = row


@inlined
def clip(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


@inlined
def best(flags: Vector, values: Vector) -> int:
    return most(where(flags, values, _NONE))


@inlined
def offside_pieces(pitch: Struct, match: Struct) -> int:
    """As the input `offside`."""
    points = side_points(pitch, match, OWN)
    past = as_bits((points > (match.offside_line + 1) * pitch.files - 1) & (points != pitch.off))
    runner = 1 << match.runner + 1 >> 1
    return (past & runner != 0) + 2 * (past & ~runner != 0)


@inlined
def may_pass(match: Struct) -> bool:
    return holder(match) != NOBODY and not match.locked and match.phase == Phase.PLAY


@inlined
def in_chain(pitch: Struct, board: Struct, match: Struct) -> Vector:
    """A flag for each of the mover's pieces that is on the ball or linked to it."""
    chain = flood(only(board, match, match.ball), side_cells(board, match, OWN))
    return among(board, match, side_points(pitch, match, OWN), chain)


@inlined
def extract_features(pitch: Struct, board: Struct, match: Struct, rows: Array) -> None:
    own, other = side_cells(board, match, OWN), side_cells(board, match, OTHER)
    empty = load(board.window, match.ball) & ~(own | other)
    offside, focus = offside_pieces(pitch, match), int(np.int64(match.ball))
    if may_pass(match) and not is_shared(match) and not offside and not match.may_head:
        focus = most(where(in_chain(pitch, board, match), side_points(pitch, match, OWN), 0))

    read_side(pitch, board, match, rows, OWN, focus, own, own | other, empty)
    read_side(pitch, board, match, rows, OTHER, focus, other, own | other, empty)
    holders = 4 if match.locked else (holder(match) != NOBODY) + 2 * (match.on_ball[OTHER] != NOBODY)
    note(rows, INPUTS.focus, holders * SQUARES + board.square[focus, focus])
    rating = HEADER if match.in_air else TACKLE
    edge = match.ratings[OWN, holder(match), rating] - match.ratings[OTHER, match.on_ball[OTHER], rating]
    note(rows, INPUTS.duel, min(edge, 6) if is_shared(match) else 7)
    note(rows, INPUTS.phase, match.phase)
    note(rows, INPUTS.header, best_header(pitch, match) - match.ratings[OTHER, KEEPER, SAVE])
    note(rows, INPUTS.room, match.offside_line - pitch.rank[focus])
    note(rows, INPUTS.offside, offside)
    note(rows, INPUTS.stance, int(5 * stance(pitch, board, match) + 5.5) - 5)
    first_half = match.minute <= pitch.half_length
    minutes = minutes_left(pitch, match) - pitch.half_length * first_half
    note(rows, INPUTS.minutes, min(minutes, 5 + (minutes + 5) // 6))
    note(rows, INPUTS.second_half, not first_half)
    note(rows, INPUTS.options, (not pitch.advanced) + 2 * pitch.row_tackles)
    note(rows, INPUTS.length, pitch.ranks // 2)


@inlined
def read_side(
    pitch: Struct,
    board: Struct,
    match: Struct,
    rows: Array,
    side: int,
    focus: int,
    team: Cells,
    occupied: Cells,
    empty: Cells,
) -> None:
    points, at = side_points(pitch, match, side), only(board, match, focus)
    tackle = padded(match.ratings[side, :, TACKLE], SLOTS, 0)
    power = padded(match.ratings[side, :, SHOT], SLOTS, 0) - match.ratings[1 - side, KEEPER, SAVE]

    # How it could get the ball.
    cost, first, later = chase(at, team, occupied, empty)
    if pitch.row_tackles and cost > 1:
        cost, first, later = row_tackle(pitch, board, match, side, cost, first, later)
    chasers, later_chasers = among(board, match, points, first), among(board, match, points, later)
    rivals = padded(match.ratings[1 - side, :, TACKLE], SLOTS, 0)
    held = best(side_points(pitch, match, 1 - side) == focus, rivals)
    note(rows, INPUTS.chase, cost, side)
    note(
        rows,
        INPUTS.tackle,
        8 * cost + 3 + (NO_DUEL if held == _NONE else clip(best(chasers, tackle) - held, -3, 3)),
        side,
    )
    note(rows, INPUTS.later_tackle, NO_DUEL if held == _NONE else min(best(later_chasers, tackle) - held, 3), side)
    note(rows, INPUTS.chasers, ones(as_bits(later_chasers)), side)

    # How far it could take the ball, by free passes after up to three moves that lengthen the chain.
    line = offside_line(pitch, match, side)
    onside = ~(minimum(load(board.to_goal_line, view(match, side)), line) != line)
    chain = flood(at, team)
    links = spread(where(onside, chain, 0)) & one_move(team, occupied) & empty
    in_one = flood(chain | links, team)
    in_two = lengthened(in_one, onside, team, occupied, empty)
    in_three = lengthened(in_two, onside, team, occupied, empty)
    note(rows, INPUTS.line, line, side)
    note(rows, INPUTS.beyond, ones(as_bits(among(board, match, points, where(~onside, team, 0)))), side)
    chained, linked = among(board, match, points, chain), among(board, match, points, in_one)
    link_front = to_goal(board, match, side, links)
    later_front, last_front = to_goal(board, match, side, in_two), to_goal(board, match, side, in_three)
    runners = among(board, match, points, one_move(within(board, match, side, links, link_front), occupied))
    note(rows, INPUTS.chain, ones(as_bits(chained)), side)
    note(rows, INPUTS.links, ones(as_bits(runners)), side)
    note(rows, INPUTS.front, to_goal(board, match, side, chain), side)
    note(rows, INPUTS.front_in_one, to_goal(board, match, side, in_one), side)
    note(rows, INPUTS.front_in_two, later_front, side)
    note(rows, INPUTS.front_in_three, last_front, side)

    from_there = power - take(board.shot_loss[side], points)
    shot = max(best(chained, from_there), best(chasers, power) - board.shot_loss[side, focus])
    note(rows, INPUTS.shot, shot, side)
    note(rows, INPUTS.shot_after_chase, shot - cost, side)
    note(rows, INPUTS.linked_shot, best(linked, from_there), side)
    note(rows, INPUTS.runner_shot, best(runners, power) - SHOT_LOSS * max(link_front, 1), side)
    note(rows, INPUTS.later_shot, best(linked | runners, power) - SHOT_LOSS * max(later_front, 1), side)
    note(rows, INPUTS.last_shot, best(linked | runners, power) - SHOT_LOSS * max(last_front, 1), side)
    receivers = among(board, match, take(pitch.turned, points), chain)
    note(rows, INPUTS.long_shot, best(receivers, from_there) if pitch.advanced else _NONE, side)
    read_pieces(pitch, board, match, rows, side, focus, power, tackle, chained)


@inlined
def lengthened(chain: Cells, onside: Vector, team: Cells, occupied: Cells, empty: Cells) -> Cells:
    """With every link that one more move could add. Nobody passes on from beyond the offside line."""
    return flood(chain | spread(where(onside, chain, 0)) & one_move(team | chain, occupied | chain) & empty, team)


@inlined
def offside_line(pitch: Struct, match: Struct, side: int) -> int:
    """As the input `line`."""
    defenders = side_points(pitch, match, 1 - side)
    outfield = (defenders != pitch.off) & (defenders != match.pieces[1 - side, KEEPER])
    rearmost = (
        least(where(outfield, defenders, pitch.off)) if side else pitch.turned[most(where(outfield, defenders, 0))]
    )
    return max(pitch.rank[rearmost], 0) * pitch.advanced


@inlined
def view(match: Struct, side: int) -> int:
    """The row for this ball and side in the board's tables."""
    return 2 * int(np.int64(match.ball)) + side


@inlined
def read_pieces(
    pitch: Struct,
    board: Struct,
    match: Struct,
    rows: Array,
    side: int,
    focus: int,
    power: Vector,
    tackle: Vector,
    chained: Vector,
) -> None:
    points, keeper = side_points(pitch, match, side), match.pieces[side, KEEPER]
    playing = points != pitch.off
    shooter = astype(where(points != keeper, minimum(maximum(power, 0) + 1, SHOOTERS - 1), 0), np.int16)
    tackler = minimum(maximum(tackle - 3, 0), TACKLERS - 1)
    tackler = astype(where(chained, tackler + TACKLERS, tackler), np.int16)
    squares = (shooter + SHOOTERS * side) * SQUARES + astype(take(board.square[focus], points), np.int16)
    offsets = (tackler + 2 * TACKLERS * side) * OFFSETS + astype(take(board.offset[focus], points), np.int16)
    store(rows, INPUTS.square.place // LANES + side, where(playing, squares + INPUTS.square.start, 0))
    store(rows, INPUTS.offset.place // LANES + side, where(playing, offsets + INPUTS.offset.start, 0))

    away = min(pitch.distance[keeper, pitch.goal if side else pitch.own_goal], 3)
    booked = as_bits(padded(match.yellow[side], SLOTS, 0) != 0)
    note(rows, INPUTS.keeper, 4 if keeper == pitch.off else away, side)
    note(rows, INPUTS.missing, SLOTS - ones(as_bits(playing)), side)
    note(rows, INPUTS.booked, ones(booked), side)
    note(rows, INPUTS.booked_on_ball, booked << 1 >> match.on_ball[side] + 1 & 1, side)
    note(rows, INPUTS.shooting, total(minimum(maximum(power, 0), 8)), side)


@inlined
def chase(focus: Cells, team: Cells, occupied: Cells, empty: Cells) -> tuple[int, Cells, Cells]:
    """The fewest moves that take one of the team there, the pieces that can, and those that can with one more."""
    if some(focus & team):
        return 0, focus, one_move(focus, occupied)
    reached, nobody = focus, focus & 0
    for cost in range(1, FAR):
        around = one_move(reached, occupied)
        if some(around & team):
            return cost, around, one_move(reached | around & empty, occupied)
        if not some(around & empty & ~reached):
            return CUT_OFF, nobody, nobody
        reached |= around & empty
    return FAR, nobody, nobody


@inlined
def row_tackle(
    pitch: Struct, board: Struct, match: Struct, side: int, cost: int, first: Cells, later: Cells
) -> tuple[int, Cells, Cells]:
    """`chase`'s answer, corrected for the house rule."""
    for slot in range(SLOTS):
        if clears_row(pitch, match, match.pieces[side, slot]):
            piece = only(board, match, match.pieces[side, slot])
            return 1, piece, piece
    return min(cost, FAR - 4), first, later


@inlined
def to_goal(board: Struct, match: Struct, side: int, cells: Cells) -> int:
    """The lines from the nearest of these cells to the goal that the side attacks."""
    row = view(match, side)
    ranks = load(board.to_goal_line, row)
    lines = ranks | _NOWHERE
    for band in range(BANDS - 1, -1, -1):
        lines = where(cells & board.near_goal[row, band] != 0, maximum(ranks, band), lines)
    return least(lines)


@inlined
def within(board: Struct, match: Struct, side: int, cells: Cells, lines: int) -> Cells:
    """Those of the cells that are so near that goal."""
    row = view(match, side)
    return where(~(load(board.to_goal_line, row) > lines), cells & board.near_goal[row, min(lines, BANDS - 1)], 0)


@inlined
def best_header(pitch: Struct, match: Struct) -> int:
    """Its total without the points that are left, if the mover can head now, or after a long pass or a cross."""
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
