"""What the page is told of a moment in a match, in terms that are the same for any game.

The board is a picture with *spots* that can be clicked. Each legal action is a *choice*, which names its spots.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ..games import games_with, part_of


@dataclass(frozen=True)
class Spot:
    """A part of the picture that can be clicked."""

    id: str
    centre: tuple[float, float]  # This and `size` are in the picture's pixels.
    size: tuple[float, float]
    label: str  # What a screen reader says of it.
    note: str = ""  # Why no play leads here.
    pieces: tuple[tuple[int, int], ...] = ()  # Who stands here, each as a player and a row of that player's Team.


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A legal action. It lights its `target` once its `source`, if it has one, is selected. It may have a `button`."""

    action: int
    label: str  # A few words, for a button or a menu.
    words: str  # The play in full, for a hint.
    source: str | None = None  # This and `target` are ids of spots.
    target: str | None = None
    button: bool = False
    badge: str = ""  # A word or a figure that is shown on the target.
    cost: str = ""
    note: str = ""  # What would follow, such as the probability of a goal.
    leading: bool = False  # Its button is the usual way to go on, and so stands out.
    risky: bool = False  # It is sure to break a rule, or it cannot score.


@dataclass(frozen=True)
class TeamRow:
    """One member of a team."""

    shirt: str
    name: str
    ratings: list[int | None]  # One for each of the team's headings.
    status: str  # Such as "booked", or empty.


@dataclass(frozen=True)
class Team:
    """A side's members and their skills, as a table."""

    headings: list[str]
    rows: list[TeamRow]


@dataclass(frozen=True)
class Setting:
    """A rule option that a request may set. It is a number from 1 to `most`, or a flag if that is None."""

    key: str
    label: str
    most: int | None = None


class Controls(ABC):
    """A game's part of the page, at one moment. It uses only what both players can see.

    `matches` is a batch of one, and `scene` has the names and the events that led to the moment.
    """

    settings: ClassVar[tuple[Setting, ...]]
    notable: ClassVar[frozenset[str]]  # These kinds of event stand out in the commentary, and get a longer pause.
    quick_rules: ClassVar[Mapping[str, Any]] = {}  # The rules of a match that is started with one click.

    def __init__(self, matches: Matches, scene: Scene) -> None:
        self.matches, self.scene = matches, scene
        self.position = matches.game.position(matches.state, 0)

    @abstractmethod
    def prompt(self) -> str:
        """Tell the person who is to decide what to do."""

    @abstractmethod
    def spots(self) -> list[Spot]:
        """Return all the parts of the picture that can be clicked."""

    @abstractmethod
    def choices(self) -> list[Choice]:
        """Return a Choice for each legal action, in the order of the actions."""

    def suggested(self) -> str | None:
        """Return the id of the spot that should be selected at first, provided that it has a play."""
        return None

    def teams(self) -> list[Team]:
        """Return each player's team, or nothing in a game without teams."""
        return []

    @staticmethod
    def comment(game: Game[Any], event: Mapping[str, Any], names: tuple[str, str]) -> str:
        """Return the page's line of commentary on an event, which calls the players by `names`."""
        return sentence(game.comment(event, names), names)

    @staticmethod
    def shows_chance(before: Matches, after: Matches) -> bool:
        """Tell whether the move from `before` to `after` showed a card or a die, so that it cannot be taken back."""
        return True


def controls_for(game: Game[Any]) -> type[Controls]:
    """Return the class that `scripts/GAME/page.py` names CONTROLS. A game without that file is an InputError."""
    if game.name not in games_with("page.py"):
        raise InputError(f"{game.name} cannot be shown on the page")
    controls: type[Controls] = part_of(game.name, "page").CONTROLS
    return controls


def sentence(words: str, names: Iterable[str] = ()) -> str:
    """Give `words` a capital letter, unless they begin with one of the `names`, which stay as they were typed."""
    return words if words.startswith(tuple(f"{name} " for name in names)) else words[:1].upper() + words[1:]
