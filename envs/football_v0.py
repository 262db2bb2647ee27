"""Football as a PettingZoo environment."""

from typing import Any

from .adapters.aec import TableEnv

__all__ = ["env"]


def env(render_mode: str | None = None, **options: Any) -> TableEnv:
    """A match of Football. The options are `reward`, `illegal`, `events`, `backend` and the rule options.

    Those are `advanced`, `half_length`, `off_ball_fouls`, `row_tackles`, `board`, `squads` and `lineups`.
    """
    return TableEnv("football", render_mode=render_mode, **options)
