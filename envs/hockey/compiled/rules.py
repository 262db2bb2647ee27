"""Hockey's rules for one match: what a player may do, and what follows.

`match` is a record with the fields of `HockeyState`, and `script` [K, 52] has any decks that were given in advance.
Events are noted in `log`. H1 and so on are the manual's rulings.
"""

from ...core.arrays import Array, Bools, Ints
from ...core.chance import Stream
from ...core.compiled.chance import below, random_bits
from ...core.compiled.log import note
from ...core.compiled.state import Struct
from ...core.compiler import inlined
from ..cards import NONE
from ..rules import IN_FRONT
from ..state import GOALIE, Action
from .dealing import deal, draw_card, rank, refill
from .state import Kind

_NOTHING, _MIDFIELD, _DEFENCE, _SHOOT = map(int, (Action.NOTHING, Action.MIDFIELD_0, Action.DEFENCE_0, Action.SHOOT))


@inlined
def begin(match: Struct, script: Ints) -> None:
    """Toss a coin for who opens (H1), deal, and draw the first card."""
    match.to_move = match.opener = below(random_bits(match.seed, Stream.COIN), 2)
    deal(match, script)
    draw_card(match)


@inlined
def legal(match: Struct, mask: Bools) -> None:
    """Fill `mask` [A]. A card can knock out one that is no higher, and shoot once a defender is gone.

    `&` and `|` stand for `and` and `or`, whose branches on random cards the CPU would often mispredict.
    """
    rink, drawn, live = match.rinks[1 - match.to_move], rank(match.drawn), not match.done
    mask[_NOTHING] = live
    for place in range(_MIDFIELD, GOALIE):
        mask[place] = live & (rink[place] != NONE) & (drawn >= rank(rink[place]))
    for defender in range(len(IN_FRONT)):  # he can be reached once a midfielder in front of him is gone
        left, right = IN_FRONT[defender]
        mask[_DEFENCE + defender] &= (rink[_MIDFIELD + left] == NONE) | (rink[_MIDFIELD + right] == NONE)
    mask[_SHOOT] = live & ((rink[_DEFENCE] == NONE) | (rink[_DEFENCE + 1] == NONE))


@inlined
def play(periods: int, match: Struct, script: Ints, action: int, log: Array) -> None:
    """Play a legal action, and all that follows from it up to the next decision.

    An action empties the opposing place of its own number: it knocks a card out, or takes the goalie in a shot.
    """
    player = match.to_move
    target = match.rinks[1 - player, action]
    match.rinks[1 - player, action] = NONE
    event = note(log, Kind.SHOT if action == _SHOOT else Kind.KNOCKOUT if target != NONE else Kind.NOTHING, player)
    event.card, event.place, event.target = match.drawn, action, target
    if action == _SHOOT:
        shoot(match, target, log)

    if match.deck_size > 0:
        match.to_move = 1 - player
    else:
        end_period(periods, match, script, log)
    if not match.done:
        draw_card(match)


@inlined
def shoot(match: Struct, goalie: int, log: Array) -> None:
    """Show the `goalie`, and score if the drawn card is at least as high. Either way, fill the rink again."""
    match.unseen[rank(goalie)] -= 1
    if rank(match.drawn) >= rank(goalie):
        match.score[match.to_move] += 1
        event = note(log, Kind.GOAL, match.to_move)
        event.score[0], event.score[1] = match.score[0], match.score[1]
    refill(match, 1 - match.to_move)


@inlined
def end_period(periods: int, match: Struct, script: Ints, log: Array) -> None:
    """Deal the next period, or end the match."""
    match.done = match.period == periods
    event = note(log, Kind.FULL_TIME if match.done else Kind.PERIOD_END, match.to_move)
    event.period, event.score[0], event.score[1] = match.period, match.score[0], match.score[1]
    if match.done:
        match.result = 1 if match.score[0] > match.score[1] else -1 if match.score[0] < match.score[1] else 0  # H5
        match.to_move, match.drawn = 1 - match.to_move, NONE
    else:
        match.to_move = match.opener = 1 - match.opener  # H1
        deal(match, script)
