"""One match as an OpenSpiel state, and the observer that turns a state into tensors and strings."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyspiel

from ..core.arrays import Floats
from ..core.chance_nodes import Odds
from ..core.checks import InputError
from ..core.game import Game
from ..core.layout import Layout
from ..core.state import State

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class Node(NamedTuple):
    """A place in the game tree. It never changes, so clones share it."""

    player: int  # The player to move, or OpenSpiel's number for chance or for the end.
    actions: list[int]  # The legal actions, or chance's possible outcomes.
    match: State | None  # A chance node has the match as it stood at the last decision, or None before the first.
    # Only a chance node has the rest.
    action: int = -1  # The action of that last decision, which has not been played on `match` yet.
    outcomes: tuple[int, ...] = ()  # What chance has given since that decision.
    probabilities: tuple[float, ...] = ()  # The probability of each of `actions`.

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def decision_node(engine: Game[Any], match: State) -> Node:
    """Return the node of a batch of one match, which is at a decision or at its end."""
    player = _TERMINAL if match.done[0] else int(match.to_move[0])
    return Node(player, engine.legal(match)[0].nonzero()[0].tolist(), match)


def chance_node(odds: Odds, match: State | None = None, action: int = -1, outcomes: tuple[int, ...] = ()) -> Node:
    """Return the node at which one more outcome is drawn by `odds`. The other arguments are as in `Node`."""
    possible, probabilities = zip(*odds, strict=True)
    return Node(_CHANCE, list(possible), match, action, outcomes, probabilities)


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    """A match at one node of the game tree. `origin` names the position where its history begins, if not the start.

    OpenSpiel clones and serialises a state by copying its attributes, so the game is not one of them.
    """

    def __init__(self, game: Any, node: Node, origin: str = "") -> None:
        super().__init__(game)
        self._node, self.origin = node, origin

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialize, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: Any) -> Any:
        return self.clone()

    def current_player(self) -> int:
        """Return the player to move, or OpenSpiel's number for chance or for the end."""
        return self._node.player

    def is_terminal(self) -> bool:
        """Tell whether the match is over."""
        return self._node.player == _TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return self._node.actions

    def chance_outcomes(self) -> Odds:
        """Return each possible outcome with its probability, or nothing if this is no chance node."""
        return list(zip(self._node.actions, self._node.probabilities, strict=False))

    def _apply_action(self, action: int) -> None:
        """Play an action or a chance outcome. The last decision is retried until it has all its outcomes."""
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
        """Return both players' results: 1 for a win, -1 for a loss, and 0 for a draw or before the end."""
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
        """Return the player's flat observation. A chance node shows the last decision's, or zeros before the first."""
        engine: Game[Any] = self.get_game().engine
        if self._node.match is None:
            return np.zeros(engine.layout.size, np.float32)
        seen: Floats = engine.observe(self._node.match, np.array([player], np.int8))[0]
        return seen

    def pending(self) -> list[str]:
        """Describe a chance node's last decision and the outcomes since, a line for each. Other nodes have none."""
        node, game = self._node, self.get_game()
        decided = node.player == _CHANCE and node.match is not None
        words = [game.engine.describe(node.match, 0, node.action)] if decided else []
        return words + [game.chance.describe(outcome) for outcome in node.outcomes]

    def __str__(self) -> str:
        table = "A new match" if self._node.match is None else self.get_game().engine.text(self._node.match, 0)
        return "\n".join([table, *self.pending()])


def _deserialize(game: Any, text: str) -> Any:
    return game.deserialize_state(text)


class Observer:
    """OpenSpiel's interface for observations and information states. Everything is public, so private ones are empty.

    The tensor is the flat observation and then the observing player, 0 or 1. The flat one alone looks the same from
    both seats, whereas AlphaZero has to learn player 0's return from the tensor.
    """

    def __init__(self, layout: Layout, kind: pyspiel.IIGObservationType | None) -> None:
        self._layout = layout
        self._public: bool = kind is None or kind.public_info
        self._recall: bool = kind is not None and kind.perfect_recall
        self.tensor = np.zeros(layout.size + 1 if self._public else 0, np.float32)
        self.dict = {"observation": self.tensor} if self._public else {}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        """Write what the player observes into `tensor`."""
        if self._public:
            self.tensor[:-1], self.tensor[-1] = state.flat_observation(player), player

    def string_from(self, state: OpenSpielState, player: int) -> str:
        """Return the whole history under perfect recall, and otherwise the flat observation's named fields."""
        if not self._public:
            return ""
        if self._recall:
            return f"{state.origin}player_{player}: {state.history_str()}"
        numbers = state.flat_observation(player).astype(int).tolist()
        fields = (f"{name}: {' '.join(map(str, numbers[part]))}" for name, part in self._layout.slices.items())
        return "\n".join([*fields, *state.pending()])
