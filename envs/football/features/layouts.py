"""Football's features by name. Stored networks rely on their order and their scales.

The descriptions use these words, as docs/features.md does:

- A way is the fewest steps and jumps from one point to another.
- A chain is a group of team-mates who can reach each other by free passes.
- A margin is a shot's total less the keeper's `save`, before the turn's points are added.
- A band is a rank, scaled as if the board had 11.
- A point's width is twice its distance from the middle file.

A `Feature` takes its name, shape, lowest and highest quantity, description, centre and scale. A network reads the
quantity clipped to that range, less the centre, times the scale.
"""

from ...core.features import Feature, FeatureLayout
from ..actions import SLOTS
from ..board import MAX_FILES, MAX_RANKS
from ..squad import MAX_RATING
from ..state import SUBSTITUTIONS, Phase, Restart

FAR = 6  # longer ways than this are not told apart
HOPELESS = -12  # the lowest margin, which also stands for no shot at all
EMPTY_GOAL = -5  # the `save` that a margin is counted against when the keeper is away
BANDS = 11  # ranks are counted in this many bands, whatever the board's length
CHAIN_PASSES = 4  # how many free passes ahead an action's features look

_BEST = MAX_RATING - EMPTY_GOAL  # no margin is higher
_MOST_POINTS = 6 + MAX_RATING
_HALF = MAX_RANKS // 2


def _flag(name: str, meaning: str, *shape: int) -> Feature:
    """Return a feature whose numbers are each 0 or 1."""
    return Feature(name, shape, 0, 1, meaning)


# An axis of 2 is by side: the mover's, then the opponent's.
STATE = FeatureLayout(
    _flag("own_by_ball", "own pieces on the points around the ball, by rank and file", 5, 5),
    _flag("own_in_defence", "own pieces before the own goal", 4, 5),
    _flag("own_in_attack", "own pieces before the opponent's goal", 4, 5),
    _flag("their_by_ball", "opponents on the points around the ball", 5, 5),
    _flag("their_in_defence", "opponents before the own goal", 4, 5),
    _flag("their_in_attack", "opponents before their own goal", 4, 5),
    Feature("pieces_in_band", (2, BANDS), 0, SLOTS, "each side's pieces in each band", 1, 1 / 2),
    _flag("points_are", "the points left, one-hot; the last is for 8 or more", 9),
    Feature("points", (), 0, _MOST_POINTS, "the points left", 3, 1 / 2),
    _flag("phase_is", "the phase, one-hot", len(Phase)),
    _flag("restart_is", "the restart to come, one-hot", len(Restart)),
    _flag("restarter", "the turn, or the one to come, is the mover's"),
    _flag("ball_band_is", "the ball's band, one-hot", BANDS),
    Feature("ball_band", (), 0, BANDS - 1, "the ball's band", 5, 1 / 3),
    Feature("ball_width", (), 0, MAX_FILES - 1, "the ball's width", 3, 1 / 2),
    _flag("ball_in_far_corner", "the ball is in a corner of the opponent's goal line"),
    _flag("ball_in_near_corner", "the ball is in a corner of the own goal line"),
    _flag("way_is", "each side's shortest way to the ball, one-hot; the last is for 4 or more", 2, 5),
    _flag("ball_out_of_reach", "the points do not suffice to reach the ball"),
    _flag("ball_just_in_reach", "they just suffice"),
    Feature("spare_points", (), -1, 8, "the points left after reaching the ball", 2, 1 / 2),
    Feature(
        "near_ball",
        (2, 3),
        -3,
        SLOTS,
        "each side's pieces within 1, 2 and 3 moves of the ball, less that number",
        0,
        1 / 2,
    ),
    _flag("shared", "both sides have a piece on the ball"),
    Feature("duel_edge", (), -MAX_RATING, MAX_RATING, "if so, the own `tackle` there less the opponent's", 0, 1 / 2),
    _flag("locked", "the ball cannot be played"),
    _flag("in_air", "a duel now would be a heading duel"),
    _flag("may_head", "the piece on the ball may head it"),
    Feature("chain_margin", (), HOPELESS, _BEST, "the best margin in the own chains at the ball", -5, 1 / 4),
    Feature("chain_chance", (), 0, 5, "that shot's chance in sixths, with the spare points", 0, 1 / 2),
    Feature("ball_margin", (), HOPELESS, _BEST, "the nearest own piece's margin from the ball's point", -5, 1 / 4),
    Feature("ball_chance", (), 0, 5, "that shot's chance in sixths, with the spare points", 0, 1 / 2),
    Feature("chain_margin_again", (), HOPELESS, _BEST, "a copy of `chain_margin`", -5, 1 / 4),
    Feature("chain_band", (), 0, BANDS, "the furthest that those chains reach, in bands", 5, 1 / 3),
    Feature("chain_safety", (), 0, FAR, "the opponents' way to the safest piece in them", 1),
    Feature("chain_size", (), 0, SLOTS, "the pieces in them", 2, 1 / 2),
    Feature("best_margin", (), HOPELESS, _BEST, "the best margin of any own piece", -2, 1 / 3),
    Feature(
        "their_chain_margin", (), HOPELESS, _BEST, "the best margin in the opponents' chains at the ball", -5, 1 / 4
    ),
    Feature("their_chain_chance", (), 0, 6, "that shot's chance in sixths, with 4 points", 0, 1 / 2),
    _flag("their_chain_hopeless", "they have no shot there"),
    Feature(
        "their_chain_band", (), 0, BANDS, "the furthest that those chains reach, in bands from their goal", 5, 1 / 3
    ),
    Feature("their_best_margin", (), HOPELESS, _BEST, "the best margin of any opponent", -2, 1 / 3),
    Feature("offside_band", (), 0, BANDS, "the offside line, in bands", 8, 1 / 2),
    _flag("beyond", "an own piece without the ball is beyond that line"),
    _flag("runner", "an own piece crossed it in the last play"),
    _flag("keeper_home", "each side's keeper is on the keeper point", 2),
    _flag("keeper_playing", "each side's keeper is on the board", 2),
    Feature("pieces", (2,), 0, SLOTS, "each side's pieces on the board", 11),
    Feature("save", (2,), 0, MAX_RATING, "each keeper's `save`", 4, 1 / 2),
    Feature("substitutions", (2,), 0, SUBSTITUTIONS, "each side's substitutions left", 2, 1 / 2),
    Feature("team_shot", (2,), 0, 10 * MAX_RATING, "the sum of each side's outfield `shot` ratings", 48, 1 / 8),
    Feature("team_tackle", (2,), 0, 10 * MAX_RATING, "the same for `tackle`", 48, 1 / 8),
    Feature("yellow_cards", (2,), 0, SLOTS, "each side's booked pieces", 0, 1 / 2),
    Feature(
        "on_ball_ratings", (2, 2), 0, MAX_RATING, "`shot` and `tackle` of each side's piece on the ball, or 0", 0, 1 / 5
    ),
    _flag("advanced", "the rule option"),
    _flag("row_tackles", "the rule option"),
    Feature("lead", (), -3, 3, "own goals less the opponent's", 0, 1 / 2),
    Feature("late", (), 0, 1, "0 until the last 30 minutes of the second half, then rising evenly to 1"),
    Feature("late_lead", (), -3, 3, "`late` times the lead, of at most 3", 0, 1 / 2),
    Feature("late_leader", (), -1, 1, "`late` times the lead's sign"),
    _flag("minutes_left_are", "0, 1 or 2 minutes are left of the half, one-hot", 3),
    Feature("minutes_left", (), 0, 20, "the minutes left of the half", 0, 1 / 20),
)

# Most tell of the board after the action. All are whole eighths between -16 and 16, and 0 where they do not apply.
ACTION = FeatureLayout(
    _flag("ends", "it ends the turn, or declines to substitute"),
    _flag("runs", "it is a step or a jump"),
    _flag("carries", "it is a carry"),
    _flag("short_pass", "it is a short pass"),
    _flag("long_pass", "it is a long pass"),
    _flag("picks", "it picks a receiver or a taker"),
    _flag("substitutes", "it is a substitution"),
    _flag("may_score", "it is an attempt with some chance of a goal"),
    _flag("has_ball", "an own piece is then on the ball"),
    _flag("shared", "an opponent is there with him"),
    _flag("opponent_on_ball", "an opponent is then on the ball"),
    _flag("joins_chain", "free passes then reach the moved piece"),
    _flag("offside", "this pass is offside"),
    _flag("still_beyond", "a forward pass next would be offside"),
    _flag("spent", "no points are then left"),
    _flag("foul", "it is a foul off the ball"),
    _flag("keeper_leaves", "the keeper leaves the keeper point"),
    _flag("keeper_returns", "the keeper comes to the keeper point"),
    _flag("nearest", "the running piece was the nearest to the ball"),
    Feature("points", (), 0, _MOST_POINTS, "the points then left", 0, 3 / 8),
    Feature("goal_chance", (), 0, 6, "this attempt's chance, in sixths", 0, 1 / 2),
    Feature("chain_chance", (), 0, 5, "the chance, in sixths, of the best shot that free passes then reach", 0, 3 / 8),
    Feature("chain_margin", (), -8, 8, "that shot's margin, with the points left added", 0, 1 / 8),
    Feature("chain_rank", (), -_HALF, _HALF, "the furthest rank that they reach, from halfway", 0, 1 / 4),
    Feature("chain_gain", (), -3, 5, "the same, from the ball's rank now", 0, 1 / 2),
    Feature("chain_safety", (), 0, FAR, "the opponents' way to the safest piece that they reach", 0, 1 / 2),
    Feature("chain_size", (), 0, SLOTS + 1, "the pieces that they reach", 0, 1 / 4),
    Feature("ball_rank", (), -_HALF, _HALF, "the ball's rank then, from halfway", 0, 1 / 4),
    Feature("ball_gain", (), -4, 4, "the ranks that the ball gains", 0, 1 / 2),
    Feature("ball_width", (), 0, MAX_FILES - 1, "the ball's width then", 3, 1 / 4),
    Feature("ball_safety", (), 0, FAR, "the opponents' way to the ball then", 0, 1 / 2),
    Feature("duel_edge", (), -6, 6, "on a shared ball, the own `tackle` less the opponent's", 0, 1 / 2),
    Feature("their_margin", (), HOPELESS, 8, "the best margin in the opponents' chains at the ball then", -6, 1 / 8),
    Feature("their_rank", (), 0, MAX_RANKS - 1, "the furthest rank that those reach, from their goal", 4, 1 / 4),
    Feature("mates_by_ball", (), 0, 8, "own pieces then beside the ball, without the moved one", 0, 1 / 2),
    Feature("mates_by_target", (), 0, 8, "the same beside the action's target", 0, 1 / 2),
    Feature("mates_by_origin", (), 0, 8, "own pieces beside the point that the moved piece leaves", 0, 1 / 2),
    Feature("target_safety", (), 0, FAR, "the opponents' way to the moved piece", 0, 3 / 8),
    Feature("way_before", (), 0, FAR, "the running piece's way to the ball before", 0, 3 / 8),
    Feature("way_after", (), 0, FAR, "the same after", 0, 3 / 8),
    Feature("target_rank", (), -_HALF, _HALF, "the moved piece's rank, from halfway", 0, 1 / 4),
    Feature("piece_gain", (), -2, 2, "the ranks that he gains", 0, 5 / 8),
    Feature("ahead_of_ball", (), -4, 4, "the ranks by which the running piece is then ahead of the ball", 0, 3 / 8),
    Feature("target_width", (), -3, MAX_FILES - 4, "the moved piece's width, less 3", 0, 1 / 4),
    Feature("inwards", (), 1 - MAX_FILES, MAX_FILES - 1, "the width that the running piece loses", 0, 3 / 8),
    Feature("shot", (), -9, 9, "the acting piece's `shot` less 5, or a substitution's gain in `shot`", 0, 3 / 8),
    Feature("tackle", (), -9, 9, "his `tackle` less 4, or a substitution's gain in `tackle`", 0, 1 / 2),
    Feature(
        "special", (), -6, 10, "a substitution's gain in `save` (±6) and 1 for a card, or half a taker's `free_kick`"
    ),
)
