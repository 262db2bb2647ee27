"""`heuristic` for one match at a time, for games on the numba back end. It chooses just as the numpy code does.

It gives each legal action a priority, in the tiers that `routes.py` lists, and plays the highest. The functions take
these records: `pitch` has the board's tables, `seen` is one observation, `sight` has its pieces as numbered points,
and `plan` is described below. `seen.options` is `advanced`, `off_ball_fouls` and `row_tackles`.
"""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.chance import Stream
from ....envs.core.compiled.chance import random_bits
from ....envs.core.compiled.state import Struct
from ....envs.core.compiler import inlined, kernel, local
from ....envs.core.matches import Matches
from ....envs.core.threads import share_rows
from ....envs.football.actions import ACTION_COUNT, BENCH_PLACE, DIRECTION, KEEPER, KIND, SLOT, SLOTS, Action
from ....envs.football.compiled.events import LOG
from ....envs.football.compiled.flow import play
from ....envs.football.compiled.game import CompiledFootball
from ....envs.football.compiled.mask import legal
from ....envs.football.compiled.observation import observe
from ....envs.football.features.sight import (
    CROSS,
    FREE_KICK,
    HEADER,
    OBSERVATION,
    PENALTY,
    SAVE,
    SHOT,
    SIGHT,
    TACKLE,
    anyone_offside,
    look,
    refusal,
    row_leads_to_ball,
    scoring_faces,
)
from ....envs.football.features.tables import feature_tables
from ....envs.football.game import Football
from ....envs.football.passes import LONG_PASS_COST
from ....envs.football.pitch import SHOT_LOSS
from ....envs.football.state import NOBODY, OTHER, OWN, Phase, Reserve, Restart
from .routes import (
    ATTEMPT,
    BARGE,
    CARRY,
    END,
    ERRAND,
    ESCAPE,
    GOOD_SHOT,
    KEEPER_HOME,
    NEVER,
    ONSIDE,
    PASS,
    RUN,
    SUPPORT,
    TIE_BREAKS,
    TIER,
    Routes,
)

_LEAST_DECISIONS, _LEAST_TURNS = 128, 32  # the smallest pieces of work that a thread is given

# What is worked out once for each decision.
_PLAN = np.dtype(
    [
        ("ahead", np.int64),  # the next point on the ball's straightest way to the goal
        ("errand", np.int64, SLOTS),  # the priority of each piece's moves towards its target
        ("target", np.uint8, SLOTS),  # the point that each piece heads for
        ("may_run", bool),  # whether a piece that runs to just ahead of the ball can be passed to
        ("may_pass_forward", bool),  # whether a forward pass would be onside
        ("legal", np.uint16, ACTION_COUNT),  # the legal actions, at the front
    ],
    align=True,
)


class CompiledHeuristic:
    """Holds the tables that the kernel needs for one game."""

    def __init__(self, game: Football, routes: Routes) -> None:
        self._game = game
        self._pitch, self._ahead = feature_tables(game.rules, game.pitch), routes.ahead[0]

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the heuristic's actions [N]. Raise InputError for an observation that does not fit the board."""
        observations, masks = np.require(observations, np.float32, ("C", "A", "W")), np.require(masks, bool, ("C", "W"))
        chosen = np.empty(len(observations), np.intp)
        seen = np.frombuffer(observations, OBSERVATION).reshape(len(masks))

        def choose_in(rows: range, *batches: Array) -> None:
            if (made := _choose(self._pitch, self._ahead, TIE_BREAKS, *batches)) < len(rows):
                raise refusal(self._pitch, observations, rows[made])

        batches = seen, masks, keys.astype(np.uint8), chosen
        share_rows(self._game.threads, _LEAST_DECISIONS, choose_in, range(len(masks)), *batches)
        return chosen

    def play_turns(self, matches: Matches, rows: Ints) -> bool:
        """Do as `Player.play_turns` describes. It can if the matches have the compiled rules and this agent's board."""
        game, state = matches.game, matches.state
        if type(game) is not CompiledFootball or not (game is self._game or game.board == self._game.board):
            return False
        tables = game.setting, self._pitch, self._ahead, TIE_BREAKS

        def play_in(own_rows: Ints) -> None:
            _play_turns(*tables, state.records, state.scripts, matches.mask, matches.decisions, own_rows, LOG.empty())

        share_rows(game.threads, _LEAST_TURNS, play_in, np.array(rows, np.intp))
        return True


@kernel
def _choose(
    pitches: Array, ahead: Ints, tie_breaks: Ints, observations: Array, masks: Bools, keys: Ints, chosen: Ints
) -> int:
    """Fill `chosen` [N]. Return N, or the first row whose observation does not fit the board."""
    pitch, sight, plan = pitches[0], local(SIGHT), local(_PLAN)
    for row in range(len(observations)):
        seen = observations[row]
        if not look(pitch, seen, sight):
            return row
        _make_plan(pitch, ahead, seen, sight, plan)
        chosen[row] = _best_action(pitch, seen, sight, plan, masks[row], tie_breaks[keys[row]])
    return len(observations)


@kernel
def _play_turns(
    setting: Array,
    pitches: Array,
    ahead: Ints,
    tie_breaks: Ints,
    matches: Array,
    dice: Ints,
    masks: Bools,
    decisions: Ints,
    rows: Ints,
    log: Array,
) -> None:
    """Observe, choose and play in each of `rows` [K], until the other side is to move or the match is over.

    `setting`, `matches`, `dice` and `log` are as for the rules' kernel `step`. `masks` [N, A] and `decisions` [N] are
    those of `Matches`, and are kept up to date. The choice sees nothing but the observation, as it does in `_choose`.
    """
    rules, pitch, seen, sight, plan = setting[0], pitches[0], local(OBSERVATION), local(SIGHT), local(_PLAN)
    for row in rows:
        match, side = matches[row], matches[row].to_move
        while match.to_move == side and not match.done:
            observe(rules, match, side, seen.columns)
            look(pitch, seen, sight)
            _make_plan(pitch, ahead, seen, sight, plan)
            key = random_bits(random_bits(match.seed, Stream.AGENT), decisions[row])  # as in `Matches.keys`
            action = _best_action(pitch, seen, sight, plan, masks[row], tie_breaks[np.uint8(key)])
            play(rules, match, dice[row], log, action)
            legal(rules, match, masks[row])
            decisions[row] += 1


@inlined
def _best_action(pitch: Struct, seen: Struct, sight: Struct, plan: Struct, mask: Bools, tie_breaks: Ints) -> int:
    """Return the action of the highest priority that `mask` [A] allows. Among equals, `tie_breaks` [A] decide."""
    count = 0  # List the legal actions without a branch: the next action overwrites an illegal one.
    for action in range(ACTION_COUNT):
        plan.legal[count] = action
        count += mask[action]
    best, highest = 0, 0
    for number in range(count):
        action = plan.legal[number]
        if Action.STEP.value <= action < Action.CARRY.value:
            priority = _move_priority(pitch, seen, sight, plan, action)
        else:
            priority = _other_priority(pitch, seen, sight, plan, action)
        priority = 8 * priority + tie_breaks[action]
        if priority > highest:
            best, highest = action, priority
    return best


@inlined
def _make_plan(pitch: Struct, ahead: Ints, seen: Struct, sight: Struct, plan: Struct) -> None:
    """Fill in `plan`: give each piece a point to head for, and see whether offside stands in the way of a pass."""
    ball, holder, line = sight.ball, sight.on_ball[OWN], int(seen.offside_line)
    plan.ahead = ahead[ball]
    may_play = holder != NOBODY and not seen.locked
    may_cross = may_play and pitch.is_corner[ball] > 0 and seen.options[0] > 0
    beyond = 0
    for slot in range(SLOTS):
        point = sight.pieces[OWN, slot]
        offside = point != ball and pitch.rank[point] > line
        beyond += offside
        if slot == KEEPER:
            target, errand = pitch.own_goal, KEEPER_HOME
        elif point == ball:
            target, errand = pitch.off, NEVER
        elif holder == NOBODY:  # Chase the ball, the best tackler first.
            target, errand = ball, ERRAND + int(seen.ratings[OWN, slot, TACKLE])
        elif may_cross and pitch.distance[pitch.spot, point] <= seen.points:
            target, errand = pitch.spot, ERRAND + int(seen.ratings[OWN, slot, HEADER])
        elif offside:  # Get back. Once the ball is past the line, it is quicker to carry it on than to wait.
            target, errand = line * pitch.files + pitch.file[point], ONSIDE if pitch.rank[ball] < line else SUPPORT
        else:  # Move up, but no further than the line.
            target, errand = min(plan.ahead, line * pitch.files + pitch.file[plan.ahead]), SUPPORT
        plan.target[slot], plan.errand[slot] = target, errand
    plan.may_run = may_play and beyond == 0
    plan.may_pass_forward = not anyone_offside(pitch, seen, sight)


@inlined
def _move_priority(pitch: Struct, seen: Struct, sight: Struct, plan: Struct, action: int) -> int:
    """Return the priority of a step or a jump."""
    slot, direction, jumps, ball = SLOT[action], DIRECTION[action], action >= Action.JUMP.value, sight.ball
    point, target = sight.pieces[OWN, slot], plan.target[slot]
    landing = pitch.behind[point, direction] if jumps else pitch.neighbour[point, direction]
    chasing = slot != KEEPER and sight.on_ball[OWN] == NOBODY
    off_ball_fouls, row_tackles = seen.options[1], seen.options[2]
    if row_tackles and jumps and chasing and landing != ball and row_leads_to_ball(pitch, sight, point, direction):
        return ATTEMPT - 16  # above any other tackle
    if off_ball_fouls and landing != ball and sight.slot_on[OTHER, landing] != NOBODY:
        return NEVER  # a foul

    # The nearer its target a piece ends, the better. Running on past its rank invites offside.
    left = pitch.distance[target, landing]
    overshoots = (pitch.rank[point] <= pitch.rank[target]) & (pitch.rank[landing] > pitch.rank[target])
    closer = (left < pitch.distance[target, point]) & ~overshoots
    priority: int = (plan.errand[slot] + 16 * max(14 - left, 0)) * closer

    # A run to just ahead of the ball earns a free pass. The best shooter goes first.
    if plan.may_run and pitch.distance[ball, landing] == 1 and slot != KEEPER and point != ball:
        gains = pitch.distance[pitch.goal, landing] < pitch.distance[pitch.goal, ball]
        priority = max(priority, (RUN + int(seen.ratings[OWN, slot, SHOT])) * gains)
    return priority


@inlined
def _other_priority(pitch: Struct, seen: Struct, sight: Struct, plan: Struct, action: int) -> int:
    """Return the priority of any action other than a step or a jump."""
    kind = KIND[action]
    if kind == Action.END:
        return END
    if kind < Action.SHOOT.value:
        return _pass_or_carry_priority(pitch, seen, sight, plan, action)
    if kind == Action.PICK:
        return _pick_priority(pitch, seen, sight, SLOT[action])
    if kind == Action.SUBSTITUTE:
        return _substitution_priority(pitch, seen, sight, SLOT[action], BENCH_PLACE[action])
    if kind == Action.CORNER:  # Either will do.
        return NEVER

    # What is left is a shot or a header.
    loss = pitch.shot_loss[sight.ball]
    skill = seen.ratings[OWN, sight.on_ball[OWN], SHOT if kind == Action.SHOOT else HEADER]
    faces = scoring_faces(seen, sight, int(seen.points + skill) - loss)
    last_play = int(seen.minute) % int(seen.half_length) == 0 and seen.points == 0
    enough = 1 if last_play or loss == SHOT_LOSS else GOOD_SHOT  # Any shot will do if no better can come.
    return ATTEMPT + faces if faces >= enough else NEVER


@inlined
def _pass_or_carry_priority(pitch: Struct, seen: Struct, sight: Struct, plan: Struct, action: int) -> int:
    """Return the priority of a pass or a carry: high if it gains ground, and low if it only leaves a shared point."""
    ball, long = sight.ball, action == Action.LONG_PASS.value
    outlet = pitch.turned[ball] if long else pitch.neighbour[ball, DIRECTION[action]]
    mate, marked = sight.slot_on[OWN, outlet], sight.slot_on[OTHER, outlet] != NOBODY
    gain = pitch.distance[pitch.goal, ball] - pitch.distance[pitch.goal, outlet]
    gains = gain > LONG_PASS_COST * long  # A long pass must gain more than its points would on foot.
    escape: int = ESCAPE + 1 + min(max(gain, -1), 1) if sight.on_ball[OTHER] != NOBODY and not long else NEVER

    if KIND[action] == Action.CARRY:
        if sight.on_ball[OWN] == KEEPER:
            return NEVER
        if marked:
            return BARGE if gains else NEVER
        return CARRY + int(outlet == plan.ahead) if gains else escape
    if mate <= KEEPER or marked or (pitch.rank[outlet] > pitch.rank[ball] and not plan.may_pass_forward):
        return NEVER
    return (PASS if gains else escape + 4 * (escape > NEVER)) + int(seen.ratings[OWN, mate, SHOT])


@inlined
def _pick_priority(pitch: Struct, seen: Struct, sight: Struct, slot: int) -> int:
    """Return the priority of picking the piece in `slot`.

    A goal kick goes to the free piece nearest the goal, a free kick or a penalty to the most skilled taker, and a cross
    to the piece that is likeliest to score.
    """
    point = sight.pieces[OWN, slot]
    free = sight.slot_on[OTHER, point] == NOBODY
    if seen.phase == Phase.GOAL_KICK.value:
        return int(PASS * free + TIER - pitch.distance[pitch.goal, point])
    if seen.phase == Phase.TAKER.value:
        skill = PENALTY if seen.restart == Restart.PENALTY.value else FREE_KICK
        return NEVER if slot == KEEPER else END + int(seen.ratings[OWN, slot, skill])
    power = seen.points + seen.ratings[OWN, sight.on_ball[OWN], CROSS] + seen.ratings[OWN, slot, HEADER]
    faces = scoring_faces(seen, sight, int(power) - pitch.shot_loss[point])
    if not (free and faces):
        return NEVER
    return (PASS + 64 if faces >= GOOD_SHOT else ATTEMPT) + faces


@inlined
def _substitution_priority(pitch: Struct, seen: Struct, sight: Struct, slot: int, place: int) -> int:
    """Return the priority of bringing on the reserve in `place` on the bench for the piece in `slot`.

    The best reserve replaces an injured piece. The only tactical change is a keeper for a side without one.
    """
    new_keeper = sight.pieces[OWN, KEEPER] == pitch.off and seen.bench[OWN, place] == Reserve.KEEPER.value
    if not (new_keeper or seen.phase == Phase.INJURY.value):
        return NEVER
    priority = ERRAND
    for skill in SHOT, TACKLE, SAVE:
        priority += int(seen.ratings[OWN, SLOTS + place, skill] - seen.ratings[OWN, slot, skill])
    return priority
