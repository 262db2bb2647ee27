"""Showing things to people: users' text in a terminal, a CSV file or a chart, and charts as picture files."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ...envs.core.checks import is_plain_text
from .files import replacing

if TYPE_CHECKING:  # matplotlib is slow to import, and every command imports this module
    from matplotlib.figure import Figure

LONGEST_LABEL = 44


def escaped(text: str) -> str:
    """Return `text` on one line, with its control characters spelt out."""
    return "".join(letter if is_plain_text(letter) else ascii(letter)[1:-1] for letter in text)


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Return users' text for a chart, escaped and shortened in the middle. Show it with `parse_math=False`."""
    text = escaped(text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"


def save(figure: "Figure", path: Path) -> None:
    """Write a chart as a PNG file, in one step. Letters that the font lacks raise no warning."""
    with replacing(path, for_viewing=True) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, format="png", dpi=150)
