"""Stable-Baselines3's (SB3's) vector environment. It is not under `envs`, because its base class imports torch."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ...envs.adapters.options import one_of_batch, start_options
from ...envs.adapters.screen import METADATA
from ...envs.adapters.versus import VersusOptions, info_of
from ...envs.core.arrays import Array
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, items
from ...envs.core.game import Game
from .gym import make_versus

__all__ = ["SB3VecEnv"]


class WholeBatch(VecEnv):
    """A VecEnv that is one object, with no list of environments behind it.

    SB3 asks a VecEnv about its environments by index. Here every index has the same attributes: the batch's own.
    """

    @abstractmethod
    def action_masks(self) -> Array:
        """Return the masks [N, A], with 1 where the action is legal."""

    def step_async(self, actions: Array) -> None:
        """Keep the actions [N] for `step_wait`, which plays them."""
        self._actions = actions

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        """Call `action_masks` or `set_wrapper_attr`, and return a result for each index."""
        if method_name == "set_wrapper_attr":  # This is how an option is set through DummyVecEnv, so it works here too.
            return [self._set_wrapper_attr(indices, *args, **kwargs)] * self.num_envs
        if method_name != "action_masks":
            raise AttributeError(f"a batch has no method {method_name!r}, only action_masks and set_wrapper_attr")
        return self.action_masks() if indices is None else self.action_masks()[list(self._get_indices(indices))]

    def _set_wrapper_attr(self, indices: VecEnvIndices, name: str, value: Any, *, force: bool = True) -> bool:
        """Set an attribute as Gymnasium does: without `force`, only one that exists. Return whether it was set."""
        if is_set := force or hasattr(self, name):
            self.set_attr(name, value, indices)
        return is_set

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return the batch's attribute once for each index."""
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of the whole batch. Naming only some indices is an InputError."""
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise InputError("the matches of a batch share their attributes, so set one for all or for none")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Return False for each index, as there are no single environments to wrap."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Do nothing, as a batch holds no processes."""


class SB3VecEnv(VersusOptions, WholeBatch):
    """A Stable-Baselines3 `VecEnv` that steps `num_envs` matches against an opponent, as one batch in this process.

    `options` are those of the Gymnasium environments, such as `opponent` and `reward`, and the game's rule options.
    """

    def __init__(
        self,
        game: str | Game[Any],
        num_envs: int,
        *,
        render_mode: str | None = None,
        illegal: str = "raise",
        **options: Any,
    ) -> None:
        if options.get("opponent", "") is None:
            raise InputError(
                "SB3's algorithms take all rewards for one player's, so they need an opponent, which may be the model "
                "itself; to play both sides, use gymnasium.make_vec"
            )
        self._versus = make_versus(game, num_envs, illegal=illegal, **options)
        metadata = dict(METADATA)
        self._screen = self._versus.open_screen(render_mode, metadata)
        self.game = self._versus.game
        self.render_mode = render_mode
        super().__init__(num_envs, self._versus.observer.space(), spaces.Discrete(self.game.action_count))
        self.metadata = metadata
        self._fix_options(max_episode_steps=self._versus.max_episode_steps)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Give match i the seed `seed + i` at the next `reset`, and return those seeds."""
        seeds: list[int | None] = as_seeds(seed, self.num_envs).tolist()
        self._seeds = seeds
        return seeds

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Set the next `reset`'s options for all matches, or by a list for each. Bad ones are refused at once."""
        given = items("the options", options, self.num_envs) if isinstance(options, list) else [options]
        starts = [start_options(self.game, each) for each in given]
        for start in starts:
            self.game.new(as_seeds(0), start)  # This raises if the game cannot start so.
        super().set_options(starts if isinstance(options, list) else starts[0])

    def reset(self) -> Any:
        """Begin all matches anew, using up any seeds and options that were set, and return the observations."""
        if not any(self._options) or all(options is self._options[0] for options in self._options):
            self._versus.reset(self._seeds, self._options[0])
        else:  # The matches have different options, so those that have any are begun again one by one.
            seeds = self._versus.seeds(self._seeds, np.arange(self.num_envs))
            self._versus.reset(seeds)
            for row, options in enumerate(self._options):
                if options:
                    self._versus.reset(seeds, options, np.array([row]))
        self._reset_seeds()
        self._reset_options()
        return self._versus.observe()

    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions and the opponent's answers, and return observations, rewards, endings and infos.

        A match that ends is replaced at once. Only its info has contents, the last observation among them.
        """
        versus = self._versus
        rewards = versus.step(self._actions)
        terminated = versus.matches.state.done
        ended = terminated | versus.truncated()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows := np.flatnonzero(ended)):
            batched, last = versus.infos(), versus.observe(rows)
            for place, row in enumerate(rows.tolist()):
                ending = {"terminal_observation": one_of_batch(last, place), "TimeLimit.truncated": not terminated[row]}
                infos[row] = info_of(batched, row) | ending
            versus.reset(rows=rows)
        return versus.observe(), rewards, ended, infos

    def action_masks(self) -> Array:
        """Return the masks [N, A] as int8, with 1 where the action is legal."""
        return self._versus.masks()

    def get_images(self) -> list[Any]:
        """Render each match."""
        return [self._screen.render(self._versus.matches, row) for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """Render the first match in the modes "human" and "svg", and all of them together in the others."""
        if self.render_mode in ("human", "svg"):
            return self._screen.render(self._versus.matches)
        return "\n\n".join(self.get_images()) if self.render_mode == "ansi" else super().render(mode)

    def close(self) -> None:
        """Close the window, if one is open."""
        self._screen.close()
