"""Hockey as a PettingZoo environment."""

from typing import Any

from .adapters.aec import TurnBasedEnv
from .hockey.game import Hockey
from .registration import register

__all__ = ["env", "raw_env"]

register(Hockey)


def env(render_mode: str | None = None, **options: Any) -> TurnBasedEnv:
    """Return a PettingZoo AEC environment of Hockey.

    `options` are the environment's options, such as `reward` and `backend`, and the rule option `periods`.
    """
    return TurnBasedEnv(Hockey.version, render_mode=render_mode, **options)


raw_env = env  # PettingZoo's name for an environment without wrappers, which ours never have
