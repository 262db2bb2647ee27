"""Hockey positions and decks as plain data, and the checks on those that users give."""

from typing import Any

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.checks import InputError, flag, items, keyed, whole_number
from .cards import NONE, PACK, RANK_NAMES, card_name, parse_card, rank, refuse_doubles
from .observation import RANKS, hide
from .rules import IN_FRONT
from .state import DEFENCE, FACE_UP, FULL_DECK, MIDFIELD, MOST_GOALS_A_PERIOD, HockeyState, blank


def position(state: HockeyState, row: int) -> dict[str, Any]:
    def names(cards: Ints) -> list[str | None]:
        return [card_name(card) if card else None for card in cards]

    return {
        "to_move": int(state.to_move[row]),
        "score": state.score[row].tolist(),
        "period": int(state.period[row]),
        "opener": int(state.opener[row]),
        "drawn": names(state.drawn[row : row + 1])[0],
        "deck_size": int(state.deck_size[row]),
        "rinks": [{"midfield": names(rink[MIDFIELD]), "defence": names(rink[DEFENCE])} for rink in state.rinks[row]],
        "unseen": state.unseen[row, RANKS].tolist(),
        "over": bool(state.done[row]),
    }


def from_position(given: Any, seeds: Keys, periods: int) -> HockeyState:
    """Matches that go on from a position, each with its own shuffle of the unseen cards."""
    keyed(
        "the position",
        given,
        ("to_move", "score", "period", "drawn", "deck_size", "rinks", "unseen"),
        ("opener", "over"),
    )
    if flag("over", given.get("over", False)):
        raise InputError("the position is that of a finished match")
    state = blank(seeds)
    state.to_move[:] = to_move = whole_number("to_move", given["to_move"], 0, 1)
    state.opener[:] = whole_number("opener", given.get("opener", to_move), 0, 1)
    state.period[:] = period = whole_number("period", given["period"], 1, periods)
    most = MOST_GOALS_A_PERIOD * period
    state.score[:] = [
        whole_number(f"a score in period {period}", n, 0, most) for n in items("score", given["score"], 2)
    ]
    state.deck_size[:] = deck_size = whole_number("deck_size", given["deck_size"], 0, FULL_DECK)
    state.drawn[:] = drawn = parse_card(given["drawn"], "drawn")
    rinks = [_rink(rink, f"player_{player}'s rink") for player, rink in enumerate(items("rinks", given["rinks"], 2))]
    state.rinks[:, :, FACE_UP] = rinks
    face_up = [drawn, *rinks[0], *rinks[1]]
    refuse_doubles(face_up, "the position")
    if deck_size + face_up.count(NONE) > FULL_DECK:
        raise InputError(f"a deck of {deck_size} is too large for {face_up.count(NONE)} cards to have been knocked out")

    unseen = [whole_number("a count in unseen", count, 0, 4) for count in items("unseen", given["unseen"], 13)]
    state.unseen[:, RANKS] = unseen
    hidden = _hidden_cards(unseen, face_up)
    if len(hidden) != deck_size + 2:
        raise InputError(f"unseen counts {len(hidden)} cards, but the deck and the two goalies make {deck_size + 2}")
    hide(state, np.array(hidden + [NONE] * (52 - len(hidden)), np.uint8))
    return state


def _rink(given: Any, where: str) -> list[int]:
    keyed(where, given, ("midfield", "defence"))
    names = items(f"the midfield of {where}", given["midfield"], 3) + items(
        f"the defence of {where}", given["defence"], 2
    )
    cards = [NONE if name is None else parse_card(name, where) for name in names]
    for defender, midfielders in enumerate(IN_FRONT):
        if cards[3 + defender] == NONE and all(cards[midfielder] for midfielder in midfielders):
            raise InputError(f"in {where}, defender {defender} cannot be gone while both midfielders in front stand")
    return cards


def _hidden_cards(unseen: list[int], face_up: list[int]) -> list[int]:
    """Cards with the unseen ranks, in suits that are not on the table."""
    hidden: list[int] = []
    for (number, name), count in zip(RANK_NAMES.items(), unseen, strict=True):
        free = [card for card in PACK[rank(PACK) == number].tolist() if card not in face_up]
        if count > len(free):
            raise InputError(f"the position has {4 - len(free) + count} cards of rank {name}, counting the unseen")
        hidden += free[:count]
    return hidden


def read_decks(given: Any, periods: int) -> Ints:
    """[K, 52] in the order of the state's deck, from lists of card names with the top card first."""
    decks = items("decks", given)
    if any(isinstance(deck, str) for deck in decks):
        raise InputError("decks must be a list of decks, one a period, and each deck a list of 52 cards")
    if len(decks) > periods:
        raise InputError(f"decks has {len(decks)} decks, but the match has only {periods} period{'s' * (periods > 1)}")
    script = np.zeros((len(decks), 52), np.uint8)
    for number, deck in enumerate(decks):
        where = f"deck {number + 1}"
        cards = [parse_card(name, where) for name in items(where, deck, 52)]
        refuse_doubles(cards, where)
        script[number] = cards[::-1]
    return script
