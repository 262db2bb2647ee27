"""Gymnasium's vector environment: many matches against an opponent, stepped as one batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.arrays import Array, Bools
from ..core.chance import MAX_SEED
from ..core.checks import InputError, one_of
from .observer import one_of_batch
from .options import VersusOptions
from .screen import METADATA
from .versus import Versus


class BatchEnv(VersusOptions, VectorEnv[Any, Any, Array]):
    def __init__(self, versus: Versus, render_mode: str | None, autoreset_mode: AutoresetMode | str) -> None:
        self.closed = True  # until it is whole: older Gymnasiums close even an env whose options were refused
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
        self._ended = np.zeros(self.num_envs, bool)
        self._fix_options(autoreset_mode=self.autoreset_mode, max_episode_steps=versus.max_episode_steps)
        self.closed = False

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]  # as in SyncVectorEnv
        """The seed of each match, with which `reset` repeats them."""
        return tuple(self._versus.current_seeds().tolist())

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        chosen = np.ones(self.num_envs, bool)
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            chosen = np.asarray(options.pop("reset_mask"))
        if chosen.dtype != bool or chosen.shape != (self.num_envs,) or not chosen.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, at least one of them true")
        if seed is None and self._np_random_seed == -1:  # np_random was assigned
            self._versus.reset(self.np_random.integers(MAX_SEED), options, np.flatnonzero(chosen))
        else:
            self._versus.reset(seed, options, np.flatnonzero(chosen))
            if chosen[0]:
                super().reset(seed=int(self._versus.current_seeds()[0]))
        self._ended[chosen] = False
        return self._versus.observe(), _with_presence(self._versus.infos(), chosen)

    def step(self, actions: Any) -> tuple[Any, Array, Bools, Bools, dict[str, Any]]:
        versus = self._versus
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            raise RuntimeError(f"match {self._ended.argmax()} is over: call reset(options={{'reset_mask': ...}})")
        rewards = versus.step(actions, self._ended).astype(np.float64)
        terminated, truncated = versus.matches.state.done & ~self._ended, versus.truncated() & ~self._ended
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
        last = np.full(self.num_envs, None)
        seen = self._versus.observe(rows := np.flatnonzero(ended))
        last[rows] = np.fromiter((one_of_batch(seen, place) for place in range(len(rows))), object)
        infos = _with_presence(self._versus.infos(), ended)
        return {"final_obs": last, "_final_obs": ended.copy(), "final_info": infos, "_final_info": ended.copy()}

    def action_masks(self) -> Array:
        """[N, A] int8: 1 where the action is legal."""
        return self._versus.masks()

    def render(self) -> tuple[Any, ...]:
        return tuple(self._screen.render(self._versus.matches, row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()


def _with_presence(batched: Mapping[str, Array], present: Bools) -> dict[str, Any]:
    """Gymnasium's form of batched infos: zeros where a match has none, and beside each `key` a `_key` that says so."""
    if not present.all():
        for values in batched.values():
            values[~present] = 0
    return {**batched, **{f"_{name}": present.copy() for name in batched}}
