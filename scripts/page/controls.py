"""What the page is told of a moment in a match, in terms that are the same for any game.

The board is a picture with *spots* that can be clicked. Each legal action is a *choice*, which names its spots.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ...envs.core.svg import Picture
from ..games import games_with, part_of


@dataclass(frozen=True)
class Edit:
    """A change that a spot offers while a position is set up: it gives `key` a `value`."""

    label: str
    key: str
    value: Any = None


@dataclass(frozen=True)
class Spot:
    """A part of the picture that can be clicked."""

    id: str
    centre: tuple[float, float]  # This and `size` are in the picture's pixels.
    size: tuple[float, float]
    label: str  # What a screen reader says of it.
    note: str = ""  # Why no play leads here.
    pieces: tuple[tuple[int, int], ...] = ()  # Who stands here, each as a player and a row of that player's Team.
    grips: tuple[Edit, ...] = ()  # What can be dragged from here in the editor. Its value is where it is dropped.
    edits: tuple[Edit, ...] = ()  # What else the editor offers here.


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A legal action. It lights its `target` once its `source`, if it has one, is selected."""

    action: int
    label: str  # A few words, for a button or a menu.
    words: str  # The play in full, for a hint.
    source: str | None = None  # This and `target` are ids of spots.
    target: str | None = None
    always: bool = False  # Its target is lit whichever spot is selected.
    button: Literal["", "shoot", "end"] = ""  # Which of the buttons beside the board plays it too.
    badge: str = ""  # A word or a figure that is shown on the target.
    cost: str = ""
    note: str = ""  # What would follow, such as the probability of a goal.
    leading: bool = False  # Its button is the usual way to go on, and so stands out.
    risky: bool = False  # It is sure to break a rule, or it cannot score.
    scores: float | None = None  # If it is an attempt on goal, the probability of a goal.


class Play(NamedTuple):
    """One play of a turn."""

    choice: Choice
    before: "Controls"  # The moment at which it is chosen.


@dataclass(frozen=True)
class TeamRow:
    """One member of a team."""

    shirt: str  # The mark on the member's piece. It is empty on the bench.
    name: str
    ratings: list[int | None]  # One for each of the team's headings.
    role: str  # Only members of one role can take each other's places.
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
    end_label: ClassVar[str]  # What the button "end" says while it has no play.
    takes_back: ClassVar[bool] = False  # Some plays show no card or die, so that they can be taken back.
    lineup_search: ClassVar[Mapping[str, Any]] = {}  # The settings of the search in `suggest_lineup`.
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
    def choices_for(self, actions: Sequence[int]) -> list[Choice]:
        """Return a Choice for each of these legal actions."""

    @abstractmethod
    def clock(self) -> str:
        """Say how far the match has come, as in "Minute 12"."""

    @abstractmethod
    def difference(self, played: Sequence[Play], better: Sequence[Play]) -> str:
        """Say in a few words what a turn that began here missed. Any attempts on goal in the two are equally good."""

    @staticmethod
    def lineup_rule(game: Game[Any]) -> str | None:
        """Return the rule option that takes each side's starters by name, if they can be picked before this match."""
        return None

    @staticmethod
    def suggest_lineup(
        game: Game[Any], player: int, progress: Callable[[float], None], **search: Any
    ) -> dict[str, Any]:
        """Search for a player's best starters. Return their names as `lineup`, and what they gain in `words`.

        `progress` is told the share of the work that is done, and `search` is `lineup_search`.
        """
        raise InputError(f"{game.name} has no lineups")

    def choices(self) -> list[Choice]:
        """Return a Choice for each legal action, in the order of the actions."""
        return self.choices_for(np.flatnonzero(self.matches.mask[0]).tolist())

    def news(self) -> str:
        """Tell what has just happened, where the picture does not make that plain."""
        return ""

    def interlude(self, before: Matches, events: Sequence[Mapping[str, Any]]) -> Picture | None:
        """Return a picture to show first, if the pieces have been set out anew since the last play.

        The last move was made in `before`, and had these `events`.
        """
        return None

    def cut_short(self) -> bool:
        """Tell whether the rules have ended the match before full time, so that the score does not decide it."""
        return False

    def suggested(self) -> str | None:
        """Return the id of the spot that should be selected at first, provided that it has a play."""
        return None

    def teams(self) -> list[Team]:
        """Return each player's team, or nothing in a game without teams."""
        return []

    @staticmethod
    def comment(after: Matches, event: Mapping[str, Any], names: tuple[str, str]) -> str:
        """Return the page's line of commentary on an event of the move that led to `after`."""
        return sentence(after.game.comment(event, names), names)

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
