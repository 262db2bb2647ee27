"""Cards as people type them, in English or Norwegian: J, 11, knekt, T, 10h, ♠K, spar ess, queen of hearts."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ....envs.core.checks import InputError, items, short

Cards: TypeAlias = str | Sequence[str | int | None]

_RANK_WORDS = {
    2: "two to toer",
    3: "three tre treer",
    4: "four fire firer",
    5: "five fem femmer",
    6: "six seks sekser",
    7: "seven sju syv sjuer syver",
    8: "eight åtte åtter",
    9: "nine ni nier",
    10: "t ten ti tier",
    11: "j jack kn knekt",
    12: "q queen d dame dronning",
    13: "k king konge",
    14: "a ace e ess 1",
}
_SUIT_WORDS = {
    "C": "c club clubs kløver ♣ ♧",
    "D": "d diamond diamonds ruter ♦ ♢",
    "H": "h heart hearts hjerter ♥ ♡",
    "S": "s spade spades spar ♠ ♤",
}
_RANKS = {word: rank for rank, words in _RANK_WORDS.items() for word in (str(rank), *words.split())}
_SUITS = {word: suit for suit, words in _SUIT_WORDS.items() for word in words.split()}
_GAPS = {"", "-", "--", "–", "—", "−", "_", ".", "0", "x", "none", "empty", "tom"}


class Card(NamedTuple):
    """A rank from 2 to 14, and the suit's letter if one was typed."""

    rank: int
    suit: str | None


def _spellings() -> dict[str, Card]:
    """List every accepted way to write a card, in lower case."""
    spellings: dict[str, Card] = {}
    for rank_word, rank in _RANKS.items():
        for suit_word, suit in _SUITS.items():
            letter = suit_word in "cdhs"
            forms = [f"{rank_word}{suit_word}", f"{rank_word} of {suit_word}"]
            if not letter or rank_word.isdecimal():  # DK may be the king of diamonds or the dame of kløver
                forms.append(f"{suit_word}{rank_word}")
            forms += [f"{rank_word} {suit_word}", f"{suit_word} {rank_word}"]
            spellings |= dict.fromkeys(forms, Card(rank, suit))
    return spellings | {word: Card(rank, None) for word, rank in _RANKS.items()}


_SPELLINGS = _spellings()


def _plain(typed: object) -> str:
    """Bring what was typed into the form of the spellings: plain characters, lower case and single spaces."""
    text = unicodedata.normalize("NFKC", str(typed)).replace("\N{VARIATION SELECTOR-16}", "")  # as in emoji suits
    return " ".join(text.casefold().split())


def read_card(typed: object, where: str) -> Card:
    """Read one card. If it is none, raise an InputError that begins with `where`, such as "the drawn card"."""
    if (card := _SPELLINGS.get(_plain(typed))) is None:
        raise InputError(f"{where}: {short(typed)} is no card; write 2-10, J, Q, K or A, with or without a suit")
    return card


def _split(text: str, where: str) -> list[str]:
    """Split a text into its cards, at commas and semicolons, and at spaces within a piece that is not one card.

    Where spaces part the cards, a lone D beside a rank may be its suit or a dame (a queen), and is refused.
    """
    pieces = [piece.strip() for piece in re.split("[,;]", text)]
    groups = [[piece] if _plain(piece) in _SPELLINGS else piece.split() or [""] for piece in pieces]
    if len(pieces) == 1 or any(len(group) > 1 for group in groups):
        for piece in pieces:
            for pair in pairwise(_plain(piece).split()):
                if "d" in pair and all(word in _RANKS for word in pair):
                    rank = (pair[1] if pair[0] == "d" else pair[0]).upper()
                    raise InputError(
                        f"{where}: {short(' '.join(pair))} may be one card or two; write {rank}D for a diamond, "
                        "or Q for a queen, or put commas between the cards"
                    )
    return [word for group in groups for word in group]


def read_cards(typed: Cards, where: str) -> list[Card | None]:
    """Read a list of cards, or a text with commas, semicolons or spaces between them. A gap is read as None."""
    if isinstance(typed, str):
        typed = _split(typed, where)
    return [None if _plain(entry) in _GAPS else read_card(entry, where) for entry in items(where, typed)]
