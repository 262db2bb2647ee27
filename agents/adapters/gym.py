"""Gymnasium's entry points: they join a game to an opponent that is given by name."""

from typing import Any

from gymnasium.vector import AutoresetMode

from ...envs.adapters.observer import Observer
from ...envs.adapters.single import SingleEnv
from ...envs.adapters.vector import BatchEnv
from ...envs.adapters.versus import Versus
from ...envs.core.game import Game
from ...envs.games import make_game
from ..mixes import load_mix


def make_versus(
    game: str | Game[Any],
    count: int,
    *,
    illegal: str,
    opponent: Any = "random",
    seat: int | str = "random",
    reward: str = "win",
    backend: str = "numpy",
    observation: str = "flat",
    mask_in_observation: bool = False,
    max_episode_steps: int | None = None,
    disable_env_checker: bool | None = None,  # a keyword of gymnasium.make; a batch has no checker to disable
    **rules: Any,
) -> Versus:
    game = make_game(game, **rules).on(backend)
    return Versus(
        game,
        opponent,
        count,
        load=load_mix,
        observer=Observer(game, observation, mask_in_observation),
        seat=seat,
        reward=reward,
        illegal=illegal,
        max_episode_steps=max_episode_steps,
    )


def make_env(game: str, *, render_mode: str | None = None, illegal: str = "forfeit", **options: Any) -> SingleEnv:
    return SingleEnv(make_versus(game, 1, illegal=illegal, **options), render_mode)


def make_vector_env(
    game: str,
    num_envs: int,
    *,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    illegal: str = "forfeit",
    **options: Any,
) -> BatchEnv:
    return BatchEnv(make_versus(game, num_envs, illegal=illegal, **options), render_mode, autoreset_mode)


make_env.metadata = SingleEnv.metadata  # type: ignore[attr-defined]  # gymnasium.make reads the render modes here
