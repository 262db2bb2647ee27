"""SVG from plain functions. Everything given as text or as an attribute is escaped.

There are no ids and no style sheets, so that many pictures can share a notebook, and a strict page can show them.
"""

from collections.abc import Iterable
from html import escape
from math import atan2, degrees, hypot
from typing import Any

from .checks import is_plain_text

FONTS = "DejaVu Sans, Verdana, sans-serif"


class Picture(str):
    """An SVG document as text. A notebook shows it inline."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def tag(name: str, /, *children: str, **attributes: Any) -> str:
    """An element around other elements. `stroke_width` is written stroke-width, and None is left out."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(format(value, ".5g" if isinstance(value, float) else ""))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def document(width: int, height: int, title: str, parts: Iterable[str]) -> Picture:
    frame = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width} {height}",
        "width": width,
        "height": height,
    }
    return Picture(tag("svg", *parts, **frame, font_family=FONTS, role="img", aria_label=printable(title)))


def at(x: float, y: float, *children: str, scale: float = 1, turn: float = 0, **attributes: Any) -> str:
    """A group whose origin is at (x, y)."""
    transform = (
        f"translate({x:.1f} {y:.1f})" + f" rotate({turn:.1f})" * (turn != 0) + f" scale({scale:.3g})" * (scale != 1)
    )
    return tag("g", *children, transform=transform, **attributes)


def box(x: float, y: float, width: float, height: float, **attributes: Any) -> str:
    """A rectangle by its centre."""
    return tag("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **attributes)


def circle(x: float, y: float, radius: float, **attributes: Any) -> str:
    return tag("circle", cx=x, cy=y, r=radius, **attributes)


def lines(ends: Iterable[tuple[float, float, float, float]], **attributes: Any) -> str:
    """Straight lines, each from (x, y) to (x, y)."""
    return tag("path", d="".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line) for line in ends), **attributes)


def arrow(
    start: tuple[float, float], end: tuple[float, float], colour: str, *, gap: float, size: float, dashed: bool = False
) -> str:
    """An arrow that stops `gap` short of its end."""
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
    """One line, centred on the height y. To fit into `room` it is set smaller, and then cut in the middle."""
    shown = printable(str(words))
    if room is not None and shown:
        size = max(0.75 * size, min(size, room / _ems(shown, bold)))
        whole, kept = shown, min(len(shown), int(room))
        while _ems(shown, bold) * size > room + 1 and (kept := kept - 1) >= 0:
            shown = f"{whole[: kept - kept // 2]}…{whole[len(whole) - kept // 2 :]}"
    style = {"font_size": size, "fill": fill, "text_anchor": anchor, "font_weight": "bold" if bold else None}
    return tag("text", escape(shown), x=x, y=y + 0.36 * size, **style)


def printable(words: str) -> str:
    """Without the characters that XML forbids or that would steer the text around them."""
    return "".join(letter if is_plain_text(letter) else "\N{REPLACEMENT CHARACTER}" for letter in words)


def _ems(words: str, bold: bool) -> float:
    """About how wide a line is, in font sizes."""
    widths = (
        0.36 if c in " .,:'ijlftr" else 1 if c in "MWmw…" or c > "\u2e7f" else 0.72 if c.isupper() else 0.63
        for c in words
    )
    return sum(widths) * (1.13 if bold else 1)
