"""Setting up a Hockey position: each card is picked by its rank, since suits do not matter.

A card's key is the id of its spot, and its value is a rank's name, or None for an empty place. The key "unseen RANK"
takes the number of that rank's cards that are in the deck or in goal. The ranks that have not been given such a number
share the rest of the unseen cards as evenly as they can.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...agents.hockey.analysis.advice import score_fits
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, one_of, short, whole_number
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ...envs.core.svg import Picture
from ...envs.hockey import drawing
from ...envs.hockey.cards import RANK_NAMES, SUITS
from ...envs.hockey.game import Hockey
from ...envs.hockey.state import FULL_DECK, MOST_GOALS_A_PERIOD
from ..page.controls import Edit, Spot
from ..page.editor import Editor, Entry
from .page import card_spots

_RANKS = list(RANK_NAMES.values())
# Among equals, ranks gain or lose an unseen card in this order, which keeps their mean near the pack's.
_IN_TURN = ("8", "3", "K", "6", "10", "2", "A", "5", "J", "7", "9", "4", "Q")
_GOALIES = 2
_UNSEEN_SIZE = 31, 40


class HockeyEditor(Editor):
    """A Hockey position while it is set up."""

    game: Hockey
    instructions = (
        "Pick a card to change it. Suits do not matter. The dots under the rink count the unseen cards, which are "
        "spread evenly unless you pick a rank and correct it."
    )

    def __init__(self, game: Game[Any], position: Mapping[str, Any] | None, scene: Scene) -> None:
        super().__init__(game, position, scene)
        self._counted: set[str] = set()  # The ranks whose number of unseen cards has been given.

    def opening(self) -> dict[str, Any]:
        """Return a fixed deal, with player 0 to move."""
        return self.game.position(self.game.new(as_seeds(0), {"first": 0}), 0)

    def spots(self) -> list[Spot]:
        """Return the face-up cards and the counts of unseen cards, each with the values that it can take."""
        spots, cards = [], self._cards()
        for spot in card_spots(self.position, self.scene):
            if spot.id in cards:
                edits = [Edit(rank, spot.id, rank) for rank in _RANKS] + [Edit("Gone", spot.id)] * (spot.id != "hand")
                spots.append(replace(spot, edits=tuple(edits)))
        for column, (rank, count) in enumerate(zip(_RANKS, self.position["unseen"], strict=True)):
            key, centre = f"unseen {rank}", drawing.unseen_centre(column)
            counts = tuple(Edit(str(number), key, number) for number in range(self._not_face_up(rank) + 1))
            spots.append(Spot(key, centre, _UNSEEN_SIZE, f"Unseen cards of rank {rank}: {count}", edits=counts))
        return spots

    def entries(self) -> list[Entry]:
        """Return the fields for the side to move, the deck, the score and the period."""
        return [
            self._entry_for_a_side("to_move", "To play"),
            Entry("deck_size", "Cards in the deck", self.position["deck_size"], (0, self._fullest_deck())),
            *self._entries_by_side("score", "Goals", MOST_GOALS_A_PERIOD * self.game.periods),
            Entry("period", "Period", self.position["period"], (1, self.game.periods)),
            self._entry_for_a_side("opener", "Began this period"),
        ]

    def enter(self, key: str, value: Any) -> None:
        """Change a field. The unseen cards follow the size of the deck."""
        self._store(key, value)
        if key == "deck_size":
            self._share_out_the_unseen()
            if self.position["deck_size"] != value:  # The counts that were given do not allow it, and it is newer.
                self._counted.clear()
                self._store(key, value)
                self._share_out_the_unseen()

    def place(self, key: str, value: Any) -> None:
        """Change a card, or a rank's number of unseen cards. A bad key or value is an InputError."""
        rank = key.removeprefix("unseen ")
        if key in self._cards():
            self._change_card(key, one_of("the card", value, _RANKS + [None] * (key != "hand")))
        elif rank != key and rank in _RANKS:
            self.position["unseen"][_RANKS.index(rank)] = whole_number(key, value, 0, self._not_face_up(rank))
            self._counted.add(rank)
        else:
            raise InputError(f"there is nothing called {short(key)} to change")
        self.position["deck_size"] = min(self.position["deck_size"], self._fullest_deck())
        self._share_out_the_unseen()

    def sketch(self) -> Picture:
        """Draw the position as it is."""
        return drawing.picture(self.position, 0, self.game.periods, self.scene)

    def check_attainable(self, match: Matches) -> None:
        """Raise an InputError if the cards played so far are too few for the score."""
        position = self.position
        sides = position["to_move"], 1 - position["to_move"]
        goals = [position["score"][player] for player in sides]
        knocked_out = [list(drawing.rink_cards(position, 1 - player).values()).count(None) for player in sides]
        if not score_fits(goals, position["period"], position["deck_size"], knocked_out):
            raise InputError("so many goals cannot have been scored by now: check the score, the period and the deck")

    def _cards(self) -> dict[str, str | None]:
        """Return the face-up cards by their keys."""
        rinks = [drawing.rink_cards(self.position, player) for player in (0, 1)]
        in_rinks = {f"{player}-{place}": card for player in (0, 1) for place, card in rinks[player].items()}
        return in_rinks | {"hand": self.position["drawn"]}

    def _not_face_up(self, rank: str) -> int:
        return len(SUITS) - sum(card[:-1] == rank for card in self._cards().values() if card)

    def _fullest_deck(self) -> int:
        return FULL_DECK - list(self._cards().values()).count(None)

    def _change_card(self, key: str, rank: str | None) -> None:
        """Put a card of this rank in a place. The card that was there goes back among the unseen."""
        others, unseen = self._cards(), self.position["unseen"]
        old, new = others.pop(key), None
        if rank is not None:
            new = next((rank + suit for suit in SUITS if rank + suit not in others.values()), None)
            if new is None:
                raise InputError(f"all four cards of rank {rank} are face up already: change one of those first")
        for card, change in (old, 1), (new, -1):
            if card and card[:-1] not in self._counted:
                unseen[_RANKS.index(card[:-1])] += change
        if key == "hand":
            self.position["drawn"] = new
        else:
            player, place = map(int, key.split("-"))
            cards = list((drawing.rink_cards(self.position, player) | {place: new}).values())
            self.position["rinks"][player] = {"midfield": cards[:3], "defence": cards[3:]}

    def _share_out_the_unseen(self) -> None:
        """Make the unseen cards add up to the deck and the goalies. If counted ranks forbid that, the deck yields."""
        room = {rank: self._not_face_up(rank) for rank in _RANKS}
        unseen = {rank: min(max(n, 0), room[rank]) for rank, n in zip(_RANKS, self.position["unseen"], strict=True)}
        while missing := self.position["deck_size"] + _GOALIES - sum(unseen.values()):
            change = 1 if missing > 0 else -1
            free = [rank for rank in _IN_TURN if rank not in self._counted and 0 <= unseen[rank] + change <= room[rank]]
            if not free:
                break
            # The rank with the smallest share of its cards unseen gains one, or that with the largest loses one.
            unseen[min(free, key=lambda rank: change * (unseen[rank] + change / 2) / room[rank])] += change
        self.position |= {"unseen": list(unseen.values()), "deck_size": max(sum(unseen.values()) - _GOALIES, 0)}


EDITOR = HockeyEditor
