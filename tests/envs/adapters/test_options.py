"""What is set on an environment takes effect or is refused, and the seed that it shows repeats its match."""

import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from bordsport.agents import load_agent
from bordsport.envs import InputError
from tests.envs.adapters.seats import SEATS, SHORT, plain, play_on, single, vector

with_opponent = pytest.mark.parametrize("adapter", ["single", "vector", "sb3"])
gymnasiums = pytest.mark.parametrize("make", [single, lambda game: vector(game, 3)], ids=["single", "vector"])


def setter(seat):
    env = seat.env
    return getattr(env, "set_wrapper_attr", None) or getattr(env, "set_attr", None) or env.__setattr__


def played(seat):
    return plain(play_on(seat, seat.reset(4)))


@with_opponent
@pytest.mark.parametrize("as_object", [False, True])
def test_a_new_opponent_and_seat_play_as_if_given_at_the_start(game, adapter, as_object):
    seat = SEATS[adapter](game)
    opponent = load_agent("heuristic", game, **SHORT[game]) if as_object else "heuristic"
    before = played(seat)
    setter(seat)("opponent", opponent)
    assert before != played(seat) == played(SEATS[adapter](game, opponent="heuristic"))
    setter(seat)("seat", 1)
    assert played(seat) == played(SEATS[adapter](game, opponent="heuristic", seat=1))
    assert (seat.env.unwrapped.opponent, seat.env.unwrapped.seat) == (opponent, 1)


@with_opponent
def test_a_match_under_way_keeps_its_opponent_and_its_seat(adapter):
    calls = []

    def opponent(observations, masks):
        calls.append(1)
        return masks.argmax(axis=-1)

    seat, twin = SEATS[adapter]("hockey"), SEATS[adapter]("hockey")
    turns = seat.reset(4), twin.reset(4)
    seat.env.unwrapped.opponent = opponent
    seat.env.unwrapped.seat = 1
    assert plain(play_on(seat, turns[0])) == plain(play_on(twin, turns[1]))
    calls.clear()
    played(seat)
    assert calls


@with_opponent
def test_a_bad_opponent_or_seat_changes_nothing(adapter):
    seat = SEATS[adapter]("hockey", opponent="heuristic")
    before = played(seat)
    for name, value in ("opponent", "nobody"), ("opponent", 5), ("opponent", load_agent("random", "football")):
        with pytest.raises(InputError):
            setter(seat)(name, value)
    with pytest.raises(InputError, match="seat must be"):
        setter(seat)("seat", 2)
    assert (seat.env.unwrapped.opponent, played(seat)) == ("heuristic", before)


@pytest.mark.parametrize("adapter", SEATS)
def test_the_other_options_are_fixed(game, adapter):
    seat = SEATS[adapter](game)
    env = seat.env.unwrapped
    changes = {"reward": "goals", "illegal": "never", "render_mode": "ansi", "game": "hockey"}
    for name, value in (changes | dict.fromkeys(env.game.options(), 99)).items():
        before = getattr(env, name)
        with pytest.raises(InputError, match=f"make a new one with {name}="):
            setattr(env, name, value) if name == "render_mode" else setter(seat)(name, value)
        assert getattr(env, name) is before
    env.reward = "win"


@gymnasiums
def test_np_random_seed_repeats_the_match(game, make):
    env, twin = make(game), make(game)
    announced, seeds = env.np_random_seed, []
    for seed in None, None, 7, None:
        began = env.reset(seed=seed)
        seeds.append(env.np_random_seed)
        assert data_equivalence(began, twin.reset(seed=seeds[-1]))
        for _ in range(10):
            actions = env.unwrapped.action_masks().argmax(axis=-1)
            assert data_equivalence(env.step(actions), twin.step(actions))
        assert env.np_random.random() == twin.np_random.random()
    assert seeds[0] == announced
    assert seeds[2] in (7, (7, 8, 9))
    assert len(set(seeds)) == 4


@gymnasiums
def test_an_assigned_generator_decides_the_matches_and_new_copies_differ(make):
    envs = [make("hockey")]
    envs.append(copy.deepcopy(envs[0]))
    assert envs[0].np_random_seed != envs[1].np_random_seed
    for env in envs:
        env.np_random = np.random.default_rng(0)
    for _ in range(3):
        assert data_equivalence(envs[0].reset(), envs[1].reset())


def test_a_truncated_match_ignores_its_next_action():
    env = vector("hockey", 2, max_episode_steps=1, illegal="raise")
    masks = env.reset(seed=0)[1]["action_mask"]
    assert env.step(masks.argmax(axis=1))[3].all()
    assert not np.any(env.step([-7, env.action_masks()[1].argmin()])[1:4])


@pytest.mark.parametrize("limit", [0, -2, 2.5, "3", True])
def test_a_bad_step_limit_is_named(limit):
    with pytest.raises(InputError, match="max_episode_steps must be"):
        vector("hockey", 2, max_episode_steps=limit)
