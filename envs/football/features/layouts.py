"""Football's features by name. Stored networks rely on their order and their scales.

The descriptions use these words, as docs/features.md does:

- A run is a step or a jump, and a way is the fewest runs from one point to another.
- The safety of a point or a piece is the nearest opponent's way to it.
- A chain is a group of team-mates who can reach each other by free passes. The chains at the ball are those with a
  piece on it or next to it. For an action, "the chain" is the pieces that free passes can reach after it.
- A margin is a shot's total less the keeper's `save`, before the turn's action points are added.
- A shot's sixths are its probability of scoring, times 6.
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
    _flag("own_by_ball", "an own piece is on the point, in the grid around the ball", 5, 5),
    _flag("own_in_defence", "an own piece is on the point, in the grid at the own goal", 4, 5),
    _flag("own_in_attack", "an own piece is on the point, in the grid at the opponent's goal", 4, 5),
    _flag("their_by_ball", "an opponent is on the point, in the grid around the ball", 5, 5),
    _flag("their_in_defence", "an opponent is on the point, in the grid at the own goal", 4, 5),
    _flag("their_in_attack", "an opponent is on the point, in the grid at the opponent's goal", 4, 5),
    Feature("pieces_in_band", (2, BANDS), 0, SLOTS, "each side's pieces in each band", 1, 1 / 2),
    _flag("points_are", "the action points left, one-hot; the last is for 8 or more", 9),
    Feature("points", (), 0, _MOST_POINTS, "the action points left", 3, 1 / 2),
    _flag("phase_is", "the observation's `phase`, one-hot", len(Phase)),
    _flag("restart_is", "the observation's `restart`, one-hot", len(Restart)),
    _flag("restarter", "the turn is the mover's or, between turns, the next one is"),
    _flag("ball_band_is", "the ball's band, one-hot", BANDS),
    Feature("ball_band", (), 0, BANDS - 1, "the ball's band", 5, 1 / 3),
    Feature("ball_width", (), 0, MAX_FILES - 1, "the ball's width", 3, 1 / 2),
    _flag("ball_in_far_corner", "the ball is in a corner of the opponent's goal line"),
    _flag("ball_in_near_corner", "the ball is in a corner of the own goal line"),
    _flag("way_is", "each side's shortest way to the ball, one-hot; the last is for 4 or more", 2, 5),
    _flag("ball_out_of_reach", "the action points are too few to reach the ball"),
    _flag("ball_just_in_reach", "the action points are exactly enough to reach the ball"),
    Feature("spare_points", (), -1, 8, "the action points left after reaching the ball", 2, 1 / 2),
    Feature(
        "near_ball",
        (2, 3),
        -3,
        SLOTS,
        "each side's pieces with a way to the ball of at most k, minus k, for k = 1, 2 and 3",
        0,
        1 / 2,
    ),
    _flag("shared", "both sides have a piece on the ball"),
    Feature("duel_edge", (), -MAX_RATING, MAX_RATING, "on a shared ball, own `tackle` minus the opponent's", 0, 1 / 2),
    _flag("locked", "the ball is shared and cannot be played (ruling F5)"),
    _flag("in_air", "a duel now would be a heading duel"),
    _flag("may_head", "the piece on the ball may head it"),
    Feature("chain_margin", (), HOPELESS, _BEST, "the best margin in the own chains at the ball", -5, 1 / 4),
    Feature("chain_chance", (), 0, 5, "the sixths of `chain_margin`'s shot, given the spare points", 0, 1 / 2),
    Feature("ball_margin", (), HOPELESS, _BEST, "the nearest own piece's margin if it stood on the ball", -5, 1 / 4),
    Feature("ball_chance", (), 0, 5, "the sixths of `ball_margin`'s shot, given the spare points", 0, 1 / 2),
    Feature("chain_margin_again", (), HOPELESS, _BEST, "a copy of `chain_margin`", -5, 1 / 4),
    Feature("chain_band", (), 0, BANDS, "the furthest band in the own chains at the ball", 5, 1 / 3),
    Feature("chain_safety", (), 0, FAR, "the highest safety in the own chains at the ball", 1),
    Feature("chain_size", (), 0, SLOTS, "the number of pieces in the own chains at the ball", 2, 1 / 2),
    Feature("best_margin", (), HOPELESS, _BEST, "the best margin of any own piece", -2, 1 / 3),
    Feature(
        "their_chain_margin", (), HOPELESS, _BEST, "the best margin in the opponent's chains at the ball", -5, 1 / 4
    ),
    Feature("their_chain_chance", (), 0, 6, "the sixths of `their_chain_margin`'s shot, given 4 points", 0, 1 / 2),
    _flag("their_chain_hopeless", "`their_chain_margin` is at its lowest, as when there is no such chain"),
    Feature(
        "their_chain_band",
        (),
        0,
        BANDS,
        "the furthest band in the opponent's chains at the ball, from their goal",
        5,
        1 / 3,
    ),
    Feature("their_best_margin", (), HOPELESS, _BEST, "the best margin of any opponent", -2, 1 / 3),
    Feature("offside_band", (), 0, BANDS, "the band of the offside line", 8, 1 / 2),
    _flag("beyond", "an own piece without the ball is beyond the offside line"),
    _flag("runner", "an own piece crossed the offside line in the last play"),
    _flag("keeper_home", "each side's keeper is on the keeper point", 2),
    _flag("keeper_playing", "each side's keeper is on the board", 2),
    Feature("pieces", (2,), 0, SLOTS, "each side's pieces on the board", 11),
    Feature("save", (2,), 0, MAX_RATING, "each side's keeper's `save` skill", 4, 1 / 2),
    Feature("substitutions", (2,), 0, SUBSTITUTIONS, "each side's substitutions left", 2, 1 / 2),
    Feature("team_shot", (2,), 0, 10 * MAX_RATING, "the sum of `shot` over each side's outfield pieces", 48, 1 / 8),
    Feature("team_tackle", (2,), 0, 10 * MAX_RATING, "the sum of `tackle` over each side's outfield pieces", 48, 1 / 8),
    Feature("yellow_cards", (2,), 0, SLOTS, "each side's pieces with a yellow card", 0, 1 / 2),
    Feature(
        "on_ball_ratings", (2, 2), 0, MAX_RATING, "`shot` and `tackle` of each side's piece on the ball, or 0", 0, 1 / 5
    ),
    _flag("advanced", "the rule option `advanced` is on"),
    _flag("row_tackles", "the rule option `row_tackles` is on"),
    Feature("lead", (), -3, 3, "own goals minus the opponent's", 0, 1 / 2),
    Feature("late", (), 0, 1, "0 until the last 30 minutes of the second half, then rising evenly to 1"),
    Feature("late_lead", (), -3, 3, "`late` times the clipped lead", 0, 1 / 2),
    Feature("late_leader", (), -1, 1, "`late` times the sign of the lead"),
    _flag("minutes_left_are", "the minutes left of the half, one-hot from 0 to 2; all 0 if there are more", 3),
    Feature("minutes_left", (), 0, 20, "the minutes left of the half", 0, 1 / 20),
)

# Most tell of the board after the action. All are whole eighths between -16 and 16, and 0 where they do not apply.
ACTION = FeatureLayout(
    _flag("ends", "the action ends the turn, or declines to substitute"),
    _flag("runs", "the action is a run"),
    _flag("carries", "the action is a carry"),
    _flag("short_pass", "the action is a short pass"),
    _flag("long_pass", "the action is a long pass"),
    _flag("picks", "the action picks the receiver of a goal kick or cross, or the taker of a kick"),
    _flag("substitutes", "the action is a substitution"),
    _flag("may_score", "the action is a shot, header or cross that can score"),
    _flag("has_ball", "an own piece is on the ball"),
    _flag("shared", "both sides have a piece on the ball"),
    _flag("opponent_on_ball", "an opponent is on the ball"),
    _flag("joins_chain", "the moved piece is in the chain, but not on the ball"),
    _flag("offside", "the action is a pass that is offside"),
    _flag("still_beyond", "a forward pass as the next play would be offside"),
    _flag("spent", "no action points are left"),
    _flag("foul", "the action is a foul off the ball"),
    _flag("keeper_leaves", "the keeper leaves the keeper point"),
    _flag("keeper_returns", "the keeper comes to the keeper point"),
    _flag("nearest", "the piece that runs had the shortest way to the ball"),
    Feature("points", (), 0, _MOST_POINTS, "the action points left", 0, 3 / 8),
    Feature("goal_chance", (), 0, 6, "the sixths of this shot, header or cross", 0, 1 / 2),
    Feature("chain_chance", (), 0, 5, "the sixths of the best shot in the chain", 0, 3 / 8),
    Feature("chain_margin", (), -8, 8, "the best margin in the chain, plus the action points left", 0, 1 / 8),
    Feature("chain_rank", (), -_HALF, _HALF, "the chain's furthest rank, counted from halfway", 0, 1 / 4),
    Feature("chain_gain", (), -3, 5, "the chain's furthest rank, counted from the ball's rank before", 0, 1 / 2),
    Feature("chain_safety", (), 0, FAR, "the highest safety in the chain", 0, 1 / 2),
    Feature("chain_size", (), 0, SLOTS + 1, "the number of pieces in the chain", 0, 1 / 4),
    Feature("ball_rank", (), -_HALF, _HALF, "the ball's rank, counted from halfway", 0, 1 / 4),
    Feature("ball_gain", (), -4, 4, "the ranks that the ball moves forward", 0, 1 / 2),
    Feature("ball_width", (), 0, MAX_FILES - 1, "the ball's width", 3, 1 / 4),
    Feature("ball_safety", (), 0, FAR, "the safety of the ball's point", 0, 1 / 2),
    Feature("duel_edge", (), -6, 6, "on a shared ball, own `tackle` minus the opponent's", 0, 1 / 2),
    Feature("their_margin", (), HOPELESS, 8, "the best margin in the opponent's chains at the ball", -6, 1 / 8),
    Feature(
        "their_rank",
        (),
        0,
        MAX_RANKS - 1,
        "the furthest rank in the opponent's chains at the ball, from their goal",
        4,
        1 / 4,
    ),
    Feature("mates_by_ball", (), 0, 8, "own pieces next to the ball, not counting the moved piece", 0, 1 / 2),
    Feature(
        "mates_by_target", (), 0, 8, "own pieces next to the action's target, not counting the moved piece", 0, 1 / 2
    ),
    Feature("mates_by_origin", (), 0, 8, "own pieces next to the point that the moved piece leaves", 0, 1 / 2),
    Feature("target_safety", (), 0, FAR, "the safety of the moved piece's new point", 0, 3 / 8),
    Feature("way_before", (), 0, FAR, "for a run, the piece's way to the ball before it", 0, 3 / 8),
    Feature("way_after", (), 0, FAR, "for a run, the piece's way to the ball after it", 0, 3 / 8),
    Feature("target_rank", (), -_HALF, _HALF, "the moved piece's rank, counted from halfway", 0, 1 / 4),
    Feature("piece_gain", (), -2, 2, "the ranks that the moved piece moves forward", 0, 5 / 8),
    Feature("ahead_of_ball", (), -4, 4, "for a run, the ranks by which the piece ends ahead of the ball", 0, 3 / 8),
    Feature("target_width", (), -3, MAX_FILES - 4, "the moved piece's width, minus 3", 0, 1 / 4),
    Feature("inwards", (), 1 - MAX_FILES, MAX_FILES - 1, "for a run, the piece's loss of width", 0, 3 / 8),
    Feature("shot", (), -9, 9, "the acting piece's `shot` minus 5; for a substitution, the gain in `shot`", 0, 3 / 8),
    Feature(
        "tackle", (), -9, 9, "the acting piece's `tackle` minus 4; for a substitution, the gain in `tackle`", 0, 1 / 2
    ),
    Feature(
        "special",
        (),
        -6,
        10,
        "half a taker's `free_kick`; or a substitute's gain in `save` (up to ±6), plus 1 if he replaces a booked piece",
    ),
)
