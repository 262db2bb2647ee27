"""Gymnasium's two environments, in which the user plays against an opponent: one match, or many as one batch."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.arrays import Array, Bools
from ..core.chance import MAX_SEED
from ..core.checks import InputError, one_of
from .options import one_of_batch
from .screen import METADATA
from .versus import Versus, VersusOptions, info_of

_ASSIGNED = -1  # Gymnasium sets `_np_random_seed` to this when the user assigns a generator to `np_random`.


class SingleEnv(VersusOptions, gymnasium.Env[Any, Any]):
    """One match. A step plays the user's action and then the opponent's, until the decision is the user's again."""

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
        """Return the seed with which `reset` repeats this match, or -1 if a generator was assigned to `np_random`."""
        return _ASSIGNED if self._np_random_seed == _ASSIGNED else int(self._versus.current_seeds()[0])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin a match, and return the observation and info at the user's first decision."""
        if seed is None and self._np_random_seed == _ASSIGNED:
            self._versus.reset(self.np_random.integers(MAX_SEED), options)
        else:
            self._versus.reset(seed, options)
            super().reset(seed=int(self._versus.current_seeds()[0]))
        return one_of_batch(self._versus.observe(), 0), info_of(self._versus.infos(), 0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play an action and the opponent's answers. Truncation is left to Gymnasium's TimeLimit wrapper."""
        versus = self._versus
        reward = float(versus.step(action)[0])
        terminated = bool(versus.matches.state.done[0])
        return one_of_batch(versus.observe(), 0), reward, terminated, False, info_of(versus.infos(), 0)

    def action_masks(self) -> Array:
        """Return the mask [A] as int8, with 1 where the action is legal."""
        mask: Array = self._versus.masks()[0]
        return mask

    def position(self) -> dict[str, Any]:
        """Return the public state as JSON-ready data, which `reset(options={"position": ...})` takes back."""
        return self.game.position(self._versus.matches.state, 0)

    def render(self) -> Any:
        """Render the match in the environment's `render_mode`."""
        return self._screen.render(self._versus.matches)

    def close(self) -> None:
        """Close the window, if one is open."""
        self._screen.close()


class BatchEnv(VersusOptions, VectorEnv[Any, Any, Array]):
    """N matches that are stepped together. It gives what Gymnasium's SyncVectorEnv would give over N of `SingleEnv`."""

    def __init__(self, versus: Versus, render_mode: str | None, autoreset_mode: AutoresetMode | str) -> None:
        self.closed = True  # Older Gymnasiums close even an env whose constructor raised, unless it says that it is.
        self.game = versus.game
        self.num_envs = versus.count
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, [each.value for each in AutoresetMode]))
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = versus.observer.space()
        self.single_action_space = spaces.Discrete(self.game.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode
        self._screen = versus.open_screen(render_mode, self.metadata)
        self._versus = versus
        self._ended = np.zeros(self.num_envs, bool)  # These matches have ended and await their reset.
        self._fix_options(autoreset_mode=self.autoreset_mode, max_episode_steps=versus.max_episode_steps)
        self.closed = False

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]  # as in SyncVectorEnv
        """Return the seed of each match, with which `reset` repeats them."""
        return tuple(self._versus.current_seeds().tolist())

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin all matches anew, or those where `options["reset_mask"]` is true, and return observations and infos."""
        chosen = np.ones(self.num_envs, bool)
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            chosen = np.asarray(options.pop("reset_mask"))
        if chosen.dtype != bool or chosen.shape != (self.num_envs,) or not chosen.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, at least one of them true")
        if seed is None and self._np_random_seed == _ASSIGNED:
            self._versus.reset(self.np_random.integers(MAX_SEED), options, np.flatnonzero(chosen))
        else:
            self._versus.reset(seed, options, np.flatnonzero(chosen))
            if chosen[0]:
                super().reset(seed=int(self._versus.current_seeds()[0]))
        self._ended[chosen] = False
        return self._versus.observe(), _with_presence(self._versus.infos(), chosen)

    def step(self, actions: Any) -> tuple[Any, Array, Bools, Bools, dict[str, Any]]:
        """Play actions [N] and the opponent's answers. Matches that have ended are replaced by `autoreset_mode`."""
        versus = self._versus
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            raise RuntimeError(f"match {self._ended.argmax()} is over: call reset(options={{'reset_mask': ...}})")
        rewards = versus.step(actions, self._ended).astype(np.float64)
        played = ~self._ended  # The other matches spent this step on their reset.
        terminated, truncated = versus.matches.state.done & played, versus.truncated() & played
        ended = terminated | truncated
        final: dict[str, Any] = {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = ended
        elif ended.any():
            final = self._final_infos(ended)
            versus.reset(rows=np.flatnonzero(ended))
        infos = _with_presence(versus.infos(), np.ones(self.num_envs, bool)) | final
        return versus.observe(), rewards, terminated, truncated, infos

    def _final_infos(self, ended: Bools) -> dict[str, Any]:
        """Return the infos that keep the last observation and info of each match that is about to be replaced."""
        last = np.full(self.num_envs, None)
        seen = self._versus.observe(rows := np.flatnonzero(ended))
        last[rows] = np.fromiter((one_of_batch(seen, place) for place in range(len(rows))), object)
        infos = _with_presence(self._versus.infos(), ended)
        return {"final_obs": last, "_final_obs": ended.copy(), "final_info": infos, "_final_info": ended.copy()}

    def action_masks(self) -> Array:
        """Return the masks [N, A] as int8, with 1 where the action is legal."""
        return self._versus.masks()

    def render(self) -> tuple[Any, ...]:
        """Render each match in the environment's `render_mode`."""
        return tuple(self._screen.render(self._versus.matches, row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window, if one is open."""
        self._screen.close()


def _with_presence(batched: Mapping[str, Array], present: Bools) -> dict[str, Any]:
    """Put infos in Gymnasium's batched form: zeros where a match is not `present`, and for each key a `_key` mask."""
    if not present.all():
        for values in batched.values():
            values[~present] = 0
    return {**batched, **{f"_{name}": present.copy() for name in batched}}
