"""One match's observation: the whole public state, as a side that attacks up the board sees it.

`LAYOUT` in `football/observation.py` describes the fields.
"""

from ...core.arrays import Floats
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import BENCH, SLOTS
from ..observation import LAYOUT
from .state import SQUAD_SKILLS

_AT = LAYOUT.starts()  # the index at which each field begins


@inlined
def observe(pitch: Struct, match: Struct, player: int, seen: Floats) -> None:
    """Write the observation of `player` into `seen` [F]. The player who is waiting sees the board turned round."""
    waiting = player ^ match.to_move  # 1 if the observer is not the player to move
    seen[_AT.minute], seen[_AT.half_length] = match.minute, pitch.half_length
    seen[_AT.options], seen[_AT.options + 1] = pitch.advanced, pitch.off_ball_fouls
    seen[_AT.options + 2] = pitch.row_tackles
    seen[_AT.board], seen[_AT.board + 1] = pitch.files, pitch.ranks
    seen[_AT.to_move], seen[_AT.second_kick_off] = not waiting, match.second_kick_off == player
    seen[_AT.phase], seen[_AT.restart], seen[_AT.restarter] = match.phase, match.restart, match.restarter == player
    seen[_AT.points], seen[_AT.locked], seen[_AT.runner] = match.points, match.locked, match.runner
    seen[_AT.in_air], seen[_AT.may_head] = match.in_air, match.may_head
    seen[_AT.offside_line] = pitch.ranks - 1 - match.offside_line if waiting else match.offside_line
    ball = pitch.turned[match.ball] if waiting else match.ball
    seen[_AT.ball], seen[_AT.ball + 1] = pitch.file[ball], pitch.rank[ball]
    for slot in range(SLOTS):
        seen[_AT.passed + slot] = (match.passed >> slot) & 1
    for side in range(2):
        seen[_AT.score + side] = match.score[player ^ side]
        observe_side(pitch, match, side, waiting, seen)


@inlined
def observe_side(pitch: Struct, match: Struct, side: int, waiting: int, seen: Floats) -> None:
    """Write one side's pieces, cards, bench and skills into `seen` [F].

    `side` is OWN for the observer's side. `waiting` is 1 if the observer is not the player to move, and the match then
    stores the two sides the other way round.
    """
    # `& 1` changes no value. It shows the compiler that these indices are not negative, which saves a test for each.
    side, stored = side & 1, (side ^ waiting) & 1
    seen[_AT.on_ball + side], seen[_AT.injured + side] = match.on_ball[stored], match.injured[stored]
    seen[_AT.substitutions + side] = match.substitutions[stored]
    for slot in range(SLOTS):
        point = pitch.turned[match.pieces[stored, slot]] if waiting else match.pieces[stored, slot]
        at = _AT.pieces + 2 * (SLOTS * side + slot)
        seen[at], seen[at + 1] = pitch.file[point], pitch.rank[point]
        seen[_AT.yellow + SLOTS * side + slot] = match.yellow[stored, slot]
    for place in range(BENCH):
        seen[_AT.bench + BENCH * side + place] = match.bench[stored, place]
    skills = match.ratings[stored].flat  # one long loop is vectorised, and short ones are not
    for number in range(SQUAD_SKILLS):
        seen[_AT.ratings + SQUAD_SKILLS * side + number] = skills[number]
