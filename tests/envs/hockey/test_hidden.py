"""The hidden cards: fairly shuffled, never shown, and drawn afresh when a state is rebuilt."""

import numpy as np
import pytest
from scipy.stats import chisquare

from bordsport.agents import load_agent
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.events import events_of
from bordsport.envs.core.matches import Matches
from bordsport.envs.hockey.cards import PACK, rank
from bordsport.envs.hockey.dealing import deal
from bordsport.envs.hockey.observation import goal_chances
from bordsport.envs.hockey.state import GOALIE

GAME = make_game("hockey")


def after(steps, count):
    matches, agent = Matches(GAME, as_seeds(0, count)), load_agent("random", GAME)
    for _ in range(steps):
        matches.play(agent.choose(None, matches.mask, matches.keys()))
    return matches


def is_even(*indices, size):
    counts = np.bincount(np.ravel_multi_index(indices, size).reshape(-1), minlength=np.prod(size))
    return 0.001 < chisquare(counts).pvalue < 0.999


def test_the_shuffle_is_fair():
    state = GAME.new(as_seeds(0, 40_000))
    first = state.deck.astype(int) - PACK[0]
    deal(state, np.arange(len(state)))
    second = state.deck.astype(int) - PACK[0]
    assert (np.sort(first, axis=1) == np.arange(52)).all()
    assert is_even(first, np.arange(52), size=(52, 52)), "every card in every place"
    assert is_even(first[:, 0], (first[:, 1] - first[:, 0] - 1) % 52, size=(52, 51)), "neighbouring cards"
    assert is_even(first[:-1, -1], first[1:, -1], size=(52, 52)), "neighbouring seeds"
    assert is_even(first[:, -1], second[:, -1], size=(52, 52)), "one period and the next"
    assert is_even(first[:, -1], state.opener, size=(52, 2)), "the deal and the coin"


@pytest.mark.parametrize("steps", [0, 11, 50])
def test_swapping_unseen_cards_changes_nothing_that_is_shown(steps):
    state = after(steps, 40).state
    swapped, rng = state.copy(), np.random.default_rng(0)
    swapped.seed += np.uint64(99)
    for row, size in enumerate(state.deck_size):
        hidden = rng.permutation([*state.rinks[row, :, GOALIE], *state.deck[row, :size]])
        swapped.rinks[row, :, GOALIE], swapped.deck[row, :size] = hidden[:2], hidden[2:]
    assert (swapped.rinks != state.rinks).any()

    def shown(state):
        observations, masks, rows, events = GAME.observe(state), GAME.legal(state), range(len(state)), []
        GAME.step(state.copy(), np.where(masks[:, 2], 2, 0), events)
        return (
            [GAME.observe(state, np.full(len(state), player)).tolist() for player in (0, 1)],
            masks.tolist(),
            [(GAME.position(state, row), GAME.text(state, row), events_of(events, row)) for row in rows],
            [GAME.describe(state, row, action) for row, action in np.argwhere(masks)],
            [load_agent(name, GAME).act(observations, masks).tolist() for name in ("random", "heuristic")],
        )

    assert shown(swapped) == shown(state)


def test_a_rebuilt_match_hides_exactly_the_unseen_ranks():
    state = GAME.rebuild(after(45, 50).observe(), as_seeds(7, 50))
    for row, size in enumerate(state.deck_size):
        hidden = rank(np.append(state.deck[row, :size], state.rinks[row, :, GOALIE]))
        assert np.bincount(hidden, minlength=15).tolist() == [0, 0, *state.unseen[row, 2:15]]


def test_h2_a_rebuilt_goalie_is_any_unseen_card():
    observation = after(20, 1).observe()
    state = GAME.rebuild(observation.repeat(20_000, axis=0), as_seeds(0, 20_000))
    unseen = GAME.layout.read(observation[0], "unseen")
    for player in (0, 1):
        shares = np.bincount(rank(state.rinks[:, player, GOALIE]), minlength=15)[2:] / len(state)
        assert shares == pytest.approx(unseen / unseen.sum(), abs=0.01)


def test_the_goal_chance_is_the_share_of_shots_that_would_score():
    matches = after(15, 20_000)
    state, chances = matches.state, goal_chances(matches.observe())
    scores = rank(state.drawn) >= rank(state.rinks[np.arange(len(state)), 1 - state.to_move, GOALIE])
    for group in chances < 0.3, (chances >= 0.3) & (chances < 0.7), chances >= 0.7:
        assert scores[group].mean() == pytest.approx(chances[group].mean(), abs=0.02)
