"""`champion` searches once a turn, and keeps its line in the memory that a seat holds for the match."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.arena.play import play_pairs
from bordsport.agents.core.random_play import random_decisions
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.core.seat import Seat
from tests.agents.football.champion.test_champion import OWN, THEIRS

GAME = make_game("football", half_length=3).fastest()
ONLY = np.zeros(1, np.intp)


def start(**position):
    given = {"to_move": 0, "points": 5, "ball": "c4", "pieces": [OWN, THEIRS]} | position
    return Matches(GAME, as_seeds(0), {"position": given})


def counting(name):
    """Return the agent, and a list that gets the number of matches in each of its searches."""
    agent, searched = load_agent(name, GAME), []
    search = agent._search
    agent._search = lambda *arguments: searched.append(len(arguments[-1])) or search(*arguments)
    return agent, searched


def play_turn(seat, match):
    actions, minute = [], match.state.minute[0]
    while match.state.minute[0] == minute and match.state.to_move[0] == 0:
        actions.append(int(seat.choose(match, ONLY)[0]))
        match = match.after(np.array(actions[-1:]))
    return actions


@pytest.mark.parametrize("name", ["champion", "level-10", "champion:deep"])
@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_one_search_gives_the_whole_of_its_best_turn(name, backend):
    agent, searched = counting(name)
    match = Matches(GAME.on(backend), as_seeds(0), {"position": GAME.position(start().state, 0)})
    played = play_turn(Seat(agent), match)
    assert searched == [1]
    assert len(played) > 3
    assert played == agent.best_turns(match.observe()[0], match.mask[0], 1)[0].actions


@pytest.mark.parametrize("name", ["champion-v0", "staller"])
def test_the_others_search_at_each_decision(name):
    agent, searched = counting(name)
    play_turn(Seat(agent), start())
    assert len(searched) > 3


def test_a_take_back_drops_the_line():
    (agent, searched), first = counting("champion"), start()
    seat = Seat(agent)
    action = seat.choose(first, ONLY)
    seat.choose(first.after(action), ONLY)
    assert seat.choose(first, ONLY) == action
    assert len(searched) == 2


def test_it_searches_again_in_a_position_that_its_line_does_not_expect():
    agent, searched = counting("champion")
    seat = Seat(agent)
    action = seat.choose(start(), ONLY)
    other = start(score=[0, 1]).after(action)
    chosen = seat.choose(other, ONLY)
    assert len(searched) == 2
    assert chosen == agent.act(other.observe(), other.mask)


def test_it_leaves_its_line_where_the_mask_bars_it():
    agent = load_agent("champion", GAME)
    seat, planned = Seat(agent), play_turn(Seat(agent), start())
    second = start().after(seat.choose(start(), ONLY))
    second.mask[0, planned[1]] = False
    assert seat.choose(second, ONLY) == agent.act(second.observe(), second.mask) != planned[1]


def test_with_an_empty_memory_it_plays_as_act_does_under_any_rules():
    found = [random_decisions(make_game("football", half_length=2, advanced=on), as_seeds(0)) for on in (True, False)]
    observations, masks = (np.concatenate(each) for each in zip(*((f.observe(), f.mask) for f in found), strict=True))
    agent, rows = load_agent("champion", GAME), np.arange(len(masks))
    actions, _ = Seat(agent).decide(observations, masks, as_seeds(0, len(masks)), rows)
    np.testing.assert_array_equal(actions, agent.act(observations, masks))


@pytest.mark.parametrize(("name", "pairs"), [("champion", 3), ("champion:deep", 2)])
def test_a_match_is_the_same_in_any_batch_and_on_any_threads(name, pairs):
    def actions(game, seeds):
        agent = load_agent(name, game)
        return [row[row >= 0].tolist() for row in play_pairs(game, agent, agent, seeds, keep_actions=True).actions]

    seeds = as_seeds(0, pairs)
    assert actions(GAME.with_threads(2), seeds) == [each for seed in seeds for each in actions(GAME, seed[None])]
