"""Positions and decks: what is taken, and what is refused."""

import json
import random
from collections import Counter

import pytest

from bordsport.envs import InputError, hockey_v0
from tests.envs.hockey.reference import PACK, seeded_deck
from tests.envs.hockey.scenes import dealt, deck, idle, legal

START = dealt("8H").position()
OWN = START["rinks"][0]


def test_every_position_of_a_match_comes_back_through_json():
    env, other, rng = hockey_v0.env(), hockey_v0.env(), random.Random(0)
    env.reset(seed=3)
    while not env.position()["over"]:
        other.reset(seed=1, options={"position": json.loads(json.dumps(env.position()))})
        assert other.position() == env.position()
        assert other.last()[0]["observation"].tolist() == env.last()[0]["observation"].tolist()
        assert legal(other) == legal(env)
        env.step(rng.choice(legal(env)))


def test_the_deck_of_a_position_holds_the_unseen_cards_in_an_order_from_the_seed():
    env, orders = hockey_v0.env(), set()
    for seed in range(3):
        env.reset(seed=seed, options={"position": START})
        drawn = []
        for _ in range(39):
            env.step(0)
            drawn.append(env.position()["drawn"])
        assert len(set(drawn) | {"8H", *OWN["midfield"], *OWN["defence"]}) == 45
        ranks = Counter(PACK.index(card) // 4 for card in drawn)
        assert [ranks[rank] + left for rank, left in enumerate(env.position()["unseen"])] == START["unseen"]
        orders.add(tuple(drawn))
    assert len(orders) == 3


def test_a_head_start_is_no_reward_in_goals_but_counts_for_the_win():
    for reward, paid in ("goals", 0), ("win", 1):
        env = hockey_v0.env(periods=1, reward=reward)
        env.reset(seed=0, options={"position": START | {"score": [2, 0]}})
        total = 0
        for _ in range(40):
            env.step(0)
            total += env.rewards["player_0"]
        assert total == paid


def test_periods_without_a_given_deck_follow_the_seed():
    env = dealt()
    idle(env, 40)
    assert env.position()["drawn"] == seeded_deck(0, 2)[12]


def test_decks_go_by_period_after_a_position_too():
    env = hockey_v0.env()
    env.reset(seed=0, options={"position": START, "decks": [deck("2C"), deck("AH")]})
    idle(env, 40)
    assert env.position()["drawn"] == "AH"


def test_cards_may_be_typed_in_lower_case_and_with_spaces():
    env = hockey_v0.env()
    env.reset(options={"decks": [[f" {card.lower()}" for card in deck("8H")]], "first": 0})
    assert env.position() == START


def rinks(midfield, defence):
    return {"rinks": [OWN, {"midfield": midfield, "defence": defence}]}


def refused(options, cause):
    env, twin = dealt("QH"), dealt("QH")
    with pytest.raises(InputError, match=cause):
        env.reset(seed=5, options=options)
    idle(env, 50)
    idle(twin, 50)
    assert env.position() == twin.position()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"to_move": 2}, "to_move must be a whole number from 0 to 1"),
        ({"opener": -1}, "opener"),
        ({"period": 4}, "period must be a whole number from 1 to 3"),
        ({"score": [1]}, "score must have 2 entries"),
        ({"score": [-1, 0]}, "a score in period 1"),
        ({"score": [300, 0]}, "a score in period 1"),
        ({"deck_size": 40}, "deck_size"),
        ({"deck_size": 38}, "unseen counts 41 cards"),
        ({"drawn": None}, "None in drawn is no card"),
        ({"drawn": "8S"}, "8S twice"),
        ({"unseen": [4] * 12}, "unseen must have 13 entries"),
        ({"unseen": [4] * 13}, "5 cards of rank 3"),
        ({"over": True}, "finished match"),
        ({"goalie": "AS"}, "unknown key 'goalie'"),
        ({"rinks": [OWN]}, "rinks must have 2 entries"),
        (rinks(["3S", "8S"], ["KS", "6S"]), "midfield of player_1's rink must have 3"),
        (rinks(["3S", "8S", "1S"], ["KS", "6S"]), "'1S' in player_1's rink is no card"),
        (rinks(["3S", "8S", None], [None, "6S"]), "the left defender cannot be gone"),
        (rinks(["3S", None, "JS"], ["KS", "6S"]), "deck of 39 is too large"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(change, cause):
    refused({"position": START | change}, cause)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"position": "start"}, "must be a mapping"),
        ({"position": {}}, "lacks the key 'to_move'"),
        ({"position": START, "first": 0}, "not both"),
        ({"first": 2}, "first must be"),
        ({"first": "player_0"}, "first must be"),
        ({"decks": [[*PACK[:51], "2C"]]}, "deck 1 has 2C twice"),
        ({"decks": [PACK, PACK[:51]]}, "deck 2 must have 52 entries, not 51"),
        ({"decks": [[*PACK[:51], "joker"]]}, "'joker' in deck 1 is no card"),
        ({"decks": [PACK] * 4}, "only 3 periods"),
        ({"decks": PACK}, "a list of decks"),
        ({"decks": " ".join(PACK)}, "decks must be a list"),
    ],
)
def test_a_bad_start_is_refused_with_its_cause(options, cause):
    refused(options, cause)


@pytest.mark.parametrize("periods", [0, 21, 1.5, "3", True, None])
def test_bad_periods_are_refused(periods):
    with pytest.raises(InputError, match="periods must be a whole number from 1 to 20"):
        hockey_v0.env(periods=periods)
