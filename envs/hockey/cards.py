"""Cards. A card is the byte 4 × rank + suit, with ranks from 2 to 14 (the ace); 0 is no card."""

from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.checks import InputError, short

NONE = 0
LOWEST, ACE = 2, 14
RANK_NAMES = dict(enumerate(["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"], LOWEST))
SUITS = "CDHS"
PACK = np.arange(4 * LOWEST, 4 * ACE + 4, dtype=np.uint8)
_SUIT_BITS = np.array(2, np.uint8)


def rank(cards: Ints) -> Ints:
    return cards >> _SUIT_BITS


def beats(card: Any, other: Any) -> Any:
    """Whether a card knocks out another, or scores against that goalie: an equal rank is enough. Also for arrays."""
    return rank(card) >= rank(other)


def card_name(card: int) -> str:
    return RANK_NAMES[int(card) >> 2] + SUITS[card & 3]


_BY_NAME = {card_name(card): card for card in PACK.tolist()}


def parse_card(name: Any, where: str) -> int:
    card = _BY_NAME.get(name.strip().upper()) if isinstance(name, str) else None
    if card is None:
        raise InputError(
            f"{short(name)} in {where} is no card: write a rank (2-10, J, Q, K, A) and a suit (C, D, H, S)"
        )
    return card


def refuse_doubles(cards: list[int], where: str) -> None:
    for card in cards:
        if card != NONE and cards.count(card) > 1:
            raise InputError(f"{where} has {card_name(card)} twice")
