"""What every game owes to the Game interface, and the book-keeping around it."""

import json
import pickle

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core import matches as module
from bordsport.envs.core.arrays import blocks
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.events import events_of
from bordsport.envs.core.matches import Matches, as_actions
from tests.envs.adapters.seats import SHORT
from tests.envs.hockey.reference import PACK


@pytest.fixture(params=SHORT)
def game(request):
    return make_game(request.param, **SHORT[request.param])


def advance(matches, steps=1, events=None):
    agent = load_agent("random", matches.game)
    for _ in range(steps):
        actions, live = np.zeros(len(matches), int), ~matches.state.done
        if live.any():
            actions[live] = agent.choose(None, matches.mask[live], matches.keys()[live])
        matches.play(actions, events)
    return matches


def history(matches, row):
    """All that is shown of one match until the whole batch is over."""
    shown = []
    while not matches.state.done.all():
        live, events = not matches.state.done[row], []
        advance(matches, events=events)
        if live:
            shown.append((matches.observe()[row].tolist(), matches.mask[row].tolist(), events_of(events, row)))
    return shown, matches.game.position(matches.state, row)


def test_a_seed_gives_the_same_match_in_any_batch_at_any_index(game):
    alone = history(Matches(game, as_seeds(30)), 0)
    assert history(Matches(game, as_seeds(0, 200)), 30) == alone
    assert history(Matches(game, as_seeds(29, 2)), 1) == alone


def test_playing_in_blocks_changes_nothing(game, monkeypatch):
    whole = history(Matches(game, as_seeds(0, 11)), 9)
    monkeypatch.setattr(module, "BLOCK", 4)
    assert history(Matches(game, as_seeds(0, 11)), 9) == whole


def test_blocks_are_few_and_even():
    assert blocks(11, 4) == [slice(0, 3), slice(3, 7), slice(7, 11)]
    assert (blocks(4, 4), blocks(0, 4)) == ([slice(0, 4)], [])


@pytest.mark.parametrize("count", [3, 200])
def test_any_rows_can_be_copied_pickled_and_written_back(game, count):
    source, target = advance(Matches(game, as_seeds(0, count)), 9), Matches(game, as_seeds(500, count + 1))
    part = pickle.loads(pickle.dumps(source.take(np.arange(count)[::-1])))
    untouched = target.observe()[0]
    target.put(np.arange(1, count + 1), part)
    advance(part, 3)
    assert np.array_equal(target.observe()[0], untouched)
    assert np.array_equal(advance(target, 9).observe()[:0:-1], advance(source, 9).observe())
    for array in vars(target.state).values():
        assert array.flags.c_contiguous


def test_scripted_and_seeded_matches_share_a_batch(game):
    start = {"decks": [PACK]} if game.name == "hockey" else {"dice": [6, 1, 2, 3, 4, 5]}
    mixed = Matches(game, as_seeds(0, 2))
    mixed.put(np.array([1]), Matches(game, as_seeds(7), start))
    assert history(mixed.take(np.arange(2)), 0) == history(Matches(game, as_seeds(0)), 0)
    assert history(mixed, 1) == history(Matches(game, as_seeds(7), start), 0)


def test_observations_stay_in_bounds_and_rebuild_to_matches_that_look_the_same(game):
    matches, layout = Matches(game, as_seeds(0, 100)), game.layout
    while len(live := np.flatnonzero(~matches.state.done)):
        for player in 0, 1:
            seen = matches.observe(np.full(100, player, np.int8))
            assert ((layout.low <= seen) & (seen <= layout.high)).all()
            rebuilt = game.rebuild(seen[live], as_seeds(9, len(live)))
            assert np.array_equal(game.observe(rebuilt, np.zeros(len(live), np.int8)), seen[live])
            assert np.array_equal(game.legal(rebuilt), matches.mask[live])
        assert np.array_equal(matches.mask.any(axis=1), ~matches.state.done)
        advance(matches)


def test_a_forfeit_ends_its_match_alone(game):
    matches = Matches(game, as_seeds(0, 3))
    loser, before = matches.state.to_move[1], matches.observe()[1]
    matches.forfeit(np.array([1]))
    advance(matches, 2)
    assert np.array_equal(matches.observe()[1], before)
    assert matches.decisions.tolist() == [2, 0, 2]
    assert matches.cumulative_reward("win").tolist() == [0, 1 if loser else -1, 0]
    assert matches.cumulative_reward("goals").tolist() == [0, game.forfeit_cost * (1 if loser else -1), 0]
    assert not matches.illegal(np.zeros(3, int))[1]


def test_options_and_events_are_plain_data(game):
    assert make_game(game.name, **json.loads(json.dumps(game.options()))).options() == game.options()
    events = []
    advance(Matches(game, as_seeds(0)), 80, events)
    rows = events_of(events, 0)
    assert json.loads(json.dumps(rows)) == rows
    assert rows[-1]["kind"] == "full_time"


def test_ragged_actions_are_bad_input():
    with pytest.raises(InputError, match="one number for each action"):
        as_actions([[0], [0, 1]], make_game("hockey"), 2)
