"""A Hockey rule that a person can remember, distilled from what the solver and the champion find each play worth."""

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints, Keys
from ....envs.hockey.state import DEFENCE, MIDFIELD, Action
from ...core.agent import NativeAgent
from ..champion.table import integers

_NO_DEFENDER = 99


class FiveLine(NativeAgent):
    """A rink is open when a defender is gone. Cards left are those in the deck after the draw.

    1. At an open rink, shoot with an 8 or better; from 12 cards left, with a 10 or better.
    2. Shoot with anything on your last turn, and from 4 cards left if your own rink is open too.
    3. Never knock out a card in an open rink: shoot or discard.
    4. At a closed rink, knock out a defender if you can, the higher of two.
    5. Else knock out the midfielder that uncovers the lowest defender, the higher of two, unless one as low is bare.
    """

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        drawn, deck, theirs, own = (
            integers(observations, name) for name in ("drawn", "deck_size", "their_rink", "own_rink")
        )
        midfield, defence = theirs[:, :3], theirs[:, 3:]

        good = drawn >= np.where(deck <= 12, 10, 8)
        last_chance = deck <= np.where((own[:, 3:] == 0).any(axis=1), 4, 1)
        at_open_rink = np.where(good | last_chance, Action.SHOOT, Action.NOTHING)

        behind = np.column_stack([defence[:, 0], defence.min(axis=1), defence[:, 1]])
        lowest_bare = np.where(midfield == 0, behind, _NO_DEFENDER).min(axis=1, keepdims=True)
        appeal = np.zeros(masks.shape, np.intp)
        appeal[:, DEFENCE] = 1000 + defence
        appeal[:, MIDFIELD] = (20 * (15 - behind) + midfield) * (behind < lowest_bare)
        return np.where(masks[:, Action.SHOOT], at_open_rink, (appeal * masks).argmax(axis=1))
