"""Each rule and ruling, under its name. player_0 attacks midfield 3, 8, J, defence K, 6 and a 9 in goal."""

import numpy as np
import pytest

from bordsport.envs import hockey_v0, make_game
from bordsport.envs.core.chance import as_seeds
from tests.envs.hockey.scenes import dealt, deck, idle, legal, play, their_rink

OPEN_GOAL = "8H 2C 6H 2D"  # the draws with which actions 2 and 5 clear the way


def test_the_rulebooks_example():
    assert their_rink(dealt()) == ["3S", "8S", "JS", "KS", "6S"]
    assert legal(dealt("8H")) == [0, 1, 2]
    without_the_eight, without_the_jack = dealt("8H 2C AH"), dealt("JH 2C AH")
    play(without_the_eight, 2)
    play(without_the_jack, 3)
    assert legal(without_the_eight) == [0, 1, 3, 4, 5]
    assert legal(without_the_jack) == [0, 1, 2, 5]


@pytest.mark.parametrize(("drawn", "actions"), [("2C", [0]), ("3C", [0, 1]), ("10S", [0, 1, 2]), ("AC", [0, 1, 2, 3])])
def test_a_knockout_needs_at_least_the_same_rank_in_any_suit(drawn, actions):
    assert legal(dealt(drawn)) == actions


def test_doing_nothing_discards_the_card_and_passes_the_turn():
    env = dealt("AH 2C")
    before = env.position()
    env.step(0)
    after = env.position()
    assert after["rinks"] == before["rinks"]
    assert (after["to_move"], after["drawn"], after["deck_size"]) == (1, "2C", 38)


@pytest.mark.parametrize(("midfielder", "defenders"), [(1, [4]), (2, [4, 5]), (3, [5])])
def test_a_defender_needs_an_empty_place_in_front(midfielder, defenders):
    env = dealt("AH 2C AD")
    play(env, midfielder)
    assert [action for action in legal(env) if action >= 4] == defenders


def test_an_open_defender_must_still_be_beaten():
    env = dealt("8H 2C QH")
    play(env, 2)
    assert legal(env) == [0, 1, 3, 5]


def test_a_shot_needs_a_missing_defender_and_is_never_forced():
    env = dealt(f"{OPEN_GOAL} 2H 2S AH")
    play(env, 2)
    assert 6 not in legal(env)
    play(env, 5)
    assert legal(env) == [0, 6]
    play(env, 0)
    assert legal(env) == [0, 1, 3, 4, 6]


@pytest.mark.parametrize(("drawn", "goals"), [("8D", 0), ("9C", 1), ("AC", 1)])
def test_a_shot_scores_with_at_least_the_goalies_rank_and_refills_either_way(drawn, goals):
    env = dealt(f"{OPEN_GOAL} {drawn}")
    play(env, 2, 5)
    env.step(6)
    assert env.position()["score"] == [goals, 0]
    assert None not in their_rink(env)
    assert env.agent_selection == "player_1"


def test_a_shot_leaves_the_shooters_rink_as_it_is():
    env = dealt("8H AC 6H 2D 9C")
    for action in 2, 1, 5, 0, 6:
        env.step(action)
    assert env.position()["rinks"][0]["midfield"] == [None, "7D", "7H"]


def test_the_player_who_draws_the_last_card_plays_it():
    env = hockey_v0.env(periods=1)
    env.reset(seed=0, options={"decks": [deck()], "first": 0})
    idle(env, 39)
    assert (env.position()["deck_size"], env.position()["drawn"], legal(env)) == (0, "AS", [0, 1, 2, 3])
    env.step(1)
    assert env.position()["over"]
    assert env.position()["rinks"][0]["midfield"][0] is None


def test_a_new_period_deals_all_cards_again_and_keeps_the_score():
    env = dealt(f"{OPEN_GOAL} AC")
    play(env, 2, 5, 6)
    idle(env, 31)
    position = env.position()
    assert (position["period"], position["deck_size"], position["score"]) == (2, 39, [1, 0])
    assert sum(position["unseen"]) == 41


@pytest.mark.parametrize("periods", [1, 3, 20])
def test_most_goals_after_the_last_period_wins(periods):
    env = dealt(f"{OPEN_GOAL} AC", periods=periods)
    play(env, 2, 5, 6)
    idle(env, 40 * periods - 10)
    assert not any(env.terminations.values())
    env.step(0)
    assert env.rewards == {"player_0": 1, "player_1": -1}


def test_h1_a_fair_coin_decides_who_begins():
    assert make_game("hockey").new(as_seeds(0, 10_000)).to_move.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("first", [0, 1])
def test_h1_the_periods_alternate(first):
    env = hockey_v0.env(periods=4)
    env.reset(seed=0, options={"first": first})
    for period in range(4):
        assert env.agent_selection == f"player_{(first + period) % 2}"
        idle(env, 40)


def test_h2_a_goalie_is_unseen_until_the_shot():
    env = dealt(f"{OPEN_GOAL} AC QC 10C 10D 3C", render_mode="ansi")
    play(env, 2, 5)
    nines, queens, fives = 7, 10, 3
    assert [env.position()["unseen"][rank] for rank in (nines, queens, fives)] == [4, 4, 4]
    assert env.render().count("[ ? ]") == 2
    assert not {"9", "5"} & set(env.render().replace("[", " ").replace("]", " ").split())
    env.step(6)
    assert [env.position()["unseen"][rank] for rank in (nines, queens, fives)] == [3, 4, 4]


def test_h3_the_order_of_the_deal():
    assert dealt().position()["rinks"][0] == {"midfield": ["7C", "7D", "7H"], "defence": ["4C", "4D"]}


def test_h3_the_order_of_a_refill():
    env = dealt("8H 2C 6H 2D 3H 2H AC  QC 10C 10D 10H  2S")
    play(env, 2, 5, 1)
    env.step(6)
    assert their_rink(env) == ["10D", "10H", "JS", "KS", "10C"]
    assert env.position()["drawn"] == "2S"


@pytest.mark.parametrize(("left", "goalie", "filled"), [(0, False, 0), (1, True, 0), (2, True, 1), (3, True, 2)])
def test_h4_a_refill_takes_what_the_deck_has_and_ends_the_period(left, goalie, filled):
    env = hockey_v0.env(periods=1, render_mode="ansi")
    env.reset(seed=0, options={"decks": [deck("2H " * (left % 2 == 0) + OPEN_GOAL)], "first": 1 - left % 2})
    idle(env, 1 - left % 2)
    play(env, 2, 5)
    idle(env, env.position()["deck_size"] - left)
    env.step(6)
    assert env.position()["over"]
    assert their_rink(env).count(None) == 2 - filled
    assert (their_rink(env)[4] is not None) == (filled > 0)
    assert env.render().count("?") == 1 + goalie


def test_h5_equal_goals_is_a_draw():
    env = dealt()
    idle(env, 120)
    assert all(env.terminations.values())
    assert env.rewards == {"player_0": 0, "player_1": 0}
    assert not np.any(env.last()[0]["action_mask"])


def test_actions_and_events_in_words():
    env = dealt(f"{OPEN_GOAL} 9C", periods=1, events=True)
    said, told = [], []
    for action in 2, 0, 5, 0, 6, *[0] * 32:
        said.append(env.describe(action))
        env.step(action)
        told += [event["text"] for event in env.infos["player_0"]["events"]]
    assert said[:3] == [
        "knock out the centre midfielder (8♠) with 8♥",
        "discard 2♣",
        "knock out the right defender (6♠) with 6♥",
    ]
    assert said[4] == "shoot with 9♣"
    assert told[:2] == ["player_0 knocked out the centre midfielder (8♠) with 8♥", "player_1 discarded 2♣"]
    assert told[4:6] == ["player_0 shot with 9♣, and the goalie was 9♠", "goal for player_0: 1-0"]
    assert told[-1] == "full time: 1-0"


def test_a_save_and_the_end_of_a_period_in_words():
    env = dealt(f"{OPEN_GOAL} 8D", events=True)
    play(env, 2, 5)
    env.step(6)
    assert [event["text"] for event in env.last()[4]["events"]] == [
        "player_0 shot with 8♦, and the goalie was 9♠: saved"
    ]
    idle(env, 32)
    assert env.last()[4]["events"][-1]["text"] == "period 1 ends at 0-0"
