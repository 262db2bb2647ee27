"""The features of a position, which `layouts.STATE` lists and describes.

Each function writes some of them by name into `out`, a record that starts as zeros and is scaled afterwards. `seen` is
the observation as a record, `sight` is its pieces by point, and `survey` holds its ways, chains and margins, which
`survey.py` defines.
"""

from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import KEEPER, SLOTS
from ..state import NOBODY, OTHER, OWN
from .layouts import BANDS, HOPELESS
from .sight import SAVE, SHOT, TACKLE
from .survey import BIT, FROM_BALL, SIZE, best_of, chains_at


@inlined
def write_board(pitch: Struct, sight: Struct, out: Struct) -> None:
    """Write where the ball is, and which pieces stand around it and before each goal."""
    ball, slot_on = sight.ball, sight.slot_on
    for file in range(5):
        for rank in range(5):
            point = pitch.window[ball, rank, file]
            out.own_by_ball[rank, file] = slot_on[OWN, point] != NOBODY
            out.their_by_ball[rank, file] = slot_on[OTHER, point] != NOBODY
        for rank in range(4):
            # A window's ranks are the 5 around the ball, the 4 before the own goal, and the 4 before the other.
            near, far = pitch.window[ball, 5 + rank, file], pitch.window[ball, 9 + rank, file]
            out.own_in_defence[rank, file] = slot_on[OWN, near] != NOBODY
            out.their_in_defence[rank, file] = slot_on[OTHER, near] != NOBODY
            out.own_in_attack[rank, file] = slot_on[OWN, far] != NOBODY
            out.their_in_attack[rank, file] = slot_on[OTHER, far] != NOBODY
    out.ball_band_is[pitch.band[ball]] = 1
    out.ball_band = pitch.band[ball]
    out.ball_width = pitch.width[ball]
    out.ball_in_far_corner = pitch.is_corner[ball]
    out.ball_in_near_corner = pitch.is_corner[pitch.turned[ball]]


@inlined
def write_teams(pitch: Struct, seen: Struct, sight: Struct, survey: Struct, out: Struct) -> None:
    """Write the features that both sides have alike, such as their pieces, skills, cards and ways to the ball."""
    for side in range(2):
        for slot in range(SLOTS):
            point = sight.pieces[side, slot]
            if point != pitch.off:
                out.pieces[side] += 1
                out.pieces_in_band[side, pitch.band[point]] += 1
            if slot != KEEPER:
                out.team_shot[side] += seen.ratings[side, slot, SHOT]
                out.team_tackle[side] += seen.ratings[side, slot, TACKLE]
            out.yellow_cards[side] += seen.yellow[side, slot]
        for moves in range(1, 4):
            near = 0
            for slot in range(SLOTS):
                near += survey.way[FROM_BALL, sight.pieces[side, slot]] <= moves
            out.near_ball[side, moves - 1] = near - moves
        out.way_is[side, min(survey.to_ball[side], 4)] = 1
        out.keeper_home[side] = sight.keeper_home[side]
        out.keeper_playing[side] = sight.pieces[side, KEEPER] != pitch.off
        out.save[side] = seen.ratings[side, KEEPER, SAVE]
        out.substitutions[side] = seen.substitutions[side]
        holder = sight.on_ball[side]
        if holder != NOBODY:
            out.on_ball_ratings[side, 0] = seen.ratings[side, holder, SHOT]
            out.on_ball_ratings[side, 1] = seen.ratings[side, holder, TACKLE]
    if sight.on_ball[OWN] != NOBODY and sight.on_ball[OTHER] != NOBODY:
        out.shared = 1
        out.duel_edge = out.on_ball_ratings[OWN, 1] - out.on_ball_ratings[OTHER, 1]


@inlined
def write_prospects(pitch: Struct, seen: Struct, sight: Struct, survey: Struct, out: Struct) -> None:
    """Write what each side could make of the ball by going to it and then passing for free.

    A shot beats `margin + points - 1` faces of the keeper's die, which the scaling later clips to what a die has.
    """
    ball, bands_a_rank, everyone = int(sight.ball), BANDS / pitch.ranks, (1 << SLOTS) - 1
    spare = int(seen.points) - survey.to_ball[OWN]  # the points left on reaching the ball
    out.ball_out_of_reach = spare < 0
    out.ball_just_in_reach = spare == 0
    out.spare_points = spare

    shot = int(seen.ratings[OWN, survey.nearest[OWN], SHOT])
    margin = max(shot - pitch.shot_loss[ball] - survey.save[OWN], HOPELESS)
    out.ball_margin = margin
    out.ball_chance = margin + spare - 1

    for side in range(2):
        chains = chains_at(sight, survey, side, ball)
        margin, advance, safety = best_of(sight, survey, side, chains)
        best_margin, _, _ = best_of(sight, survey, side, chains | everyone)
        if side == OWN:
            out.chain_margin = out.chain_margin_again = margin
            out.chain_chance = margin + spare - 1
            out.chain_band = advance * bands_a_rank
            out.chain_safety = safety
            out.chain_size = SIZE[chains]
            out.best_margin = best_margin
        else:
            out.their_chain_margin = margin
            out.their_chain_chance = margin + 4 - 1  # as if they had 4 points
            out.their_chain_hopeless = margin == HOPELESS
            out.their_chain_band = advance * bands_a_rank
            out.their_best_margin = best_margin

    out.offside_band = seen.offside_line * bands_a_rank
    out.beyond = (survey.beyond & ~BIT[sight.on_ball[OWN]]) != 0


@inlined
def write_turn_and_clock(seen: Struct, out: Struct) -> None:
    """Write the turn's points, phase and flags, the rule options, the score and the time left."""
    out.points_are[min(int(seen.points), 8)] = 1
    out.points = seen.points
    out.phase_is[int(seen.phase)] = 1
    out.restart_is[int(seen.restart)] = 1
    out.restarter = seen.restarter
    out.locked = seen.locked
    out.in_air = seen.in_air
    out.may_head = seen.may_head
    out.runner = seen.runner != NOBODY
    out.advanced = seen.options[0]
    out.row_tackles = seen.options[2]

    lead = min(max(int(seen.score[OWN] - seen.score[OTHER]), -3), 3)
    second_half = seen.minute > seen.half_length
    left = int(seen.half_length * (1 + second_half) - seen.minute)  # minutes, in this half
    late = 1 - min(left, 30) / 30 if second_half else 0.0
    out.lead = lead
    out.late = late
    out.late_lead = late * lead
    out.late_leader = late * min(max(lead, -1), 1)
    out.minutes_left = left
    if 0 <= left < 3:
        out.minutes_left_are[left] = 1
