"""Faults that users of other suites have met, each for both games and through all four adapters."""

import copy
import pickle
import random

import numpy as np
import pytest
import torch

from bordsport.agents import Agent, load_agent
from bordsport.envs import InputError, make_game
from tests.envs.adapters.seats import SHORT, AecSeat, SB3Seat, SingleSeat, VectorSeat, goals, plain, play_on
from tests.envs.hockey.reference import seeded_deck

DICE = np.random.default_rng(0).integers(1, 7, 300).tolist()


@pytest.mark.parametrize("reward", ["win", "goals"])
@pytest.mark.parametrize("seat", [0, 1])
def test_rewards_sum_to_the_result_also_when_they_come_on_the_opponents_move(game, sit, seat, reward):
    rules, margins = {"hockey": {}, "football": {"half_length": 5}}[game], set()
    for own, opponent in ("heuristic", "random"), ("random", "heuristic"):
        table = sit(game, seat, opponent=opponent, reward=reward, **rules)
        for seed in range(3):
            turns = play_on(table, table.reset(seed), load_agent(own, game))
            margin = np.subtract(*goals(game, turns[-1].observation))
            assert sum(turn.reward for turn in turns) == (margin if reward == "goals" else np.sign(margin))
            if margin:
                margins.add(np.sign(margin))
                break
    assert margins == {-1, 1}


@pytest.mark.parametrize("seat", [0, 1])
def test_a_seed_is_the_same_match_through_every_adapter(game, sit, seat):
    table, model = sit(game, seat, reward="goals"), AecSeat(game, seat, reward="goals")
    assert plain(play_on(table, table.reset(11))) == plain(play_on(model, model.reset(11)))


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))], ids=["copy", "pickle"]
)
def test_a_copy_in_mid_match_goes_on_identically_and_into_the_next_match(game, sit, duplicate):
    table = sit(game, 1)
    turn = play_on(table, table.reset(2), steps=5)[-1]
    twin = duplicate(table)
    first, second = (plain(play_on(each, turn) + play_on(each, each.reset(), steps=3)) for each in (table, twin))
    assert first == second


def test_what_is_yet_to_be_turned_over_or_rolled_does_not_show(game, sit):
    if game == "hockey":
        deck = seeded_deck(0, 1)
        other = [deck[-1], *deck[1:6], deck[-2], *deck[7:20], *deck[:19:-1]]
        other[20:22] = deck[0], deck[6]  # both goalies, and all cards from the ninth draw on, are others
        starts = [{"decks": [cards], "first": 0} for cards in (deck, other)]
    else:
        starts = [{"dice": [6, 1, 6, *rest]} for rest in ([1] * 9, [5] * 9)]
    shown = []
    for seed, start in enumerate(starts):
        table = sit(game, opponent="heuristic", render_mode="ansi")
        turns = play_on(table, table.reset(seed, start), load_agent("heuristic", game), steps=2)
        shown.append((plain(turns), table.env.render()))
    assert shown[0] == shown[1]


def test_a_match_with_the_seats_swapped_looks_the_same(game, sit):
    if game == "hockey":
        deck = seeded_deck(5, 1)
        starts = {"decks": [deck], "first": 0}, {"decks": [deck[6:12] + deck[:6] + deck[12:]], "first": 1}
    else:
        starts = {"dice": [6, 1, *DICE]}, {"dice": [1, 6, *DICE]}
    views = []
    for seat, start in enumerate(starts):
        table = sit(game, seat, opponent="heuristic", reward="goals")
        views.append(plain(play_on(table, table.reset(0, start), load_agent("heuristic", game))))
    assert views[0] == views[1]


def test_masks_are_int8_and_never_empty_and_no_array_is_handed_out_twice(game, sit):
    table, layout = sit(game), make_game(game).layout
    turns = play_on(table, table.reset(4))
    for turn in turns[:-1]:
        assert (turn.mask.dtype, turn.mask.max(), turn.observation.dtype) == (np.int8, 1, np.float32)
    for turn in turns:
        assert ((layout.low <= turn.observation) & (turn.observation <= layout.high)).all()

    def scribble(turn):
        kept = copy.deepcopy(turn)
        turn.observation[:] = -9
        if turn.mask is not None:
            turn.mask[:] = 0
        return kept

    step, table.step = table.step, lambda action: scribble(step(action))
    assert plain(play_on(table, scribble(table.reset(4)))) == plain(turns)


def test_no_global_generator_is_read_or_reseeded(game, sit):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    played = []
    for global_seed in 1, 2:
        random.seed(global_seed)
        np.random.seed(global_seed)  # noqa: NPY002
        torch.manual_seed(global_seed)
        before = states()
        table = sit(game, 1)
        table.reset()
        played.append(plain(play_on(table, table.reset(7)) + play_on(table, table.reset(), steps=3)))
        assert states() == before
    assert played[0] == played[1]


def test_reseeding_repeats_the_later_matches_too_and_they_differ(game, sit):
    table = sit(game)

    def three_openings(seed):
        return [repr(plain(play_on(table, table.reset(given), steps=4))) for given in (seed, None, None)]

    openings = three_openings(3)
    assert three_openings(3) == openings
    assert len({*openings, *three_openings(4)}) == 6


class Cheat(Agent):
    def choose(self, observations, masks, keys):
        return masks.argmin(axis=1)


FORFEIT_COST = {"hockey": 20, "football": 50}  # as the manual has them


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("reward", ["win", "goals"])
def test_an_illegal_action_can_forfeit_and_warns_once(game, sit, seat, reward):
    table = sit(game, seat, illegal="forfeit", reward=reward)
    with pytest.warns(UserWarning, match="illegal for player_.*forfeited") as caught:
        ends = [table.step(table.reset(seed).mask.argmin()) for seed in (0, 1)]
    assert len(caught) == 1
    assert [(end.mask, end.reward) for end in ends] == [(None, -FORFEIT_COST[game] if reward == "goals" else -1)] * 2


@pytest.mark.filterwarnings("ignore:action .* is illegal")
def test_quitting_pays_less_than_playing_on_at_any_stage(game, sit):
    table = sit(game, opponent="heuristic", illegal="forfeit", reward="goals")
    rewards = [turn.reward for turn in play_on(table, table.reset(1))[1:]]
    for steps in 1, len(rewards) // 2, len(rewards) - 1:
        turn = play_on(table, table.reset(1), steps=steps)[-1]
        assert table.step(turn.mask.argmin()).reward == -FORFEIT_COST[game] < sum(rewards[steps:])


def test_a_forfeit_costs_more_in_a_longer_match():
    assert [make_game("hockey", periods=periods).forfeit_cost for periods in (3, 4, 20)] == [20, 40, 140]
    assert [make_game("football", half_length=minutes).forfeit_cost for minutes in (45, 46, 500)] == [50, 100, 600]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("sit", [SingleSeat, VectorSeat, SB3Seat])
def test_an_opponents_illegal_action_is_raised_even_where_the_learners_would_forfeit(game, sit, seat):
    table = sit(game, seat, opponent=Cheat(make_game(game, **SHORT[game])), illegal="forfeit")
    with pytest.raises(InputError, match=f"by its mask: action .* is illegal for player_{1 - seat}"):
        list(play_on(table, table.reset(0)))
