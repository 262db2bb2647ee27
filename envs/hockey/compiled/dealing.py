"""Shuffling, dealing, drawing and refilling in one match. H1 and so on are the manual's rulings."""

import numpy as np

from ...core.arrays import Ints
from ...core.chance import Stream
from ...core.compiled.chance import random_bits
from ...core.compiled.state import Struct
from ...core.compiler import inlined, local
from ..cards import NONE, PACK
from ..dealing import DEALING_ORDER
from ..state import GOALIE

_CARDS = len(PACK)
_TICKETS = np.dtype([("of", np.int64, 64)])  # rounded up to whole vectors; the spare ones are zero


@inlined
def rank(card: int) -> int:
    """Return a card's rank, or 0 for no card."""
    return card >> 2


@inlined
def shuffle(match: Struct) -> None:
    """Put a whole pack in the deck, in the order that the match's seed gives for the coming period.

    Each card draws a ticket of 55 random bits. Its place is found by counting the higher tickets, which needs no
    branches.
    """
    key, tickets = random_bits(random_bits(match.seed, Stream.DEAL), match.period), local(_TICKETS).of
    for card in range(_CARDS):
        tickets[card] = np.int64(random_bits(key, card) >> np.uint64(9)) << 8 | PACK[card]
    for card in range(_CARDS):
        higher = 0
        for other in range(len(tickets)):
            higher += tickets[other] > tickets[card]
        match.deck[_CARDS - 1 - higher] = PACK[card]


@inlined
def deal(match: Struct, script: Ints) -> None:
    """Begin the next period: shuffle all cards, and lay out both rinks (H3).

    `script` [K, 52] has the decks that were given in advance, by period. Such a deck takes the place of the shuffle.
    """
    if match.period < len(script) and script[match.period, 0] != NONE:
        for place in range(_CARDS):
            match.deck[place] = script[match.period, place]
    else:
        shuffle(match)
    match.period += 1
    match.deck_size = _CARDS
    for number in range(len(match.unseen)):
        match.unseen[number] = 4
    for player in range(2):
        for place in DEALING_ORDER:
            match.rinks[player, place] = NONE
        refill(match, player)


@inlined
def refill(match: Struct, player: int) -> None:
    """Fill a rink's empty places, as far as the deck goes (H4). H2: nobody sees the new goalie."""
    for place in DEALING_ORDER:
        if match.rinks[player, place] == NONE and match.deck_size > 0:
            match.deck_size -= 1
            match.rinks[player, place] = card = match.deck[match.deck_size]
            if place != GOALIE:
                match.unseen[rank(card)] -= 1


@inlined
def draw_card(match: Struct) -> None:
    """Let the player to move take the top card."""
    match.deck_size -= 1
    match.drawn = match.deck[match.deck_size]
    match.unseen[rank(match.drawn)] -= 1
