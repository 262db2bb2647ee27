"""Rendering for all environments: text, pictures, and the window or notebook cell of the mode "human"."""

import os
import sys
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from functools import partial
from typing import Any

import gymnasium

from ..core.arrays import Ints
from ..core.checks import one_of
from ..core.events import Event, events_of
from ..core.libraries import explaining_missing_libraries
from ..core.matches import Matches
from ..core.scene import REMEMBERED_EVENTS, Scene
from ..core.svg import Picture, pixels

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "svg", "ansi"], "render_fps": 2}


class Screen:
    """Renders the matches of one environment in one render mode.

    A picture shows the last few plays. So if `renders` is true, the environment must call `begin` for each new match
    and `follow` for each step. In the mode "human" those calls also show the batch's first match, at the pace of
    `metadata["render_fps"]`.
    """

    def __init__(self, mode: str | None, metadata: Mapping[str, Any] = METADATA) -> None:
        self.mode = one_of("render_mode", mode, (None, *METADATA["render_modes"]))
        self.renders = self.mode not in (None, "ansi")
        self._metadata = metadata
        self._events: dict[int, deque[dict[str, Any]]] = defaultdict(partial(deque, maxlen=REMEMBERED_EVENTS))
        self._window = Window()

    def begin(self, matches: Matches, rows: Ints) -> None:
        """Note that these rows hold new matches."""
        for row in rows.tolist():
            self._events[row].clear()
            self._events[row].extend(matches.game.opening(matches.state, row))
        self._show(matches, rows)

    def follow(self, matches: Matches, rows: Ints, events: list[Event]) -> None:
        """Note the events of a step in `rows`. The events number their matches by place in `rows`."""
        for place, row in enumerate(rows.tolist()):
            self._events[row].extend(events_of(events, place))
        self._show(matches, rows)

    def render(self, matches: Matches, row: int = 0) -> Any:
        """Return one match as text, SVG or pixels, by the mode. In the mode "human", show it and return None."""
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
        """Close the window, if one is open."""
        self._window.close()

    def _picture(self, matches: Matches, row: int) -> Picture:
        return matches.game.picture(matches.state, row, Scene(events=list(self._events[row])))

    def _show(self, matches: Matches, rows: Ints) -> None:
        if self.mode == "human" and 0 in rows:
            self._window.show(self._picture(matches, 0), 1 / self._metadata["render_fps"])


class Window:
    """Shows pictures in a notebook's cell if there is one, and otherwise in a pygame window.

    It holds none of pygame's objects, so an environment that shows a window can still be copied and pickled.
    """

    def __init__(self) -> None:
        self._opened = False
        self._dismissed = False  # Once the user has closed the window, the program goes on unseen at full speed.
        self._cell: Any = None  # The notebook output that each picture replaces.
        self._run: int | None = None  # The execution count of the cell that made that output.
        self._shown_at = 0.0

    def show(self, picture: Picture, interval: float = 0) -> None:
        """Show a picture, at least `interval` seconds after the last."""
        if self._dismissed:
            return
        time_left = self._shown_at + interval - time.monotonic()
        time.sleep(min(interval, max(0, time_left)))  # A copy on another machine may hold a time of another clock.
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if hasattr(shell, "kernel"):
            self._show_inline(picture, shell)
        else:
            self._show_in_window(picture)
        self._shown_at = time.monotonic()

    def close(self) -> None:
        """Close pygame's window, if this opened it."""
        if self._opened:
            import pygame

            pygame.display.quit()
        self._opened = False

    def _show_inline(self, picture: Picture, shell: Any) -> None:
        if self._run == shell.execution_count:
            self._cell.update(picture)
        else:
            self._cell = sys.modules["IPython"].display.display(picture, display_id=True)
            self._run = shell.execution_count

    def _show_in_window(self, picture: Picture) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        with explaining_missing_libraries():
            import pygame

        frame = pygame.surfarray.make_surface(pixels(picture).swapaxes(0, 1))
        pygame.display.init()
        surface = pygame.display.get_surface()
        if surface is None or surface.get_size() != frame.get_size():
            surface = pygame.display.set_mode(frame.get_size())
            pygame.display.set_caption("bordsport")
        self._opened = True
        surface.blit(frame, (0, 0))
        pygame.display.flip()
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self._dismissed = True
            self.close()
