"""Hockey's chance nodes: the lot for the opener (outcome 0 or 1), and then the rank of each card as it is shown.

H2: nobody sees a goalie before the shot, so it is drawn then, from all the unseen cards. The rules deal from a deck
of blanks, and each blank that ends face up is then given its rank.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..core.chance_nodes import ChanceNodes, Odds
from .cards import ACE, LOWEST, NONE, PACK, RANK_NAMES, SUITS
from .dealing import DEALING_ORDER
from .state import FACE_UP, FULL_DECK, GOALIE, Action, HockeyState

if TYPE_CHECKING:
    from .game import Hockey

_BLANK = 4  # a card of the spare rank 1
_LOT = [(0, 0.5), (1, 0.5)]
_FACE_UP = [(player, place) for player in (0, 1) for place in DEALING_ORDER.tolist() if place != GOALIE]


class HockeyChanceNodes(ChanceNodes[HockeyState]):
    """Hockey's `ChanceNodes`. An outcome from 2 to 14 is a card's rank, and 0 or 1 is the player who opens."""

    outcome_count = ACE + 1

    def __init__(self, game: "Hockey") -> None:
        self.game = game
        self.most_decisions = game.periods * (FULL_DECK + 1)
        self.most_outcomes = 1 + game.periods * len(PACK)
        self._blank_decks = np.full((1, game.periods, len(PACK)), _BLANK, np.uint8)

    def begin(self, outcomes: tuple[int, ...]) -> HockeyState | Odds:
        if not outcomes:
            return _LOT
        trial = self.game.new(np.zeros(1, np.uint64), {"first": outcomes[0]})
        trial.rinks[:, :, FACE_UP] = trial.drawn[:] = _BLANK
        trial.unseen[:] = len(SUITS)
        return _turned_up(trial, outcomes[1:])

    def follow(self, state: HockeyState, action: int, outcomes: tuple[int, ...]) -> HockeyState | Odds:
        if action == Action.SHOOT and not outcomes:
            return _odds(state.unseen[0].tolist())
        trial = state.copy()
        trial.deck[:], trial.script = _BLANK, self._blank_decks
        if action == Action.SHOOT:
            trial.rinks[0, 1 - trial.to_move[0], GOALIE], outcomes = 4 * outcomes[0], outcomes[1:]
        self.game.step(trial, np.array([action]))
        return _turned_up(trial, outcomes)

    def describe(self, outcome: int) -> str:
        return f"card {RANK_NAMES[outcome]}" if outcome >= LOWEST else f"player_{outcome} opens"


def _turned_up(trial: HockeyState, ranks: tuple[int, ...]) -> HockeyState | Odds:
    """Give these `ranks` to the blanks that lie face up, in the order of dealing (H3), and last to the drawn card.

    Returns `trial`, changed in place, or the odds of the next rank if there are more blanks than ranks.
    """
    rinks, unseen, cards = trial.rinks[0].tolist(), trial.unseen[0].tolist(), []
    places = [(player, place) for player, place in _FACE_UP if rinks[player][place] == _BLANK]
    for rank in ranks:
        unseen[rank] -= 1
        cards.append(4 * rank + unseen[rank])  # suits never matter, and this gives each card its own
    if len(cards) < len(places) + (trial.drawn[0] == _BLANK):
        return _odds(unseen)
    for (player, place), card in zip(places, cards, strict=False):
        rinks[player][place] = card
    for rink in rinks:  # any real card can stand in for a goalie until the shot
        rink[GOALIE] = rink[GOALIE] and PACK.item(0)
    trial.rinks[0], trial.unseen[0], trial.drawn[0] = rinks, unseen, NONE if trial.done[0] else cards[-1]
    return trial


def _odds(unseen: list[int]) -> Odds:
    """Return the probability of each rank that is left, from the counts of `unseen` cards, whose index is the rank."""
    total = sum(unseen[LOWEST : ACE + 1])
    return [(rank, unseen[rank] / total) for rank in RANK_NAMES if unseen[rank]]
