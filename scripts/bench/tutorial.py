"""The baseline for training speed: stock MaskablePPO, set up as PettingZoo's SB3 action-masking tutorial does.

There one policy plays both sides of one turn-based environment, which is dressed up as a Gymnasium one.
"""

from typing import Any, cast

import gymnasium
from sb3_contrib import MaskablePPO

from ...envs.adapters.aec import TurnBasedEnv
from ...envs.core.arrays import Array
from ...envs.core.game import Game


class BothSides(gymnasium.Env[Array, Any]):
    """Each step gives the reward of the player who moved and the observation of the player who is next."""

    def __init__(self, table: TurnBasedEnv) -> None:
        self.table = table
        self.observation_space = cast(gymnasium.spaces.Dict, table.observation_space("player_0"))["observation"]
        self.action_space = table.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        self.table.reset(seed, options)
        return self._seen("observation"), {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        table, mover = self.table, self.table.agent_selection
        table.step(action)
        return self._seen("observation"), table.rewards[mover], table.terminations[mover], False, {}

    def action_masks(self) -> Array:
        return self._seen("action_mask")

    def _seen(self, key: str) -> Array:
        return self.table.observe(self.table.agent_selection)[key]


def tutorial_model(game: Game[Any], **settings: Any) -> MaskablePPO:
    """The tutorial leaves all of MaskablePPO's `settings` at their defaults."""
    return MaskablePPO("MlpPolicy", BothSides(TurnBasedEnv(game)), seed=0, device="cpu", **settings)
