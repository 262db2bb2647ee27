"""The last cards of a period, solved exactly: both sides play their best, over every order of the unseen cards.

With `MAX_DECK` cards or fewer, a refilled rink cannot be opened again in time. So each side has one shot at most, and
a refill matters only for the cards that it uses up and shows. A position is then a few bits, and equal ones are
solved once. A goalie is as likely to be any unseen card (H2), so it is picked only when a shot turns it over.
"""

from typing import NamedTuple

import numpy as np

from ....envs.core.arrays import Array, Ints
from ....envs.core.checks import InputError
from ....envs.hockey.state import Action
from .table import BITS, LEGAL, RANKS, Table

MAX_DECK = 8
_FULL = 31
_RINKS = np.arange(32)
_EMPTY = 5 - np.bitwise_count(_RINKS).astype(np.intp)
_OPEN = LEGAL[:, 0, Action.SHOOT]
_TURNS_TO_SHOOT = np.where(_OPEN, 1, np.where(_RINKS == _FULL, 3, 2))
_KNOCKED = np.array([0, *BITS])  # by action


def _simplest_rinks() -> Ints:
    """[turns, 32]: a rink that plays the same for an attacker with so many turns left."""
    simplest = np.where(np.arange(MAX_DECK // 2 + 1)[:, None] >= _TURNS_TO_SHOOT, _RINKS, _FULL)
    for empty in range(1, 6):
        alike = _RINKS[_OPEN & (empty == _EMPTY)]
        simplest[1, alike] = alike[0]
    return simplest


_SIMPLEST = _simplest_rinks()


class _Nodes(NamedTuple):
    """Positions [K] from the side of the player to move. Sets of places and of cards are bits."""

    side: Ints  # 2 × the row of the position being solved, plus 1 if its opponent is to move
    margin: Ints  # 0, 1 or 2: the mover has since then lost a goal, neither, or gained one
    theirs: Ints  # the standing places
    own: Ints
    unseen: Ints

    def take(self, rows: Ints) -> "_Nodes":
        return _Nodes(*(field.take(rows) for field in self))

    def passed_on(self) -> "_Nodes":
        return _Nodes(self.side ^ 1, 2 - self.margin, self.own, self.theirs, self.unseen)

    def distinct(self) -> tuple["_Nodes", Ints]:
        """Each position once, and where among those every given one is."""
        packed = self.side << 22 | self.margin << 20 | self.theirs << 15 | self.own << 10 | self.unseen
        keys, where = np.unique(packed, return_inverse=True)
        return _Nodes(keys >> 22, keys >> 20 & 3, keys >> 15 & 31, keys >> 10 & 31, keys & 1023), where


class _Search:
    """Positions that have the same size of deck. Their unseen cards are numbered from the lowest."""

    def __init__(self, table: Table, drawn: Ints, payoffs: Array) -> None:
        self.deck = int(table.deck[0])
        cards = np.tile(RANKS, len(table)).repeat(table.unseen.astype(np.intp).reshape(-1)).reshape(len(table), -1)
        self.bits = 1 << np.arange(self.deck + 2)
        self.tied = (cards[:, :-1] == cards[:, 1:]) @ self.bits[:-1]
        self.copies = np.tril(cards[:, :, None] == cards[:, None]).sum(axis=2)
        held = np.column_stack([cards, drawn])  # the card now in hand comes last
        self.goalies_beaten = (cards[:, None] <= held[:, :, None]) @ self.bits
        rinks = np.stack([table.theirs, table.own], axis=1)
        self.places_beaten = ((rinks[:, :, None] <= held[:, None, :, None]) @ BITS).reshape(2 * len(table), -1)
        self.payoffs = np.stack([payoffs, 1 - payoffs[:, ::-1]], axis=1).reshape(-1, 3)
        rows = np.arange(len(table))
        theirs, own = ((rinks > 0) @ BITS).T
        self.roots = _Nodes(2 * rows, np.ones_like(rows), theirs, own, np.full_like(rows, self.bits.sum()))

    def solve(self) -> Array:
        return self._plays(self.roots, np.full(len(self.roots.side), self.deck + 2), self.deck)

    def _plays(self, nodes: _Nodes, cards: Ints, deck: int) -> Array:
        """[K, 7]: the worth of each play with a card in hand, -1 where illegal."""
        legal = LEGAL[nodes.theirs, self.places_beaten[nodes.side, cards]]
        worth = np.full(legal.shape, -1.0)
        rows, actions = legal[:, : Action.SHOOT].nonzero()
        after = nodes.take(rows)
        after = after._replace(theirs=after.theirs ^ _KNOCKED[actions])
        worth[rows, actions] = 1 - self._turn(after.passed_on(), deck)
        if len(rows := legal[:, Action.SHOOT].nonzero()[0]):
            worth[rows, Action.SHOOT] = self._shot(nodes.take(rows), cards[rows], deck)
        return worth

    def _turn(self, nodes: _Nodes, deck: int) -> Array:
        """[K]: the worth of being about to draw."""
        worth: Array = self.payoffs[nodes.side, nodes.margin]
        nodes = nodes._replace(theirs=_SIMPLEST[(deck + 1) // 2][nodes.theirs], own=_SIMPLEST[deck // 2][nodes.own])
        mover_may_score = _TURNS_TO_SHOOT[nodes.theirs] <= (deck + 1) // 2
        if len(live := (mover_may_score | (_TURNS_TO_SHOOT[nodes.own] <= deck // 2)).nonzero()[0]):
            nodes, where = nodes.take(live).distinct()
            rows, cards, chances, after = self._show(nodes, deck)
            best = np.maximum.reduce(list(self._plays(after, cards, deck - 1).T))
            worth[live] = np.bincount(rows, chances * best)[where]
        return worth

    def _shot(self, nodes: _Nodes, cards: Ints, deck: int) -> Array:
        beaten = self.goalies_beaten[nodes.side >> 1, cards] & nodes.unseen
        saved, scored = self.payoffs[nodes.side, nodes.margin], self.payoffs[nodes.side, nodes.margin + 1]
        worth: Array = saved + (scored - saved) * np.bitwise_count(beaten) / (deck + 2)
        left = deck - 1 - _EMPTY[nodes.theirs]
        if len(answered := (_TURNS_TO_SHOOT[nodes.own] <= (left + 1) // 2).nonzero()[0]):
            rows, goalies, chances, after = self._show(nodes.take(answered), deck)
            after = after._replace(margin=after.margin + (beaten[answered][rows] >> goalies & 1))
            worth[answered] = np.bincount(rows, chances * self._refill(after, _EMPTY[after.theirs], deck - 1))
        return worth

    def _refill(self, nodes: _Nodes, gaps: Ints, deck: int) -> Array:
        """[K]: the worth to the shooter while `gaps` cards are still to be laid face up."""
        worth = np.empty(len(gaps))
        if len(done := (gaps == 0).nonzero()[0]):
            full = nodes.take(done)._replace(theirs=np.full(len(done), _FULL))
            worth[done] = 1 - self._turn(full.passed_on(), deck)
        if len(going := gaps.nonzero()[0]):
            counted, where = nodes.take(going)._replace(theirs=gaps[going]).distinct()  # only the number of gaps counts
            rows, _, chances, after = self._show(counted, deck)
            worth[going] = np.bincount(rows, chances * self._refill(after, after.theirs - 1, deck - 1))[where]
        return worth

    def _show(self, nodes: _Nodes, deck: int) -> tuple[Ints, Ints, Array, _Nodes]:
        """Each way to show one unseen card: the node's row, the card, its chance and the node afterwards.

        Of equal cards the last stands for all, so that the order in which they go makes no new positions.
        """
        roots = nodes.side >> 1
        last = nodes.unseen & ~(nodes.unseen >> 1 & self.tied[roots])
        rows, cards = (last[:, None] & self.bits).nonzero()
        after = nodes.take(rows)
        after = after._replace(unseen=after.unseen ^ self.bits[cards])
        return rows, cards, self.copies[roots[rows], cards] / (deck + 2), after


def solve_endgames(table: Table, drawn: Ints, payoffs: Array) -> Array:
    """[N, 7]: the worth of each play, NaN where illegal, for decks of at most `MAX_DECK`.

    `payoffs` [N, 3] is the worth of ending the period a goal worse off than now, as now, and a goal better off.
    """
    worth = np.empty((len(table), len(Action)))
    for deck in np.unique(table.deck).tolist():
        if deck > MAX_DECK:
            raise InputError(f"a deck of at most {MAX_DECK} cards can be solved exactly, not one of {deck}")
        rows = np.flatnonzero(table.deck == deck)
        at_once = 16 * 3 ** (MAX_DECK - deck)  # keeps the arrays to some megabytes
        for part in np.split(rows, range(at_once, len(rows), at_once)):
            worth[part] = _Search(table.take(part), drawn[part], payoffs[part]).solve()
    return np.where(table.legal(drawn), worth.clip(0, 1), np.nan)
