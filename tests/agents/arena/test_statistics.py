import choix
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from bordsport.agents.arena.intervals import PAIR_SCORES, mean_interval, score_interval
from bordsport.agents.arena.ratings import fit, score_matrix, tournament_ratings
from tests.agents.arena.simulation import coverage


def test_intervals_hold_the_truth_in_1000_simulated_tournaments():
    assert coverage(1000, agents=3, games=1000) == pytest.approx((0.95, 0.95), abs=0.02)


def test_stopping_at_a_precision_keeps_them_honest():
    assert coverage(300, precision=0.03) == pytest.approx((0.95, 0.95), abs=0.02)


def test_a_score_interval_is_students_over_pairs():
    pairs = np.array([10, 20, 100, 30, 15])
    sample = np.r_[PAIR_SCORES.repeat(pairs), 0, 1]
    assert score_interval(pairs) == pytest.approx(tuple(stats.ttest_1samp(sample, 0).confidence_interval()))


def test_a_clean_sweep_has_an_interval_with_width():
    low, high = score_interval(np.array([0, 0, 0, 0, 100]))
    assert 0.95 < low < 0.98
    assert high == 1


def test_the_interval_over_seeds_is_students():
    scores = [0.5, 0.54, 0.53]
    assert mean_interval(scores) == pytest.approx(tuple(stats.ttest_1samp(scores, 0).confidence_interval()))
    assert mean_interval([0.5]) is None


def test_odds_of_ten_to_one_are_400_points():
    ratings, _ = tournament_ratings(np.array([[10**6, 0, 0, 0, 10**7]]), 2, 0)
    assert ratings == pytest.approx([200, -200], abs=0.01)


@pytest.mark.parametrize("pairs", [1, 500, 5 * 10**8])
@pytest.mark.parametrize("agents", [2, 3, 12])
def test_agents_that_win_or_lose_everything_get_finite_ratings_in_order(agents, pairs):
    ratings, intervals = tournament_ratings(np.tile([0, 0, 0, 0, pairs], (agents * (agents - 1) // 2, 1)), agents, 0)
    assert np.isfinite(intervals).all()
    assert (np.diff(ratings) < 0).all()
    assert ((intervals[:, 0] < ratings) & (ratings < intervals[:, 1])).all()


@settings(max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.lists(st.sampled_from([0, 0, 1, 30, 5000]), min_size=5, max_size=5), min_size=6, max_size=6))
def test_the_solver_agrees_with_choix(pairs):
    scores = score_matrix((np.array(pairs) + 0.1) @ PAIR_SCORES / (np.sum(pairs, axis=1) + 0.5), 4)
    expected = choix.ilsr_pairwise_dense(scores, max_iter=10_000)
    assert fit(scores[None], np.zeros(4), 1e-4)[0] == pytest.approx(expected, abs=1e-3)
