"""What holds for both agents that weigh their plays."""

import pickle

import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.hockey import CHAMPION
from bordsport.agents.hockey.champion.table import MIRROR, integers
from bordsport.envs.hockey.observation import LAYOUT
from tests.agents.hockey.positions import decisions, seen


@pytest.fixture(params=["solver", "champion"])
def name(request):
    return request.param


@pytest.fixture
def agent(name):
    return load_agent(name, "hockey")


@pytest.fixture
def hasty(name, agent):
    """A shorter exact search, for the tests that play many matches."""
    weights = [CHAMPION] if name == "champion" else []
    return type(agent)(agent.game, 0, *weights, exact_deck=4)


def test_beats_the_heuristic(hasty):
    assert match("hockey", hasty, "heuristic", games=2000, seed=5).ci95[0] > 0.52


@pytest.mark.parametrize("periods", [1, 2, 20])
def test_weighs_the_legal_plays_and_takes_the_best_with_any_number_of_periods(name, periods):
    observations, masks, _ = decisions("random", 3, periods=periods)
    agent = load_agent(name, "hockey", periods=periods)
    values, actions = agent.preferences(observations, masks), agent.act(observations, masks)
    np.testing.assert_array_equal((values >= 0) & (values <= 1), masks)
    np.testing.assert_allclose(values[np.arange(len(values)), actions], np.nanmax(values, axis=1), atol=2e-6)


def test_the_value_is_the_score_that_follows(hasty):
    observations, masks, scores = decisions(hasty, 600)
    values = np.nanmax(hasty.preferences(observations, masks), axis=1)
    for fifth in range(5):
        rows = np.minimum(5 * values, 4).astype(int) == fifth
        assert values[rows].mean() == pytest.approx(scores[rows].mean(), abs=0.04)


def test_plays_for_the_win_and_not_for_goals(agent):
    """The 2 cannot score, but the refill ends the match before the opponent can shoot."""
    table = (2, (0, 13, 13, 0, 13), (0, 3, 3, 0, 3), (9, 10, 11, 12, 14))
    assert agent.act(*seen(*table, lead=1)) == [6]
    assert agent.preferences(*seen(*table, lead=1))[0, 6] == 1


def test_waits_for_a_better_card_when_the_opponent_is_far_from_a_shot(agent):
    assert agent.act(*seen(2, (0, 13, 13, 0, 13), (3, 3, 3, 4, 4), (9, 10, 11, 12, 14), lead=-1)) == [0]


def test_still_plays_for_goals_in_a_decided_match(agent):
    assert agent.act(*seen(14, (0, 5, 5, 0, 5), (3, 3, 3, 4, 4), (9, 10, 11), lead=4)) == [6]


def test_counts_the_cards(agent):
    rinks = (0, 13, 13, 0, 13), (12, 12, 12, 12, 13)
    assert agent.act(*seen(6, *rinks, [2, 3, 4, 5] * 4 + [14], periods_left=1)) == [6]
    assert agent.act(*seen(6, *rinks, [7, 8, 9, 10] * 4 + [14], periods_left=1)) == [0]


def test_only_the_end_of_the_last_period_is_called_exact(agent):
    observations, _, _ = decisions("heuristic", 10)
    expected = (integers(observations, "period") == 3) & (integers(observations, "deck_size") <= 6)
    np.testing.assert_array_equal(agent.exact(observations), expected)


def test_left_and_right_are_alike(agent):
    observations, masks, _ = decisions("heuristic", 5)
    mirrored, order = observations.copy(), [0, *np.add(MIRROR, 1), 6]
    for rink in ("their_rink", "own_rink"):
        mirrored[:, LAYOUT.slices[rink]] = LAYOUT.read(observations, rink)[:, MIRROR]
    values = agent.preferences(observations, masks)
    np.testing.assert_allclose(agent.preferences(mirrored, masks[:, order]), values[:, order], atol=1e-4)


def test_a_pickled_copy_plays_alone_as_the_agent_does_in_a_batch(agent):
    observations, masks, _ = decisions("heuristic", 3)
    pickled = pickle.dumps(agent)
    copy = pickle.loads(pickled)
    assert len(pickled) < 200_000
    alone = [copy.act(observations[[row]], masks[[row]])[0] for row in range(len(masks))]
    assert alone == agent.act(observations, masks).tolist()
