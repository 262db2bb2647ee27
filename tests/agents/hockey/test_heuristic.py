import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from tests.envs.hockey.reference import value


def rule_of_thumb(position, legal, threshold):
    rink = position["rinks"][1 - position["to_move"]]
    if 6 in legal and (value(position["drawn"]) >= threshold or position["deck_size"] <= 2):
        return 6
    if defenders := [action for action in legal if action in (4, 5)]:
        return max(defenders, key=lambda action: value(rink["defence"][action - 4]))
    if midfielders := [action for action in legal if action in (1, 2, 3)]:
        return max(midfielders, key=lambda action: value(rink["midfield"][action - 1]) + 5 * (action == 2))
    return 0


@pytest.mark.parametrize(("name", "threshold"), [("heuristic", 8), ("heuristic:2", 2), ("Heuristic:14", 14)])
def test_the_heuristic_follows_the_rule_of_thumb(name, threshold):
    game = make_game("hockey", periods=1)
    matches, agent, other = Matches(game, as_seeds(0, 60)), load_agent(name, game), load_agent("random", game)
    while len(live := np.flatnonzero(~matches.state.done)):
        chosen = agent.act(matches.observe(), matches.mask)
        for row in live:
            legal = np.flatnonzero(matches.mask[row]).tolist()
            assert chosen[row] == rule_of_thumb(game.position(matches.state, row), legal, threshold)
        matches.play(other.act(matches.observe(), matches.mask))


def test_the_heuristic_beats_random_play():
    assert match("hockey", "heuristic", "random", games=10_000).score == pytest.approx(0.964, abs=0.007)


@pytest.mark.parametrize("name", ["heuristic:1", "heuristic:15", "heuristic:", "heuristic:8.5", "heuristic:-8"])
def test_a_bad_threshold_is_refused(name):
    with pytest.raises(InputError, match="threshold must be a whole number from 2 to 14"):
        load_agent(name, "hockey")
