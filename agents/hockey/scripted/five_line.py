"""`five-line`: a Hockey strategy that a person can remember, distilled from the solver's and the champion's values."""

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.hockey.state import DEFENCE, MIDFIELD, Action
from ...core.agent import NativeAgent
from ..champion.table import integers

_NO_DEFENDER = 99  # higher than any rank


class FiveLine(NativeAgent):
    """A rink is open when a defender is gone. Cards left are those in the deck after the draw.

    1. At an open rink, shoot with an 8 or better; from 12 cards left, with a 10 or better.
    2. Shoot with anything on your last turn, and from 4 cards left if your own rink is open too.
    3. Never knock out a card in an open rink: shoot or discard.
    4. At a closed rink, knock out a defender if you can. If both would do, take the higher.
    5. Otherwise knock out the midfielder that uncovers the lowest defender. If two would do, take the higher. Discard
       instead if a defender who is at least as low is already uncovered.
    """

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the actions [N] that the five lines give."""
        drawn, deck = integers(observations, "drawn"), integers(observations, "deck_size")
        theirs, own = integers(observations, "their_rink"), integers(observations, "own_rink")
        midfield, defence = theirs[:, :3], theirs[:, 3:]

        # Lines 1 to 3.
        good = drawn >= np.where(deck <= 12, 10, 8)
        last_turn = deck <= np.where((own[:, 3:] == 0).any(axis=1), 4, 1)
        at_open_rink = np.where(good | last_turn, Action.SHOOT, Action.NOTHING)

        # Lines 4 and 5. `behind` is the lowest defender that each midfielder covers. A discard has priority 0.
        behind = np.column_stack([defence[:, 0], defence.min(axis=1), defence[:, 1]])
        lowest_uncovered = np.where(midfield == 0, behind, _NO_DEFENDER).min(axis=1, keepdims=True)
        priorities = np.zeros(masks.shape, np.intp)
        priorities[:, DEFENCE] = 1000 + defence
        priorities[:, MIDFIELD] = (20 * (15 - behind) + midfield) * (behind < lowest_uncovered)
        return np.where(masks[:, Action.SHOOT], at_open_rink, (priorities * masks).argmax(axis=1))
