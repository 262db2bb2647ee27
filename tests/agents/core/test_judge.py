"""`action_values` and `best_turns`, on the agents that have them."""

from functools import cache

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.core.notation import notation_for
from bordsport.envs.football.actions import Action
from bordsport.envs.football.state import Phase
from tests.agents.football.champion.test_champion import OWN, THEIRS, table

JUDGES = [("hockey", "champion"), ("hockey", "solver"), ("football", "champion"), ("football", "champion:deep")]
OFFSIDE = {"pieces": [[*OWN[:8], "c11", "d8", "d7"], THEIRS], "ball": "d8", "points": 5, "minute": 40}


@cache
def decisions(name):
    """From `heuristic`'s matches. In Football they have random squads, and are some of each phase."""
    game = make_game(name, **({"squads": "random"} if name == "football" else {})).fastest()
    matches, heuristic, parts = Matches(game, as_seeds(0, 60)), load_agent("heuristic", game), []
    while len(live := np.flatnonzero(~matches.state.done)):
        parts.append(matches.take(live))
        matches = parts[-1].after(heuristic.act(parts[-1].observe(), parts[-1].mask))
    pool = Matches.join(parts)
    pool = pool.take(np.random.default_rng(0).permutation(len(pool)))
    if name == "hockey":
        return pool.take(np.arange(100))
    rows = [np.flatnonzero(pool.state.phase == phase)[: 12 if phase == Phase.PLAY else 2] for phase in Phase]
    assert all(map(len, rows))
    return pool.take(np.concatenate(rows))


def shown(**position):
    seen = table(**position).observe("player_0")
    return seen["observation"], seen["action_mask"]


def values_at(name="champion", **position):
    observation, mask = shown(**position)
    return load_agent(name, "football").action_values([observation], [mask])[0]


@pytest.mark.parametrize(("game", "name"), JUDGES)
def test_just_the_legal_actions_have_values_and_act_plays_the_highest(game, name):
    agent, found = load_agent(name, game), decisions(game)
    values = agent.action_values(found.observe(), found.mask.astype(np.int8))
    np.testing.assert_array_equal(~np.isnan(values), found.mask)
    assert 0 <= np.nanmin(values) < np.nanmax(values) <= 1
    np.testing.assert_array_equal(np.nanargmax(values, axis=1), agent.act(found.observe(), found.mask))


@pytest.mark.parametrize(("game", "name"), JUDGES)
def test_the_best_turns_are_legal_whole_distinct_and_in_order(game, name):
    agent, found = load_agent(name, game), decisions(game).take(np.arange(24))
    notation, all_values = notation_for(found.game), agent.action_values(found.observe(), found.mask)
    for row, (observation, mask, values) in enumerate(zip(found.observe(), found.mask, all_values, strict=True)):
        turns, ends = agent.best_turns(observation, mask, 5), set()
        assert min(5, mask.sum()) <= len(turns) <= 5
        assert turns[0].actions[0] == np.nanargmax(values)
        assert turns[0].value == pytest.approx(np.nanmax(values), abs=1e-5)
        assert [turn.value for turn in turns] == sorted((turn.value for turn in turns), reverse=True)
        for turn in turns:
            assert turn.value <= values[turn.actions[0]] + 1e-5
            assert notation.read(found.state, row, notation.write(found.state, row, turn.actions)) == turn.actions
            match = found.take(np.array([row]))
            for action in turn.actions[:-1]:
                match.play(np.array([action]))
            ends.add((match.observe().tobytes(), turn.actions[-1]))
        assert len(ends) == len({tuple(sorted(turn.actions)) for turn in turns}) == len(turns)


def test_a_football_value_is_close_to_the_full_searchs_after_the_action():
    agent = load_agent("champion", "football")
    values, errors = values_at(minute=40, points=4), []
    moves = [action for action in range(Action.STEP, Action.SHORT_PASS) if not np.isnan(values[action])]
    for action in moves:
        env = table(minute=40, points=4)
        env.step(action)
        seen = env.observe("player_0")
        errors.append(agent.best_turns(seen["observation"], seen["action_mask"], 1)[0].value - values[action])
    assert len(set(values[moves].round(6))) > len(moves) / 2
    assert np.abs(errors).mean() < values[moves].std() / 2


@pytest.mark.parametrize("name", ["champion", "champion:deep"])
def test_in_the_last_minute_each_value_is_what_can_still_be_scored(name):
    pieces = [[*OWN[:9], "d9", "d7"], ["a11", *THEIRS[1:]]]  # The goal is open.
    values = values_at(name, pieces=pieces, ball="d9", points=1, minute=90, score=[1, 1])
    walks_off, steps_elsewhere = Action.STEP + 8 * 9 + 2, Action.STEP + 8 * 1
    assert values[[Action.SHOOT, steps_elsewhere, walks_off, Action.END]] == pytest.approx([1, 1, 0.5, 0.5])


@pytest.mark.parametrize("name", ["champion", "champion:deep"])
def test_an_offside_pass_has_a_value_and_is_a_turn_if_nothing_else_is_allowed(name):
    values, (observation, mask) = values_at(name, **OFFSIDE), shown(**OFFSIDE)
    assert 0.2 < values[Action.SHORT_PASS] < np.nanmax(values) - 0.01
    only = np.arange(len(mask)) == Action.SHORT_PASS
    (turn,) = load_agent(name, "football").best_turns(observation, only, 3)
    assert (turn.actions, turn.value) == ([Action.SHORT_PASS], values[Action.SHORT_PASS])


@pytest.mark.parametrize(("name", "count"), [("champion", 24), ("champion:deep", 6)])
def test_a_value_does_not_depend_on_what_else_is_asked_or_on_threads(name, count):
    agent, found = load_agent(name, "football"), decisions("football").take(np.arange(count))
    together = agent.action_values(found.observe(), found.mask)
    np.testing.assert_array_equal(agent.action_values(found.observe()[3:4], found.mask[3:4]), together[3:4])
    threaded = load_agent(name, found.game.with_threads(2))
    np.testing.assert_array_equal(threaded.action_values(found.observe(), found.mask), together)
    first = found.observe()[0], found.mask[0], 3
    assert threaded.best_turns(*first) == agent.best_turns(*first)
    some = agent.values_of(found.observe(), found.mask, np.broadcast_to(np.arange(264) % 5 == 0, found.mask.shape))
    np.testing.assert_array_equal(some[:, ::5], together[:, ::5])
    np.testing.assert_array_equal(np.nanargmax(some, axis=1), np.nanargmax(together, axis=1))


@pytest.mark.parametrize("game", ["hockey", "football"])
def test_a_finished_match_has_no_values_and_bad_arguments_are_refused(game):
    agent, found = load_agent("champion", game), decisions(game).take(np.arange(2))
    observations, masks = found.observe(), found.mask
    masks[1] = False
    assert np.isnan(agent.action_values(observations, masks)).all(axis=1).tolist() == [False, True]
    assert agent.action_values(observations[:0], masks[:0]).shape == (0, masks.shape[1])
    assert agent.best_turns(observations[1], masks[1], 3) == []
    for call, message in (
        (lambda: agent.action_values(observations[0], masks[0]), r"pass observation\[None\]"),
        (lambda: agent.action_values(observations + 0.5, masks), "observation"),
        (lambda: agent.best_turns(observations[0] + 0.5, masks[0], 1), "observation"),
        (lambda: agent.best_turns(observations, masks, 1), "best_turns takes one observation"),
        (lambda: agent.best_turns(observations[0], masks[0], 0), "count must be a whole number from 1"),
    ):
        with pytest.raises(InputError, match=message):
            call()
