"""One match as an OpenSpiel state."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyspiel

from ..core.arrays import Floats
from ..core.chance_nodes import Odds
from ..core.checks import InputError
from ..core.game import Game
from ..core.state import State

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class Node(NamedTuple):
    """A place in the game tree. It never changes, so clones share it."""

    player: int  # or OpenSpiel's number for chance or for the end
    actions: list[int]  # the legal ones, or chance's outcomes
    match: State | None  # at a chance node, as it stood at the last decision; None before the first
    action: int = -1  # at a chance node: that decision,
    outcomes: tuple[int, ...] = ()  # what chance has given since,
    probabilities: tuple[float, ...] = ()  # and one for each of `actions`

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def decision_node(engine: Game[Any], match: State) -> Node:
    player = _TERMINAL if match.done[0] else int(match.to_move[0])
    return Node(player, engine.legal(match)[0].nonzero()[0].tolist(), match)


def chance_node(odds: Odds, match: State | None = None, action: int = -1, outcomes: tuple[int, ...] = ()) -> Node:
    possible, probabilities = zip(*odds, strict=True)
    return Node(_CHANCE, list(possible), match, action, outcomes, probabilities)


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises a state by copying its attributes, so the game is not one of them."""

    def __init__(self, game: Any, node: Node, origin: str = "") -> None:
        """`origin` says where the history begins, if not at the start of a match."""
        super().__init__(game)
        self._node, self.origin = node, origin

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialize, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: Any) -> Any:
        return self.clone()

    def current_player(self) -> int:
        return self._node.player

    def is_terminal(self) -> bool:
        return self._node.player == _TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return self._node.actions

    def chance_outcomes(self) -> Odds:
        return list(zip(self._node.actions, self._node.probabilities, strict=False))

    def _apply_action(self, action: int) -> None:
        node, game = self._node, self.get_game()
        if action not in node.actions:  # the engine checks nothing
            raise InputError(f"action {action} is illegal here; the legal actions are {node.actions}")
        action, outcomes = (node.action, (*node.outcomes, action)) if node.player == _CHANCE else (action, ())
        after = game.chance.begin(outcomes) if node.match is None else game.chance.follow(node.match, action, outcomes)
        if isinstance(after, State):
            self._node = decision_node(game.engine, after)
        else:
            self._node = chance_node(after, node.match, action, outcomes)

    def returns(self) -> list[float]:
        result = 0 if self._node.match is None else int(self._node.match.result[0])
        return [float(result), float(-result)]

    def _action_to_string(self, player: int, action: int) -> str:
        node, game = self._node, self.get_game()
        if player == _CHANCE:
            return str(game.chance.describe(action))
        if player == node.player and action in node.actions:  # others have no meaning in this position
            return f"{action}: {game.engine.describe(node.match, 0, action)}"
        return str(action)

    def flat_observation(self, player: int) -> Floats:
        """[F]. A chance node shows the last decision's, or zeros before the first."""
        engine: Game[Any] = self.get_game().engine
        if self._node.match is None:
            return np.zeros(engine.layout.size, np.float32)
        seen: Floats = engine.observe(self._node.match, np.array([player], np.int8))[0]
        return seen

    def pending(self) -> list[str]:
        """At a chance node, the last decision and the outcomes since, in words."""
        node, game = self._node, self.get_game()
        decided = node.player == _CHANCE and node.match is not None
        words = [game.engine.describe(node.match, 0, node.action)] if decided else []
        return words + [game.chance.describe(outcome) for outcome in node.outcomes]

    def __str__(self) -> str:
        table = "A new match" if self._node.match is None else self.get_game().engine.text(self._node.match, 0)
        return "\n".join([table, *self.pending()])


def _deserialize(game: Any, text: str) -> Any:
    return game.deserialize_state(text)
