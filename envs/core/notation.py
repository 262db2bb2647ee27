"""A whole turn as one line of text, such as `c5-d6 pass e7 end`. It is written and read here, and nowhere else.

A *play* is one action in the notation. A *turn* is a player's plays up to the next card, the next roll or the other
player's decision. So whoever knows the public position can check a whole turn before any of it is played.
"""

from collections.abc import Callable, Iterator, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from .checks import InputError, short
from .game import Game
from .matches import Matches
from .state import State

MAX_TURN_LENGTH = 4096  # characters, which is more than the longest legal turn takes


class BadTurn(InputError):
    """A text is no legal turn. The message names the first wrong play and the reason."""


class UnreadableTurn(BadTurn):
    """The first wrong play is not in the notation."""


class IllegalTurn(BadTurn):
    """The first wrong play is in the notation, but against the rules."""


class Turn(NamedTuple):
    """One turn of a match that has been played."""

    move: int  # the number of its first action in the match, from 1
    player: int
    actions: tuple[int, ...]
    play: str  # all its actions in the notation


class Notation:
    """One game's notation. In this base class a play is an action's number, and a turn has one play.

    A game's subclass overrides `spell`, `plays_in`, `objection` and `goes_on`. The first and the third are given
    `match`, a batch of one live match on the numpy engine. The other methods take states from either back end.
    """

    closing: str | None = None  # The play that ends a turn by choice. It may be left out, or added to a finished turn.

    def __init__(self, game: Game[Any]) -> None:
        self.game = game.on("numpy")

    def spell(self, match: Matches, action: int) -> str:
        """Return the play for a legal action. No two legal actions have the same play."""
        return str(action)

    def plays_in(self, text: str) -> Iterator[str]:
        """Yield the plays in a text, each as `spell` writes it. Raise an UnreadableTurn on reaching what is none."""
        for word in text.split():
            if not word.isdecimal():
                raise UnreadableTurn(f"cannot read {short(word)}: a play is the number of an action")
            yield word

    def objection(self, match: Matches, play: str) -> str:
        """Say why a play is illegal."""
        return f"the legal plays are {', '.join(self.legal_plays(match))}"

    def goes_on(self, before: State, after: State) -> bool:
        """Tell whether a turn goes on after an action, given a batch of one match from before it and from after it."""
        return False

    def legal_plays(self, match: Matches) -> dict[str, int]:
        """Return the legal actions by their plays."""
        return {self.spell(match, action): action for action in np.flatnonzero(match.mask[0]).tolist()}

    def write(self, state: State, row: int, actions: Sequence[int]) -> str:
        """Return the text for actions that begin in the match `row`, and that are all or the start of one turn.

        Raises an IllegalTurn if an action is illegal, or comes after the end of the turn.
        """
        match, plays, going = self.one_match(state, row), list[str](), True
        for number, action in enumerate(actions, 1):
            if not going or not match.mask[0, action]:
                reason = "is illegal" if going else "comes after the end of the turn"
                raise IllegalTurn(f"play {number}, the action {action}, {reason}")
            plays.append(self.spell(match, action))
            match, going = self._after(match, action)
        return " ".join(plays)

    def read(self, state: State, row: int, text: str) -> list[int]:
        """Return the actions of the whole turn that `text` gives for the live match `row`, or raise a BadTurn."""
        if len(text) > MAX_TURN_LENGTH:
            raise UnreadableTurn(f"a turn may have at most {MAX_TURN_LENGTH:,} characters, not {len(text):,}")
        match, actions, going, last = self.one_match(state, row), list[int](), True, ""
        for number, play in enumerate(self.plays_in(text), 1):
            if not going:
                if play == self.closing and last != self.closing:
                    continue
                raise IllegalTurn(f"play {number}, '{play}', is illegal: the turn ended with '{last}'")
            if (action := self.legal_plays(match).get(play)) is None:
                raise IllegalTurn(f"play {number}, '{play}', is illegal: {self.objection(match, play)}")
            actions.append(action)
            (match, going), last = self._after(match, action), play
        if not actions:
            raise UnreadableTurn("the text holds no play")
        if going:
            actions.append(self.legal_plays(match)[str(self.closing)])
        return actions

    def rest_of_turn(self, match: Matches, choose: Callable[[Matches], int]) -> list[int]:
        """Ask `choose` for legal actions until the turn ends, and return them. `match` is left as it is."""
        actions, going = list[int](), True
        while going:
            actions.append(choose(match))
            match, going = self._after(match, actions[-1])
        return actions

    def turns(self, states: Sequence[State], actions: Sequence[int]) -> list[Turn]:
        """Split a match's actions into turns. `states[n]` is a batch of one: the match after n of the actions."""
        turns, first = [], 0
        for done in range(1, len(actions) + 1):
            if done == len(actions) or not self.goes_on(states[done - 1], states[done]):
                plays = (self.spell(self.one_match(states[at], 0), actions[at]) for at in range(first, done))
                turns.append(
                    Turn(first + 1, int(states[first].to_move[0]), tuple(actions[first:done]), " ".join(plays))
                )
                first = done
        return turns

    def one_match(self, state: State, row: int) -> Matches:
        """Return a copy of the match in `row`, as a batch of one on the numpy engine."""
        return Matches.of(self.game, state.take(np.array([row])).as_numpy())

    def _after(self, match: Matches, action: int) -> tuple[Matches, bool]:
        """Return a copy of a match in which a legal action has been played, and whether the turn goes on."""
        later = match.after(np.array([action]))
        return later, self.goes_on(match.state, later.state)


def notation_for(game: Game[Any]) -> Notation:
    """Return a game's notation. If it has none of its own, its plays are the actions' numbers."""
    notation: Notation = resolve_name(game.notation_class)(game) if game.notation_class else Notation(game)
    return notation
