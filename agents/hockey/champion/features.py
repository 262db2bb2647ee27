"""The inputs of the champion's value network.

The network sees a card only as the probability that an unseen card beats it, which is all that a rank means. A rink is
*open* once a defender is gone, so that it can be shot at. `champion-v0` has the basic features alone, so those never
change.
"""

from itertools import combinations

import numpy as np

from ....envs.core.arrays import Bools, Floats, Ints
from ....envs.hockey.state import FULL_DECK
from .table import MIRROR, Table

_RINK_FEATURES = 16
_DECKS = np.arange(FULL_DECK + 2)[:, None]
# By the size of the deck: that size one-hot up to 20, scaled, and its parity, which decides who draws last.
_DECK_FEATURES = np.hstack([np.arange(1, 21) == _DECKS, _DECKS / 20 - 1, _DECKS % 2]).astype(np.float32)
BASIC_FEATURES = 2 * _RINK_FEATURES + 6 + _DECK_FEATURES.shape[1]

_DRAWS_AHEAD = 5  # The probability of opening a rink is worked out for up to so many draws.
_SPARE_TURNS = np.arange(1, 4)[:, None]  # It is also given for opening it with so many of the attacker's turns left.
_PAIRS = np.array(list(combinations(range(5), 2))).T  # [2, 10] every pair of a rink's places
_ATTACK_FEATURES = _PAIRS.shape[1] + _DRAWS_AHEAD + len(_SPARE_TURNS)
FEATURES = BASIC_FEATURES + 2 * _ATTACK_FEATURES + 4


def features(table: Table) -> Floats:
    """Return the network's inputs [N, FEATURES]: the basic ones, each side's attack, and the unseen cards' ties."""
    basic = basic_features(table).T
    own_attack = _attack_features(basic[:_RINK_FEATURES], table.deck // 2)
    their_attack = _attack_features(basic[_RINK_FEATURES : 2 * _RINK_FEATURES], (table.deck + 1) // 2)
    return np.concatenate([basic, *own_attack, *their_attack, _tie_features(table.unseen)]).T


def _rink_features(beatable: Floats, gaps: Bools, refilling: Bools, out: Floats) -> Bools:
    """Write the features of N rinks into `out` [16, N], and return their gaps [5, N] after mirroring.

    `beatable` [5, N] is the probability that an unseen card beats each place. `gaps` [5, N] says which places are
    empty, and `refilling` [N] whether those are about to be filled.
    """
    # Mirror each rink so that its weaker side comes first. A gap is weaker than any card.
    weakness = np.where(gaps, np.float32(2), beatable)
    mirrored = (weakness[4] > weakness[3]) | ((weakness[4] == weakness[3]) & (weakness[2] > weakness[0]))
    gaps = np.where(mirrored, gaps[MIRROR], gaps)
    beatable = np.where(gaps, np.float32(0.5), np.where(mirrored, beatable[MIRROR], beatable))
    empty = gaps & ~refilling

    # Estimate the draws that it takes to beat each card, and each defender with the easier midfielder before him.
    draws = ~empty / (beatable + np.float32(0.03))
    draws_to_open = np.minimum(draws[[0, 2]], draws[1]) + draws[3:]

    out[:5], out[5:10] = 4 * beatable - 2, empty
    out[10:12] = 6 / (2 + draws_to_open) - 1
    out[12] = out[10:12].max(axis=0)
    out[13], out[14] = empty[3], empty[:3].any(axis=0)  # whether the rink is open, and whether a defender is uncovered
    out[15] = empty[3] * (empty.sum(axis=0) - 2)  # how many more cards than the fewest a shot's refill would use up
    return gaps


def basic_features(table: Table) -> Floats:
    """Return inputs [N, BASIC_FEATURES] for both rinks, the gaps to be refilled, the unseen cards and the deck."""
    out = np.empty((BASIC_FEATURES, len(table)), np.float32)
    at_least, row_starts = table.at_least(), 16 * np.arange(len(table))
    theirs, own = (np.ascontiguousarray(rink.T) for rink in (table.theirs, table.own))
    gaps = _rink_features(at_least.take(row_starts + theirs), theirs == 0, table.refilling, out[:16])
    _rink_features(at_least.take(row_starts + own), own == 0, np.zeros(len(table), bool), out[16:32])
    out[32:37] = gaps & table.refilling
    # The probability that two unseen cards have the same rank, scaled. A tie goes to the attacker.
    out[37] = 10 * np.einsum("nr,nr->n", table.unseen, table.unseen) / np.einsum("nr->n", table.unseen) ** 2 - 1
    out[38:] = _DECK_FEATURES.take(table.deck, axis=0).T
    return out.T


def _attack_features(rink: Floats, turns: Ints) -> list[Floats]:
    """Return features [..., N] of the attack on a rink, from its basic ones [16, N] and the attacker's `turns` [N]."""
    beatable, empty = (rink[:5] + np.float32(2)) / np.float32(4), rink[5:10] > 0
    weakness = np.where(empty, np.float32(2), rink[:5])
    differences = np.abs(weakness[_PAIRS[0]] - weakness[_PAIRS[1]]) - 1

    by_draws = _opening_probabilities(beatable, empty)
    draws = turns - _SPARE_TURNS
    in_time = np.take_along_axis(by_draws, draws.clip(0, _DRAWS_AHEAD), axis=0) * (draws >= 0)
    return [differences, 3 * by_draws[1:] - 1.5, 3 * in_time - 1.5]


def _opening_probabilities(beatable: Floats, empty: Bools) -> Floats:
    """Return the probability [_DRAWS_AHEAD + 1, N] that the best attack opens a rink within 0, 1, 2... draws.

    `beatable` and `empty` are [5, N]. This is a dynamic programme that takes the draws as independent. Its state is
    which defenders are uncovered: none, the left, the right or both.
    """
    left_wing, centre, right_wing, left_back, right_back = beatable

    def excess(probability: Floats, *better: Floats) -> Floats:
        """Return the probability that a draw beats one card, and none of those that it would rather knock out."""
        left_over: Floats = np.maximum(probability - np.maximum.reduce(better), 0)
        return left_over

    either_back = np.maximum(left_back, right_back)
    left_to_both = excess(np.maximum(centre, right_wing), left_back)
    right_to_both = excess(np.maximum(centre, left_wing), right_back)
    either_wing = excess(np.minimum(left_wing, right_wing), centre)
    only_left, only_right = excess(left_wing, centre, right_wing), excess(right_wing, centre, left_wing)

    both_uncovered = empty[1] | (empty[0] & empty[2])
    probabilities = np.zeros((_DRAWS_AHEAD + 1, len(centre)), np.float32)
    both = left = right = none = np.zeros_like(centre)
    for draws in range(1, _DRAWS_AHEAD + 1):
        by_wing = either_wing * (np.maximum(left, right) - none) + only_left * (left - none)
        none = none + centre * (both - none) + by_wing + only_right * (right - none)
        left = left + left_back * (1 - left) + left_to_both * (both - left)
        right = right + right_back * (1 - right) + right_to_both * (both - right)
        both = both + either_back * (1 - both)
        probabilities[draws] = np.where(both_uncovered, both, np.where(empty[0], left, np.where(empty[2], right, none)))
    probabilities[:, empty[3]] = 1  # After mirroring, an open rink lacks its left defender.
    return probabilities


def _tie_features(unseen: Floats) -> Floats:
    """Return [4, N]: how few the unseen cards [N, 13] are, and three moments of where among them equal ranks lie."""
    counts = np.ascontiguousarray(unseen.T)
    at_most = counts.cumsum(axis=0)
    total = at_most[-1]
    ties = counts * (counts - 1) * (10 / (total * (total - 1)))
    height = (2 * at_most - counts) / total - 1  # from -1 for the lowest card to 1 for the highest
    return np.stack([10 / total - 1, ties.sum(axis=0), (ties * height).sum(axis=0), (ties * height**2).sum(axis=0)])
