"""The shooting card: one printable page that tells a Hockey player the lowest card to shoot with.

The card has a cell for each kind of period, number of cards left and lead. Each cell's threshold is fitted to
`champion`'s action values in the positions of its own matches. `CardPlayer` follows a card, so that it can be measured.
"""

from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.checks import InputError, whole_number
from ....envs.core.game import Game
from ....envs.games import make_game
from ....envs.hockey.cards import ACE, LOWEST, RANK_NAMES
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.state import Action
from ...analysis.samples import simulate
from ...core.judge import Judge
from ...loading import load_agent
from ...storage.files import replacing
from ..champion.table import integers, lead
from ..scripted.five_line import FiveLine

PERIODS = ("Before the last period", "In the last period")
CARDS_LEFT = (
    "20 or more",
    "17 to 19",
    "14 to 16",
    "11 to 13",
    "8 to 10",
    "5 to 7",
    "2 to 4, your own rink closed",
    "2 to 4, your own rink open",
    "0 or 1",
)
LEADS = ("2 or more behind", "1 behind", "tied", "1 ahead", "2 or more ahead")
FEWEST_GAMES, MOST_GAMES = 200, 100_000  # With fewer, some cells would have no position to go by.
FORMATS = (".pdf", ".png", ".svg")

_SHAPE = len(PERIODS), len(CARDS_LEFT), len(LEADS)
_FEWEST_CARDS = np.array([20, 17, 14, 11, 8, 5, 2])  # in each of the first seven rows of `CARDS_LEFT`
_OWN_RINK_OPEN_ROW, _LAST_TURN_ROW = 7, 8
_NEGLIGIBLE = 1e-5  # Two thresholds count as equal if their mean values in a cell are this close.

# The page is as wide as A4 and as tall as US Letter, so it fits both. All its measures are in millimetres.
_WIDTH, _HEIGHT, _MARGIN, _INCH = 210, 279, 18, 25.4
_LABEL_WIDTH, _ROW_HEIGHT = 59, 7.0
_INTRODUCTION = (
    "A rink is open when one of its defenders is gone, and otherwise closed. When your opponent's rink is open, look "
    "up the number of cards left in the deck after your draw, and how many goals you are behind or ahead. Shoot if "
    "your card is at least the one shown. If it is lower, discard it and knock nothing out."
)
_CLOSED_RINK = (
    "Knock out a defender if you can. If you can beat both, take the higher. Otherwise knock out the midfielder that "
    "uncovers the lowest defender. If two midfielders would do, take the higher. Discard instead if a defender who is "
    "at least as low is already uncovered."
)


@dataclass(frozen=True)
class ShootingCard:
    """The lowest rank to shoot with, from 2 to 14, in each cell of the card."""

    thresholds: Ints  # indexed as `PERIODS`, `CARDS_LEFT` and `LEADS`
    games: int  # the matches that it was fitted to

    def table(self, period: int) -> list[list[str]]:
        """Return the cells of one of `PERIODS` as they are printed, with a row for each of `CARDS_LEFT`."""
        names = RANK_NAMES | {LOWEST: "any"}
        return [[names[rank] for rank in row] for row in self.thresholds[period].tolist()]


def cells_of(observations: Floats) -> tuple[Ints, Ints, Ints]:
    """Return the card's cell for each of `observations` [N, F], as places [N] in `PERIODS`, `CARDS_LEFT`, `LEADS`."""
    deck = LAYOUT.read(observations, "deck_size")
    own_rink_is_open = (LAYOUT.read(observations, "own_rink")[:, 3:] == 0).any(axis=1)
    rows = np.count_nonzero(deck[:, None] < _FEWEST_CARDS, axis=1)
    rows[(deck <= 4) & own_rink_is_open] = _OWN_RINK_OPEN_ROW
    rows[deck <= 1] = _LAST_TURN_ROW
    is_last_period = LAYOUT.read(observations, "periods_left") == 0
    return is_last_period.astype(np.intp), rows, lead(observations).clip(-2, 2) + 2


def fit_thresholds(observations: Floats, gains: Array) -> Ints:
    """Return each cell's threshold, given `observations` [N, F] and what a shot gains [N] over a discard in each.

    The threshold is the rank for which the shots with that rank or better gain most in all. Of equal ones the lowest
    is taken, so a cell in which the match is already decided says to shoot with anything.
    """
    cells, drawn = cells_of(observations), integers(observations, "drawn")
    gain_by_rank, positions = np.zeros((*_SHAPE, ACE - LOWEST + 1)), np.zeros(_SHAPE)
    np.add.at(gain_by_rank, (*cells, drawn - LOWEST), gains)
    np.add.at(positions, cells, 1)
    gain_by_threshold = gain_by_rank[..., ::-1].cumsum(axis=-1)[..., ::-1]
    nearly_best = gain_by_threshold.max(axis=-1) - _NEGLIGIBLE * positions
    thresholds: Ints = LOWEST + (gain_by_threshold >= nearly_best[..., None]).argmax(axis=-1)
    return thresholds


def shooting_card(games: int, seed: int) -> ShootingCard:
    """Fit a card to `games` matches of `champion` against itself. Raises an InputError for a bad number or seed."""
    game, games = make_game("hockey").fastest(), whole_number("games", games, FEWEST_GAMES, MOST_GAMES)
    champion = load_agent("champion", game)
    assert isinstance(champion, Judge)
    decisions = simulate(game, champion, games=games, seed=seed).arrays()
    may_shoot = decisions.masks[:, Action.SHOOT]
    observations = decisions.observations[may_shoot]
    values = champion.action_values(observations, decisions.masks[may_shoot])
    return ShootingCard(fit_thresholds(observations, values[:, Action.SHOOT] - values[:, Action.NOTHING]), games)


class CardPlayer(FiveLine):
    """Plays as a card says. At an open rink it goes by the tables, and at a closed one it plays as `five-line` does."""

    def __init__(self, game: Game[Any], card: ShootingCard) -> None:
        super().__init__(game)
        self.card = card

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the actions [N] that the card gives."""
        is_high_enough = LAYOUT.read(observations, "drawn") >= self.card.thresholds[cells_of(observations)]
        at_open_rink = np.where(is_high_enough, Action.SHOOT, Action.NOTHING)
        return np.where(masks[:, Action.SHOOT], at_open_rink, super().choose(observations, masks, keys))


def check_page_path(path: Path) -> None:
    """Raise an InputError unless `path` names a new file, in one of `FORMATS`, in a folder that exists."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path} must end in one of {', '.join(FORMATS)}")
    if path.exists():
        raise InputError(f"{path} exists already: remove it, or name another file")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")


def write_page(card: ShootingCard, path: Path) -> None:
    """Write the card's page in one step, in the format that the end of `path` names."""
    with replacing(path) as scratch:
        draw_page(card).savefig(scratch, format=path.suffix[1:].lower(), dpi=110)


def draw_page(card: ShootingCard) -> Figure:
    """Lay the card out on one page, in black and grey."""
    figure = Figure(figsize=(_WIDTH / _INCH, _HEIGHT / _INCH))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
    page.set_axis_off()
    page.text(_MARGIN, 22, "Hockey: when to shoot", size=22, weight="bold")
    page.text(_MARGIN, 26.5, fill(_INTRODUCTION, 92), size=10, va="top", linespacing=1.35)
    for period, top in enumerate((56, 144)):
        page.text(_MARGIN, top, PERIODS[period], size=13, weight="bold")
        _draw_table(page, card.table(period), top + 2)
    page.text(_MARGIN, 232, "When your opponent's rink is closed", size=13, weight="bold")
    page.text(_MARGIN, 236, fill(_CLOSED_RINK, 92), size=10, va="top", linespacing=1.35)
    source = (
        f"For matches of three periods. Made by “bordsport advise card” from {card.games:,} matches of its champion."
    )
    page.text(_MARGIN, _HEIGHT - _MARGIN - 1, source, size=8)
    return figure


def _draw_table(page: Axes, cells: list[list[str]], top: float) -> None:
    """Draw one period's table, whose upper edge is `top` millimetres down the page. Every other row is shaded."""
    right, heading_height = _WIDTH - _MARGIN, 1.5 * _ROW_HEIGHT
    column_width = (right - _MARGIN - _LABEL_WIDTH) / len(LEADS)
    centres = _MARGIN + _LABEL_WIDTH + column_width * (np.arange(len(LEADS)) + 0.5)
    edges = top + heading_height + _ROW_HEIGHT * np.arange(len(CARDS_LEFT) + 1)
    page.text(_MARGIN + 2, top + heading_height / 2, "Cards left in the deck", size=10, va="center")
    for centre, heading in zip(centres, LEADS, strict=True):
        page.text(centre, top + heading_height / 2, fill(heading, 9), size=10, ha="center", va="center")
    for row, (label, texts) in enumerate(zip(CARDS_LEFT, cells, strict=True)):
        if row % 2:
            page.fill_between((_MARGIN, right), edges[row], edges[row + 1], color="0.91", linewidth=0)
        baseline = edges[row] + 0.72 * _ROW_HEIGHT
        page.text(_MARGIN + 2, baseline, label, size=10)
        for centre, text in zip(centres, texts, strict=True):
            page.text(centre, baseline, text, size=12, weight="bold", ha="center")
    page.hlines((top, edges[0], edges[-1]), _MARGIN, right, color="black", linewidth=0.8)
    page.vlines(centres - column_width / 2, top, edges[-1], color="black", linewidth=0.4)
