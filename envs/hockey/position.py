"""Hockey positions and decks as plain data, and the checks of the positions and observations that users give."""

from typing import Any

import numpy as np

from ..core.arrays import Bools, Ints, Keys
from ..core.checks import InputError, flag, items, keyed, whole_number
from ..core.observations import ObservationCheck, require
from .cards import LOWEST, NONE, PACK, RANK_NAMES, card_name, parse_card, rank, refuse_doubles
from .observation import COLUMNS, RANKS, hide
from .rules import IN_FRONT
from .state import DEFENCE, FACE_UP, FULL_DECK, MIDFIELD, MOST_GOALS_A_PERIOD, HockeyState, blank
from .words import PLACE_NAMES

_EACH_RANK = np.ones(len(RANK_NAMES), np.int16)  # a product with this is numpy's quickest sum of short rows


def position(state: HockeyState, row: int) -> dict[str, Any]:
    """Return the public state of the match in `row` as JSON-ready data, with the cards by name.

    A simulator's states know only ranks, and may show the same card twice. The second then gets a suit that is free.
    """
    shown: set[int] = set()

    def name(card: int) -> str:
        first_of_rank = 4 * (card // 4)
        free = next((each for each in (card, *range(first_of_rank, first_of_rank + 4)) if each not in shown), card)
        shown.add(free)
        return card_name(free)

    def names(cards: Ints) -> list[str | None]:
        return [name(card) if card else None for card in cards.tolist()]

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
    """Make a match for each of `seeds` [N] that goes on from the position `given`.

    Each has its own shuffle of the unseen cards. A position that a match of `periods` periods cannot reach is an
    InputError.
    """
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
    state.deck_size[:] = whole_number("deck_size", given["deck_size"], 0, FULL_DECK)
    state.drawn[:] = drawn = parse_card(given["drawn"], "drawn")
    rinks = [_rink(rink, f"player_{player}'s rink") for player, rink in enumerate(items("rinks", given["rinks"], 2))]
    state.rinks[:, :, FACE_UP] = rinks
    face_up = [drawn, *rinks[0], *rinks[1]]
    refuse_doubles(face_up, "the position")
    unseen = [whole_number("a count in unseen", count, 0, 4) for count in items("unseen", given["unseen"], 13)]
    state.unseen[:, RANKS] = unseen
    check_positions(state)
    hidden = _hidden_cards(unseen, face_up)
    hide(state, np.array(hidden + [NONE] * (52 - len(hidden)), np.uint8))
    return state


def check_positions(state: HockeyState) -> None:
    """Raise a Misfit for the first live match whose public cards could not have come from one pack by the rules."""
    rows = (~state.done).nonzero()[0]
    rinks, deck_sizes, unseen = state.rinks[rows], state.deck_size[rows], state.unseen[rows, RANKS]
    for defender, midfielders in enumerate(IN_FRONT):
        for player in 0, 1:
            gone = rinks[:, player, DEFENCE.start + defender] == NONE
            covered = rinks[:, player, MIDFIELD][:, midfielders].all(axis=1)
            cause = f"the {PLACE_NAMES[DEFENCE.start + defender]} cannot be gone while both midfielders in front stand"
            require(~(gone & covered), f"in player_{player}'s rink, {cause}", rows)

    face_up = np.column_stack([state.drawn[rows], rinks[:, :, FACE_UP].reshape(-1, 10)])
    knocked_out = (face_up == NONE).sum(axis=1)
    require(
        deck_sizes + knocked_out <= FULL_DECK,
        lambda at: f"a deck of {deck_sizes[at]} is too large for {knocked_out[at]} cards to have been knocked out",
        rows,
    )
    counts = unseen + (rank(face_up)[:, :, None] == list(RANK_NAMES)).sum(axis=1)  # [K, 13] by rank

    def too_many(at: int) -> str:
        first = int((counts[at] > 4).argmax())
        return f"the position has {counts[at, first]} cards of rank {RANK_NAMES[LOWEST + first]}, counting the unseen"

    require(counts <= 4, too_many, rows)
    _check_unseen(unseen, deck_sizes, rows)


class HockeyObservationCheck(ObservationCheck):
    """Hockey's particulars in the check of observations."""

    def waiting(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation in `seen` [N, F] is that of the player who is not to move."""
        waiting: Bools = seen[:, COLUMNS["to_move"]] == 0
        return waiting

    def may_be_over(self, seen: Ints) -> Bools:
        """Return [N]: whether each observation has no drawn card, as at full time."""
        over: Bools = seen[:, COLUMNS["drawn"]] == NONE
        return over

    def check_particulars(self, seen: Ints, masks: Bools | None) -> None:
        """Raise a Misfit if observations [N, F] have a rank that no card has, or unseen cards that do not add up.

        A finished match's cards are not counted, but its row of `masks` [N, A] may allow only action 0.
        """
        cards = seen[:, : COLUMNS["unseen"].start]  # The ranks of the rinks' cards and the drawn one come first.
        require(cards != LOWEST - 1, "it has a card of rank 1, and an ace is 14")
        rows = None
        if np.count_nonzero(over := self.may_be_over(seen)):
            if masks is not None:
                require(~(over[:, None] & masks[:, 1:]), "it is of full time, but its mask allows a play")
            rows = (~over).nonzero()[0]
            seen = seen[rows]
        _check_unseen(seen[:, COLUMNS["unseen"]], seen[:, COLUMNS["deck_size"]], rows)


def _check_unseen(unseen: Ints, deck_sizes: Ints, rows: Ints | None) -> None:
    """Require the counts of `unseen` cards [K, 13] to add up to the deck [K] and the two goalies."""
    totals = unseen @ _EACH_RANK
    require(
        totals == deck_sizes + 2,
        lambda at: f"unseen counts {totals[at]} cards, but the deck and the two goalies make {deck_sizes[at] + 2}",
        rows,
    )


def _rink(given: Any, where: str) -> list[int]:
    """Read one rink's five face-up cards, the midfield first. An empty place gives NONE."""
    keyed(where, given, ("midfield", "defence"))
    midfield = items(f"the midfield of {where}", given["midfield"], 3)
    defence = items(f"the defence of {where}", given["defence"], 2)
    return [NONE if name is None else parse_card(name, where) for name in midfield + defence]


def _hidden_cards(unseen: list[int], face_up: list[int]) -> list[int]:
    """Choose as many cards of each rank as `unseen` counts, in suits that are not `face_up`."""
    hidden: list[int] = []
    for number, count in zip(RANK_NAMES, unseen, strict=True):
        hidden += [card for card in PACK[rank(PACK) == number].tolist() if card not in face_up][:count]
    return hidden


def read_decks(given: Any, periods: int) -> Ints:
    """Read a user's decks, one for each of the first K periods, as an array [K, 52] with the top card last.

    A deck is given as a list of card names with the top card first. Anything but a whole pack is an InputError.
    """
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
