"""What all charts share."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from .files import replacing
from .text import escaped

LONGEST_LABEL = 44


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Users' text, shortened in the middle. Whatever shows it must have `parse_math=False`."""
    text = escaped(text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"


def save(figure: Figure, path: Path) -> None:
    with replacing(path, for_viewing=True) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, format="png", dpi=150)
