"""Football's policy network: a trunk reads the position, and one small network scores each legal action."""

from typing import Any

import torch
from torch import Tensor, nn

from ...envs.core.arrays import Bools, Floats
from ...envs.football.game import Football
from ..network import Inputs, Network, Options, layer
from .option_features import OPTION_FEATURES, option_features, targets
from .state_features import STATE_FEATURES, state_features, windows
from .survey import Survey


class FootballNetwork(Network):
    architecture = "football-scorer-1"

    def __init__(self, game: Football, width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self._pitch, self._targets, self._windows = game.pitch, targets(game.pitch), windows(game.pitch)
        self.trunk = nn.Sequential(
            layer(STATE_FEATURES, 4 * width), nn.ReLU(True), layer(4 * width, 2 * width), nn.ReLU(True)
        )
        self.value = layer(2 * width, critics, gain=0.1)
        self.context = layer(2 * width, width, gain=0.5)
        self.option = layer(OPTION_FEATURES, width, gain=1)
        self.scorer = nn.Sequential(nn.ReLU(True), layer(width, width // 2), nn.ReLU(True), layer(width // 2, 1, 0.05))

    def encode(self, observations: Floats, masks: Bools) -> Inputs:
        survey, options = Survey(self._pitch, observations), Options.of(masks)
        return Inputs(options, state_features(survey, self._windows), *option_features(survey, options, self._targets))

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.tensor(inputs.state_features))
        rows = self.tensor(inputs.options.rows)
        context = self.context(hidden).index_select(0, rows)
        first = context.addmm_(self.tensor(inputs.option_features).float().T, self.option.weight.T, alpha=1 / 8)
        return self.scorer(first).squeeze(1), self.value(hidden)
