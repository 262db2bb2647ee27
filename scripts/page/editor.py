"""Setting up a position by hand, in terms that are the same for any game.

The server keeps no such position. Each request names where it began, and lists all the edits since then. An *edit*
gives a key, such as a piece or the minute, a new value. The position may break the rules on the way.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, flag, one_of, whole_number
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import HEIGHT, PLAYERS, WIDTH, Scene
from ...envs.core.svg import Picture
from ..games import part_of
from .controls import Spot, sentence


@dataclass(frozen=True)
class Entry:
    """A field in the form beside the board. It offers `options`, a number within `limits`, or else a flag."""

    key: str
    label: str
    value: Any
    limits: tuple[int, int] | None = None
    options: Sequence[tuple[Any, str]] = ()  # Each is a value and its label.

    def checked(self, value: Any) -> Any:
        """Return a value for this field, or raise an InputError."""
        if self.options:
            return one_of(self.label, value, [option for option, _ in self.options])
        return whole_number(self.label, value, *self.limits) if self.limits else flag(self.label, value)


class Editor(ABC):
    """A game's position while it is set up. `position` is as `Game.position` gives it, and the edits change it."""

    instructions: ClassVar[str]

    def __init__(self, game: Game[Any], position: Mapping[str, Any] | None, scene: Scene) -> None:
        self.game, self.scene = game, scene
        self.position = dict(position or self.opening())

    @abstractmethod
    def opening(self) -> dict[str, Any]:
        """Return the position to begin from when there is no match to take one from."""

    @abstractmethod
    def spots(self) -> list[Spot]:
        """Return the parts of the picture that can be clicked, with their `grips` and `edits`."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """Return the fields of the form."""

    @abstractmethod
    def enter(self, key: str, value: Any) -> None:
        """Change a field of the form to a value that has been checked."""

    @abstractmethod
    def place(self, key: str, value: Any) -> None:
        """Make an edit that a spot offers. Nothing has been checked, and a bad key or value is an InputError."""

    @abstractmethod
    def sketch(self) -> Picture:
        """Draw the position although it breaks the rules."""

    @abstractmethod
    def check_attainable(self, match: Matches) -> None:
        """Raise an InputError if the rules allow the position, given as `match`, but no match can have led to it."""

    def edit(self, key: str, value: Any) -> None:
        """Make one edit, on the board or in the form."""
        if entry := next((entry for entry in self.entries() if entry.key == key), None):
            self.enter(key, entry.checked(value))
        else:
            self.place(key, value)

    def match(self) -> Matches:
        """Return the position as a batch of one match, or raise an InputError that says how it breaks the rules."""
        try:
            return Matches(self.game, as_seeds(0), {"position": self.position})
        except InputError as error:
            words = str(error)
            for code, name in zip(PLAYERS, ("the red side", "the blue side"), strict=True):
                words = words.replace(code, name)
            raise InputError(words) from None

    def view(self) -> dict[str, Any]:
        """Return all that the page shows. A `fault` may be a slip, and unless it is `playable` it must be mended."""
        match, fault = None, ""
        try:
            match = self.match()
            self.check_attainable(match)
        except InputError as error:
            fault = sentence(f"{error}.")
        return {
            "game": self.game.name,
            "names": self.scene.names,
            "picture": self.sketch() if match is None else self.game.picture(match.state, 0, self.scene),
            "size": (WIDTH, HEIGHT),
            "spots": self.spots(),
            "entries": self.entries(),
            "to_move": self.position["to_move"],
            "instructions": self.instructions,
            "fault": fault,
            "playable": match is not None,
        }

    def _entry_for_a_side(self, key: str, label: str) -> Entry:
        """Return a field that picks a player for the position's `key`."""
        return Entry(key, label, self.position[key], options=list(enumerate(self.scene.names)))

    def _entries_by_side(self, key: str, label: str, most: int) -> list[Entry]:
        """Return a field for each number of the pair under the position's `key`. Their keys are "KEY 0" and "KEY 1"."""
        return [
            Entry(f"{key} {player}", f"{label}, {name}", self.position[key][player], (0, most))
            for player, name in enumerate(self.scene.names)
        ]

    def _store(self, key: str, value: Any) -> None:
        """Put a field's value in the position, under the key that `_entry_for_a_side` or `_entries_by_side` gave it."""
        key, _, player = key.partition(" ")
        if player:
            self.position[key][int(player)] = value
        else:
            self.position[key] = value


def editor_for(game: Game[Any]) -> type[Editor]:
    """Return the class that `scripts/GAME/editor.py` names EDITOR."""
    editor: type[Editor] = part_of(game.name, "editor").EDITOR
    return editor
