"""Rendering, for all environments."""

from typing import Any

import gymnasium

from ..core.checks import one_of
from ..core.matches import Matches

METADATA: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 2}


class Screen:
    def __init__(self, mode: str | None) -> None:
        self.mode = one_of("render_mode", mode, (None, *METADATA["render_modes"]))

    def render(self, matches: Matches, row: int = 0) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() shows nothing, as the environment was made without a render_mode")
            return None
        return matches.game.text(matches.state, row)
