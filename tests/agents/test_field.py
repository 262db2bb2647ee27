"""The frozen agents decide as they did when their ratings were fixed.

`python -m tests.agents.test_field GAME` stores a new suite's decisions. It never overwrites those of an old one.
"""

import sys
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.arena.benchmark import suite_of
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches

FIELDS = {game: suite_of(make_game(game)) for game in ("hockey", "football")}
MEMBERS = [(game, member) for game, field in FIELDS.items() for member in field.members]
NEAR_TIE = 1e-5  # in an agent's own probabilities or worths
DECISIONS = 500


def path(game):
    return Path(__file__).with_name("fields") / f"{FIELDS[game].name}.npz"


@pytest.mark.parametrize(("game", "member"), MEMBERS, ids=str)
def test_a_member_keeps_its_rating_and_its_decisions(game, member):
    agent = load_agent(member.name, make_game(game).fastest())
    with np.load(path(game)) as stored:
        rating, *shown, actions = (
            stored[f"{member.name}/{part}"] for part in ("rating", "observations", "masks", "keys", "actions")
        )
    assert (member.rating, len(actions)) == (rating, DECISIONS)
    if len(rows := np.flatnonzero(agent.choose(*shown) != actions)):
        weights = agent.preferences(*(part[rows] for part in shown))
        assert len(rows) <= 2
        assert (np.nanmax(weights, axis=1) - weights[np.arange(len(rows)), actions[rows]] < NEAR_TIE).all()


@pytest.mark.parametrize("game", FIELDS)
def test_the_field_keeps_its_members(game):
    with np.load(path(game)) as stored:
        assert {key.partition("/")[0] for key in stored} == {member.name for member in FIELDS[game].members}


def own_decisions(game, name):
    """From all through its matches against `heuristic-v0` and against itself."""
    game = make_game(game).fastest()
    agent, rival = load_agent(name, game), load_agent("heuristic-v0", game)
    matches, found = Matches(game, as_seeds(0, 16)), []
    while len(live := np.flatnonzero(~matches.state.done)):
        matches = matches.take(live)
        shown = matches.observe(), matches.mask.copy(), matches.keys()
        actions, own = agent.choose(*shown), (matches.state.to_move == 0) | (np.arange(len(live)) % 2 == 0)
        found.append([part[own & (shown[1].sum(axis=1) > 1)] for part in (*shown, actions)])
        matches.play(np.where(own, actions, rival.choose(*shown)))
    parts = [np.concatenate(each) for each in zip(*found, strict=True)]
    rows = np.linspace(0, len(parts[0]) - 1, DECISIONS).astype(int)
    return dict(zip(("observations", "masks", "keys", "actions"), (part[rows] for part in parts), strict=True))


if __name__ == "__main__":
    arrays = {
        f"{member.name}/{part}": array
        for member in FIELDS[sys.argv[1]].members
        for part, array in (own_decisions(sys.argv[1], member.name) | {"rating": member.rating}).items()
    }
    with path(sys.argv[1]).open("xb") as file:
        np.savez_compressed(file, **arrays)
