"""Football's policy network: a trunk reads the position, and one small network scores each legal action."""

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.football.dice import peek
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from ..network import Inputs, Network, Options, layer
from .feature import Feature
from .option_features import option_features, targets
from .state_features import STATE_FEATURES, state_features, windows
from .survey import Survey

# A new network leans towards the ball and the goal. Without that, a good opponent never lets it score, and it
# learns to play for 0-0. These are the starting weights of one hidden unit, which then learns like the others.
_INSTINCT = {
    Feature.GOAL_CHANCE: 2.0,
    Feature.CHAIN_CHANCE: 1.5,
    Feature.HAS_BALL: 2.0,
    Feature.CHAIN_GAIN: 1.0,
    Feature.BALL_GAIN: 1.0,
    Feature.NEAREST: 1.0,
    Feature.WAY_BEFORE: 2.0,
    Feature.WAY_AFTER: -2.0,
    Feature.KEEPER_LEAVES: -2.0,
    Feature.OFFSIDE: -3.0,
    Feature.FOUL: -3.0,
}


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
        self.option = layer(len(Feature), width, gain=1)
        middle, last = layer(width, width // 2), layer(width // 2, 1, gain=0.05)
        self.scorer = nn.Sequential(nn.ReLU(True), middle, nn.ReLU(True), last)
        with torch.no_grad():
            self.option.weight[0] = torch.tensor([_INSTINCT.get(feature, 0.0) for feature in Feature])
            self.context.weight[0] = middle.weight[0] = middle.weight[:, 0] = 0
            self.option.bias[0], middle.weight[0, 0], last.weight[0, 0] = 3, 1, 1

    def encode(self, observations: Floats, masks: Bools) -> Inputs:
        survey, options = Survey(self._pitch, observations), Options.of(masks)
        return Inputs(options, state_features(survey, self._windows), option_features(survey, options, self._targets))

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.tensor(inputs.state_features))
        rows = self.tensor(inputs.options.rows)
        context = self.context(hidden).index_select(0, rows)
        first = context.addmm_(self.tensor(inputs.option_features).float().T, self.option.weight.T, alpha=1 / 8)
        return self.scorer(first).squeeze(1), self.value(hidden)

    def luck(
        self,
        before: FootballState,
        actions: Ints,
        after: FootballState,
        goal_reward: float,
        generator: np.random.Generator,
    ) -> Array:
        """What the dice led to, less the mean over six trials in which each of the first two dice shows every face.

        The first trial is what happened, and the others are turned from it. So each by itself is a fair roll.
        """
        luck = np.zeros(len(actions), np.float32)
        if len(rows := np.flatnonzero(after.rolls != before.rolls)):
            dice = generator.integers(1, 7, (len(rows), 6, 8), np.uint8)
            dice[:, 0] = peek(before, rows, 8).T
            turns = np.tile(np.arange(5), (len(rows), 1))
            dice[:, 1:, 0] = 1 + (dice[:, :1, 0] + turns) % 6
            dice[:, 1:, 1] = 1 + (dice[:, :1, 1] + generator.permuted(turns, axis=1)) % 6
            tried = self.tried(before.take(rows), actions[rows], dice)
            leads = tried.score[:, 0].astype(np.float32) - tried.score[:, 1]
            worths = (goal_reward * leads + self.prospects(tried)).reshape(-1, 6)
            luck[rows] = worths[:, 0] - worths.mean(axis=1)
        return luck

    def tried(self, state: FootballState, actions: Ints, dice: Ints) -> FootballState:
        """The N × T matches that follow if `actions` [N] are played with each of the rolls `dice` [N, T, any]."""
        after = state.take(np.arange(len(state)).repeat(dice.shape[1]))
        after.rolls[:], after.dice = 0, dice.reshape(len(after), -1)
        self.game.step(after, actions.repeat(dice.shape[1]))
        return after

    def prospects(self, state: FootballState) -> Floats:
        """[N] player 0's value in self-play. Without the options it costs a fraction of a decision."""
        features = state_features(Survey(self._pitch, self.game.observe(state)), self._windows)
        with torch.inference_mode():
            values: Floats = self.value(self.trunk(self.tensor(features)))[:, 0].cpu().numpy()
        for_player_0: Floats = values * (1 - 2 * state.to_move) * ~state.done
        return for_player_0
