"""The exact search against two slow ones that share none of its short cuts."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest

from bordsport.agents.hockey.champion.agents import Solver
from bordsport.agents.hockey.champion.endgame import MAX_DECK, solve_endgames
from bordsport.agents.hockey.champion.table import Table, integers, lead
from bordsport.envs import InputError
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.hockey.game import Hockey
from tests.agents.hockey.positions import decisions, seen

GAME = Hockey()


def solved(observations, masks):
    return Solver(GAME, exact_deck=MAX_DECK).preferences(observations, masks)


def every_order(observation):
    """The engine's state for each order of the unseen cards, goalies included."""
    state = GAME.rebuild(observation[None], as_seeds(0))
    size = int(state.deck_size[0])
    orders = np.array(list(permutations(state.deck[0, : size + 2])))
    state = state.take(np.zeros(len(orders), int))
    state.deck[:, :size], state.rinks[:, :, 6] = orders[:, :size], orders[:, size:]
    return state


def by_engine(state):
    """Player 0's expected score after each action, in matches that look alike to the players."""
    values = np.full(7, np.nan)
    for action in np.flatnonzero(GAME.legal(state)[0]):
        after = state.copy()
        GAME.step(after, np.full(len(state), action))
        total = (after.result[after.done] + 1).sum() / 2
        alike = {}
        for row, observation in enumerate(GAME.observe(after)):
            if not after.done[row]:
                alike.setdefault(observation.tobytes(), []).append(row)
        for rows in alike.values():
            best = np.nanmin if after.to_move[rows[0]] else np.nanmax
            total += len(rows) * best(by_engine(after.take(np.array(rows))))
        values[action] = total / len(state)
    return values


def without(cards, *gone):
    left = list(cards)
    for card in gone:
        left.remove(card)
    return tuple(left)


@cache
def about_to_draw(theirs, own, unseen, ahead):
    if len(unseen) == 2:
        return (np.sign(ahead) + 1) / 2
    return sum(max(by_hand(card, theirs, own, without(unseen, card), ahead).values()) for card in unseen) / len(unseen)


def by_hand(drawn, theirs, own, unseen, ahead):
    values = {0: 1 - about_to_draw(own, theirs, unseen, -ahead)}
    for place, card in enumerate(theirs):
        if 0 < card <= drawn and (place < 3 or 0 in theirs[place - 3 : place - 1]):
            values[place + 1] = 1 - about_to_draw(own, (*theirs[:place], 0, *theirs[place + 1 :]), unseen, -ahead)
    if 0 in theirs[3:]:
        outcomes = [after_shot(theirs, own, without(unseen, goalie), ahead + (drawn >= goalie)) for goalie in unseen]
        values[6] = sum(outcomes) / len(outcomes)
    return values


@cache
def after_shot(theirs, own, unseen, ahead):
    if len(unseen) - theirs.count(0) <= 2:
        return (np.sign(ahead) + 1) / 2
    if 0 not in theirs:
        return 1 - about_to_draw(own, theirs, unseen, -ahead)
    gap = theirs.index(0)
    filled = [
        after_shot((*theirs[:gap], card, *theirs[gap + 1 :]), own, without(unseen, card), ahead) for card in unseen
    ]
    return sum(filled) / len(filled)


@pytest.mark.parametrize(("deck", "count"), [(0, 10), (1, 10), (2, 8), (3, 3)])
def test_equals_brute_force_over_every_order_of_the_cards(deck, count):
    observations, masks, _ = decisions("heuristic", 200)
    last = (integers(observations, "periods_left") == 0) & (integers(observations, "deck_size") == deck)
    rows = np.flatnonzero(last & (abs(lead(observations)) <= 1) & (masks.sum(axis=1) > 1))[:count]
    expected = [by_engine(every_order(observation)) for observation in observations[rows]]
    assert len(expected) == count
    np.testing.assert_allclose(solved(observations[rows], masks[rows]), expected, atol=1e-12)


RINKS = [
    tuple(0 if place in gaps else card for place, card in enumerate((5, 9, 12, 9, 5)))
    for size in range(5)
    for gaps in combinations(range(5), size)
    if all(place < 3 or {place - 3, place - 2} & set(gaps) for place in gaps)
]


@pytest.mark.parametrize("deck", range(3, MAX_DECK + 1))
def test_equals_a_plain_search_up_to_the_largest_deck(deck):
    """The unseen cards are of three ranks, or the plain search would take hours."""
    generator = np.random.default_rng(deck)
    for _ in range({7: 5, 8: 3}.get(deck, 12)):
        theirs, own = (RINKS[number] for number in generator.integers(len(RINKS), size=2))
        unseen = tuple(sorted(generator.permutation([4, 9, 13] * 4)[: deck + 2].tolist()))
        drawn, ahead = int(generator.integers(4, 15)), int(generator.integers(-1, 2))
        expected = by_hand(drawn, theirs, own, unseen, ahead)
        values = solved(*seen(drawn, theirs, own, unseen, ahead))[0]
        assert {action: values[action] for action in np.flatnonzero(~np.isnan(values))} == pytest.approx(expected)


def test_a_last_shot_is_worth_its_chance_of_a_goal():
    values = solved(*seen(9, (3, 0, 11, 0, 6), (2, 2, 2, 2, 3), (9, 13)))[0]
    assert (values[0], values[6]) == (0.5, 0.75)


def test_a_batch_of_mixed_decks_is_solved_as_its_rows_are():
    observations, _, _ = decisions("heuristic", 6)
    observations = observations[integers(observations, "deck_size") <= 6]
    table, drawn = Table.seen_in(observations), integers(observations, "drawn")
    payoffs = np.sort(np.random.default_rng(0).random((len(drawn), 3)))
    alone = [solve_endgames(table.take([row]), drawn[[row]], payoffs[[row]])[0] for row in range(len(drawn))]
    np.testing.assert_array_equal(solve_endgames(table, drawn, payoffs), alone)


def test_a_larger_deck_is_refused():
    with pytest.raises(InputError, match="exact_deck must be a whole number from 0 to 8"):
        Solver(GAME, exact_deck=9)
    observations, _ = seen(9, (3, 0, 11, 0, 6), (2, 2, 2, 2, 3), range(4, 15))
    with pytest.raises(InputError, match="at most 8 cards can be solved exactly, not one of 9"):
        solve_endgames(Table.seen_in(observations), integers(observations, "drawn"), np.array([[0, 0.5, 1]]))
