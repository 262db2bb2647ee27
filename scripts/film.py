"""Draws the steps of a recorded match, for the page and as an animated GIF."""

import re
from collections.abc import Iterator, Sequence
from os.path import expanduser
from pathlib import Path

from ..envs.core.checks import InputError
from ..envs.core.scene import REMEMBERED_EVENTS, Scene
from ..envs.core.svg import save_gif
from ..envs.records import Record, Step
from .output import progress_bar

MAX_FRAMES = 2000
SECONDS, SECONDS_FOR_A_SHOT, SECONDS_AT_THE_END = 0.7, 2, 4


def scene_at(steps: Sequence[Step], move: int, names: tuple[str, str], bottom: int = 0) -> Scene:
    """Return the scene for drawing `steps[move]`: the last events, the players' names and who sits at the bottom."""
    recent, start = steps[max(1, move - REMEMBERED_EVENTS) : move + 1], steps[0].matches
    opening = start.game.opening(start.state, 0) if move <= REMEMBERED_EVENTS else []
    return Scene(events=opening + [event for step in recent for event in step.events], names=names, bottom=bottom)


def film(record: Record, steps: Sequence[Step], moves: str | None, path: Path) -> int:
    """Write a GIF with a frame for each of the `moves`, which is "FROM-TO" or None for all, and return how many."""
    if path.suffix.lower() != ".gif":
        raise InputError(f"the name after --gif must end in .gif, and {path} does not")
    chosen = range(len(steps)) if moves is None else _span(moves, len(steps) - 1)
    if len(chosen) > MAX_FRAMES:
        raise InputError(f"a GIF may have {MAX_FRAMES:,} frames, not {len(chosen):,}: choose a part with --moves")

    def frames() -> Iterator[tuple[str, float]]:
        with progress_bar("Drawing", len(chosen)) as advance:
            for move in chosen:
                shot = any(event["kind"] == "shot" for event in steps[move].events)
                seconds = SECONDS_AT_THE_END if move == chosen[-1] else SECONDS_FOR_A_SHOT if shot else SECONDS
                yield record.game.picture(steps[move].matches.state, 0, scene_at(steps, move, record.players)), seconds
                advance(1)

    save_gif(expanduser(path), frames())
    return len(chosen)


def _span(moves: str, last: int) -> range:
    """Read "FROM-TO" as the moves from one to the other, both included, in a match whose last move is `last`."""
    ends = re.fullmatch(r"\s*(\d{1,9})\s*[-–:]\s*(\d{1,9})\s*", moves)
    if not ends or not int(ends[1]) <= int(ends[2]) <= last:
        raise InputError(f"--moves takes FROM-TO within this match's 0-{last}, not {moves!r}")
    return range(int(ends[1]), int(ends[2]) + 1)
