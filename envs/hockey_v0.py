"""Hockey as a PettingZoo environment."""

from typing import Any

from .adapters.aec import TurnBasedEnv
from .hockey.game import Hockey
from .registration import register

__all__ = ["env"]

register(Hockey)


def env(render_mode: str | None = None, **options: Any) -> TurnBasedEnv:
    """A match of Hockey. The options are `reward`, `illegal`, `events`, `backend` and the rule option `periods`."""
    return TurnBasedEnv(Hockey.version, render_mode=render_mode, **options)
