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
def shuffle(match: Struct, key: np.uint64) -> None:
    """Put cards of the ranks that `match.unseen` counts in the deck, in the order that `key` gives, and then no cards.

    A rank with n unseen cards has them in its first n suits. Each card draws a ticket, which is 55 random bits and then
    the card. Its place is found by counting the higher tickets, which needs no branches.
    """
    tickets, count = local(_TICKETS).of, 0
    for number in range(_CARDS):
        card = PACK[number]
        is_unseen = card % 4 < match.unseen[rank(card)]
        tickets[count] = is_unseen * (np.int64(random_bits(key, number) >> np.uint64(9)) << 8 | card)
        count += is_unseen  # Otherwise the next card takes this place.
        match.deck[number] = NONE
    for number in range(count):
        higher = 0
        for other in range(len(tickets)):
            higher += tickets[other] > tickets[number]
        match.deck[count - 1 - higher] = tickets[number] & 0xFF


@inlined
def hide_unseen(match: Struct) -> None:
    """Shuffle the unseen cards into the deck and the two goals, by the match's seed (H2)."""
    shuffle(match, random_bits(match.seed, Stream.DEAL))
    for player in range(2):
        match.rinks[player, GOALIE] = match.deck[match.deck_size + player]


@inlined
def deal(match: Struct, script: Ints) -> None:
    """Begin the next period: shuffle all cards, and lay out both rinks (H3).

    `script` [K, 52] has the decks that were given in advance, by period. Such a deck takes the place of the shuffle.
    """
    for number in range(len(match.unseen)):
        match.unseen[number] = 4
    if match.period < len(script) and script[match.period, 0] != NONE:
        for place in range(_CARDS):
            match.deck[place] = script[match.period, place]
    else:
        shuffle(match, random_bits(random_bits(match.seed, Stream.DEAL), match.period))
    match.period += 1
    match.deck_size = _CARDS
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
