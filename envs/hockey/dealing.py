"""Shuffling, dealing, drawing and refilling for a batch.

A function changes the matches whose row numbers `rows` [K] it is given. H1 and so on are the manual's rulings.
"""

import numpy as np

from ..core.arrays import Ints, Keys, put_rows, row_starts
from ..core.chance import Stream, random_bits, stream
from .cards import NONE, PACK, rank
from .state import FACE_UP, GOALIE, PLACES, HockeyState, rinks_of

DEALING_ORDER = np.array([GOALIE, 4, 5, 1, 2, 3])  # H3: goalie, defence, midfield
_CARDS, _ONE = np.arange(52), np.array(1, np.uint8)


def _refill_order() -> Ints:
    """Make the table [256, PLACES] of which card from the top each place gets in a refill: 1 for the first, 0 for none.

    Its index is a byte with a bit for each of the rink's places that is empty.
    """
    empty = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)[:, DEALING_ORDER]
    order = np.zeros((256, PLACES), np.uint8)
    order[:, DEALING_ORDER] = empty.cumsum(axis=1) * empty
    return order


_REFILL_ORDER = _refill_order()
_REFILL_SIZE = _REFILL_ORDER.max(axis=1)


def shuffled(cards: Ints, keys: Keys) -> Ints:
    """Shuffle `cards`, [52] or [K, 52], once for each of `keys` [K]. The result is [K, 52], with any zeros last."""
    tickets = random_bits(keys[:, None], _CARDS)
    # From the top bit down, a ticket becomes a flag for no card, 55 random bits, and the card in the last byte.
    tickets >>= np.uint64(9)
    tickets <<= np.uint64(8)
    tickets |= ((cards == NONE).astype(np.uint64) << np.uint64(63)) | cards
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
    rinks[:, :, DEALING_ORDER] = decks[:, :-13:-1].reshape(-1, 2, 6)  # the top twelve cards, which are the last
    state.period[rows] = periods + 1
    put_rows(state.rinks, rows, rinks)
    put_rows(state.deck, rows, decks)
    state.deck_size[rows] = 40
    state.unseen[rows] = 4
    _see(state, rows, rinks[:, :, FACE_UP].reshape(-1, 10))


def draw_card(state: HockeyState) -> None:
    """Let the player to move, in every match, take the top card."""
    count, unseen = len(state.deck), state.unseen.ravel()
    state.deck_size = state.deck_size - _ONE
    state.drawn = state.deck.take(row_starts(count, 52) + state.deck_size)
    places = row_starts(count, 16) + rank(state.drawn)
    unseen[places] = unseen.take(places) - _ONE


def refill(state: HockeyState, rows: Ints, numbers: Ints, old_goalies: Ints) -> None:
    """Fill the empty places of the rinks with these rink `numbers` [K] after a shot, as far as the deck goes (H4).

    `old_goalies` [K] were shown by the shot, and so are no longer unseen.
    """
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
    """Strike `cards` [K, any] off the counts of unseen ranks. A zero counts under the spare rank 0."""
    bins = np.arange(0, 16 * len(rows), 16)[:, None] + rank(cards)  # sixteen for each match, one for each rank
    tally = np.bincount(bins.reshape(-1), minlength=16 * len(rows))
    put_rows(state.unseen, rows, state.unseen.take(rows, axis=0) - tally.astype(np.uint8).reshape(-1, 16))
