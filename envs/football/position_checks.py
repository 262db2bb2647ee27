"""Whether the parts of a position fit together, so that the rules can go on from it.

Both `reset` and `Simulator.from_observations` ask this. States are in the view of the player to move, as in `state.py`.
"""

import numpy as np

from ..core.checks import InputError
from ..core.observations import Misfit, require
from .actions import KEEPER, SLOTS, STRIKERS
from .clock import MIN_PIECES
from .context import Rules
from .offside import offside_line
from .passes import legal_goal_kicks
from .pitch import Pitch
from .squad import Skill
from .state import NOBODY, OTHER, OWN, SLOTS_IN, FootballState, Phase, Restart, turn_round
from .substitutions import legal_replacements, legal_substitutions

_RESTARTS = {  # what may be pending in each phase between turns
    Phase.TAKER: (Restart.FREE_KICK, Restart.PENALTY),
    Phase.CORNER: (Restart.CORNER,),
    Phase.SUBSTITUTION: tuple(restart for restart in Restart if restart != Restart.NONE),
    Phase.INJURY: (Restart.NONE, Restart.FREE_KICK, Restart.PENALTY),
}


def check_positions(rules: Rules, pitch: Pitch, state: FootballState) -> None:
    """Raise a Misfit, which is an InputError with a row and a cause, if a live match contradicts itself."""
    kinds = np.where(state.done, -1, state.phase * len(Restart) + state.restart)
    for kind in sorted(set(kinds.tolist()) - {-1}):  # the matches of one phase and restart are checked together
        rows, (phase, restart) = (kinds == kind).nonzero()[0], divmod(kind, len(Restart))
        try:
            _check(rules, pitch, state if len(rows) == len(state) else state.take(rows), Phase(phase), Restart(restart))
        except Misfit as misfit:
            raise Misfit(str(misfit), int(rows[misfit.row])) from None


def check_attainable(rules: Rules, match: FootballState) -> None:
    """Raise an InputError if no play from the kick-off gives the score or the points of a batch's only match.

    `reset` allows such positions, as a handicap or a drill.
    """
    phase, minute, goals = Phase(match.phase[0]), int(match.minute[0]), int(match.score[0].sum())
    after_goal = phase >= Phase.TAKER and match.restart[0] == Restart.KICK_OFF  # so this minute may have had one
    if goals > (minute if after_goal else minute - 1):
        raise InputError(
            f"the score cannot be {match.score[0, 0]}-{match.score[0, 1]} in minute {minute}, as a turn takes a minute "
            "and gives one goal at most; correct the score, or give the right minute"
        )
    skills = match.ratings[0, OWN, :SLOTS]
    bonus, source = 0, "a die"
    if phase in (Phase.PLAY, Phase.GOAL_KICK):
        kicked = match.on_ball[0, OWN] != KEEPER  # a goal kick that has been taken has cost a point at least
        bonus = max(0, int(skills[KEEPER, Skill.DISTRIBUTION]) - int(kicked))
        source = "a die and the keeper's distribution"
    if phase == Phase.PLAY and rules.advanced and (free_kick := int(skills[:, Skill.FREE_KICK].max())) > bonus:
        bonus, source = free_kick, "a die and the side's best free_kick rating"
    if match.points[0] > 6 + bonus:
        raise InputError(f"points cannot be {match.points[0]}: {source} can leave at most {6 + bonus} here")


def _check(rules: Rules, pitch: Pitch, state: FootballState, phase: Phase, restart: Restart) -> None:
    """Check live matches that all have this `phase` and this pending `restart`."""
    where, between_turns = f"in the phase {phase.name.lower()!r}", phase in _RESTARTS
    if restart not in (allowed := _RESTARTS.get(phase, (Restart.NONE,))):
        raise Misfit(f"{where}, restart must be {' or '.join(repr(each.name.lower()) for each in allowed)}")
    if phase not in (Phase.SUBSTITUTION, Phase.INJURY):
        require(state.restarter == state.to_move, f"{where}, restarter must be the player to move")
    if not rules.advanced:
        if between_turns:
            raise Misfit(f"the phase {phase.name.lower()!r} needs the advanced rules")
        require(~state.in_air, "in_air needs the advanced rules")
        require(state.runner == NOBODY, "runner needs the advanced rules")
    elif not between_turns:
        line = offside_line(pitch, state, np.arange(len(state)))
        require(state.offside_line == line, "offside_line must be the rank of the rearmost opposing outfield piece")

    _check_sides(pitch, state, phase)
    if phase == Phase.PLAY:
        _check_turn(pitch, state)
        return
    remembered = state.passed | state.locked | state.in_air | state.may_head | (state.runner != NOBODY)
    require(remembered == 0, f"{where} no play has been made, so passed, runner and the flags must be empty")
    if between_turns:
        require(state.points == 0, f"{where} no turn is under way, so points must be 0")
        if phase != Phase.INJURY and restart != Restart.PENALTY:
            _check_clock(rules, state, restart)
    _check_placing(pitch, state, phase, restart)
    _check_choice(pitch, state, phase, where)


def _check_sides(pitch: Pitch, state: FootballState, phase: Phase) -> None:
    """Check each side's number of pieces, that no two share a point, and its cards and injury."""
    playing = state.pieces != pitch.off
    counts = playing.sum(axis=2)

    def too_few(row: int) -> str:
        player, count = counts[row].argmin() ^ state.to_move[row], counts[row].min()
        return f"player_{player} has {count} pieces, and with fewer than {MIN_PIECES} the match is over"

    def injured(row: int) -> str:
        return f"player_{state.injured[row].argmax() ^ state.to_move[row]} has an injured piece"

    require(counts >= MIN_PIECES - (phase == Phase.INJURY), too_few)  # F17: the count comes after the injuries
    ordered = np.sort(state.pieces, axis=2)
    require((ordered[..., 1:] != ordered[..., :-1]) | (ordered[..., 1:] == pitch.off), "two team-mates share a point")
    require(playing | ~state.yellow, "yellow has a piece that is off")
    if phase != Phase.INJURY:
        require(~state.injured, lambda row: f"{injured(row)}, so the phase must be 'injury'")
    else:
        require(~state.injured | (state.on_ball != NOBODY), "a side has an injured piece, but none on the ball")


def _check_turn(pitch: Pitch, state: FootballState) -> None:
    """Check what a turn remembers of its earlier plays against where the pieces stand."""
    rows, holders, runners = np.arange(len(state)), state.on_ball[:, OWN], state.runner
    has_ball = holders != NOBODY
    shared = has_ball & (state.on_ball[:, OTHER] != NOBODY)
    require(shared | ~state.locked, "the ball is locked only while both sides are on its point")
    require((has_ball & ~shared) | ~state.may_head, "may_head needs a piece of the side to move alone on the ball")
    require(state.in_air | ~state.may_head, "may_head follows a long pass, so in_air must be true")
    require(has_ball | (state.passed == 0), "passed must be empty when the side to move does not have the ball")
    require(~SLOTS_IN[state.passed, holders], lambda row: f"passed has slot {holders[row]}, which has the ball now")
    beyond = (runners == NOBODY) | (pitch.rank[state.pieces[rows, OWN, runners]] > state.offside_line)
    require(beyond, lambda row: f"the runner, slot {runners[row]}, is not beyond the offside line")


def _check_clock(rules: Rules, state: FootballState, restart: Restart) -> None:
    """Check a pending restart, other than a penalty, against the end of a half, where it lapses (F9)."""
    require(state.minute < 2 * rules.half_length, "at full time every restart but a penalty lapses")
    begins_second_half = (state.restarter == state.second_kick_off) & (restart == Restart.KICK_OFF)
    require(
        begins_second_half | (state.minute != rules.half_length),
        "at half-time the restart is a penalty, or the kick-off by second_kick_off",
    )


def _check_placing(pitch: Pitch, state: FootballState, phase: Phase, restart: Restart) -> None:
    """Check that the pieces and the ball stand where the restart puts them."""
    view = state.copy()  # as the restarting side sees it
    turn_round(pitch, view, (view.restarter != view.to_move).nonzero()[0])
    pieces, balls, holders = view.pieces, view.ball, view.on_ball[:, OWN]
    placed = restart if phase == Phase.SUBSTITUTION else None  # substitutions come after the placing
    if phase == Phase.KICK_OFF or placed == Restart.KICK_OFF:
        lined_up = ((pieces == pitch.start) | (pieces == pitch.off)).all(axis=(1, 2)) & (balls == pitch.centre)
        require(lined_up, "at a kick-off the pieces are on their starting points, and the ball on the centre")
    elif phase == Phase.GOAL_KICK or placed == Restart.GOAL_KICK:
        ready = (holders == KEEPER) & (balls == pitch.own_goal)
        require(ready, "at a goal kick keeper and ball are on the keeper point")
    elif phase == Phase.CORNER or placed:
        kick = restart.name.lower().replace("_", " ")
        require(holders != NOBODY, f"the piece that takes the {kick} must be on the ball")
    if placed == Restart.CORNER:
        require(pitch.is_corner[balls], "at a corner the ball is on one of the opponent's corner points")
    if restart == Restart.PENALTY:
        require(pitch.in_box[balls], "at a penalty the ball is in the opponent's box")
    if placed == Restart.PENALTY:
        keeper_home, keeper_off = pieces[:, OTHER, KEEPER] == pitch.goal, pieces[:, OTHER, KEEPER] == pitch.off
        cleared = pitch.in_box[pieces].sum(axis=(1, 2)) == 1 + keeper_home
        require(
            (balls == pitch.spot) & (keeper_home | keeper_off) & cleared,
            "at a penalty the box holds the taker on the spot and the keeper on his point, only",
        )


def _check_choice(pitch: Pitch, state: FootballState, phase: Phase, where: str) -> None:
    """Check that the side to move has a legal action. `where` names the phase in a message."""
    rows = np.arange(len(state))
    if phase == Phase.KICK_OFF:
        require(state.points > 0, f"{where}, points must be at least 1")
        require((state.pieces[:, OWN, STRIKERS] != pitch.off).any(axis=1), f"{where} the side to move needs a striker")
    elif phase == Phase.GOAL_KICK:
        require(legal_goal_kicks(pitch, state, rows).any(axis=1), f"{where} a team-mate must be within reach")
    elif phase == Phase.SUBSTITUTION:
        possible = legal_substitutions(pitch, state, rows).any(axis=(1, 2))
        require(possible, f"{where} the side to move must have one to make")
    elif phase == Phase.INJURY:
        require(state.injured[:, OWN], f"{where} the side to move must be marked in injured")
        possible = legal_replacements(pitch, state, rows).any(axis=(1, 2))
        require(possible, f"{where} the injured piece needs a replacement")
