"""Hockey's policy network: two hidden layers, shared by the policy and the values."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from ...envs.core.arrays import Array, Ints
from ...envs.core.game import Game
from ...envs.hockey.features import STATE
from ...envs.hockey.observation import goal_chances
from ...envs.hockey.state import Action, HockeyState
from ..network import Inputs, Network, layer


class HockeyNetwork(Network):
    architecture = "hockey-mlp-1"

    def __init__(self, game: Game[Any], width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(layer(STATE.size, width), nn.ReLU(True), layer(width, width), nn.ReLU(True))
        self.policy = layer(width, len(Action), gain=0.01)
        self.value = layer(width, critics, gain=1)

    def chance_baseline(
        self, before: HockeyState, actions: Ints, after: HockeyState, goal_reward: float, generator: np.random.Generator
    ) -> Array:
        """Of the shots alone: the goal, if any, less its chance."""
        rows = np.flatnonzero(actions == Action.SHOOT)
        shooters = before.to_move[rows]
        goals = after.score[rows, shooters] - before.score[rows, shooters]
        luck = np.zeros(len(actions), np.float32)
        luck[rows] = (goals - goal_chances(self.game.observe(before.take(rows)))) * (1 - 2 * shooters)
        return goal_reward * luck

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.tensor(inputs.state_features))
        legal = self.tensor(inputs.legal.rows * len(Action) + inputs.legal.actions)
        return self.policy(hidden).reshape(-1).gather(0, legal), self.value(hidden)
