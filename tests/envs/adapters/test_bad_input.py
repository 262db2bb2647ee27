"""Bad actions and options are refused with their cause, and the match goes on as if nothing had been tried."""

import numpy as np
import pytest

from bordsport.envs import InputError, make_game
from tests.envs.adapters.seats import plain, play_on, sb3, single, vector

BAD_ACTIONS = [
    (-1, "there is no action -1"),
    (264, "there is no action 264"),
    (10**30, "whole number from 0 to"),
    (np.uint64(2**63), "there is no action 9223"),
    (0.5, "whole number, not 0.5"),
    (float("nan"), "whole number, not nan"),
    (float("inf"), "there is no action inf"),
    ("0", "whole number"),
    (True, "whole number"),
    (None, "whole number"),
    ([0, 0], "expected 1 action"),
]
BAD_STARTS = [
    (-1, None, "seed must be"),
    (1.5, None, "seed must be"),
    (0, {"position": {"to_move": 0}}, "lacks the key"),
    (0, "position", "options must be a mapping"),
]


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize("illegal", ["raise", "forfeit"])
def test_what_is_no_action_or_no_start_changes_nothing(game, sit, illegal):
    table, twin = sit(game, illegal=illegal), sit(game, illegal=illegal)
    turn, _ = (play_on(each, each.reset(1), steps=2)[-1] for each in (table, twin))
    for action, cause in BAD_ACTIONS:
        with pytest.raises(InputError, match=cause):
            table.step(action)
    for seed, options, cause in BAD_STARTS:
        with pytest.raises(InputError, match=cause):
            table.reset(seed, options)
    assert plain(play_on(table, turn)) == plain(play_on(twin, turn))


def test_an_illegal_action_is_named_with_the_legal_ones_and_changes_nothing(game, sit):
    table, twin = sit(game, 1, illegal="raise"), sit(game, 1)
    turn, _ = table.reset(1), twin.reset(1)
    action, legal = turn.mask.argmin(), np.flatnonzero(turn.mask).tolist()
    with pytest.raises(InputError, match="illegal") as refusal:
        table.step(action)
    assert str(refusal.value).startswith(f"action {action} is illegal for player_1; the legal actions are {legal}. ")
    assert plain(play_on(table, turn)) == plain(play_on(twin, turn))


@pytest.mark.parametrize("make", [vector, sb3])
def test_one_illegal_action_stops_the_whole_batch(game, make):
    env, twin = (make(game, 4, illegal="raise") for _ in range(2))
    for each in env, twin:
        each.reset(seed=0) if make is vector else (each.seed(0), each.reset())
    actions = env.action_masks().argmax(axis=1)
    with pytest.raises(InputError, match="in match 2"):
        env.step(np.where(np.arange(4) == 2, env.action_masks().argmin(axis=1), actions))
    with pytest.raises(InputError, match=r"expected 4 actions, not an array of shape \(2, 2\)"):
        env.step(actions.reshape(2, 2))
    assert np.array_equal(env.step(actions)[0], twin.step(actions)[0])


def test_only_gymnasiums_environments_forfeit_by_default(game, sit):
    table = sit(game)
    action = table.reset(0).mask.argmin()
    forfeits = sit.__name__ in ("SingleSeat", "VectorSeat")
    with pytest.warns(match="forfeited") if forfeits else pytest.raises(InputError, match="illegal"):
        table.step(action)


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reward": "points"}, "reward must be one of 'win', 'goals'"),
        ({"illegal": "ignore"}, "illegal must be one of 'raise', 'forfeit'"),
        ({"backend": "jax"}, "backend must be one of 'numpy', 'numba'"),
        ({"render_mode": "vr"}, "render_mode must be one of"),
        ({"overtime": True}, "unknown key 'overtime' in the options of"),
        ({"opponent": "nobody"}, "unknown .* agent 'nobody'"),
    ],
)
def test_a_bad_option_is_named(game, sit, options, cause):
    with pytest.raises(InputError, match=cause):
        sit(game, **options)


def test_the_back_end_is_the_one_that_was_asked_for(game, sit, backend):
    assert sit(game).env.unwrapped.game.backend == backend


def test_bad_seats_sizes_and_games_are_named(game):
    with pytest.raises(InputError, match="seat must be one of 0, 1, 'random'"):
        single(game, seat=2)
    for count in 0, 2**20 + 1, 1.5:
        with pytest.raises(InputError, match="num_envs must be"):
            sb3(game, count)
    with pytest.raises(InputError, match=r"one of 'hockey', 'football', or a version \(.*\), not 'chess'"):
        make_game("chess")


def test_an_unknown_start_option_warns_and_suggests_the_right_one(game, sit):
    table = sit(game)
    with pytest.warns(UserWarning, match="ignores the option 'Positon'; did you mean 'position'"):
        turn = table.reset(0, {"Positon": {}})
    assert turn.plain() == table.reset(0).plain()


def test_stepping_before_a_reset_says_so(game, sit):
    with pytest.raises(Exception, match=r"reset\(\)"):
        sit(game).step(0)
