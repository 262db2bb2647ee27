"""Football's chance nodes. There is one for each die, and its outcome is the roll less one.

Under `squads="random"`, a match opens with further dice, which spell the seed that its squads are drawn from.

A *script* is a list of rolls that a step is made to use. A step that rolls more dice than its script has needs another.
"""

from collections import defaultdict
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.arrays import Array, Ints, Keys
from ..core.chance import as_seeds
from ..core.chance_nodes import Branches, ChanceNodes, Odds
from ..core.events import Event
from .actions import SLOTS
from .context import Context
from .duel import roll_round
from .observation import LAYOUT
from .state import OTHER, OWN, FootballState

if TYPE_CHECKING:
    from .game import Football

_FACES = 6
_DIE = [(outcome, 1 / _FACES) for outcome in range(_FACES)]
_ROLLS = np.arange(1, _FACES + 1, dtype=np.uint8)
_FIRST_ROW = np.zeros(1, np.intp)
_SQUAD_DICE = 12  # they give over two billion seeds
# A point buys one play at most, and between those each piece may pass once for free (F3). The 16 are for the
# decisions between turns.
_MOST_DECISIONS_A_TURN = (LAYOUT.fields["points"].high + 1) * (SLOTS + 1) + 16
_MOST_DICE_A_ROUND = 4  # in a duel: one for each side, and one for each injury
_LONGEST_SCRIPT = 16  # A duel's has three rounds at most: a tie that injures each side, and the last.
_NEGLIGIBLE = 1e-18  # A probability below this is lost when it is added to one near 1.


class _Scripts(NamedTuple):
    """K scripts, each for one match of a batch."""

    rows: Ints  # [K] the match
    dice: Ints  # [K, _LONGEST_SCRIPT] uint8 rolls, followed by zeros
    lengths: Ints  # [K] the number of rolls
    probabilities: Array  # [K]

    def take(self, numbers: Ints) -> "_Scripts":
        """Return a copy of the scripts with these numbers, which may repeat."""
        return _Scripts(*(column.take(numbers, axis=0) for column in self))

    def with_one_more_die(self) -> "_Scripts":
        """Return six scripts for each of these, one for each roll of a further die."""
        rows, dice, lengths, probabilities = (column.repeat(_FACES, axis=0) for column in self)
        dice[np.arange(len(rows)), lengths] = np.tile(_ROLLS, len(self.rows))
        return _Scripts(rows, dice, lengths + 1, probabilities / _FACES)


class _Round(NamedTuple):
    """One way in which a round of a duel can go."""

    lead: int  # of the own side, by the dice alone
    injuries: int  # a bit for each side that is hurt
    probability: float
    script: tuple[int, ...]  # any rolls that make it go so


class FootballChanceNodes(ChanceNodes[FootballState]):
    """Finds the chance nodes by trying a step with the outcomes so far as its script."""

    outcome_count = _FACES
    game: "Football"

    def __init__(self, game: "Football") -> None:
        self.game = game
        self.most_decisions = 2 * game.rules.half_length * _MOST_DECISIONS_A_TURN
        self.most_outcomes = self.most_decisions  # ties are rolled again without limit, but never nearly so often
        self._duels: dict[int, _Scripts] = {}  # the results of `_duel_scripts` so far

    def begin(self, outcomes: tuple[int, ...]) -> FootballState | Odds:
        """Return the match that these opening rolls begin, or the next die's odds if they are too few."""
        squad_dice = _SQUAD_DICE if self.game.random_squads else 0
        if len(outcomes) < squad_dice:
            return _DIE
        seed = sum(digit * _FACES**place for place, digit in enumerate(outcomes[:squad_dice]))
        rolls = outcomes[squad_dice:]
        return _settled(self.game.new(as_seeds(seed), {"dice": [outcome + 1 for outcome in rolls]}), rolls)

    def follow(self, state: FootballState, action: int, outcomes: tuple[int, ...]) -> FootballState | Odds:
        """Return the match after `action` and these rolls, or the next die's odds if they are too few."""
        dice = np.array([[outcome + 1 for outcome in outcomes]], np.uint8)
        return _settled(self._tried(state, np.array([action]), _FIRST_ROW, dice), outcomes)

    def branches(self, state: FootballState, actions: Ints, limit: int, keys: Keys) -> Branches[FootballState]:
        """Return every branch of each match, however many: only merging them shows how many positions there are."""
        complete, unfinished = self._first_scripts(state, actions)
        found = [complete]
        while len(unfinished.rows):
            suffices = self._tried(state, actions, unfinished.rows, unfinished.dice).rolls <= unfinished.lengths
            found.append(unfinished.take(np.flatnonzero(suffices)))
            unfinished = unfinished.take(np.flatnonzero(~suffices)).with_one_more_die()
        scripts = _joined(found)
        scripts = scripts.take(scripts.rows.argsort(kind="stable"))
        after = self._tried(state, actions, scripts.rows, scripts.dice)
        return Branches(scripts.rows, scripts.probabilities, after, np.ones(len(state), bool))

    def describe(self, outcome: int) -> str:
        """Return an outcome in words."""
        return f"roll {outcome + 1}"

    def _tried(
        self, state: FootballState, actions: Ints, rows: Ints, dice: Ints, events: list[Event] | None = None
    ) -> FootballState:
        """Return copies of the matches in `rows` [K] after their `actions` [N], played with the scripts `dice`."""
        trial = self.game.with_dice(state, rows, dice)
        self.game.step(trial, actions[rows], events)
        return trial

    def _first_scripts(self, state: FootballState, actions: Ints) -> tuple[_Scripts, _Scripts]:
        """Return the empty scripts of the steps that roll nothing, and the scripts with which the others begin.

        A step begins either with one die or with a whole duel. The events of a trial tell which.
        """
        count = len(state)
        no_dice = np.zeros((count, _LONGEST_SCRIPT), np.uint8)
        empty = _Scripts(np.arange(count), no_dice, np.zeros(count, np.intp), np.ones(count))
        rolls = self._tried(state, actions, empty.rows, no_dice[:, :0]).rolls
        beginnings, begins_with_a_die = [], rolls > 0
        if len(rows := np.flatnonzero(rolls > 1)):
            events: list[Event] = []
            self._tried(state, actions, rows, no_dice[rows, :0], events)
            for duel in (event for event in events if event.kind == "duel"):
                begins_with_a_die[rows[duel.rows]] = False
                skills = duel.details["ratings"].astype(int)
                edges = skills[:, OWN] - skills[:, OTHER]
                beginnings += [self._duels_in(rows[duel.rows[edges == edge]], edge) for edge in set(edges.tolist())]
        beginnings.append(empty.take(np.flatnonzero(begins_with_a_die)).with_one_more_die())
        return empty.take(np.flatnonzero(rolls == 0)), _joined(beginnings)

    def _duels_in(self, rows: Ints, edge: int) -> _Scripts:
        """Return the scripts of a duel for each match in `rows`, where the own skill is `edge` above the other's."""
        if edge not in self._duels:
            self._duels[edge] = _duel_scripts(self._rounds, edge)
        duel = self._duels[edge]
        return duel.take(np.tile(np.arange(len(duel.rows)), len(rows)))._replace(rows=rows.repeat(len(duel.rows)))

    @cached_property
    def _rounds(self) -> list[_Round]:
        """The ways in which a round of a duel can go, found by playing the game's own round with all possible dice."""
        game, dice = self.game.on("numpy"), np.array(list(product(_ROLLS, repeat=_MOST_DICE_A_ROUND)))
        trial = game.with_dice(game.new(as_seeds(0)), np.zeros(len(dice), np.intp), dice)
        no_skills = np.zeros((len(dice), 2), np.int8)
        leads = roll_round(Context(game.rules, game.pitch, trial), np.arange(len(dice)), no_skills)
        injuries = trial.injured[:, OWN] + 2 * trial.injured[:, OTHER]
        ways, firsts, counts = np.unique([leads, injuries], axis=1, return_index=True, return_counts=True)
        return [
            _Round(lead, hurt, count / len(dice), tuple(dice[first, : trial.rolls[first]].tolist()))
            for (lead, hurt), first, count in zip(ways.T.tolist(), firsts, counts, strict=True)
        ]


def _duel_scripts(rounds: list[_Round], edge: int) -> _Scripts:
    """Return a script for each way in which a duel can end, if the own skill is `edge` above the other's.

    Ties are rolled again without limit, so the scripts cannot all be listed. But a duel leaves nothing behind except
    its last lead and the injuries of all its rounds. So the shortest script stands for all that agree in those, and
    has their probabilities added up.
    """
    scripts: dict[tuple[int, int], tuple[int, ...]] = {(0, 0): ()}  # by lead and injuries, where a lead of 0 is a tie
    ended: dict[tuple[int, int], float] = defaultdict(float)
    tied = {(0, 0): 1.0}
    while sum(tied.values()) > _NEGLIGIBLE:
        earlier, tied = tied, defaultdict(float)
        for (_, injuries), probability in earlier.items():
            for last in rounds:
                result = lead, _ = edge + last.lead, injuries | last.injuries
                scripts.setdefault(result, scripts[0, injuries] + last.script)
                (ended if lead else tied)[result] += probability * last.probability
    dice = np.zeros((len(ended), _LONGEST_SCRIPT), np.uint8)
    for line, result in zip(dice, ended, strict=True):
        line[: len(scripts[result])] = scripts[result]
    return _Scripts(np.zeros(len(ended), np.intp), dice, np.count_nonzero(dice, axis=1), np.array([*ended.values()]))


def _joined(parts: list[_Scripts]) -> _Scripts:
    return _Scripts(*map(np.concatenate, zip(*parts, strict=True)))


def _settled(trial: FootballState, outcomes: tuple[int, ...]) -> FootballState | Odds:
    """Return `trial` if it rolled only the dice that it was given, and else the odds of one more die."""
    return trial if trial.rolls[0] <= len(outcomes) else _DIE
