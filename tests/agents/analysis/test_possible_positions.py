"""Advice refuses the scores and points that play cannot give, and none that it does give."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.analysis import advise_football, advise_hockey
from bordsport.agents.hockey.analysis.advice import score_fits
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.position_checks import check_attainable
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.state import FACE_UP
from tests.envs.football.scripted import Table

SHARPSHOOTERS = [card | {"shot": 20, "free_kick": slot % 6} for slot, card in enumerate(DEFAULT_SQUAD.to_data())]


def live_states(game, name, count):
    agent, matches = load_agent(name, game), Matches(game, as_seeds(0, count))
    while not matches.state.done.all():
        yield matches.state.take(np.flatnonzero(~matches.state.done))
        matches.play(agent.act(matches.observe(), matches.mask))


def test_every_hockey_score_from_play_fits():
    tables = set()
    for state in live_states(make_game("hockey", periods=2), "heuristic:2", 3000):
        rows, gaps = np.arange(len(state)), (state.rinks[:, :, FACE_UP] == 0).sum(axis=2)
        own, other = (rows, state.to_move), (rows, 1 - state.to_move)
        columns = state.score[own], state.score[other], state.period, state.deck_size, gaps[other], gaps[own]
        tables |= set(map(tuple, np.column_stack(columns).tolist()))
    assert (1, 0, 1, 30, 0, 0) in tables  # the earliest goal there is
    assert all(score_fits(table[:2], *table[2:4], table[4:]) for table in tables)


@pytest.mark.parametrize(
    ("score", "period", "deck"),
    [("1-0", 1, 31), ("0-1", 1, 32), ("5-0", 1, 0), ("4-3", 1, None), ("12-12", None, None)],
)
def test_a_hockey_score_that_the_cards_cannot_give_is_refused(score, period, deck):
    with pytest.raises(InputError, match=f"the score cannot be {score}"):
        advise_hockey(9, "3,4,J", "5,6", score=score, period=period, deck=deck)


def test_what_is_assumed_fits_the_score():
    assert "it is period 2 of 3" in advise_hockey(9, "3,4,J", "5,6", score="3-1").assumed
    assert advise_hockey(9, "3,4,J", "5,6", score="3-1", period=1).assumed[0].startswith("the deck holds 9 more")


@pytest.mark.parametrize("rules", [{}, {"advanced": False}, {"squads": SHARPSHOOTERS, "off_ball_fouls": True}])
def test_every_football_position_from_play_is_attainable(rules):
    game = make_game("football", half_length=10, **rules)
    for state in live_states(game, "heuristic", 12):
        for row in np.arange(len(state))[:, None]:
            check_attainable(game.rules, state.take(row))


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"score": [5, 5]}, "the score cannot be 5-5 in minute 10"),
        ({"score": [1, 0], "minute": 1}, "give the right minute"),
        ({"points": 10}, "points cannot be 10: .* at most 9"),
    ],
)
def test_advice_refuses_a_football_position_that_reset_allows(keys, reason):
    position = Table({9: "d9"}, ball="d9", **keys).env.position()
    with pytest.raises(InputError, match=reason):
        advise_football(position, agent="heuristic", rollouts=0)
