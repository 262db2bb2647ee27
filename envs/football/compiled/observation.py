"""The observation: the whole public state, as a side that attacks up the board sees it."""

from ...core.arrays import Floats
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..actions import BENCH, SLOTS
from ..observation import LAYOUT
from .state import SQUAD_RATINGS

_AT = LAYOUT.starts()


@inlined
def observe(pitch: Struct, match: Struct, player: int, seen: Floats) -> None:
    """Fill `seen` [F]. The player who is waiting sees the board turned round."""
    waiting = player ^ match.to_move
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
        seen[_AT.passed + slot] = match.passed >> slot & 1
    for side in range(2):
        seen[_AT.score + side] = match.score[player ^ side]
        observe_side(pitch, match, side, waiting, seen)


@inlined
def observe_side(pitch: Struct, match: Struct, side: int, waiting: int, seen: Floats) -> None:
    """`side` is the observer's name for it, and `kept` the match's."""
    side, kept = side & 1, (side ^ waiting) & 1  # the compiler then knows that no index counts from the end
    seen[_AT.on_ball + side], seen[_AT.injured + side] = match.on_ball[kept], match.injured[kept]
    seen[_AT.substitutions + side] = match.substitutions[kept]
    for slot in range(SLOTS):
        point = pitch.turned[match.pieces[kept, slot]] if waiting else match.pieces[kept, slot]
        at = _AT.pieces + 2 * (SLOTS * side + slot)
        seen[at], seen[at + 1] = pitch.file[point], pitch.rank[point]
        seen[_AT.yellow + SLOTS * side + slot] = match.yellow[kept, slot]
    for place in range(BENCH):
        seen[_AT.bench + BENCH * side + place] = match.bench[kept, place]
    ratings = match.ratings[kept].flat  # one long loop is vectorised, and short ones are not
    for number in range(SQUAD_RATINGS):
        seen[_AT.ratings + SQUAD_RATINGS * side + number] = ratings[number]
