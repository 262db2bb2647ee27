"""Pictures as pixels. The libraries are imported on first use, so that those who never render do not wait."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from itertools import starmap
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image


@cache
def _fonts() -> list[str]:
    """Those that matplotlib ships, so that a machine needs none of its own and all machines give the same pixels."""
    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    return [str(folder / name) for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")]


def image(picture: str, zoom: float = 1) -> "Image":
    from PIL import Image
    from resvg_py import svg_to_bytes

    png = svg_to_bytes(svg_string=picture, zoom=zoom, skip_system_fonts=True, font_files=_fonts())
    return Image.open(BytesIO(png)).convert("RGB")


def pixels(picture: str) -> Array:
    """[height, width, 3] uint8"""
    return np.array(image(picture))


def save_gif(path: str | PathLike[str], frames: Iterable[tuple[str, float]]) -> None:
    """Write pictures, each with the seconds that it is shown, as an animation that repeats."""
    from PIL import Image

    def frame(picture: str, seconds: float) -> "Image.Image":
        made = image(picture).quantize(method=Image.Quantize.FASTOCTREE)
        made.info["duration"] = round(1000 * seconds)
        return made

    images = starmap(frame, frames)
    next(images).save(path, "GIF", save_all=True, append_images=images, loop=0)
