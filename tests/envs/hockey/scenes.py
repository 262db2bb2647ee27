"""Scripted starts for Hockey's tests."""

import numpy as np

from bordsport.envs import hockey_v0
from tests.envs.hockey.reference import PACK

# In dealing order: goalie, defence, midfield. player_1 has the rink of the rulebook's example.
RINKS = "5C 4C 4D 7C 7D 7H  9S KS 6S 3S 8S JS"


def deck(draws="", rinks=RINKS):
    """A deck that deals these rinks, then these cards, then the rest from low to high."""
    top = rinks.split() + draws.split()
    return top + [card for card in PACK if card not in top]


def dealt(draws="", **options):
    env = hockey_v0.env(**options)
    env.reset(seed=0, options={"decks": [deck(draws)], "first": 0})
    return env


def play(env, *actions):
    """Play these actions for the player to move, while the other does nothing in between."""
    for action in actions:
        env.step(action)
        env.step(0)


def idle(env, turns):
    for _ in range(turns):
        env.step(0)


def legal(env):
    return np.flatnonzero(env.last()[0]["action_mask"]).tolist()


def their_rink(env):
    rink = env.position()["rinks"][1]
    return rink["midfield"] + rink["defence"]
