"""A game's rules and positions in words, for a player that reads text, such as a language model."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any, ClassVar

from .checks import InputError
from .game import Game
from .matches import Matches
from .notation import notation_for
from .state import State


class TextView(ABC):
    """All that it writes is plain ASCII, and holds neither what is hidden nor any text that a user gave."""

    example: ClassVar[str]  # a turn in the notation

    def __init__(self, game: Game[Any]) -> None:
        self.game, self.notation = game.on("numpy"), notation_for(game)

    @abstractmethod
    def rules(self) -> str:
        """Return the rules in brief, as the game's options make them, and the notation."""

    @abstractmethod
    def table(self, match: Matches, player: int) -> str:
        """Return the whole public position of a batch of one on numpy, addressed to `player`."""

    @abstractmethod
    def question(self, match: Matches) -> str:
        """Say what the player to move is to decide, in a batch of one live match on numpy."""

    @abstractmethod
    def turns_a_match(self) -> int:
        """Return about how many turns with a choice one player has in a match."""

    def position(self, state: State, row: int, player: int) -> str:
        """Return what `player` is shown of the match in `row`, which must be over or await that player's turn."""
        match = self.notation.one_match(state, row)
        if not match.state.done[0]:
            return f"{self.table(match, player)}\n{self.question(match)}"
        ending = {1: "you won", 0: "it is a draw", -1: "you lost"}[int(match.state.result[0]) * (1 - 2 * player)]
        return f"{self.table(match, player)}\nThe match is over: {ending}."


def text_view_for(game: Game[Any]) -> TextView:
    """Return a game's text view, or raise an InputError if it has none."""
    if not game.text_view_class:
        raise InputError(f"{game.version} cannot be played as text")
    view: TextView = resolve_name(game.text_view_class)(game)
    return view
