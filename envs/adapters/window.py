"""Where the render mode "human" shows its pictures: in place in a notebook, and else in a window."""

import os
import sys
import time
from typing import Any

from ..core.raster import pixels
from ..core.svg import Picture


class Window:
    """It holds nothing of the window itself, so an environment that shows one can still be copied and pickled."""

    def __init__(self) -> None:
        self._opened = False
        self._dismissed = False  # by the user: the program then goes on unseen, at full speed
        self._cell: Any = None  # a notebook's output, and the number of the run that made it
        self._run: int | None = None
        self._shown_at = 0.0

    def show(self, picture: Picture, interval: float = 0) -> None:
        """Show a picture, at least `interval` seconds after the last."""
        if self._dismissed:
            return
        time.sleep(min(interval, max(0, self._shown_at + interval - time.monotonic())))
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if hasattr(shell, "kernel"):
            self._show_inline(picture, shell)
        else:
            self._show_in_window(picture)
        self._shown_at = time.monotonic()

    def close(self) -> None:
        if self._opened:
            import pygame

            pygame.display.quit()
        self._opened = False

    def _show_inline(self, picture: Picture, shell: Any) -> None:
        if self._run == shell.execution_count:
            self._cell.update(picture)
        else:
            self._cell, self._run = (
                sys.modules["IPython"].display.display(picture, display_id=True),
                shell.execution_count,
            )

    def _show_in_window(self, picture: Picture) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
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
