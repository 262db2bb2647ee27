import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest, ttest_1samp, ttest_rel

from bordsport.agents import match
from bordsport.agents.analysis import average, compare, read_sample, simulate
from bordsport.envs import InputError
from bordsport.envs.football.squad import DEFAULT_SQUAD


def test_with_a_row_a_seed_the_interval_is_students():
    frame = pd.DataFrame({"seed": range(7), "x": [1, 4, 2, 8, 5, 7, None]})
    expected = ttest_1samp(frame.x[:6], 0).confidence_interval()
    assert average(frame, "x").loc["x"].tolist() == pytest.approx([4.5, *expected, 6, 6])


def test_intervals_keep_their_coverage_when_a_matchs_rows_go_together():
    chance = np.random.default_rng(0)
    seeds = np.arange(400 * 50).repeat(chance.integers(1, 20, 400 * 50))
    values = chance.normal(size=400 * 50)[seeds] + chance.normal(size=len(seeds))
    found = average(pd.DataFrame({"seed": seeds, "study": seeds // 50, "x": values}), "x", by="study")
    fewest, most = binom.interval(0.999, 400, 0.95)
    assert fewest <= ((found.low < 0) & (found.high > 0)).sum() <= most


def test_a_share_has_wilsons_interval_and_a_score_the_arenas():
    frame = pd.DataFrame({"seed": range(500), "never": False, "seldom": np.arange(500) < 10, "score": 1.0})
    for column, count in ("never", 0), ("seldom", 10):
        expected = binomtest(count, 500).proportion_ci(method="wilson")
        assert average(frame, column).loc[column, ["low", "high"]].tolist() == pytest.approx(expected, rel=0.01)
        assert average(pd.concat([frame] * 3), column).high.item() == pytest.approx(expected.high, rel=0.01)
    assert 0.99 < average(frame, "score").low.item() < 1


@pytest.mark.slow
@pytest.mark.parametrize("score", [0.5, 0.97])
@pytest.mark.parametrize("column", ["score", "adjusted_score", "goal_chance"])
def test_with_several_rows_a_seed_scores_stay_within_0_and_1_and_hold_the_truth(column, score):
    rng, seeds = np.random.default_rng(0), np.arange(1000 * 20)
    values = {
        "score": (rng.random(len(seeds)) < score).astype(float),
        "adjusted_score": rng.normal(score, 0.2, len(seeds)),
        "goal_chance": rng.uniform(2 * score - 1, 1, len(seeds)),
    }
    frame = pd.DataFrame({"seed": seeds, "study": seeds // 20} | values)
    found = average(frame.loc[seeds.repeat(rng.integers(1, 4, len(seeds)))], column, by="study")
    assert ((found.low >= 0) & (found.low <= found["mean"]) & (found["mean"] <= found.high) & (found.high <= 1)).all()
    assert ((found.low < score) & (score < found.high)).mean() >= 0.93


def test_a_column_that_was_turned_into_percent_is_left_so():
    assert average(pd.DataFrame({"seed": range(3), "worth": [40, 50, 60]}), "worth")["mean"].item() == 50


def test_a_difference_between_records_of_both_seats_leaves_doubt(tmp_path):
    match("hockey", "heuristic", "random", games=10, periods=1, records=tmp_path / "games.jsonl")
    sample = read_sample(tmp_path / "games.jsonl")
    change = compare(sample, sample).loc["score"]
    assert -1 < change.low < 0 < change.high < 1


def test_groups_keep_their_labels_and_one_seed_gives_no_interval():
    frame = pd.DataFrame(
        {"seed": [1, 1, 2, 3], "a": list("yyxx"), "b": [2, 2, 1, 1], "goal": [True, False, True, True]}
    )
    found = average(frame, "goal", by=["a", "b"])
    assert found["mean"].to_dict() == {("x", 1): 1, ("y", 2): 0.5}
    assert np.isnan(found.low["y", 2])
    with pytest.raises(InputError, match="'a' holds no numbers"):
        average(frame, "a")
    with pytest.raises(InputError, match="a column must be one of"):
        average(frame, "goals")


def test_a_difference_between_rules_is_paired_by_seed():
    two, three = (simulate("hockey", "heuristic", games=400, periods=periods) for periods in (2, 3))
    goals = compare(two, three).loc["goals"]
    expected = ttest_rel(three.matches.goals, two.matches.goals).confidence_interval()
    assert [goals.low, goals.high] == pytest.approx(expected)
    assert goals.difference == pytest.approx(goals.after - goals.before)
    assert (three.matches.goals >= two.matches.goals).all()  # the first two periods are the same
    assert compare(two, two).difference.abs().max() == 0


def test_a_keeper_who_saves_nothing_costs_his_side():
    squad = DEFAULT_SQUAD.to_data()
    squad[0]["save"] = 0
    before, after = (
        simulate("football", "heuristic", games=200, half_length=15, squads=[s, None]) for s in (None, squad)
    )
    change = compare(before, after)
    assert change.high["score"] < 0 < change.low["goals_against"]


def test_samples_that_cannot_be_paired_are_refused():
    base = simulate("hockey", "random", games=4)
    for other in simulate("hockey", "random", games=5), simulate("hockey", "random", games=4, seed=1):
        with pytest.raises(InputError, match="the same seeds"):
            compare(base, other)
    with pytest.raises(InputError, match="different games"):
        compare(base, simulate("football", "random", games=4, half_length=1))
