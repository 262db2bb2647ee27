"""The page's HTML and styles, with each game's tile on the start screen, its help and its own styles put in."""

from collections.abc import Collection
from pathlib import Path
from string import Template

from ..games import HOME


def page_html(games: Collection[str]) -> str:
    parts = {name: _joined(games, f"{name}.html") for name in ("tile", "help")}
    return Template(Path(__file__).with_name("index.html").read_text(encoding="utf-8")).substitute(parts)


def games_css(games: Collection[str]) -> str:
    return _joined(games, "style.css")


def _joined(games: Collection[str], file: str) -> str:
    return "".join((HOME / game / file).read_text(encoding="utf-8") for game in games)
