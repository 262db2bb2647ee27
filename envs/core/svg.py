"""Pictures: SVG built from plain functions, and its conversion to pixels.

The drawing functions return elements as text. Their keywords become attributes, and all text and attributes are
escaped. There are no ids and no style sheets, so that many pictures can share a notebook, and a strict page can show
them. The libraries for pixels are imported on first use, so that those who never render do not wait for them.
"""

from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.metadata import distribution
from io import BytesIO
from itertools import starmap
from math import atan2, degrees, hypot
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array
from .checks import is_plain_text
from .libraries import explaining_missing_libraries

if TYPE_CHECKING:
    from PIL.Image import Image

FONTS = "DejaVu Sans, Verdana, sans-serif"


class Picture(str):
    """An SVG document as text. A notebook shows it inline."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def tag(name: str, /, *children: str, **attributes: Any) -> str:
    """Return the element `name` around `children`.

    The keyword `stroke_width` gives stroke-width, and None is left out.
    """
    written = "".join(
        f' {key.replace("_", "-")}="{escape(format(value, ".5g" if isinstance(value, float) else ""))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def document(width: int, height: int, title: str, parts: Iterable[str]) -> Picture:
    """Return a whole picture of `parts`, the last one on top. A screen reader speaks its `title`."""
    frame = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width} {height}",
        "width": width,
        "height": height,
    }
    return Picture(tag("svg", *parts, **frame, font_family=FONTS, role="img", aria_label=printable(title)))


def at(x: float, y: float, *children: str, scale: float = 1, turn: float = 0, **attributes: Any) -> str:
    """Group `children` with their origin at (x, y), enlarged by `scale` and turned clockwise by `turn` degrees."""
    transform = f"translate({x:.1f} {y:.1f})"
    transform += f" rotate({turn:.1f})" if turn != 0 else ""
    transform += f" scale({scale:.3g})" if scale != 1 else ""
    return tag("g", *children, transform=transform, **attributes)


def box(x: float, y: float, width: float, height: float, **attributes: Any) -> str:
    """Draw a rectangle that is centred on (x, y)."""
    return tag("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **attributes)


def circle(x: float, y: float, radius: float, **attributes: Any) -> str:
    """Draw a circle that is centred on (x, y)."""
    return tag("circle", cx=x, cy=y, r=radius, **attributes)


def lines(ends: Iterable[tuple[float, float, float, float]], **attributes: Any) -> str:
    """Draw straight lines. Each entry of `ends` is the x and y of one end, and then those of the other."""
    return tag("path", d="".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line) for line in ends), **attributes)


def arrow(
    start: tuple[float, float], end: tuple[float, float], colour: str, *, gap: float, size: float, dashed: bool = False
) -> str:
    """Draw an arrow from `start` that stops `gap` short of `end`. Its head is `size` long."""
    across, down = end[0] - start[0], end[1] - start[1]
    tip = hypot(across, down) - gap
    dashes = f"{size / 2:.1f} {size / 3:.1f}" if dashed else None
    shaft = lines([(0, 0, tip - size * 0.9, 0)], stroke=colour, stroke_width=size / 3.5, stroke_dasharray=dashes)
    head = tag("path", d=f"M{tip:.1f} 0l{-size:.1f} {size / 2:.1f}v{-size:.1f}z", fill=colour)
    return at(*start, shaft, head, turn=degrees(atan2(down, across)))


def text(
    x: float,
    y: float,
    words: object,
    size: float,
    fill: str,
    *,
    anchor: str = "middle",
    bold: bool = False,
    room: float | None = None,
) -> str:
    """Draw one line of `words` in the font size `size` and the colour `fill`, centred on the height y.

    `anchor` says which part of it is at x. To fit into the width `room`, it is first set smaller and then cut in the
    middle.
    """
    shown = printable(str(words))
    if room is not None and shown:
        size = max(0.75 * size, min(size, room / _ems(shown, bold)))
        whole, kept = shown, min(len(shown), int(room))
        while _ems(shown, bold) * size > room + 1 and kept > 0:
            kept -= 1  # half of the letters that are kept come from the start, and half from the end
            shown = f"{whole[: kept - kept // 2]}…{whole[len(whole) - kept // 2 :]}"
    style = {"font_size": size, "fill": fill, "text_anchor": anchor, "font_weight": "bold" if bold else None}
    return tag("text", escape(shown), x=x, y=y + 0.36 * size, **style)


def printable(words: str) -> str:
    """Replace the characters that XML forbids, or that would steer the text around them."""
    return "".join(letter if is_plain_text(letter) else "\N{REPLACEMENT CHARACTER}" for letter in words)


def _ems(words: str, bold: bool) -> float:
    """Estimate how wide a line is, in font sizes."""
    narrow, wide, first_east_asian = " .,:'ijlftr", "MWmw…", "\u2e80"
    widths = (
        0.36 if c in narrow else 1 if c in wide or c >= first_east_asian else 0.72 if c.isupper() else 0.63
        for c in words
    )
    return sum(widths) * (1.13 if bold else 1)


@cache
def _fonts() -> list[str]:
    """Return the paths of matplotlib's own fonts, so that no machine needs any and all give the same pixels."""
    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    return [str(folder / name) for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")]


@explaining_missing_libraries()
def image(picture: str, zoom: float = 1) -> "Image":
    """Render a picture as an RGB image, `zoom` times its own size."""
    from PIL import Image
    from resvg_py import svg_to_bytes

    png = svg_to_bytes(svg_string=picture, zoom=zoom, skip_system_fonts=True, font_files=_fonts())
    return Image.open(BytesIO(png)).convert("RGB")


def pixels(picture: str) -> Array:
    """Render a picture as a uint8 array [height, width, 3]."""
    return np.array(image(picture))


@explaining_missing_libraries()
def save_gif(path: str | PathLike[str], frames: Iterable[tuple[str, float]]) -> None:
    """Write `frames`, each a picture and the seconds that it is shown, as an animation that repeats."""
    from PIL import Image

    def frame(picture: str, seconds: float) -> "Image.Image":
        made = image(picture).quantize(method=Image.Quantize.FASTOCTREE)
        made.info["duration"] = round(1000 * seconds)
        return made

    images = starmap(frame, frames)
    next(images).save(path, "GIF", save_all=True, append_images=images, loop=0)
