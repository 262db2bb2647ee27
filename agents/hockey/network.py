"""Hockey's policy network: two hidden layers, shared by the policy and the values."""

from typing import Any

from torch import Tensor, nn

from ...envs.core.game import Game
from ...envs.hockey.features import STATE
from ...envs.hockey.state import Action
from ..policy.network import Inputs, Network, layer


class HockeyNetwork(Network):
    architecture = "hockey-mlp-1"

    def __init__(self, game: Game[Any], width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(layer(STATE.size, width), nn.ReLU(True), layer(width, width), nn.ReLU(True))
        self.policy = layer(width, len(Action), gain=0.01)
        self.value = layer(width, critics, gain=1)

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.tensor(inputs.state_features))
        legal = self.tensor(inputs.legal.rows * len(Action) + inputs.legal.actions)
        return self.policy(hidden).reshape(-1).gather(0, legal), self.value(hidden)
