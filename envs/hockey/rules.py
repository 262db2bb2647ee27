"""Hockey's rules for a batch: what a player may do, and what follows.

`compiled/rules.py` has the same for one match, and is easier to read. H1 and so on are the manual's rulings.
"""

import numpy as np

from ..core.arrays import Bools, Ints
from ..core.events import Event
from .cards import NONE, beats
from .dealing import deal, draw_card, refill
from .state import DEFENCE, GOALIE, MIDFIELD, PLACES, Action, HockeyState, opposing_rinks, rinks_of

IN_FRONT = ((0, 1), (1, 2))  # the midfielders in front of each defender

# Numbers that every step uses. As arrays they cost numpy less, which shows in a batch of one.
_SHOOT, _PLACES, _256 = np.array(Action.SHOOT), np.array(PLACES), np.array(256)
_HIGHEST_SUIT, _OTHER = np.array(3, np.uint8), np.array(1, np.int8)


def allowed(occupied: Bools, beaten: Bools) -> Bools:
    """Return the legal actions [..., 7], given two flags [..., PLACES] for each of the opponent's places.

    `occupied` says that the place holds a card, and `beaten` that the drawn card is at least as high. A defender can be
    reached once a midfielder in front of him is gone, and the goalie once a defender is.
    """
    legal = (occupied & beaten)[..., : len(Action)]
    legal[..., Action.NOTHING] = True
    for defender, midfielders in enumerate(IN_FRONT):
        legal[..., Action.DEFENCE_0 + defender] &= ~occupied[..., MIDFIELD][..., midfielders].all(axis=-1)
    legal[..., Action.SHOOT] = ~occupied[..., DEFENCE].all(axis=-1)
    return legal


# `_FLAGS` is every byte spelt out as eight flags, so `_ALLOWED` has a row for each 256 × occupied + beaten.
_FLAGS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(bool)
_ALLOWED = allowed(_FLAGS[:, None], _FLAGS[None]).reshape(-1, len(Action)).copy()  # contiguous, or `take` copies it


def legal(state: HockeyState) -> Bools:
    """Return the movers' masks [N, 7]. Both of `allowed`'s arguments are packed into a byte, to look its result up."""
    rinks = rinks_of(state, opposing_rinks(state.to_move)).ravel()
    occupied = np.packbits(rinks.astype(bool))
    # `beats`, without taking ranks: in the highest suit, the drawn card is at least any card of its rank or a lower.
    beaten = np.packbits(rinks <= (state.drawn | _HIGHEST_SUIT).repeat(PLACES))
    mask: Bools = _ALLOWED.take(occupied * _256 + beaten, axis=0)
    if np.count_nonzero(state.done):
        mask[state.done] = False
    return mask


def step(state: HockeyState, actions: Ints, periods: int, events: list[Event] | None) -> None:
    """Play `actions` [N] in place, in a match of `periods` periods, and draw the next mover's card.

    An action empties the opposing place of its own number: it knocks a card out, or takes the goalie in a shot. What
    happened is added to `events`, unless that is None.
    """
    rinks = opposing_rinks(state.to_move)
    places = _PLACES * rinks + actions
    removed = state.rinks.take(places)
    state.rinks.ravel()[places] = NONE
    if events is not None:
        _tell_plays(state, actions, removed, events)
    if len(rows := (actions == _SHOOT).nonzero()[0]):
        shoot(state, rows, rinks[rows], removed[rows], events)

    state.to_move = state.to_move ^ _OTHER
    if np.count_nonzero(state.deck_size) < len(actions):
        end_period(state, (state.deck_size == 0).nonzero()[0], periods, events)
    draw_card(state)


def shoot(state: HockeyState, rows: Ints, rinks: Ints, goalies: Ints, events: list[Event] | None) -> None:
    """Settle the shots in `rows` [K], and refill the defenders' rinks, whose rink numbers are `rinks` [K].

    `goalies` [K] are the cards that were in goal. A drawn card that is at least as high scores.
    """
    scored = beats(state.drawn[rows], goalies)
    state.score.reshape(-1)[rinks ^ 1] += scored  # scores are numbered as rinks are, and this is the shooter's
    refill(state, rows, rinks, goalies)
    if events is not None:
        scorers = rows[scored]
        events.append(Event("goal", scorers, state.to_move[scorers], {"score": state.score[scorers]}))


def end_period(state: HockeyState, rows: Ints, periods: int, events: list[Event] | None) -> None:
    """Deal the next period in the matches `rows` [K], or end those that have played all their `periods`."""
    last = state.period[rows] == periods
    finished, going = rows[last], rows[~last]
    if events is not None:
        for kind, ended in (("period_end", going), ("full_time", finished)):
            details = {"period": state.period[ended], "score": state.score[ended]}
            events.append(Event(kind, ended, 1 - state.to_move[ended], details))
    if len(finished):
        state.done[finished] = True
        state.result[finished] = np.sign(state.score[finished, 0].astype(int) - state.score[finished, 1])  # H5
        state.deck_size[finished], state.deck[finished, 0] = 1, NONE  # for the draw that ends every step
    if len(going):
        state.to_move[going] = state.opener[going] = 1 - state.opener[going]  # H1
        deal(state, going)


def _tell_plays(state: HockeyState, actions: Ints, removed: Ints, events: list[Event]) -> None:
    """Add an event for each match's action. `removed` [N] are the cards that the actions took from the rinks."""
    kinds = {"nothing": actions == Action.NOTHING, "knockout": (removed != NONE) & (actions != GOALIE)}
    for kind, chosen in (kinds | {"shot": actions == GOALIE}).items():
        rows = chosen.nonzero()[0]
        details = {"card": state.drawn[rows], "place": actions[rows], "target": removed[rows]}
        events.append(Event(kind, rows, state.to_move[rows], details))
