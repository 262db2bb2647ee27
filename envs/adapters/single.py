"""Gymnasium's environment: one match against an opponent."""

from typing import Any

import gymnasium
from gymnasium import spaces

from ..core.arrays import Array
from ..core.chance import MAX_SEED
from .observer import one_of_batch
from .options import VersusOptions
from .screen import METADATA
from .versus import Versus, info_of


class SingleEnv(VersusOptions, gymnasium.Env[Any, Any]):
    metadata = METADATA

    def __init__(self, versus: Versus, render_mode: str | None) -> None:
        self.game = versus.game
        self.observation_space = versus.observer.space()
        self.action_space = spaces.Discrete(self.game.action_count)
        self.render_mode = render_mode
        self._screen = versus.open_screen(render_mode, self.metadata)
        self._versus = versus
        self._fix_options()

    @property
    def np_random_seed(self) -> int:
        """The seed of the match, with which `reset` repeats it, and of `np_random`. -1 if that was assigned."""
        return -1 if self._np_random_seed == -1 else int(self._versus.current_seeds()[0])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is None and self._np_random_seed == -1:
            self._versus.reset(self.np_random.integers(MAX_SEED), options)
        else:
            self._versus.reset(seed, options)
            super().reset(seed=int(self._versus.current_seeds()[0]))
        return one_of_batch(self._versus.observe(), 0), info_of(self._versus.infos(), 0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        versus = self._versus
        reward = float(versus.step(action)[0])
        return (
            one_of_batch(versus.observe(), 0),
            reward,
            bool(versus.matches.state.done[0]),
            False,
            info_of(versus.infos(), 0),
        )

    def action_masks(self) -> Array:
        """[A] int8: 1 where the action is legal."""
        mask: Array = self._versus.masks()[0]
        return mask

    def position(self) -> dict[str, Any]:
        """The public state as JSON-ready data, which `reset(options={"position": ...})` takes back."""
        return self.game.position(self._versus.matches.state, 0)

    def render(self) -> Any:
        return self._screen.render(self._versus.matches)

    def close(self) -> None:
        self._screen.close()
