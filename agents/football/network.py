"""Football's policy network: a trunk reads the position, and one small network scores each legal action."""

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.dice import peek
from ...envs.football.features.layouts import ACTION, STATE
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from ..network import Inputs, Network, layer

# A new network leans towards the ball and the goal. Without that, a good opponent never lets it score, and it
# learns to play for 0-0. These are the starting weights of one hidden unit, which then learns like the others.
_INSTINCT = {
    "goal_chance": 2.0,
    "chain_chance": 1.5,
    "has_ball": 2.0,
    "chain_gain": 1.0,
    "ball_gain": 1.0,
    "nearest": 1.0,
    "way_before": 2.0,
    "way_after": -2.0,
    "keeper_leaves": -2.0,
    "offside": -3.0,
    "foul": -3.0,
}


class FootballNetwork(Network):
    architecture = "football-scorer-1"

    def __init__(self, game: Football, width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(
            layer(STATE.size, 4 * width), nn.ReLU(True), layer(4 * width, 2 * width), nn.ReLU(True)
        )
        self.value = layer(2 * width, critics, gain=0.1)
        self.context = layer(2 * width, width, gain=0.5)
        self.option = layer(ACTION.size, width, gain=1)
        middle, last = layer(width, width // 2), layer(width // 2, 1, gain=0.05)
        self.scorer = nn.Sequential(nn.ReLU(True), middle, nn.ReLU(True), last)
        with torch.no_grad():
            self.option.weight[0] = torch.tensor([_INSTINCT.get(name, 0.0) for name in ACTION.names])
            self.context.weight[0] = middle.weight[0] = middle.weight[:, 0] = 0
            self.option.bias[0], middle.weight[0, 0], last.weight[0, 0] = 3, 1, 1

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.tensor(inputs.state_features))
        rows = self.tensor(inputs.legal.rows)
        context = self.context(hidden).index_select(0, rows)
        unit = 1 / 8 if inputs.action_features.dtype == np.int8 else 1
        first = context.addmm_(self.tensor(inputs.action_features).float(), self.option.weight.T, alpha=unit)
        return self.scorer(first).squeeze(1), self.value(hidden)

    def chance_baseline(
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
            worths = (goal_reward * leads + self.state_values(tried)).reshape(-1, 6)
            luck[rows] = worths[:, 0] - worths.mean(axis=1)
        return luck

    def tried(self, state: FootballState, actions: Ints, dice: Ints) -> FootballState:
        """The N × T matches that follow if `actions` [N] are played with each of the rolls `dice` [N, T, any]."""
        assert isinstance(self.game, Football)
        rows = np.arange(len(state)).repeat(dice.shape[1])
        after = self.game.with_dice(state, rows, dice.reshape(len(rows), -1))
        self.game.step(after, actions.repeat(dice.shape[1]))
        return after

    def state_values(self, state: FootballState) -> Floats:
        """[N] player 0's value in self-play. Without the legal actions it costs a fraction of a decision."""
        features = self.features.state(self.game.observe(state))
        with torch.inference_mode():
            values: Floats = self.value(self.trunk(self.tensor(features)))[:, 0].cpu().numpy()
        for_player_0: Floats = values * (1 - 2 * state.to_move) * ~state.done
        return for_player_0
