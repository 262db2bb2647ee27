"""Football as a PettingZoo environment."""

from typing import Any

from .adapters.aec import TurnBasedEnv
from .football.game import Football
from .registration import register

__all__ = ["env", "raw_env"]

register(Football)


def env(render_mode: str | None = None, **options: Any) -> TurnBasedEnv:
    """Return a PettingZoo AEC environment of Football.

    `options` are the environment's options, such as `reward` and `backend`, and the game's rule options. Those are
    `advanced`, `half_length`, `off_ball_fouls`, `row_tackles`, `board`, `squads` and `lineups`.
    """
    return TurnBasedEnv(Football.version, render_mode=render_mode, **options)


raw_env = env  # PettingZoo's name for an environment without wrappers, which ours never have
