"""Each legal Football action as numbers: mostly what the board will look like after it."""

import numpy as np

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.actions import ACTION_COUNT, BENCH_PLACE, DIRECTION, KEEPER, KIND, SLOT, SLOTS, Action
from ...envs.football.passes import CARRY_COST, LONG_PASS_COST
from ...envs.football.pitch import Pitch
from ...envs.football.shots import goal_chance
from ...envs.football.squad import Rating
from ...envs.football.state import NOBODY, OTHER, OWN, Phase
from ..network import Options
from .feature import Feature
from .slot_sets import BIT
from .survey import HOPELESS, Survey

_CHAIN = 4  # how many free passes ahead the features look
_KIND, _SLOT = KIND.astype(np.uint8), SLOT.astype(np.int8)


def targets(pitch: Pitch) -> Ints:
    """[P + 1, A]: where each action goes from a point: the moving piece's, the picked piece's or else the ball's."""
    points = np.arange(pitch.off + 1)
    table = points[:, None].repeat(ACTION_COUNT, axis=1)
    near = np.isin(KIND, (Action.STEP, Action.CARRY, Action.SHORT_PASS))
    table[:, near] = pitch.neighbour[:, DIRECTION[near]]
    table[:, KIND == Action.JUMP] = pitch.behind[:, DIRECTION[KIND == Action.JUMP]]
    table[:, Action.LONG_PASS] = pitch.turned
    table[:, KIND == Action.CORNER] = pitch.corners
    return table


def option_features(survey: Survey, options: Options, target_table: Ints) -> Array:
    """int8 features [len(Feature), M], in eighths."""
    pitch, count, rows = survey.pitch, survey.count, options.rows
    sizes = np.diff(options.bounds)

    def each(by_match: Array) -> Array:
        return by_match.repeat(sizes)

    # What the action does: at most one piece moves, from `origin` to `target`, and the ball may go to `target`.
    kind, slot = _KIND.take(options.actions), _SLOT.take(options.actions)
    holder, ball, phase = each(survey.holder), each(survey.ball), each(survey.read("phase"))
    runs, carries = (kind == Action.STEP) | (kind == Action.JUMP), kind == Action.CARRY
    short, long, picks = kind == Action.SHORT_PASS, kind == Action.LONG_PASS, kind == Action.PICK
    corners, takes = kind == Action.CORNER, picks & (phase == Phase.TAKER)
    actor = np.where(slot >= 0, slot, holder)
    actor_cells = actor * np.intp(count) + rows
    origin = np.where(slot >= 0, survey.pieces[OWN].take(actor_cells), ball)
    target = target_table.take(origin * ACTION_COUNT + options.actions)
    target[takes] = ball[takes]
    if survey.read("options")[2].any():
        _land_row_tackles(survey, options, kind, origin, target)
    cells = target * count + rows
    moves, plays = runs | carries | corners | takes, carries | short | long | corners | (picks & ~takes)
    ball_after = np.where(plays, target, ball)
    ball_cells = ball_after * count + rows

    # Who has the ball afterwards, and with how many points.
    mover = BIT.take(actor) * moves
    arrives = moves & (target == ball_after)
    there = survey.set_on[OWN].take(ball_cells) & ~mover
    has_ball = arrives | (there != 0)
    owner = np.where(arrives, actor, np.where(has_ball, survey.slot_on[OWN].take(ball_cells), np.int8(NOBODY)))
    marker = survey.slot_on[OTHER].take(ball_cells)
    shared = has_ball & (marker >= 0)
    locked = shared & (plays | arrives | each(survey.read("locked") > 0))
    cost = runs + np.int8(CARRY_COST) * carries + np.int8(LONG_PASS_COST) * long + ((short | long) & ~has_ball)
    cost += pitch.distance[pitch.own_goal].astype(np.int8).take(target) * (phase == Phase.GOAL_KICK)
    ends = kind == Action.END
    points = (each(survey.points) - cost) * ~ends

    # The chain of team-mates that free passes then reach, with the moved piece in its new place.
    free = has_ball & ~locked & ~ends
    beside_target = survey.beside[OWN].take(cells) & ~mover
    usable = ~(mover | each(BIT[:SLOTS] @ survey.read("passed")) * (cost == 0) | BIT.take(holder) * (short & has_ball))
    chain, joins = there * free, arrives & free
    for _ in range(_CHAIN):
        joins |= moves & (chain & beside_target != 0)
        chain |= (survey.around(survey.places(chain, rows)) | beside_target * joins) & usable
    reach = survey.places(chain, rows)
    shot, tackle = (survey.rating(OWN, rating, actor, rows) for rating in (Rating.SHOT, Rating.TACKLE))
    target_margin, target_rank = survey.margin(shot, target, rows), pitch.rank.take(target)
    target_way = survey.their_way.take(cells)
    margin = np.maximum(survey.best_margin(reach), np.where(joins, target_margin, np.int8(HOPELESS)))
    furthest = np.maximum(survey.furthest(reach), target_rank * joins)
    safest = np.maximum(survey.safest(reach), target_way * joins)

    line, ball_rank, rank_after = each(survey.line), pitch.rank.take(ball), pitch.rank.take(ball_after)
    origin_rank = pitch.rank.take(origin)
    beyond = each(survey.beyond & ~BIT.take(survey.holder) & ~BIT.take(survey.read("runner")))
    offside = (short | long) & (beyond != 0) & (target_rank > ball_rank)
    still_beyond = each(survey.beyond) & ~mover & ~BIT.take(owner) != 0
    still_beyond |= runs & ~arrives & (target_rank > line) & (origin_rank > line)

    near_ball = survey.places(survey.beside[OTHER].take(ball_cells) | survey.set_on[OTHER].take(ball_cells), rows)
    edge = survey.rating(OWN, Rating.TACKLE, owner, rows) - survey.rating(OTHER, Rating.TACKLE, marker, rows)
    origin_cells = origin * count + rows
    way_before = survey.ball_way.take(origin_cells)
    off_centre = np.abs(2 * pitch.file - (pitch.files - 1)).astype(np.int8)
    half = np.int8(pitch.ranks // 2)
    chances = _goal_chances(survey, options, kind, phase, actor, target, shared)
    swap = _substitutions(survey, options, kind, actor)

    features = np.empty((len(Feature), len(rows)), np.int8)
    features[Feature.ENDS] = ends
    features[Feature.RUNS] = runs
    features[Feature.CARRIES] = carries
    features[Feature.SHORT_PASS] = short
    features[Feature.LONG_PASS] = long
    features[Feature.PICKS] = picks
    features[Feature.SUBSTITUTES] = kind == Action.SUBSTITUTE
    features[Feature.MAY_SCORE] = chances > 0
    features[Feature.HAS_BALL] = has_ball
    features[Feature.SHARED] = shared
    features[Feature.OPPONENT_ON_BALL] = marker >= 0
    features[Feature.JOINS_CHAIN] = joins & ~arrives
    features[Feature.OFFSIDE] = offside
    features[Feature.STILL_BEYOND] = still_beyond
    features[Feature.SPENT] = points == 0
    features[Feature.FOUL] = runs & (target != ball) & survey.standing[OTHER].take(cells)
    features[Feature.KEEPER_LEAVES] = moves & (actor == KEEPER) & (origin == pitch.own_goal)
    features[Feature.KEEPER_RETURNS] = moves & (actor == KEEPER) & (target == pitch.own_goal)
    features[Feature.NEAREST] = runs & (way_before == each(survey.to_ball.min(axis=0)))
    features[Feature.POINTS] = 3 * points
    features[Feature.GOAL_CHANCE] = np.rint(chances * 24)
    features[Feature.CHAIN_CHANCE] = 3 * np.clip(margin + points - 1, 0, 5) * free
    features[Feature.CHAIN_MARGIN] = np.clip(margin + points, -8, 8) * free
    features[Feature.CHAIN_RANK] = 2 * (furthest - half) * free
    features[Feature.CHAIN_GAIN] = 4 * np.clip(furthest - ball_rank, -3, 5) * free
    features[Feature.CHAIN_SAFETY] = 4 * safest
    features[Feature.CHAIN_SIZE] = 2 * (np.bitwise_count(chain) + joins)
    features[Feature.BALL_RANK] = 2 * (rank_after - half)
    features[Feature.BALL_GAIN] = 4 * np.clip(rank_after - ball_rank, -4, 4)
    features[Feature.BALL_WIDE] = 2 * off_centre.take(ball_after) - 6
    features[Feature.BALL_SAFETY] = 4 * survey.their_way.take(ball_cells)
    features[Feature.DUEL_EDGE] = 4 * np.clip(edge, -6, 6) * shared
    features[Feature.THEIR_MARGIN] = np.minimum(survey.their_margin(near_ball), 8) + 6
    features[Feature.THEIR_RANK] = 2 * survey.their_furthest(near_ball) - 8
    features[Feature.MATES_BY_BALL] = 4 * np.bitwise_count(survey.beside[OWN].take(ball_cells) & ~mover)
    features[Feature.MATES_BY_TARGET] = 4 * np.bitwise_count(beside_target)
    features[Feature.MATES_BY_ORIGIN] = 4 * np.bitwise_count(survey.beside[OWN].take(origin_cells)) * moves
    features[Feature.TARGET_SAFETY] = 3 * target_way * moves
    features[Feature.WAY_BEFORE] = 3 * way_before * runs
    features[Feature.WAY_AFTER] = 3 * survey.ball_way.take(cells) * runs
    features[Feature.TARGET_RANK] = 2 * (target_rank - half) * moves
    features[Feature.PIECE_GAIN] = 5 * np.clip(target_rank - origin_rank, -2, 2) * moves
    features[Feature.AHEAD_OF_BALL] = 3 * np.clip(target_rank - ball_rank, -4, 4) * runs
    features[Feature.TARGET_WIDE] = (2 * off_centre.take(target) - 6) * moves
    features[Feature.INWARDS] = 3 * (off_centre.take(origin) - off_centre.take(target)) * runs
    features[Feature.SHOT] = 3 * np.clip(np.where(swap[2], swap[0], shot - 5), -9, 9)
    features[Feature.TACKLE] = 4 * np.clip(np.where(swap[2], swap[1], tackle - 4), -9, 9)
    features[Feature.SPECIAL] = swap[3]
    features[: Feature.POINTS] *= 8
    return features


def _land_row_tackles(survey: Survey, options: Options, kind: Ints, origin: Ints, target: Ints) -> None:
    """With `row_tackles`, a jump towards the ball over an unbroken row of pieces lands on it."""
    pitch = survey.pitch
    at = (kind == Action.JUMP).nonzero()[0]
    rows = options.rows[at]
    rays = pitch.ray[origin[at], DIRECTION[options.actions[at]]]
    at_ball = rays == survey.ball[rows, None]
    row_of_pieces = (survey.standing[OWN] | survey.standing[OTHER])[rays, rows[:, None]]
    lands = (at_ball[:, 1:] & np.logical_and.accumulate(row_of_pieces, axis=1)[:, :-1]).any(axis=1)
    lands &= survey.read("options")[2, rows] > 0
    target[at[lands]] = survey.ball[rows[lands]]


def _goal_chances(
    survey: Survey, options: Options, kind: Ints, phase: Ints, actor: Ints, target: Ints, shared: Array
) -> Floats:
    crosses = (kind == Action.PICK) & (phase == Phase.PLAY) & ~shared
    at = ((kind == Action.SHOOT) | (kind == Action.HEADER) | crosses).nonzero()[0]
    rows = options.rows[at]
    rating = survey.ratings[OWN, actor[at], np.where(kind[at] == Action.SHOOT, Rating.SHOT, Rating.HEADER), rows]
    total = survey.points[rows] + rating - survey.pitch.shot_loss.take(target[at])
    total += survey.ratings[OWN, survey.holder[rows], Rating.CROSS, rows] * crosses[at]
    chances = np.zeros(len(kind), np.float32)
    chances[at] = goal_chance(total, survey.ratings[OTHER, KEEPER, Rating.SAVE, rows], survey.keepers_home[OTHER, rows])
    return chances


def _substitutions(survey: Survey, options: Options, kind: Ints, actor: Ints) -> Ints:
    """[4, M]: a substitution's gain in `shot` and in `tackle`, that it is one, and its gain in goal or in cards.

    The last is also where a free kick's taker shows his rating.
    """
    swap = np.zeros((4, len(kind)), np.int8)
    at = (kind == Action.SUBSTITUTE).nonzero()[0]
    rows, slots = options.rows[at], actor[at]
    coming = survey.ratings[OWN, SLOTS + BENCH_PLACE[options.actions[at]], :, rows]
    gain = coming - survey.ratings[OWN, slots, :, rows]
    keeper = gain[:, Rating.SAVE].clip(-6, 6)  # outfield players have no `save`
    swap[:3, at] = gain[:, Rating.SHOT], gain[:, Rating.TACKLE], np.ones(len(at))
    swap[3, at] = 8 * (keeper + survey.read("yellow")[OWN, slots, rows])
    at = (kind == Action.PICK).nonzero()[0]
    rows = options.rows[at]
    taking = survey.read("phase")[rows] == Phase.TAKER
    swap[3, at] = 4 * survey.ratings[OWN, actor[at], Rating.FREE_KICK, rows] * taking
    return swap
