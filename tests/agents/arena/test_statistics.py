import choix
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from bordsport.agents.arena.statistics import (
    PAIR_SCORES,
    fit_strengths,
    mean_interval,
    score_interval,
    score_matrix,
    tournament_ratings,
)
from bordsport.agents.arena.tally import Tally
from tests.agents.arena.simulation import coverage, simulate_tally


@pytest.mark.slow
def test_intervals_hold_the_truth_in_1000_simulated_tournaments():
    assert coverage(1000, agents=3, games=1000) == pytest.approx((0.95, 0.95), abs=0.02)


@pytest.mark.slow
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


def test_the_interval_over_seeds_is_students_once_the_games_leave_no_doubt():
    scores = [0.5, 0.54, 0.53]
    assert mean_interval(scores, 10**12) == pytest.approx(tuple(stats.ttest_1samp(scores, 0).confidence_interval()))
    assert mean_interval([0.5], 100) is None
    assert mean_interval([1, 1, 1], 100) == pytest.approx((0.963, 1), abs=0.001)


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("spread", [0.002, 0.05])
def test_it_holds_the_truth_though_all_runs_share_their_games_luck(seeds, spread):
    rng = np.random.default_rng(0)
    scores = rng.binomial(400, 0.6, (1000, 1)) / 400 + rng.normal(0, spread, (1000, seeds))
    assert np.mean([low <= 0.6 <= high for low, high in (mean_interval(row, 400) for row in scores)]) >= 0.93


@pytest.mark.parametrize(("score", "pairs"), [(0.5, 3), (0.5, 100), (0.995, 3), (0.995, 100)])
def test_an_adjusted_score_and_its_interval_stay_within_0_and_1_and_hold_the_truth(score, pairs):
    rng = np.random.default_rng(0)
    results = [simulate_tally(rng, score, pairs, 0.032).result() for _ in range(1000)]
    assert all(0 <= each.adjusted_ci95[0] <= each.adjusted_score <= each.adjusted_ci95[1] <= 1 for each in results)
    assert np.mean([each.adjusted_ci95[0] <= score <= each.adjusted_ci95[1] for each in results]) >= 0.93


def test_an_adjusted_mean_above_1_is_reported_as_1_with_some_doubt():
    result = Tally([0, 0, 0, 0, 100], [0, 0, 200], adjusted=[110, -10], adjusted_squares=[122, 2]).result()
    assert (result.adjusted_score, *result.adjusted_ci95) == pytest.approx((1, 0.979, 1), abs=0.001)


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
    assert fit_strengths(scores[None], np.zeros(4), 1e-4)[0] == pytest.approx(expected, abs=1e-3)
