"""The features of one legal action, which `layouts.ACTION` lists and describes. Most tell of the board after it.

Each function writes some of them by name into `out`, a record that starts as zeros and is scaled afterwards. `seen` is
the observation as a record, `sight` is its pieces by point, and `survey` holds its ways, chains and margins, which
`survey.py` defines. A set of slots is a whole number with a bit for each.

Flags are joined with `&` and `|`, and a set is multiplied by a flag to keep or empty it, because that needs no branch.
"""

from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import BENCH_PLACE, DIRECTION, KEEPER, KIND, SLOT, SLOTS, Action
from ..passes import CARRY_COST, LONG_PASS_COST, STRAY_COST
from ..state import NOBODY, OTHER, OWN, Phase
from .layouts import CHAIN_PASSES, HOPELESS
from .sight import CROSS, FREE_KICK, HEADER, SAVE, SHOT, TACKLE, anyone_offside, row_leads_to_ball, scoring_faces
from .survey import BIT, FIRST, FROM_BALL, SIZE, best_of, chains_at


@inlined
def write_action(pitch: Struct, seen: Struct, sight: Struct, survey: Struct, action: int, out: Struct) -> None:
    """Write all the features of `action`, without playing it.

    The own slot `actor` stands on the point `origin`. The action may send him to the point `target` (`moves`), or the
    ball (`played`), or both, or neither.
    """
    # 1. What kind of action it is, who acts, and where to.
    kind, ball, holder = KIND[action], int(sight.ball), sight.on_ball[OWN]
    ends, runs = kind == Action.END, (kind == Action.STEP) | (kind == Action.JUMP)
    carries, short, long = kind == Action.CARRY, kind == Action.SHORT_PASS, kind == Action.LONG_PASS
    picks, corner = kind == Action.PICK, kind == Action.CORNER
    takes = picks & (seen.phase == Phase.TAKER.value)  # it picks the taker of a free kick or a penalty
    moves = runs | carries | corner | takes
    played = carries | short | long | corner | (picks & ~takes)
    actor, origin = (holder, ball) if SLOT[action] == NOBODY else (SLOT[action], sight.pieces[OWN, SLOT[action]])
    target = ball if takes else _target(pitch, seen, sight, action, origin)
    out.ends, out.runs, out.carries, out.short_pass, out.long_pass, out.picks = ends, runs, carries, short, long, picks

    # 2. Where the ball is afterwards, and who has it.
    ball_after = target if played else ball
    moved = BIT[actor] * moves  # the set of the moved piece, which is empty if none moves
    arrives = moves & (target == ball_after)
    waiting = BIT[sight.slot_on[OWN, ball_after]] & ~moved  # the set of a team-mate who is there already
    has_ball = arrives | (waiting != 0)
    owner = actor if arrives else sight.slot_on[OWN, ball_after] if has_ball else NOBODY
    marker = sight.slot_on[OTHER, ball_after]
    shared = has_ball & (marker != NOBODY)
    out.has_ball, out.shared, out.opponent_on_ball = has_ball, shared, marker != NOBODY
    if shared:
        tackle = int(seen.ratings[OWN, owner, TACKLE]) if owner != NOBODY else 0
        out.duel_edge = tackle - seen.ratings[OTHER, marker, TACKLE]
    beside_target = survey.beside[OWN, target] & ~moved
    out.mates_by_target = SIZE[beside_target]
    out.mates_by_ball = SIZE[survey.beside[OWN, ball_after] & ~moved]
    _write_ball(pitch, sight, survey, ball_after, out)

    # 3. The points that are left, offside, and the actor's skills.
    cost = runs + CARRY_COST * carries + LONG_PASS_COST * long + STRAY_COST * ((short | long) & ~has_ball)
    if seen.phase == Phase.GOAL_KICK.value:
        cost += pitch.distance[pitch.own_goal, target]
    points = 0 if ends else int(seen.points) - cost
    out.points, out.spent = points, points == 0

    if (short | long) and pitch.rank[target] > pitch.rank[ball]:
        out.offside = anyone_offside(pitch, seen, sight)
    stays_beyond = runs & ~arrives & (min(pitch.rank[origin], pitch.rank[target]) > seen.offside_line)
    out.still_beyond = stays_beyond | ((survey.beyond & ~moved & ~BIT[owner]) != 0)

    shot, tackle = 0, 0
    if actor != NOBODY:
        shot, tackle = int(seen.ratings[OWN, actor, SHOT]), int(seen.ratings[OWN, actor, TACKLE])
    out.shot, out.tackle = shot - 5, tackle - 4

    # 4. The chain that free passes then reach. The moved piece `joins` it if they reach his new point.
    locked = shared & (played | arrives | (seen.locked > 0))  # F5
    if has_ball & ~locked & ~ends:
        barred = moved | (survey.passed * (cost == 0)) | (BIT[holder] * short)  # who cannot be passed to (F3)
        chain, joins = _free_passes(sight, survey, waiting, barred, beside_target * moves, arrives)
        margin, furthest, safety = best_of(sight, survey, OWN, chain)
        if joins:
            margin = max(margin, max(shot - pitch.shot_loss[target] - survey.save[OWN], HOPELESS))
            furthest, safety = max(furthest, pitch.rank[target]), max(safety, survey.way[OTHER, target])
        out.joins_chain = joins & ~arrives
        out.chain_chance = margin + points - 1
        out.chain_margin = margin + points
        out.chain_rank = furthest - pitch.ranks // 2
        out.chain_gain = furthest - pitch.rank[ball]
        out.chain_safety = safety
        out.chain_size = SIZE[chain] + joins

    # 5. What only some kinds of action have: a move, a substitution, or an attempt on goal.
    if moves:
        _write_move(pitch, sight, survey, actor, origin, target, runs, out)
    elif kind == Action.SUBSTITUTE:
        _write_substitution(seen, action, out)
    elif kind == Action.SHOOT or kind == Action.HEADER or (picks and seen.phase == Phase.PLAY.value and not shared):
        total = seen.points + seen.ratings[OWN, actor, SHOT if kind == Action.SHOOT else HEADER]
        total += seen.ratings[OWN, holder, CROSS] * picks
        faces = scoring_faces(seen, sight, int(total) - pitch.shot_loss[target])
        out.goal_chance, out.may_score = faces, faces > 0
    if takes:
        out.special = seen.ratings[OWN, actor, FREE_KICK] / 2


@inlined
def _target(pitch: Struct, seen: Struct, sight: Struct, action: int, origin: int) -> int:
    """Return the point to which `action` sends the piece or the ball from `origin`.

    It is `origin` itself for a picked receiver, who stands there, and if nothing moves.
    """
    kind, direction = KIND[action], DIRECTION[action]
    target: int = origin
    if kind == Action.JUMP:
        row_tackles = seen.options[2] > 0
        tackles = row_tackles and row_leads_to_ball(pitch, sight, origin, direction)
        target = sight.ball if tackles else pitch.behind[origin, direction]
    elif direction >= 0:
        target = pitch.neighbour[origin, direction]
    elif kind == Action.LONG_PASS:
        target = pitch.turned[origin]
    elif kind == Action.CORNER:
        target = pitch.corners[action - Action.CORNER.value]
    return target


@inlined
def _free_passes(
    sight: Struct, survey: Struct, chain: int, barred: int, beside_mover: int, joins: bool
) -> tuple[int, bool]:
    """Return the set of own slots that free passes reach from the set `chain`, and whether they reach the moved piece.

    The set `barred` cannot be passed to. The survey has the moved piece on his old point, so he is handled apart:
    `beside_mover` is the set next to his new point, and `joins` says whether he has the ball from the start.
    """
    newest = chain
    for _ in range(CHAIN_PASSES):
        joins |= (chain & beside_mover) != 0
        receivers = beside_mover * joins
        while newest:
            receivers |= survey.beside[OWN, sight.pieces[OWN, FIRST[newest]]]
            newest &= newest - 1  # this drops the lowest slot from the set
        newest = receivers & ~barred & ~chain
        if not newest:
            break
        chain |= newest
    return chain, joins


@inlined
def _write_ball(pitch: Struct, sight: Struct, survey: Struct, ball_after: int, out: Struct) -> None:
    """Write where the ball's next point lies, and what opponents who won it there could do."""
    out.ball_rank = pitch.rank[ball_after] - pitch.ranks // 2
    out.ball_gain = pitch.rank[ball_after] - pitch.rank[sight.ball]
    out.ball_width = pitch.width[ball_after]
    out.ball_safety = survey.way[OTHER, ball_after]
    if ball_after == sight.ball:
        out.their_margin, out.their_rank = survey.threat[0], survey.threat[1]
    else:
        out.their_margin, out.their_rank, _ = best_of(sight, survey, OTHER, chains_at(sight, survey, OTHER, ball_after))


@inlined
def _write_move(
    pitch: Struct, sight: Struct, survey: Struct, actor: int, origin: int, target: int, runs: bool, out: Struct
) -> None:
    """Write the features of the own slot `actor` going from `origin` to `target`. `runs` means a step or a jump."""
    rank = pitch.rank[target]
    out.keeper_leaves = (actor == KEEPER) & (origin == pitch.own_goal)
    out.keeper_returns = (actor == KEEPER) & (target == pitch.own_goal)
    out.mates_by_origin = SIZE[survey.beside[OWN, origin]]
    out.target_safety = survey.way[OTHER, target]
    out.target_rank = rank - pitch.ranks // 2
    out.piece_gain = rank - pitch.rank[origin]
    out.target_width = pitch.width[target] - 3
    if runs:
        out.foul = (target != sight.ball) & (sight.slot_on[OTHER, target] != NOBODY)
        out.nearest = survey.way[FROM_BALL, origin] == survey.to_ball[OWN]
        out.way_before = survey.way[FROM_BALL, origin]
        out.way_after = survey.way[FROM_BALL, target]
        out.ahead_of_ball = rank - pitch.rank[sight.ball]
        out.inwards = pitch.width[origin] - pitch.width[target]


@inlined
def _write_substitution(seen: Struct, action: int, out: Struct) -> None:
    """Write what a substitution gains in skills, and whether it takes off a booked piece."""
    ratings, going, coming = seen.ratings, SLOT[action], SLOTS + BENCH_PLACE[action]
    out.substitutes = 1
    out.shot = ratings[OWN, coming, SHOT] - ratings[OWN, going, SHOT]
    out.tackle = ratings[OWN, coming, TACKLE] - ratings[OWN, going, TACKLE]
    saves = int(ratings[OWN, coming, SAVE] - ratings[OWN, going, SAVE])
    out.special = min(max(saves, -6), 6) + seen.yellow[OWN, going]
