"""Hockey's chance nodes: the lot for the opener (outcome 0 or 1), and then the rank of each card as it is shown.

H2: nobody sees a goalie before the shot, so it is drawn then, from all the unseen cards. The rules deal from a deck
of blanks, and each blank that ends face up is then given its rank.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.arrays import Array, Bools, Ints, Keys
from ..core.chance import random_bits
from ..core.chance_nodes import Branches, ChanceNodes, Odds, systematic_sample
from .cards import ACE, LOWEST, NONE, PACK, RANK_NAMES, SUITS
from .dealing import DEALING_ORDER
from .observation import RANKS
from .state import FACE_UP, FULL_DECK, GOALIE, Action, HockeyState

if TYPE_CHECKING:
    from .game import Hockey

_BLANK = 4  # a card of the spare rank 1
_LOT = [(0, 0.5), (1, 0.5)]
_FACE_UP = [(player, place) for player in (0, 1) for place in DEALING_ORDER.tolist() if place != GOALIE]
_PLAYERS, _PLACES = np.array(_FACE_UP).T
_MOST_SHOWN = len(_FACE_UP) + 1  # by a deal, with the drawn card


class _Draws(NamedTuple):
    """K ways in which cards have been drawn so far from the unseen ones, for the matches of a batch."""

    rows: Ints  # [K] the match
    trials: Ints  # [K] the row of the trial step whose blanks these cards are for
    probabilities: Array  # [K]
    keys: Keys  # [K] for sampling the next card
    unseen: Ints  # [K, 13] by rank: the cards that are left
    cards: Ints  # [K, _MOST_SHOWN] those that were drawn, in order

    def take(self, numbers: Ints) -> "_Draws":
        """Return a copy of the draws with these numbers, which may repeat."""
        return _Draws(*(column.take(numbers, axis=0) for column in self))


class HockeyChanceNodes(ChanceNodes[HockeyState]):
    """Hockey's `ChanceNodes`. An outcome from 2 to 14 is a card's rank, and 0 or 1 is the player who opens."""

    outcome_count = ACE + 1
    game: "Hockey"

    def __init__(self, game: "Hockey") -> None:
        self.game = game
        self.most_decisions = game.periods * (FULL_DECK + 1)
        self.most_outcomes = 1 + game.periods * len(PACK)

    def begin(self, outcomes: tuple[int, ...]) -> HockeyState | Odds:
        """Return a new match whose opener and first cards are `outcomes`, or the odds of the next that it needs."""
        if not outcomes:
            return _LOT
        trial = self.game.new(np.zeros(1, np.uint64), {"first": outcomes[0]})
        trial.rinks[:, :, FACE_UP] = trial.drawn[:] = _BLANK
        trial.unseen[:] = len(SUITS)
        return _turned_up(trial, outcomes[1:])

    def follow(self, state: HockeyState, action: int, outcomes: tuple[int, ...]) -> HockeyState | Odds:
        """Return the match after an action and the ranks that it turns up, or the odds of the next rank needed."""
        if action == Action.SHOOT and not outcomes:
            return _odds(state.unseen[0].tolist())
        trial = state.copy()
        if action == Action.SHOOT:
            trial.rinks[0, 1 - trial.to_move[0], GOALIE], outcomes = 4 * outcomes[0], outcomes[1:]
        self._step_with_blanks(trial, np.array([action]))
        return _turned_up(trial, outcomes)

    def branches(self, state: HockeyState, actions: Ints, limit: int, keys: Keys) -> Branches[HockeyState]:
        """Return the branches of each match, or a sample of them where there are more than `limit`."""
        count, exact = len(state), np.ones(len(state), bool)
        rows, no_cards = np.arange(count), np.zeros((count, _MOST_SHOWN), np.uint8)
        draws = _Draws(rows, rows, np.ones(count), keys, state.unseen[:, RANKS], no_cards)

        # A shot shows the goalie first. The step depends on him, so it is tried once for each of his ranks.
        draws = _draw_cards(draws, (actions == Action.SHOOT).astype(int), limit, exact)
        trial, played = state.take(draws.rows), actions[draws.rows]
        shots = np.flatnonzero(played == Action.SHOOT)
        trial.rinks[shots, 1 - trial.to_move[shots], GOALIE] = draws.cards[shots, 0]
        self._step_with_blanks(trial, played)

        # Then each blank that lies face up gets a card, in the order of dealing, and the drawn one last.
        blanks = np.column_stack([trial.rinks[:, _PLAYERS, _PLACES], trial.drawn]) == _BLANK
        draws = draws._replace(trials=np.arange(len(trial)), unseen=trial.unseen[:, RANKS])
        draws = _draw_cards(draws, blanks.sum(axis=1), limit, exact)
        after, blanks = trial.take(draws.trials), blanks.take(draws.trials, axis=0)
        face_up = np.column_stack([after.rinks[:, _PLAYERS, _PLACES], after.drawn])
        face_up[blanks] = draws.cards[np.arange(_MOST_SHOWN) < blanks.sum(axis=1)[:, None]]
        after.rinks[:, _PLAYERS, _PLACES], after.drawn[:] = face_up[:, :-1], face_up[:, -1]
        after.unseen[:, RANKS] = draws.unseen
        return Branches(draws.rows, draws.probabilities, after, exact)

    def describe(self, outcome: int) -> str:
        """Put an outcome into words: it is a card's rank, or the player who opens."""
        return f"card {RANK_NAMES[outcome]}" if outcome >= LOWEST else f"player_{outcome} opens"

    def _step_with_blanks(self, trial: HockeyState, actions: Ints) -> None:
        """Play `actions` [N] in place, with blanks for the rest of the deck and for any new period's."""
        trial.deck[:] = _BLANK
        trial.script = np.full((len(trial), self.game.periods, len(PACK)), _BLANK, np.uint8)
        self.game.step(trial, actions)
        trial.script = trial.script[:, :0]


def _draw_cards(draws: _Draws, wanted: Ints, limit: int, exact: Bools) -> _Draws:
    """Return all the ways to go on from each of `draws` with `wanted` [K] more cards, which replace its `cards`.

    All the draws of one match must want as many. `limit` and `exact` are as in `_draw_card`.
    """
    wanted_by_match = np.zeros(len(exact), np.intp)
    wanted_by_match[draws.rows] = wanted
    complete = []
    for number in range(wanted.max() + 1):
        goes_on = wanted_by_match[draws.rows] > number
        complete.append(draws.take(np.flatnonzero(~goes_on)))
        if goes_on.any():
            draws = _draw_card(draws.take(np.flatnonzero(goes_on)), number, limit, exact)
    draws = _Draws(*map(np.concatenate, zip(*complete, strict=True)))
    return draws.take(draws.rows.argsort(kind="stable"))


def _draw_card(draws: _Draws, number: int, limit: int, exact: Bools) -> _Draws:
    """Follow each of `draws` by each rank that is left, as its card `number`.

    If that would give a match more than `limit` draws, its entry in `exact` [N] is cleared. Each of its draws is then
    followed by an equally large sample of the ranks, so that the earlier cards keep their probabilities.
    """
    left = draws.unseen.astype(np.float64)
    shares = left / (left @ np.ones(len(RANK_NAMES)))[:, None]
    too_many = np.bincount(draws.rows, (left > 0) @ np.ones(len(RANK_NAMES)))[draws.rows] > limit
    if len(rows := draws.rows[too_many]):
        exact[rows] = False
        shares[too_many] = systematic_sample(left[too_many], limit // np.bincount(rows)[rows], draws.keys[too_many])
    possible = np.flatnonzero(shares > 0)
    earlier, ranks = np.divmod(possible, len(RANK_NAMES))  # these ranks count from 0
    longer, chosen = draws.take(earlier), (np.arange(len(earlier)), ranks)
    longer.unseen[chosen] = suits = longer.unseen[chosen] - 1  # suits never matter, and this gives each card its own
    longer.cards[:, number] = 4 * (LOWEST + ranks) + suits
    probabilities = longer.probabilities * shares.take(possible)
    return longer._replace(probabilities=probabilities, keys=random_bits(longer.keys, LOWEST + ranks))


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
