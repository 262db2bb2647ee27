"""What a Hockey player sees of one match."""

from ...core.arrays import Floats
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..cards import ACE, LOWEST
from ..observation import LAYOUT
from ..state import FACE_UP
from .dealing import rank

_AT = LAYOUT.starts()
_FIRST_UP, _FACE_UP = FACE_UP.start, FACE_UP.stop - FACE_UP.start


@inlined
def observe(periods: int, match: Struct, player: int, seen: Floats) -> None:
    """Fill `seen` [F] with the flat observation of `player`, in a match of `periods` periods."""
    seen[_AT.drawn] = rank(match.drawn)
    for place in range(_FACE_UP):
        seen[_AT.their_rink + place] = rank(match.rinks[1 - player, _FIRST_UP + place])
        seen[_AT.own_rink + place] = rank(match.rinks[player, _FIRST_UP + place])
    for number in range(ACE + 1 - LOWEST):
        seen[_AT.unseen + number] = match.unseen[LOWEST + number]
    seen[_AT.deck_size] = match.deck_size
    seen[_AT.own_goals], seen[_AT.their_goals] = match.score[player], match.score[1 - player]
    seen[_AT.period], seen[_AT.periods_left] = match.period, periods - match.period
    seen[_AT.opened], seen[_AT.to_move] = match.opener == player, match.to_move == player
