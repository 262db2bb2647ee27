"""Hockey as a PettingZoo environment."""

from typing import Any

from .adapters.aec import TableEnv

__all__ = ["env"]


def env(render_mode: str | None = None, **options: Any) -> TableEnv:
    """A match of Hockey. The options are `reward`, `illegal`, `events`, `backend` and the rule option `periods`."""
    return TableEnv("hockey", render_mode=render_mode, **options)
