"""Shuffling, dealing, drawing and refilling. Each function changes the matches whose row numbers it is given."""

import numpy as np

from ..core.arrays import Ints, Keys, put_rows, row_starts
from ..core.chance import Stream, random_bits, stream
from .cards import NONE, PACK, rank
from .state import FACE_UP, GOALIE, PLACES, HockeyState, rinks_of

DEALING_ORDER = np.array([GOALIE, 4, 5, 1, 2, 3])  # H3: goalie, defence, midfield
_CARDS, _ONE = np.arange(52), np.array(1, np.uint8)


def _refill_order() -> Ints:
    """[256, PLACES]: by a rink's flags of empty places, which card from the top each place gets (0 for none)."""
    empty = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)[:, DEALING_ORDER]
    order = np.zeros((256, PLACES), np.uint8)
    order[:, DEALING_ORDER] = empty.cumsum(axis=1) * empty
    return order


_REFILL_ORDER = _refill_order()
_REFILL_SIZE = _REFILL_ORDER.max(axis=1)


def shuffled(cards: Ints, keys: Keys) -> Ints:
    """[K, 52]: each row of `cards` in the order that its key gives, with any zeros last."""
    tickets = random_bits(keys[:, None], _CARDS)  # each becomes a flag for no card, 55 random bits and the card
    tickets >>= np.uint64(9)
    tickets <<= np.uint64(8)
    tickets |= (cards == NONE).astype(np.uint64) << np.uint64(63) | cards
    tickets.sort(axis=1)
    return tickets.astype(np.uint8)


def deal(state: HockeyState, rows: Ints) -> None:
    """Begin the next period: shuffle all cards and lay out both rinks."""
    periods = state.period[rows]
    decks = shuffled(PACK, random_bits(stream(state.seed[rows], Stream.DEAL), periods))
    if state.script.shape[1]:
        given = state.script[rows, np.minimum(periods, state.script.shape[1] - 1)]
        decks = np.where((periods < state.script.shape[1])[:, None] & (given != NONE), given, decks)
    rinks = np.zeros((len(rows), 2, PLACES), np.uint8)
    rinks[:, :, DEALING_ORDER] = decks[:, :-13:-1].reshape(-1, 2, 6)
    state.period[rows] = periods + 1
    put_rows(state.rinks, rows, rinks)
    put_rows(state.deck, rows, decks)
    state.deck_size[rows] = 40
    state.unseen[rows] = 4
    _see(state, rows, rinks[:, :, FACE_UP].reshape(-1, 10))


def draw_card(state: HockeyState) -> None:
    """The player to move, in every match, takes the top card."""
    count, unseen = len(state.deck), state.unseen.ravel()
    state.deck_size = state.deck_size - _ONE
    state.drawn = state.deck.take(row_starts(count, 52) + state.deck_size)
    places = row_starts(count, 16) + rank(state.drawn)
    unseen[places] = unseen.take(places) - _ONE


def refill(state: HockeyState, rows: Ints, numbers: Ints, old_goalies: Ints) -> None:
    """After a shot, fill the empty places of the rinks with these `rink_numbers`, as far as the deck goes (H4)."""
    rinks = rinks_of(state, numbers)
    empty = np.packbits(rinks == NONE)
    order, sizes = _REFILL_ORDER.take(empty, axis=0), state.deck_size[rows]
    new = state.deck.take((52 * rows + sizes)[:, None] - order)
    new *= (order > 0) & (order <= sizes[:, None])
    put_rows(state.rinks.reshape(-1, PLACES), numbers, rinks | new)
    state.deck_size[rows] = sizes - np.minimum(sizes, _REFILL_SIZE.take(empty))
    new[:, GOALIE] = old_goalies  # H2: the old goalie is shown, the new one is not
    _see(state, rows, new)


def _see(state: HockeyState, rows: Ints, cards: Ints) -> None:
    """Strike `cards` [K, any] off the counts of unseen ranks."""
    tally = np.bincount((np.arange(0, 16 * len(rows), 16)[:, None] + rank(cards)).reshape(-1), minlength=16 * len(rows))
    put_rows(state.unseen, rows, state.unseen.take(rows, axis=0) - tally.astype(np.uint8).reshape(-1, 16))
