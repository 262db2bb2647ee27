"""The last cards of a period, solved exactly: both sides play their best, over every order of the unseen cards.

This is an expectimax search, which takes all positions of one depth as a batch. A value is the mover's expected payoff.
With `MAX_DECK` cards or fewer, a refilled rink cannot be opened again in time. So each side has one shot at most, and
a refill matters only for the cards that it uses up and shows. A position is then a few bits, and equal ones are
solved once. A goalie is as likely to be any unseen card (H2), so it is picked only when a shot turns it over.
"""

from typing import NamedTuple

import numpy as np

from ....envs.core.arrays import Array, Ints
from ....envs.core.checks import InputError
from ....envs.hockey.state import Action
from .table import BITS, LEGAL, RANKS, TURNS_TO_SHOOT, Table

MAX_DECK = 8

# Here a rink is the set of its places that hold a card, as five bits. These tables are indexed by that number.
_FULL = 31
_RINKS = np.arange(32)
_GAPS = 5 - np.bitwise_count(_RINKS).astype(np.intp)  # the number of gaps
_OPEN = LEGAL[:, 0, Action.SHOOT]  # whether a shot is legal
_KNOCKED = np.array([0, *BITS])  # by action: the place that it empties


def _simplest_rinks() -> Ints:
    """Return [turns left, rink]: one rink that stands for all that play the same for an attacker with so many turns.

    A rink that cannot be shot at in time is as good as full. With one turn left, only the number of gaps matters.
    """
    simplest = np.where(np.arange(MAX_DECK // 2 + 1)[:, None] >= TURNS_TO_SHOOT, _RINKS, _FULL)
    for gaps in range(1, 6):
        alike = _RINKS[_OPEN & (gaps == _GAPS)]
        simplest[1, alike] = alike[0]
    return simplest


_SIMPLEST = _simplest_rinks()


class _Nodes(NamedTuple):
    """K positions in the search, each from the side of the player to move. A root is a position being solved."""

    side: Ints  # 2 × the root's row, plus 1 if the mover is the opponent of the root's mover
    margin: Ints  # 0, 1 or 2 if, since the root, the mover's lead has fallen by one, stayed, or risen by one
    theirs: Ints  # the places that hold a card in the rink that the mover attacks, as bits
    own: Ints  # the same for the mover's own rink
    unseen: Ints  # which of the root's unseen cards are still unseen, as bits

    def take(self, rows: Ints) -> "_Nodes":
        """Return a copy of these rows."""
        return _Nodes(*(field.take(rows) for field in self))

    def passed_on(self) -> "_Nodes":
        """Return the same positions with the other player to move."""
        return _Nodes(self.side ^ 1, 2 - self.margin, self.own, self.theirs, self.unseen)

    def distinct(self) -> tuple["_Nodes", Ints]:
        """Return each position once, and for each of the K positions its index among those."""
        packed = (self.side << 22) | (self.margin << 20) | (self.theirs << 15) | (self.own << 10) | self.unseen
        keys, where = np.unique(packed, return_inverse=True)
        return _Nodes(keys >> 22, (keys >> 20) & 3, (keys >> 15) & 31, (keys >> 10) & 31, keys & 1023), where


class _Search:
    """The search of N roots that have the same size of deck.

    A card is a number: a root's unseen cards count from 0 for the lowest, and its drawn card comes last. The methods
    take `deck`, the size of the deck in all their nodes. Two more cards than that are unseen, which are the goalies.
    """

    def __init__(self, table: Table, drawn: Ints, payoffs: Array) -> None:
        self.deck = int(table.deck[0])
        ranks = np.tile(RANKS, len(table)).repeat(table.unseen.astype(np.intp).reshape(-1)).reshape(len(table), -1)
        held, rinks = np.column_stack([ranks, drawn]), np.stack([table.theirs, table.own], axis=1)
        self.bits = 1 << np.arange(self.deck + 2)  # by unseen card
        # [root]: the unseen cards that have the same rank as the next, as bits.
        self.tied = (ranks[:, :-1] == ranks[:, 1:]) @ self.bits[:-1]
        # [root, card]: the number of unseen cards of its rank, up to and including itself.
        self.copies = np.tril(ranks[:, :, None] == ranks[:, None]).sum(axis=2)
        # [root, card]: the unseen cards that it would beat in goal, as bits.
        self.goalies_beaten = (ranks[:, None] <= held[:, :, None]) @ self.bits
        # [side, card]: the places that it beats in the rink which that side attacks, as bits.
        self.places_beaten = ((rinks[:, :, None] <= held[:, None, :, None]) @ BITS).reshape(2 * len(table), -1)
        # [side, margin]: the payoff if the period ends so.
        self.payoffs = np.stack([payoffs, 1 - payoffs[:, ::-1]], axis=1).reshape(-1, 3)
        rows = np.arange(len(table))
        theirs, own = ((rinks > 0) @ BITS).T
        self.roots = _Nodes(2 * rows, np.ones_like(rows), theirs, own, np.full_like(rows, self.bits.sum()))

    def solve(self) -> Array:
        """Return the value [N, 7] of each action in the roots, or -1 where it is illegal."""
        return self._plays(self.roots, np.full(len(self.roots.side), self.deck + 2), self.deck)

    def _plays(self, nodes: _Nodes, cards: Ints, deck: int) -> Array:
        """Return the value [K, 7] of each action with `cards` [K] in hand, or -1 where it is illegal."""
        legal = LEGAL[nodes.theirs, self.places_beaten[nodes.side, cards]]
        values = np.full(legal.shape, -1.0)
        rows, actions = legal[:, : Action.SHOOT].nonzero()
        after = nodes.take(rows)
        after = after._replace(theirs=after.theirs ^ _KNOCKED[actions])
        values[rows, actions] = 1 - self._turn(after.passed_on(), deck)
        if len(rows := legal[:, Action.SHOOT].nonzero()[0]):
            values[rows, Action.SHOOT] = self._shot(nodes.take(rows), cards[rows], deck)
        return values

    def _turn(self, nodes: _Nodes, deck: int) -> Array:
        """Return the value [K] of being about to draw. If neither side can still shoot, it is the present payoff."""
        values: Array = self.payoffs[nodes.side, nodes.margin]
        own_turns, their_turns = (deck + 1) // 2, deck // 2
        nodes = nodes._replace(theirs=_SIMPLEST[own_turns][nodes.theirs], own=_SIMPLEST[their_turns][nodes.own])
        may_shoot = (TURNS_TO_SHOOT[nodes.theirs] <= own_turns) | (TURNS_TO_SHOOT[nodes.own] <= their_turns)
        if len(live := may_shoot.nonzero()[0]):
            nodes, where = nodes.take(live).distinct()
            rows, cards, probabilities, after = self._show(nodes, deck)
            best = np.maximum.reduce(list(self._plays(after, cards, deck - 1).T))
            values[live] = np.bincount(rows, probabilities * best)[where]
        return values

    def _shot(self, nodes: _Nodes, cards: Ints, deck: int) -> Array:
        """Return the value [K] of shooting with `cards` [K]. It searches on only where the opponent can still reply."""
        beaten = self.goalies_beaten[nodes.side >> 1, cards] & nodes.unseen
        saved, scored = self.payoffs[nodes.side, nodes.margin], self.payoffs[nodes.side, nodes.margin + 1]
        values: Array = saved + (scored - saved) * np.bitwise_count(beaten) / (deck + 2)
        left = deck - 1 - _GAPS[nodes.theirs]  # the deck after the new goalie and the refill
        if len(answered := (TURNS_TO_SHOOT[nodes.own] <= (left + 1) // 2).nonzero()[0]):
            rows, goalies, probabilities, after = self._show(nodes.take(answered), deck)
            goals = (beaten[answered][rows] >> goalies) & 1
            after = after._replace(margin=after.margin + goals)
            values[answered] = np.bincount(rows, probabilities * self._refill(after, _GAPS[after.theirs], deck - 1))
        return values

    def _refill(self, nodes: _Nodes, gaps: Ints, deck: int) -> Array:
        """Return the value [K] to the shooter while `gaps` [K] cards are still to be laid face up."""
        values = np.empty(len(gaps))
        if len(done := (gaps == 0).nonzero()[0]):
            full = nodes.take(done)._replace(theirs=np.full(len(done), _FULL))
            values[done] = 1 - self._turn(full.passed_on(), deck)
        if len(going := gaps.nonzero()[0]):
            # Only the number of gaps matters now, so `theirs` holds that, and more positions are equal.
            counted, where = nodes.take(going)._replace(theirs=gaps[going]).distinct()
            rows, _, probabilities, after = self._show(counted, deck)
            values[going] = np.bincount(rows, probabilities * self._refill(after, after.theirs - 1, deck - 1))[where]
        return values

    def _show(self, nodes: _Nodes, deck: int) -> tuple[Ints, Ints, Array, _Nodes]:
        """List every way to show one unseen card. Return each one's row in `nodes`, card, probability and next node.

        Among cards of one rank the last stands for all, so that the order in which they go makes no new positions.
        """
        roots = nodes.side >> 1
        last = nodes.unseen & ~((nodes.unseen >> 1) & self.tied[roots])
        rows, cards = (last[:, None] & self.bits).nonzero()
        after = nodes.take(rows)
        after = after._replace(unseen=after.unseen ^ self.bits[cards])
        return rows, cards, self.copies[roots[rows], cards] / (deck + 2), after


def solve_endgames(table: Table, drawn: Ints, payoffs: Array) -> Array:
    """Return the exact value [N, 7] of each action with the ranks `drawn` [N] in hand, or NaN where it is illegal.

    `payoffs` [N, 3], from 0 to 1, are for ending the period a goal worse off than now, as now, and a goal better off.
    Raises InputError if a deck has more than `MAX_DECK` cards.
    """
    values = np.empty((len(table), len(Action)))
    for deck in np.unique(table.deck).tolist():
        if deck > MAX_DECK:
            raise InputError(f"a deck of at most {MAX_DECK} cards can be solved exactly, not one of {deck}")
        rows = np.flatnonzero(table.deck == deck)
        at_once = 16 * 3 ** (MAX_DECK - deck)  # This keeps the arrays to some megabytes.
        for part in np.split(rows, range(at_once, len(rows), at_once)):
            values[part] = _Search(table.take(part), drawn[part], payoffs[part]).solve()
    return np.where(table.legal(drawn), values.clip(0, 1), np.nan)
