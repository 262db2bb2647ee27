import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.core.random_play import random_decisions
from bordsport.envs import InputError, football_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import KIND, Action
from tests.envs.football.varied import SMALL, SPARSE

OWN = ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "d8", "d7"]
THEIRS = ["d11", "a10", "g10", "a9", "g9", "a8", "g8", "a7", "g7", "a6", "g6"]


def table(seed=0, **position):
    env = football_v0.env(events=True)
    given = {"to_move": 0, "points": 3, "ball": "d7", "pieces": [OWN, THEIRS]} | position
    env.reset(seed=seed, options={"position": given})
    return env


def play_turn(env, agent):
    actions, minute = [], env.position()["minute"]
    while env.agent_selection == "player_0" and env.position()["minute"] == minute and not env.terminations["player_0"]:
        seen = env.observe("player_0")
        actions.append(int(agent.act(seen["observation"][None], seen["action_mask"][None])[0]))
        env.step(actions[-1])
        if KIND[actions[-1]] == Action.SHOOT:
            break
    return actions


def test_in_the_last_minute_it_finds_the_best_shot():
    env = table(minute=90, score=[0, 1], points=5)
    play_turn(env, load_agent("champion", "football"))
    (shot,) = (event for event in env.infos["player_0"]["events"] if event["kind"] == "shot")
    assert shot["total"] == 7 + 4 - 2 * 2  # a one-two brings the Poacher to d9, and nothing does better


def test_the_coming_dice_do_not_change_its_line():
    lines = [play_turn(table(seed), load_agent("champion", "football", seed)) for seed in (1, 2)]
    assert lines[0] == lines[1]


def test_its_values_favour_its_choice_and_follow_the_score():
    agent, best = load_agent("champion", "football"), []
    for score in [0, 3], [0, 0], [3, 0]:
        seen = table(minute=80, score=score).observe("player_0")
        arguments = seen["observation"][None], seen["action_mask"][None] > 0, as_seeds(0)
        values = agent.preferences(*arguments)[0]
        assert np.isnan(values[seen["action_mask"] == 0]).all()
        (action,), (searched,) = agent.search(*arguments[:2])
        assert np.nanargmax(values) == agent.choose(*arguments)[0] == action
        assert searched[action] == searched.max()  # `preferences` would put any choice first.
        best.append(np.nanmax(values))
    assert best[0] < 0.2 < 0.5 < best[1] < 0.9 < best[2] <= 1


def decisions(count=60, **rules):
    pool = random_decisions(make_game("football", half_length=10, **rules), as_seeds(0, 3))
    found = pool.take(np.random.default_rng(0).choice(len(pool), count, replace=False))
    return found.observe(), found.mask


def test_it_has_no_memory_in_any_order_thread_or_process():
    (observations, masks), agent = decisions(), load_agent("champion", "football")
    together = agent.act(observations, masks)
    copy = pickle.loads(pickle.dumps(agent))
    with ThreadPoolExecutor(3) as threads:
        alone = threads.map(lambda row: copy.act(observations[[row]], masks[[row]])[0], range(len(masks))[::-1])
    assert list(alone)[::-1] == together.tolist()


@pytest.mark.parametrize("rules", [{}, {"advanced": False}, {"off_ball_fouls": True}, {"row_tackles": True}])
def test_it_goes_by_the_rule_options_that_it_observes(rules):
    told, seen = load_agent("champion", "football", half_length=10, **rules), decisions(**rules)
    np.testing.assert_array_equal(load_agent("champion", "football").search(*seen)[1], told.search(*seen)[1])


def test_it_keeps_to_a_narrower_mask():
    (observations, masks), agent = decisions(), load_agent("champion", "football")
    rows = np.flatnonzero(masks.sum(axis=1) > 1)
    masks[rows, agent.act(observations, masks)[rows]] = False
    actions, values = agent.search(observations, masks)
    assert masks[np.arange(len(masks)), actions].all()
    # An agent falls back on a legal action anyway, so only the values show that the search itself kept to the mask.
    assert (values[~masks] == -np.inf).all()
    np.testing.assert_array_equal(values[np.arange(len(masks)), actions], values.max(axis=1))


@pytest.mark.parametrize(("field", "value"), [("points", 99), ("board", 9), ("ball", 20), ("minute", 500)])
def test_an_impossible_observation_is_refused(field, value):
    observations, masks = decisions()
    observations[:, make_game("football").layout.slices[field]] = value
    with pytest.raises(InputError, match="no flat football observation"):
        load_agent("champion", "football").act(observations, masks)


def test_it_plays_without_torch():
    program = "from bordsport.agents import match; match('football', 'champion', 'level-1', games=2, half_length=2)"
    subprocess.run([sys.executable, "-c", f"{program}; import sys; assert 'torch' not in sys.modules"], check=True)


NEARLY_WALLED = {"pieces": [["d1", "a2", "b1", "b2", "a3", "c3", *OWN[6:]], THEIRS], "ball": "b2", "minute": 70}


def ball_by_turn(name, score):
    """From a position with a wall nearly built, to full time."""
    env, agent, points = table(**NEARLY_WALLED, score=score), load_agent(name, "football"), {}
    for _ in env.agent_iter():
        seen, _, over, _, _ = env.last()
        points.setdefault(env.position()["minute"], env.position()["ball"])
        env.step(None if over else agent.act(seen["observation"][None], seen["action_mask"][None])[0])
    return list(points.values())


@pytest.mark.parametrize("name", ["champion", "staller"])
def test_in_the_lead_it_closes_a_wall_and_keeps_it(name):
    assert ball_by_turn(name, [1, 0])[1:] == ["a1"] * 20


@pytest.mark.parametrize("name", ["champion", "staller"])
def test_no_wall_is_kept_when_behind(name):
    assert ball_by_turn(name, [0, 1]).count("a1") < 10


def test_a_level_does_not_sit_on_a_lead():
    points = ball_by_turn("level-9", [1, 0])
    assert points == ball_by_turn("level-9", [0, 1])
    assert points[-1] != "a1"


@pytest.mark.parametrize(
    "rules", [{"advanced": False}, {"row_tackles": True, "off_ball_fouls": True}, {"board": SMALL}, {"board": SPARSE}]
)
def test_it_plays_whole_matches_legally_under_other_rules(rules):
    result = match(make_game("football", half_length=6, **rules), "champion", "random", games=4)
    assert result.forfeits == (0, 0)
    assert result.goals_for > result.goals_against == 0


def dead_ball(**position):
    env = table(**{"phase": "substitution", "restart": "free_kick", "points": 0, "ball": "c4"} | position)
    seen = env.observe("player_0")
    return seen["observation"][None], seen["action_mask"][None] > 0, as_seeds(0)


def change(barred=(), **position):
    arguments, agent = dead_ball(**position), load_agent("champion", "football")
    arguments[1][0, list(barred)] = False
    (action,) = agent.choose(*arguments)
    assert agent.search(*arguments[:2])[1].argmax() == action
    return None if action == Action.END else divmod(action - Action.SUBSTITUTE, 5)


BEST_CHANGE = Action.SUBSTITUTE + 5 * 9 + 4


def test_it_brings_on_the_best_shot_for_the_weaker_striker():
    assert change() == (9, 4)


def test_a_substitution_costs_more_the_fewer_are_left():
    agent = load_agent("champion", "football")
    values = np.array([agent.search(*dead_ball(substitutions=[left, 3])[:2])[1][0] for left in (1, 2, 3)])
    assert (np.diff(values[:, BEST_CHANGE] - values[:, Action.END]) > 0).all()


def test_it_keeps_its_last_substitution_for_an_injury_unless_it_gains_much():
    assert change(substitutions=[1, 3], barred=[BEST_CHANGE]) is None


def test_it_gives_a_weak_piece_for_a_new_keeper_even_with_its_last_substitution():
    assert change(pieces=[[None, *OWN[1:]], THEIRS], substitutions=[1, 3]) == (1, 0)
