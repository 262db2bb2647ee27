"""The functions behind `gymnasium.make` and `make_vec`. They are not under `envs`, because they load opponents."""

from typing import Any

from gymnasium.vector import AutoresetMode

from ...envs.adapters.gym import BatchEnv, SingleEnv
from ...envs.adapters.options import Observer
from ...envs.adapters.text import TextEnv
from ...envs.adapters.versus import Versus
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..loading import load_mix


def make_versus(
    game: str | Game[Any],
    count: int,
    *,
    illegal: str,
    opponent: Any = "random",
    seat: int | str = "random",
    reward: str = "win",
    backend: str = "numpy",
    threads: int = 1,
    observation: str = "flat",
    mask_in_observation: bool = False,
    max_episode_steps: int | None = None,
    disable_env_checker: bool | None = None,  # a keyword of gymnasium.make; a batch has no checker to disable
    **rules: Any,
) -> Versus:
    """Make `count` matches against an opponent, from an environment's options. Other keywords are rule options."""
    game = make_game(game, **rules).on(backend).with_threads(threads)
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
    """Make Gymnasium's environment of one match. The options are those of `make_versus`."""
    return SingleEnv(make_versus(game, 1, illegal=illegal, **options), render_mode)


def make_text_env(game: str, *, render_mode: str | None = None, illegal: str = "forfeit", **options: Any) -> TextEnv:
    """Make the text environment of one match. The options are those of `make_versus` that do not shape an array."""
    for option in "observation", "mask_in_observation":
        if option in options:
            raise InputError(f"a text environment takes no {option}, as its observations are text")
    return TextEnv(make_versus(game, 1, illegal=illegal, **options), render_mode)


def make_vector_env(
    game: str,
    num_envs: int,
    *,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    illegal: str = "forfeit",
    **options: Any,
) -> BatchEnv:
    """Make Gymnasium's vector environment of `num_envs` matches. The options are those of `make_versus`."""
    return BatchEnv(make_versus(game, num_envs, illegal=illegal, **options), render_mode, autoreset_mode)


# gymnasium.make reads the render modes here.
make_env.metadata = make_text_env.metadata = SingleEnv.metadata  # type: ignore[attr-defined]
