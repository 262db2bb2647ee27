"""Whether the parts of a position fit together, so that the rules can go on from it."""

import numpy as np

from ..core.checks import InputError
from .actions import KEEPER, SLOTS, STRIKERS
from .clock import MIN_PIECES
from .context import Rules
from .passes import legal_goal_kicks
from .pitch import Pitch
from .squad import Skill
from .state import NOBODY, OTHER, OWN, SLOTS_IN, FootballState, Phase, Restart, turn_round
from .substitutions import legal_replacements, legal_substitutions

_ONLY = np.zeros(1, np.intp)
_RESTARTS = {  # what may be pending in each phase between turns
    Phase.TAKER: (Restart.FREE_KICK, Restart.PENALTY),
    Phase.CORNER: (Restart.CORNER,),
    Phase.SUBSTITUTION: tuple(restart for restart in Restart if restart != Restart.NONE),
    Phase.INJURY: (Restart.NONE, Restart.FREE_KICK, Restart.PENALTY),
}


def check_position(rules: Rules, pitch: Pitch, match: FootballState) -> None:
    """Raise an InputError with the cause if the batch's only match is at odds with itself."""
    phase, restart = Phase(match.phase[0]), Restart(match.restart[0])
    where = f"in the phase {phase.name.lower()!r}"
    allowed = _RESTARTS.get(phase, (Restart.NONE,))
    _require(restart in allowed, f"{where}, restart must be {' or '.join(repr(r.name.lower()) for r in allowed)}")
    if phase not in (Phase.SUBSTITUTION, Phase.INJURY):
        _require(match.restarter[0] == match.to_move[0], f"{where}, restarter must be the player to move")
    if not rules.advanced:
        _require(phase not in _RESTARTS, f"the phase {phase.name.lower()!r} needs the advanced rules")
        for key, used in ("in_air", match.in_air[0]), ("runner", match.runner[0] != NOBODY):
            _require(not used, f"{key} needs the advanced rules")

    _check_sides(pitch, match, phase)
    if phase == Phase.PLAY:
        _check_turn(pitch, match)
    else:
        remembers = match.passed | match.locked | match.in_air | match.may_head | (match.runner != NOBODY)
        _require(not remembers[0], f"{where} no play has been made, so passed, runner and the flags must be empty")
    if phase in _RESTARTS:
        _require(match.points[0] == 0, f"{where} no turn is under way, so points must be 0")
        _check_clock(rules, match, phase, restart)
    _check_placing(pitch, match, phase, restart)
    _check_choice(pitch, match, phase, where)


def check_attainable(rules: Rules, match: FootballState) -> None:
    """Refuse a score or points that no play from the kick-off gives. `reset` allows them, as a handicap or a drill."""
    phase, minute, goals = Phase(match.phase[0]), int(match.minute[0]), int(match.score[0].sum())
    settled = minute - (phase < Phase.TAKER or match.restart[0] != Restart.KICK_OFF)  # a kick-off follows a goal
    _require(
        goals <= settled,
        f"the score cannot be {match.score[0, 0]}-{match.score[0, 1]} in minute {minute}, as a turn takes a minute "
        "and gives one goal at most; correct the score, or give the right minute",
    )
    cards = match.ratings[0, OWN, :SLOTS]
    bonus, source = 0, "a die"
    if phase in (Phase.PLAY, Phase.GOAL_KICK):
        kicked = match.on_ball[0, OWN] != KEEPER  # which has cost a point at least
        bonus, source = (
            max(0, int(cards[KEEPER, Skill.DISTRIBUTION]) - int(kicked)),
            "a die and the keeper's distribution",
        )
    if phase == Phase.PLAY and rules.advanced and (free_kick := int(cards[:, Skill.FREE_KICK].max())) > bonus:
        bonus, source = free_kick, "a die and the side's best free_kick rating"
    _require(
        match.points[0] <= 6 + bonus,
        f"points cannot be {match.points[0]}: {source} can leave at most {6 + bonus} here",
    )


def _require(holds: object, message: str) -> None:
    if not holds:
        raise InputError(message)


def _check_sides(pitch: Pitch, match: FootballState, phase: Phase) -> None:
    fewest = MIN_PIECES - (phase == Phase.INJURY)  # F17: the count comes after the injuries
    for side in OWN, OTHER:
        player, count = f"player_{side ^ match.to_move[0]}", np.count_nonzero(match.pieces[0, side] != pitch.off)
        _require(count >= fewest, f"{player} has {count} pieces, and with fewer than {MIN_PIECES} the match is over")
        if match.injured[0, side]:
            _require(phase == Phase.INJURY, f"{player} has an injured piece, so the phase must be 'injury'")
            _require(match.on_ball[0, side] != NOBODY, f"{player} has an injured piece, but none on the ball")


def _check_turn(pitch: Pitch, match: FootballState) -> None:
    holder, opponent = match.on_ball[0]
    shared = holder != NOBODY and opponent != NOBODY
    _require(shared or not match.locked[0], "the ball is locked only while both sides are on its point")
    if match.may_head[0]:
        _require(holder != NOBODY and not shared, "may_head needs a piece of the side to move alone on the ball")
        _require(match.in_air[0], "may_head follows a long pass, so in_air must be true")
    if match.passed[0]:
        _require(holder != NOBODY, "passed must be empty when the side to move does not have the ball")
        _require(not SLOTS_IN[match.passed[0], holder], f"passed has slot {holder}, which has the ball now")
    if (runner := match.runner[0]) != NOBODY:
        beyond = pitch.rank[match.pieces[0, OWN, runner]] > match.offside_line[0]
        _require(beyond, f"the runner, slot {runner}, is not beyond the offside line")


def _check_clock(rules: Rules, match: FootballState, phase: Phase, restart: Restart) -> None:
    if phase == Phase.INJURY or restart == Restart.PENALTY:
        return
    _require(match.minute[0] < 2 * rules.half_length, "at full time every restart but a penalty lapses")
    if match.minute[0] == rules.half_length:
        second_half = restart == Restart.KICK_OFF and match.restarter[0] == match.second_kick_off[0]
        _require(second_half, "at half-time the restart is a penalty, or the kick-off by second_kick_off")


def _check_placing(pitch: Pitch, match: FootballState, phase: Phase, restart: Restart) -> None:
    view = match.copy()  # the restarting side's
    turn_round(pitch, view, (view.restarter != view.to_move).nonzero()[0])
    pieces, ball, holder = view.pieces[0], view.ball[0], view.on_ball[0, OWN]
    placed = restart if phase == Phase.SUBSTITUTION else None
    if phase == Phase.KICK_OFF or placed == Restart.KICK_OFF:
        lined_up = ((pieces == pitch.start) | (pieces == pitch.off)).all() and ball == pitch.centre
        _require(lined_up, "at a kick-off the pieces are on their starting points, and the ball on the centre")
    elif phase == Phase.GOAL_KICK or placed == Restart.GOAL_KICK:
        _require(holder == KEEPER and ball == pitch.own_goal, "at a goal kick keeper and ball are on the keeper point")
    elif phase == Phase.CORNER or placed:
        _require(
            holder != NOBODY, f"the piece that takes the {restart.name.lower().replace('_', ' ')} must be on the ball"
        )
    if placed == Restart.CORNER:
        _require(pitch.is_corner[ball], "at a corner the ball is on one of the opponent's corner points")
    if restart == Restart.PENALTY:
        _require(pitch.in_box[ball], "at a penalty the ball is in the opponent's box")
    if placed == Restart.PENALTY:
        keeper = pieces[OTHER, KEEPER]
        ready = ball == pitch.spot and keeper in (pitch.goal, pitch.off)
        cleared = np.count_nonzero(pitch.in_box[pieces]) == 1 + (keeper == pitch.goal)
        _require(
            ready and cleared, "at a penalty the box holds the taker on the spot and the keeper on his point, only"
        )


def _check_choice(pitch: Pitch, match: FootballState, phase: Phase, where: str) -> None:
    """The side to move must have something to decide."""
    if phase == Phase.KICK_OFF:
        _require(match.points[0] > 0, f"{where}, points must be at least 1")
        _require((match.pieces[0, OWN, STRIKERS] != pitch.off).any(), f"{where} the side to move needs a striker")
    elif phase == Phase.GOAL_KICK:
        _require(legal_goal_kicks(pitch, match, _ONLY).any(), f"{where} a team-mate must be within reach")
    elif phase == Phase.SUBSTITUTION:
        _require(legal_substitutions(pitch, match, _ONLY).any(), f"{where} the side to move must have one to make")
    elif phase == Phase.INJURY:
        _require(match.injured[0, OWN], f"{where} the side to move must be marked in injured")
        _require(legal_replacements(pitch, match, _ONLY).any(), f"{where} the injured piece needs a replacement")
