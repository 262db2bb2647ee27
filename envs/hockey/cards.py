"""Playing cards. A card is the byte 4 × rank + suit, with ranks from 2 to 14 (the ace) and suits from 0 to 3."""

from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.checks import InputError, short

NONE = 0  # in place of a card
LOWEST, ACE = 2, 14
RANK_NAMES = dict(enumerate(["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"], LOWEST))
SUITS = "CDHS"
PACK = np.arange(4 * LOWEST, 4 * ACE + 4, dtype=np.uint8)  # all 52 cards
_SUIT_BITS = np.array(2, np.uint8)


def rank(cards: Ints) -> Ints:
    """Return the rank of each card, or 0 where there is none."""
    return cards >> _SUIT_BITS


def beats(card: Any, other: Any) -> Any:
    """Return whether `card` knocks out `other`, or scores against it in goal.

    An equal rank is enough. Arrays broadcast.
    """
    return rank(card) >= rank(other)


def card_name(card: int) -> str:
    """Return a card's name, such as "10H"."""
    return RANK_NAMES[int(card) >> 2] + SUITS[card & 3]


_BY_NAME = {card_name(card): card for card in PACK.tolist()}


def parse_card(name: Any, where: str) -> int:
    """Return the card that a user's `name` stands for. If there is none, the InputError says `where` it was given."""
    card = _BY_NAME.get(name.strip().upper()) if isinstance(name, str) else None
    if card is None:
        raise InputError(
            f"{short(name)} in {where} is no card: write a rank (2-10, J, Q, K, A) and a suit (C, D, H, S)"
        )
    return card


def refuse_doubles(cards: list[int], where: str) -> None:
    """Raise an InputError, which begins with `where`, if a card is in `cards` more than once."""
    for card in cards:
        if card != NONE and cards.count(card) > 1:
            raise InputError(f"{where} has {card_name(card)} twice")
