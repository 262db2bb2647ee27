"""Race, a game that the source knows nothing of: walk one step, or run by a die, and be first to the line.

It has all that adding a game takes, with a second version and a second network beside the first.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import nn

from bordsport.agents.core.agent import NativeAgent
from bordsport.agents.core.catalog import Catalog
from bordsport.agents.policy.network import Network, layer
from bordsport.envs.core.chance import Stream, below
from bordsport.envs.core.checks import whole_number
from bordsport.envs.core.features import Feature, FeatureLayout, FeatureMaker
from bordsport.envs.core.game import Game
from bordsport.envs.core.layout import Field, Layout
from bordsport.envs.core.state import State
from bordsport.envs.core.svg import document

WALK, RUN = 0, 1


@dataclass(kw_only=True)
class RaceState(State):
    rolls: np.ndarray


class RaceFeatures(FeatureMaker):
    state_layout = FeatureLayout(Feature("places", (2,), 0, 99, "as observed", scale=0.1))
    action_layout = FeatureLayout()

    def _make(self, observations, rows, actions):
        return observations / 10, np.zeros((len(rows), 0), np.float32)


class Race(Game):
    name, version = "race", "race_v0"
    action_count, start_options, faces = 2, (), 6
    features_class = f"{__name__}:RaceFeatures"
    statistics: ClassVar = {}
    layout = Layout(Field("places", (2,), 0, 99, "the observer's and the opponent's"))

    def __init__(self, *, length=12):
        self.length = whole_number("length", length, 1, 50)

    def options(self):
        return {"length": self.length}

    def new(self, seeds, start=None):
        bytes_ = {name: np.zeros(len(seeds), np.int8) for name in ("to_move", "result", "rolls")}
        score, done = np.zeros((len(seeds), 2), np.int8), np.zeros(len(seeds), bool)
        return RaceState(seed=seeds.copy(), score=score, done=done, **bytes_)

    def legal(self, state):
        return np.repeat(~state.done[:, None], 2, axis=1)

    def step(self, state, actions, events=None):
        movers = np.arange(len(state)), state.to_move
        state.score[movers] += np.where(actions == RUN, below(state.bits(Stream.DICE, state.rolls), self.faces), 1)
        state.rolls += actions == RUN
        state.done[:] = state.score[movers] >= self.length
        state.result[:] = state.done * (1 - 2 * state.to_move)
        state.to_move ^= 1

    def observe(self, state, players=None):
        players = state.to_move if players is None else players
        return np.where(players[:, None], state.score[:, ::-1], state.score).astype(np.float32)

    def rebuild(self, observations, seeds):
        state = self.new(seeds)
        state.score[:] = observations
        return state

    def position(self, state, row):
        return {"score": state.score[row].tolist()}

    def describe(self, state, row, action):
        return ("walk", "run")[action]

    def comment(self, event, names=None):
        return event["kind"]

    def text(self, state, row):
        return str(state.score[row])

    def picture(self, state, row, scene):
        return document(10, 10, self.text(state, row), [])


class SecondRace(Race):
    """Its die has a face more."""

    version, faces = "race_v1", 7


class Runner(NativeAgent):
    def choose(self, observations, masks, keys):
        return np.full(len(masks), RUN)


class Linear(Network):
    architecture = "race-linear"

    def __init__(self, game, width, critics):
        super().__init__(game, width, critics)
        self.trunk, self.policy, self.value = self.make_trunk(), layer(width, 2, 0.01), layer(width, critics)

    def make_trunk(self):
        return layer(2, self.width)

    def score(self, inputs):
        hidden = self.trunk(self.tensor(inputs.state_features))
        return self.policy(hidden)[inputs.legal.rows, inputs.legal.actions], self.value(hidden)


class Deeper(Linear):
    architecture = "race-deeper"

    def make_trunk(self):
        return nn.Sequential(layer(2, self.width), nn.ReLU(), layer(self.width, self.width))


TRAINING = {"opponent": "random", "steps": 6000, "envs": 64, "rollout": 8, "epochs": 2, "learning_rate": 0.02}
TRAINING |= {"gamma": 0.9, "gae_lambda": 0.8, "entropy": 0, "value_weight": 0.5, "goal_reward": 1, "win_reward": 0}
TRAINING |= {"width": 8, "checkpoints": 1, "eval_games": 2, "final_games": 400}


def catalog(*networks):
    named = {network.architecture: f"{__name__}:{network.__name__}" for network in networks}
    return Catalog(agents={"runner": f"{__name__}:Runner"}, networks=named, training=TRAINING)
