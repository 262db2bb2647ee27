import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import trim_mean

from bordsport.agents import rate, sweep
from bordsport.agents.arena.benchmark import Estimate, estimate, interquartile_mean, scale_ends
from bordsport.agents.arena.tally import Tally
from bordsport.agents.core.catalog import catalog_for
from bordsport.envs import InputError, make_game
from tests.agents.arena.simulation import ADJUSTED_VARIANCE, SEED_SPREADS, method_coverage, rate_coverage

HOCKEY, FOOTBALL = (catalog_for(game).benchmark for game in ("hockey", "football"))
STORED = Path(__file__).parents[2] / "stored" / "0.1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games", "agents"),
    [
        ("hockey", 10_000, {}),
        ("football", 1000, {"style": 60}),
        ("football", 200, {"between": (1150, 1450)}),  # here a few adjusted pairs carry most of the doubt
    ],
)
def test_the_interval_holds_the_truth_nineteen_times_in_twenty(game, games, agents):
    suite = catalog_for(game).benchmark
    assert 0.93 <= rate_coverage(600, suite, games, variance=ADJUSTED_VARIANCE[game], **agents) <= 0.975


@pytest.mark.slow
@pytest.mark.parametrize("spread", SEED_SPREADS)
def test_so_does_that_for_two_to_ten_agents(spread):
    found = [method_coverage(1500, FOOTBALL, agents, spread) for agents in range(2, 11)]
    assert min(found) >= 0.93
    assert spread != "normal" or max(found) <= 0.97


def test_one_failed_run_in_ten_hardly_widens_it_and_it_stays_on_the_scale():
    runs = [Estimate(rating, (rating - 2, rating + 2)) for rating in (400, *range(1000, 1018, 2))]
    assert np.ptp(interquartile_mean(HOCKEY, runs).ci95) < 20
    assert interquartile_mean(HOCKEY, runs[:2]).ci95 == scale_ends(HOCKEY)


@pytest.mark.slow
@pytest.mark.parametrize("member", HOCKEY.members[1::2], ids=lambda member: member.name)
def test_a_member_gets_its_own_rating_back(member):
    found = rate("hockey", member.name, games=600, seed=3)
    assert abs(found.rating - member.rating) < np.ptp(found.ci95) < 120


@pytest.mark.slow
def test_the_games_add_up_and_go_where_they_tell_most():
    weak, strong = (rate("hockey", name, games=400) for name in ("random", "five-line"))
    assert sum(each.games for each in weak.opponents) == weak.games == strong.games == 400
    assert [each.agent for each in weak.opponents] == [member.name for member in HOCKEY.members]
    assert weak.opponents[0].games > 2 * strong.opponents[0].games
    assert (weak.suite, weak.env, weak.runs) == ("bordsport-hockey-v0", "hockey_v0", [])


def test_football_with_the_fewest_games():
    found = rate("football", "heuristic", games=2 * len(FOOTBALL.members))
    assert [each.games for each in found.opponents] == [2] * len(FOOTBALL.members)
    assert found.ci95[0] < found.rating < found.ci95[1]


def test_fitting_to_the_open_members_shows():
    tallies = [Tally(pairs=[40, 0, 30, 0, 30] if member.held_out else [2, 0, 8, 0, 90]) for member in HOCKEY.members]
    held_out = np.array([member.held_out for member in HOCKEY.members])
    assert estimate(HOCKEY, tallies, held_out).ci95[1] < estimate(HOCKEY, tallies).ci95[0]


def test_an_agent_that_always_fails_is_at_the_end_of_the_scale():
    found = rate("hockey", lambda observations, masks: 1 / 0, games=60)
    assert found.rating == found.ci95[0] == scale_ends(HOCKEY)[0] == HOCKEY.members[0].rating - 800 < found.ci95[1]
    assert all(0 <= each.adjusted_ci95[0] <= each.adjusted_score < each.adjusted_ci95[1] for each in found.opponents)
    assert (found.forfeits, "ZeroDivisionError" in found.forfeit_reason) == (60, True)


@pytest.mark.slow
def test_several_agents_give_the_interquartile_mean():
    found = rate("hockey", ["random", "heuristic", "heuristic", "heuristic:9", "five-line"], games=40)
    assert [run.agent for run in found.runs][1:3] == ["heuristic", "heuristic (2)"]
    assert found.rating == pytest.approx(trim_mean([run.rating for run in found.runs], 0.25))
    assert found.ci95[1] - found.rating > 2.77 * np.std([run.rating for run in found.runs], ddof=1) / 5**0.5
    assert found.games == 200


@pytest.mark.slow
def test_workers_and_a_resume_change_nothing(tmp_path):
    def interrupt(_):
        if len(told := interrupt.__dict__.setdefault("told", [])) == 8:
            raise KeyboardInterrupt
        told.append(1)

    whole = rate("hockey", "heuristic", games=100)
    with pytest.raises(KeyboardInterrupt):
        rate("hockey", "heuristic", games=100, out=tmp_path, progress=interrupt)
    resumed = rate("hockey", "heuristic", games=100, out=tmp_path, resume=True, jobs=2)
    assert [each.score for each in resumed.opponents] == [each.score for each in whole.opponents]
    assert resumed.rating == pytest.approx(whole.rating, abs=0.01)
    assert json.loads((tmp_path / "results.json").read_text())["rating"] == resumed.rating
    assert (tmp_path / "opponents.csv").read_text().count("-v0") == len(HOCKEY.members)


def test_a_users_folder_with_a_members_name_never_joins_the_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "hockey-run", "random-v0")
    with pytest.warns(UserWarning, match="random-v0 is the built-in agent"):
        agents = rate("hockey", "./random-v0", games=12).provenance["agents"]
    assert [(each["name"], each["kind"]) for each in agents[:2]] == [
        ("./random-v0", "run folder"),
        ("random-v0", "built-in"),
    ]


@pytest.mark.parametrize(
    ("game", "agent", "games", "words"),
    [
        (make_game("hockey", periods=1), "random", 100, "default rules"),
        ("hockey", "random", 10, "at least 12"),
        ("hockey", "random", 101, "must be even"),
        ("hockey", [], 100, "1 to 50 agents"),
    ],
)
def test_refusals(game, agent, games, words):
    with pytest.raises(InputError, match=words):
        rate(game, agent, games=games)


@pytest.mark.slow
def test_a_sweep_can_end_in_ratings(tmp_path, monkeypatch):
    monkeypatch.setitem(vars(catalog_for("hockey")), "benchmark", HOCKEY._replace(games=12))
    settings = {"steps": 1024, "envs": 64, "checkpoints": 1, "eval_games": 2, "final_games": 2, "seeds": 2}
    with pytest.raises(InputError, match="default rules"):
        sweep("hockey", rate=True, rules={"periods": 1}, out=tmp_path / "other", **settings)
    found = sweep("hockey", rate=True, out=tmp_path / "sweep", **settings).ratings["all runs"]
    assert [run.agent for run in found.runs] == ["variant-1-seed-0", "variant-1-seed-1"]
    assert sweep("hockey", rate=True, out=tmp_path / "sweep", resume=True, seeds=2).ratings["all runs"] == found
