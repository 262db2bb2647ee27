"""On the numba back end the heuristic is compiled, and must choose just as the numpy code does."""

import pickle

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds, random_bits
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.actions import KIND, Action
from tests.envs.football.varied import LARGE, SMALL, SPARSE, decisions, uneven_squad


def on_both(name, game):
    return load_agent(name, game), load_agent(name, game.on("numba"))


def positions(game, seed):
    """From wild play with many injuries, and from the play of the scripted agents."""
    for state, actions in decisions(game, 32, 50, seed):
        yield game.observe(state), game.legal(state)
        game.step(state, actions)
    matches, agent = Matches(game, as_seeds(seed, 32)), load_agent(("heuristic", "long-ball")[seed % 2], game)
    for _ in range(70):
        yield matches.observe(), matches.mask.copy()
        matches.play(agent.act(matches.observe(), matches.mask))


def test_both_make_the_same_choices_under_random_rules():
    kinds = set()
    for seed in range(12):
        rng = np.random.default_rng(seed)
        game = make_game(
            "football",
            advanced=seed % 3 > 0,
            half_length=int(rng.integers(4, 30)),
            off_ball_fouls=rng.random() < 0.5,
            row_tackles=rng.random() < 0.5,
            board=(None, SMALL, SPARSE, LARGE)[seed % 4],
            squads=uneven_squad(seed, best=20) if rng.random() < 0.5 else None,
        )
        observations, masks = map(np.concatenate, zip(*positions(game, seed), strict=True))
        plain, compiled = on_both("heuristic", game)
        assert compiled._compiled
        # Taking the favourite away compares the lower priorities too.
        for _ in range(4):
            live = masks.any(axis=1)
            observations, masks = observations[live], masks[live]
            keys = random_bits(as_seeds(seed), np.arange(len(masks)))
            chosen = plain.choose(observations, masks, keys)
            assert np.array_equal(compiled.choose(observations, masks, keys), chosen), game.options()
            masks[np.arange(len(masks)), chosen] = False
            kinds |= set(KIND[chosen].tolist())
    assert kinds == set(Action)


@pytest.mark.parametrize("name", ["heuristic", "long-ball", "fortress"])
def test_each_style_is_the_same_on_both_back_ends_and_pickles(name):
    game = make_game("football")
    observations, masks = map(np.concatenate, zip(*positions(game, 1), strict=True))
    plain, compiled = pickle.loads(pickle.dumps(on_both(name, game)))
    assert np.array_equal(compiled.act(observations, masks), plain.act(observations, masks))


def test_an_observation_of_another_board_is_refused():
    large = make_game("football", board=LARGE)
    state = large.new(as_seeds(0))
    with pytest.raises(InputError, match="board of 7 by 11"):
        on_both("heuristic", make_game("football"))[1].act(large.observe(state), large.legal(state))
