"""An upper bound on what any strategy can score against an agent, by information relaxation.

The method is that of Brown, Smith and Sun (doi:10.1287/opre.1090.0796). The agent's opponent, the *responder*, is shown
the order of all the cards, and is charged the luck of each. A card's luck is the value network's value with that card,
less its mean value over the cards that might have come. For a responder who does not use the order, the charges have a
mean of zero, whatever the network. So the best score less charges, over all ways to play, is on average at least the
best response's score. A better network only makes the bound tighter.

Each card that is turned face up, a goalie too, is the next in one random order of the unseen cards. That is a fair
game, as any unseen card is equally likely to lie anywhere (ruling H2). The size of the deck then tells which cards are
unseen, so the positions of a period make a small acyclic graph. The bound is its longest path, and no path is dropped.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np

from ....envs.core.arrays import Array, Floats, Ints, blocks
from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ....envs.core.seat import Seat
from ....envs.hockey.observation import COLUMNS, LAYOUT
from ....envs.hockey.state import Action
from ...core.agent import Agent
from .. import CHAMPION
from .agents import Level, Planner
from .table import MOST_SHOWN, RANKS, Table, rank_counts, sample_cards, sample_deals
from .value import LEADS, LOOK_AHEADS_AT_ONCE, MAX_LEAD, ValueNetwork, stages, with_shot
from .weights import read_network

MAX_PERIODS = 3  # The network knows no more, so its charges would leave the bound of a longer match far too loose.
RESPONDER, AGENT = 0, 1

# The mean values of a refill and of a deal are taken over samples. Their noise loosens the bound, but never breaks it.
_REFILLS, _DEALS = 128, 32_768
_PLACE_SHIFTS = 4 * np.arange(10).reshape(2, 5)  # Both rinks are packed into one number, with four bits for a place.
_GOAL_SHIFTS = 40 + 8 * np.arange(2)  # A position's key has both sides' goals above those bits.


class Nodes(NamedTuple):
    """K positions in the graph. Wherever an axis has two sides, the responder comes first."""

    rinks: Ints  # [K] both rinks, packed
    goals: Ints  # [K, 2]
    credit: Array  # [K] the length of a path to the position: minus the luck that the responder has had on it

    @classmethod
    def longest(cls, parts: list[Self]) -> Self:
        """Join `parts`, and keep each position once, with the greatest of its credits."""
        nodes = cls(*map(np.concatenate, zip(*parts, strict=True)))
        keys = nodes.rinks + (nodes.goals << _GOAL_SHIFTS).sum(axis=1)
        order = np.lexsort((-nodes.credit, keys))
        return nodes.take(order[np.diff(keys[order], prepend=-1) > 0])

    def take(self, rows: Ints) -> Self:
        """Return a copy of these rows."""
        return type(self)(*(field[rows] for field in self))

    def leads(self, side: int) -> Ints:
        """Return how many goals [K] this side is ahead by."""
        ahead: Ints = self.goals[:, side] - self.goals[:, 1 - side]
        return ahead

    def charged(self, side: int, luck: Array) -> Self:
        """Return the same positions after this side has had `luck` [K]. What one side gains, the other loses."""
        return self._replace(credit=self.credit - luck if side == RESPONDER else self.credit + luck)


class Relaxation:
    """The game in which a responder who knows the order of the cards plays `agent`, and is charged for its luck.

    The agent is only asked for its moves, so the bound holds for it as it plays, provided that it never forfeits.
    `network` measures the luck, and is by default that of `champion`. A match of more than `MAX_PERIODS` periods is an
    InputError.
    """

    def __init__(self, game: Game[Any], agent: Agent, network: ValueNetwork | None = None) -> None:
        self.periods: int = game.options()["periods"]
        if self.periods > MAX_PERIODS:
            raise InputError(f"a bound is for a match of at most {MAX_PERIODS} periods, not {self.periods}")
        chosen = network or read_network(CHAMPION, game)
        assert isinstance(chosen, ValueNetwork)
        self.network, self.seat = chosen, Seat(agent)
        # These agents read only the lead, and not each side's goals, so positions with the same lead can be merged.
        self.by_lead = isinstance(agent, Planner | Level)

    def best_score(self, generator: np.random.Generator) -> float:
        """Deal one match at random, and return the most that the responder can make of its score less its luck."""
        nodes = Nodes(np.zeros(1, np.int64), np.zeros((1, 2), np.int64), np.zeros(1))
        opener = int(generator.integers(2))
        for number in range(1, self.periods + 1):
            period, deal = Period(self, number, opener, generator), sample_deals(2, generator).take(np.arange(1))
            order = generator.permutation(RANKS.repeat(deal.unseen[0].astype(np.intp)))
            nodes = period.play(period.after_deal(nodes, deal), order, opener)
            opener = 1 - opener
        return best_result(nodes)


def best_result(nodes: Nodes) -> float:
    """Return the responder's highest score plus credit, among the ends of a match."""
    return float(np.max((np.sign(nodes.leads(RESPONDER)) + 1) / 2 + nodes.credit))


@dataclass
class Period:
    """The longest paths through one period, whose `number` counts from 1 and which the side `opener` begins."""

    relaxation: Relaxation
    number: int
    opener: int
    generator: np.random.Generator

    def after_deal(self, nodes: Nodes, deal: Table) -> Nodes:
        """Return the `nodes` with the rinks of `deal`, which is one table from the side that does not open."""
        side = 1 - self.opener
        value = _at_leads(self._values(deal, side), 0, nodes.leads(side))
        if self.number == 1:  # The coin toss is charged with the deal. Before both, the game is even.
            mean: Array | float = 0.5
        else:
            means = self._values(sample_deals(_DEALS, self.generator), side).mean(axis=0, dtype=np.float64)
            mean = _at_leads(means[None], 0, nodes.leads(side))
        return nodes._replace(rinks=packed(deal, side).repeat(len(value))).charged(side, value - mean)

    def play(self, nodes: Nodes, order: Ints, mover: int) -> Nodes:
        """Return the period's ends from `nodes`, in which `mover` draws next and the unseen ranks come in this `order`.

        Each play takes at least one card from the deck. So once the larger decks are done, every path to a position
        is known, and only the longest goes on.
        """
        waiting: dict[tuple[int, int], list[Nodes]] = defaultdict(list)  # by the size of the deck and the mover
        waiting[len(order) - 2, mover].append(nodes)
        ends = []
        while waiting:
            deck, mover = max(waiting)
            arrived = Nodes.longest(waiting.pop((deck, mover)))
            following, after = self._turn(arrived, order[-deck - 2 :], mover)
            # Where no shot can come any more, the rest of the period changes nothing, and has no luck to charge.
            settled = after.settled()
            ended = following.take(np.flatnonzero(settled))
            ends.append(ended._replace(rinks=np.zeros_like(ended.rinks)))
            for left in np.unique(after.deck[~settled]).tolist():
                waiting[left, 1 - mover].append(following.take(np.flatnonzero(~settled & (after.deck == left))))
        return Nodes.longest(ends)

    def _turn(self, nodes: Nodes, cards: Ints, mover: int) -> tuple[Nodes, Table]:
        """Play a turn in all `nodes`, with the unseen `cards` in their order.

        Returns the positions that follow, and their tables from the mover's side.
        """
        # Step 1. Charge the luck of the draw. Positions that differ only in the score share a table.
        rinks, table_rows = np.unique(nodes.rinks, return_inverse=True)
        drawn = int(cards[0])
        luck = self._luck_of_draw(_tables(rinks, cards, mover), drawn, mover)
        nodes = nodes.charged(mover, _at_leads(luck, table_rows, nodes.leads(mover)))

        # Step 2. The responder tries every legal play, and the agent makes its own.
        holding = _tables(nodes.rinks, cards[1:], mover)
        masks = holding.legal(np.full(len(holding), drawn))
        if mover == RESPONDER:
            rows, actions = masks.nonzero()
        else:
            rows, actions = np.arange(len(masks)), self._ask(holding, nodes.goals, drawn, masks)
        nodes, after = nodes.take(rows), holding.after(rows, actions)

        # Step 3. A shot turns over the next cards, as the goalie and the refill, and their luck is charged too.
        if len(shots := np.flatnonzero(actions == Action.SHOOT)):
            shown = np.resize(cards[1:], MOST_SHOWN)  # If the deck runs out, the period ends, and any cards will do.
            _, one_per_table, shot_rows = np.unique(table_rows[rows[shots]], return_index=True, return_inverse=True)
            luck = self._luck_of_shot(after.take(shots[one_per_table]), drawn, shown, mover)
            shooting = nodes.take(shots)
            nodes.credit[shots] = shooting.charged(mover, _at_leads(luck, shot_rows, shooting.leads(mover))).credit
            nodes.goals[shots, mover] += shown[0] <= drawn
            after.theirs[shots] = after.take(shots).refilled(np.tile(shown, (len(shots), 1))).theirs

        # Step 4. If the agent reads only the lead, take the trailing side's goals off both, so that more nodes merge.
        goals = nodes.goals - nodes.goals.min(axis=1, keepdims=True) if self.relaxation.by_lead else nodes.goals
        return Nodes(packed(after, mover), goals, nodes.credit), after

    def _luck_of_draw(self, tables: Table, drawn: int, mover: int) -> Floats:
        """Return the mover's luck [N, leads] in drawing this rank."""
        luck = []
        for rows in blocks(len(tables), LOOK_AHEADS_AT_ONCE):
            draws = self.relaxation.network.draw_values(tables.take(np.arange(len(tables))[rows]), self._stage(mover))
            luck.append(draws.values[draws.ranks == drawn] - draws.means)
        return np.concatenate(luck)[:, 0]

    def _luck_of_shot(self, tables: Table, drawn: int, shown: Ints, mover: int) -> Floats:
        """Return the shooter's luck [N, leads] in the goalie and the refill `shown` [6], by the lead before the shot.

        The `tables` are refilling, and all have the same unseen cards.
        """
        unseen, settled = int(tables.unseen[0].sum()), tables.settled()
        luck = np.empty((len(tables), len(LEADS)), np.float32)
        # Each unseen card is the goalie in equally many samples. Where the refill cannot matter, one each is exact.
        for rows, repeats in (np.flatnonzero(settled), 1), (np.flatnonzero(~settled), ceil(_REFILLS / unseen)):
            (samples,) = sample_cards(tables.unseen[:1], repeats * unseen, MOST_SHOWN, self.generator)
            outcomes = np.vstack([shown, samples])
            for part in blocks(len(rows), LOOK_AHEADS_AT_ONCE):
                count = len(rows[part])
                refilled = tables.take(rows[part].repeat(len(outcomes))).refilled(np.tile(outcomes, (count, 1)))
                scored = np.tile(outcomes[:, 0] <= drawn, count).astype(np.float32)
                values = with_shot(self._values(refilled, mover), scored).reshape(count, len(outcomes), -1)
                luck[rows[part]] = values[:, 0] - values[:, 1:].mean(axis=1)
        return luck

    def _ask(self, holding: Table, goals: Ints, drawn: int, masks: Array) -> Ints:
        """Return the agent's actions [K], where it has drawn this rank. An agent that fails is an InputError."""
        fields: dict[str, Ints | Floats | int] = {
            "drawn": drawn,
            "their_rink": holding.theirs,
            "own_rink": holding.own,
            "unseen": holding.unseen,
            "deck_size": holding.deck,
            "own_goals": goals[:, AGENT],
            "their_goals": goals[:, RESPONDER],
            "period": self.number,
            "periods_left": self.relaxation.periods - self.number,
            "opened": self.opener == AGENT,
            "to_move": 1,
        }
        observations = np.empty((len(masks), LAYOUT.size), np.float32)
        for name, columns in COLUMNS.items():
            observations[:, columns] = fields[name]
        # A path meets each size of deck once, so one fresh key here gives each of its decisions a key of its own.
        keys = self.generator.integers(2**64, size=1, dtype=np.uint64).repeat(len(masks))
        actions, forfeits = self.relaxation.seat.decide(observations, masks, keys, np.arange(len(masks)))
        if forfeits:
            raise InputError(f"the agent failed to play: {next(iter(forfeits.values()))}")
        return actions

    def _stage(self, side: int) -> slice:
        """Return this side's stage, as the network's methods take it."""
        stage = int(stages(np.array(self.relaxation.periods - self.number), np.array(side == self.opener)))
        return slice(stage, stage + 1)

    def _values(self, tables: Table, side: int) -> Floats:
        """Return the values [N, leads] of tables from the side that has just acted."""
        return self.relaxation.network.table_values(tables, self._stage(side))[:, 0]


def packed(tables: Table, side: int) -> Ints:
    """Return both rinks as one number [N], for tables that are seen from this side."""
    own, theirs = tables.own << _PLACE_SHIFTS[side], tables.theirs << _PLACE_SHIFTS[1 - side]
    rinks: Ints = (own + theirs).sum(axis=1)
    return rinks


def _tables(rinks: Ints, cards: Ints, side: int) -> Table:
    """Return the tables with these packed `rinks` [N] and unseen `cards`, as this side sees them."""
    own, theirs = ((rinks[:, None] >> _PLACE_SHIFTS[each]) & 15 for each in (side, 1 - side))
    unseen, decks = np.tile(rank_counts(cards), (len(rinks), 1)), np.full(len(rinks), len(cards) - 2)
    return Table(theirs, own, unseen, decks, np.zeros(len(rinks), bool))


def _at_leads(by_lead: Array, rows: Ints | int, leads: Ints) -> Array:
    """Return the entries [K] of `by_lead` [N, leads] in `rows` [K]. A lead beyond the network's counts as its last."""
    entries: Array = by_lead[rows, MAX_LEAD + leads.clip(-MAX_LEAD, MAX_LEAD)]
    return entries
