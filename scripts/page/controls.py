"""What the page is told of a moment in a match, in terms that are the same for any game."""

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
    centre: tuple[float, float]
    size: tuple[float, float]
    label: str
    note: str = ""  # why no play leads here
    pieces: tuple[tuple[int, int], ...] = ()  # who stands here, as a player and a row of that player's team


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A legal action. It lights its `target` once its `source`, if it has one, is selected. It may have a `button`."""

    action: int
    label: str
    words: str  # in full, for a hint
    source: str | None = None
    target: str | None = None
    button: bool = False
    badge: str = ""  # a word or a figure for the target
    cost: str = ""
    note: str = ""
    leading: bool = False  # its button is the usual way on
    risky: bool = False  # it is sure to be whistled, or cannot score


@dataclass(frozen=True)
class TeamRow:
    shirt: str
    name: str
    ratings: list[int | None]
    status: str


@dataclass(frozen=True)
class Team:
    headings: list[str]
    rows: list[TeamRow]


@dataclass(frozen=True)
class Setting:
    """A rule option that a request may set. It is a number if it has a `most`, and else a flag."""

    key: str
    label: str
    most: int | None = None


class Controls(ABC):
    """A game's part of the page. All of it comes from what both players see."""

    settings: ClassVar[tuple[Setting, ...]]
    notable: ClassVar[frozenset[str]]  # the kinds of event that stand out in the commentary, and earn a longer look
    quick_rules: ClassVar[Mapping[str, Any]] = {}  # for a match that is started with one click

    def __init__(self, matches: Matches, scene: Scene) -> None:
        self.matches, self.scene = matches, scene
        self.position = matches.game.position(matches.state, 0)

    @abstractmethod
    def prompt(self) -> str:
        """What a person who is to decide should do."""

    @abstractmethod
    def spots(self) -> list[Spot]: ...

    @abstractmethod
    def choices(self) -> list[Choice]:
        """One for each legal action."""

    def suggested(self) -> str | None:
        """The spot to begin with selected, if it has a play."""
        return None

    def teams(self) -> list[Team]:
        return []

    @staticmethod
    def comment(game: Game[Any], event: Mapping[str, Any], names: tuple[str, str]) -> str:
        return sentence(game.comment(event, names), names)

    @staticmethod
    def shows_chance(before: Matches, after: Matches) -> bool:
        """Whether a step has shown a card or a die."""
        return True


def controls_for(game: Game[Any]) -> type[Controls]:
    """`scripts/GAME/page.py` has them, as `CONTROLS`."""
    if game.name not in games_with("page.py"):
        raise InputError(f"{game.name} cannot be shown on the page")
    controls: type[Controls] = part_of(game.name, "page").CONTROLS
    return controls


def sentence(words: str, names: Iterable[str] = ()) -> str:
    """With a capital, unless it begins with one of `names`, which stay as they were typed."""
    return words if words.startswith(tuple(f"{name} " for name in names)) else words[:1].upper() + words[1:]
