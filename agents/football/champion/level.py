"""Football's levels below `champion`."""

from pathlib import Path

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.football.game import Football
from ....envs.football.observation import LAYOUT
from ...core.agent import NativeAgent
from .agents import SearchAgent

# By level: the chance that it overlooks a play for a whole turn.
_OVERSIGHT = (0.96, 0.935, 0.895, 0.845, 0.77, 0.67, 0.52, 0.3, 0.05)


class Level(NativeAgent):
    """It judges as `champion` does, but overlooks some plays. It ignores the score, and so sits on no lead."""

    def __init__(self, game: Football, seed: int, level: int) -> None:
        super().__init__(game, seed)
        self._search = SearchAgent(game, seed, Path(__file__).parents[1] / "weights" / "champion", beam=1)
        self._search.style["oversight"] = _OVERSIGHT[level - 1]

    def weights(self) -> dict[str, Array]:
        return self._search.weights()

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        level = observations.copy()
        level[:, LAYOUT.slices["score"]] = 0
        return self._search.choose(level, masks, keys)
