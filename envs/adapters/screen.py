"""Rendering, for all environments."""

from collections import defaultdict, deque
from collections.abc import Mapping
from functools import partial
from typing import Any

import gymnasium

from ..core.arrays import Ints
from ..core.checks import one_of
from ..core.events import Event, events_of
from ..core.matches import Matches
from ..core.raster import pixels
from ..core.scene import REMEMBERED_EVENTS, Scene
from ..core.svg import Picture
from .window import Window

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "svg", "ansi"], "render_fps": 2}


class Screen:
    """An environment that `renders` tells it of each new match and each step, so that pictures show the last plays.

    In the mode "human" that also shows the first match of the batch, at the pace of `metadata["render_fps"]`.
    """

    def __init__(self, mode: str | None, metadata: Mapping[str, Any] = METADATA) -> None:
        self.mode = one_of("render_mode", mode, (None, *METADATA["render_modes"]))
        self.renders = self.mode not in (None, "ansi")
        self._metadata = metadata
        self._events: dict[int, deque[dict[str, Any]]] = defaultdict(partial(deque, maxlen=REMEMBERED_EVENTS))
        self._window = Window()

    def begin(self, matches: Matches, rows: Ints) -> None:
        """These rows hold new matches."""
        for row in rows.tolist():
            self._events[row].clear()
            self._events[row].extend(matches.game.opening(matches.state, row))
        self._show(matches, rows)

    def follow(self, matches: Matches, rows: Ints, events: list[Event]) -> None:
        """These rows have been stepped, as a batch of their own, with these events."""
        for place, row in enumerate(rows.tolist()):
            self._events[row].extend(events_of(events, place))
        self._show(matches, rows)

    def render(self, matches: Matches, row: int = 0) -> Any:
        match self.mode:
            case "ansi":
                return matches.game.text(matches.state, row)
            case "svg":
                return self._picture(matches, row)
            case "rgb_array":
                return pixels(self._picture(matches, row))
            case "human" if row == 0:
                self._window.show(self._picture(matches, row))
            case None:
                gymnasium.logger.warn("render() shows nothing, as the environment was made without a render_mode")
        return None

    def close(self) -> None:
        self._window.close()

    def _picture(self, matches: Matches, row: int) -> Picture:
        return matches.game.picture(matches.state, row, Scene(events=list(self._events[row])))

    def _show(self, matches: Matches, rows: Ints) -> None:
        if self.mode == "human" and 0 in rows:
            self._window.show(self._picture(matches, 0), 1 / self._metadata["render_fps"])
