"""Hockey's policy network: two hidden layers, shared by the policy and the values."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.game import Game
from ...envs.hockey.cards import ACE, LOWEST
from ...envs.hockey.observation import LAYOUT, goal_chances
from ...envs.hockey.state import FULL_DECK, Action, HockeyState
from ..network import Inputs, Network, Options, layer

_FEATURES = 48
_LAST_CARDS = np.arange(8)[:, None]


class HockeyNetwork(Network):
    architecture = "hockey-mlp-1"

    def __init__(self, game: Game[Any], width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(layer(_FEATURES, width), nn.ReLU(True), layer(width, width), nn.ReLU(True))
        self.policy = layer(width, len(Action), gain=0.01)
        self.value = layer(width, critics, gain=1)

    def encode(self, observations: Floats, masks: Bools) -> Inputs:
        def read(name: str) -> Floats:
            return LAYOUT.read(observations, name).T

        count = len(observations)
        up_to = np.zeros((ACE + 1, count), np.float32)  # by rank: the share of the unseen cards that it beats
        np.cumsum(read("unseen"), axis=0, out=up_to[LOWEST:])
        up_to /= up_to[ACE]
        columns = np.arange(count)
        cards = np.concatenate([read("their_rink"), read("own_rink")]).astype(np.intp)
        standing = cards > 0
        safety = up_to.take(np.maximum(cards - 1, 0) * count + columns)  # the chance that a draw fails to beat it
        chances = up_to[read("drawn").astype(np.intp), columns]
        deck, lead = read("deck_size"), np.clip(read("own_goals") - read("their_goals"), -4, 4) / 2
        last = read("periods_left") == 0
        gone = 1 - deck / FULL_DECK
        features = np.vstack(
            [
                *(standing - np.float32(0.5), 3 * (safety - np.float32(0.5)) * standing, masks.T[1:] - np.float32(0.5)),
                *(3 * (chances - 0.5), (read("drawn") - 8) / 4, 4 * (up_to[8] - 0.54), 4 * (up_to[11] - 0.77)),
                *(2 * gone - 1, np.minimum(deck, 16) / 8 - 1, deck % 2 - 0.5, deck == _LAST_CARDS),
                *(lead, last, last * lead, last * gone * lead, last * gone * np.sign(lead), last * gone * (lead == 0)),
                np.minimum(read("periods_left"), 3) / 2,
            ],
            dtype=np.float32,
        )
        options = Options.of(masks)
        return Inputs(options, features.T, np.empty((0, len(options.rows)), np.int8))

    def luck(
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
        legal = self.tensor(inputs.options.rows * len(Action) + inputs.options.actions)
        return self.policy(hidden).reshape(-1).gather(0, legal), self.value(hidden)
