import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.football.appraisal import FINE, ROUGH
from bordsport.envs import football_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import KIND, Action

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


def test_its_worths_favour_its_choice_and_follow_the_score():
    agent, best = load_agent("champion", "football"), []
    for score in [0, 3], [0, 0], [3, 0]:
        seen = table(minute=80, score=score).observe("player_0")
        arguments = seen["observation"][None], seen["action_mask"][None] > 0, as_seeds(0)
        worths = agent.weigh(*arguments)[0]
        assert np.isnan(worths[seen["action_mask"] == 0]).all()
        assert np.nanargmax(worths) == agent.choose(*arguments)[0]
        best.append(np.nanmax(worths))
    assert best[0] < 0.2 < 0.5 < best[1] < 0.9 < best[2] <= 1


def test_the_trial_rolls_are_fair():
    assert sorted(ROUGH[:, 0]) == sorted(ROUGH[:, 1]) == [1, 2, 3, 4, 5, 6]
    margins = ROUGH[:, 0].astype(int) - ROUGH[:, 1]
    assert sorted(margins) == sorted(-margins)
    assert len({tuple(rolls) for rolls in FINE[:, :2]}) == 36
    assert (np.sort(FINE, axis=0) == np.arange(1, 7).repeat(6)[:, None]).all()


@pytest.mark.parametrize("rules", [{"advanced": False}, {"row_tackles": True, "off_ball_fouls": True}])
def test_it_plays_whole_matches_legally_under_other_rules(rules):
    result = match(make_game("football", half_length=6, **rules), "champion", "random", games=4)
    assert result.forfeits == (0, 0)
    assert result.goals_for > result.goals_against == 0


def change(**position):
    env = table(**{"phase": "substitution", "restart": "free_kick", "points": 0, "ball": "c4"} | position)
    seen, agent = env.observe("player_0"), load_agent("champion", "football")
    arguments = seen["observation"][None], seen["action_mask"][None] > 0, as_seeds(0)
    (action,) = agent.choose(*arguments)
    assert np.nanargmax(agent.weigh(*arguments)) == action
    return None if action == Action.END else divmod(action - Action.SUBSTITUTE, 5)


def test_it_brings_on_the_best_shot_for_the_weaker_striker():
    assert change() == (9, 4)


def test_it_waits_with_that_while_the_striker_takes_the_restart():
    assert change(ball="d8") is None


def test_it_keeps_its_last_substitution_for_an_injury():
    assert change(substitutions=[1, 3]) is None


def test_it_gives_a_weak_piece_for_a_new_keeper_even_with_its_last_substitution():
    assert change(pieces=[[None, *OWN[1:]], THEIRS], substitutions=[1, 3]) == (1, 0)
