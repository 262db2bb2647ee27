"""A batch of matches with the book-keeping around the rules: masks, checked actions, forfeits and random bits."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from .arrays import Array, Bools, Floats, Ints, Keys, blocks, put_rows, row_starts
from .chance import Stream
from .checks import InputError, short
from .events import Event
from .game import Game
from .state import State

REWARDS = ("win", "goals")
BLOCK = 16_384  # A larger batch is played in parts of this size, whose working arrays stay in the CPU's cache.


def as_array(actions: Any) -> Array:
    """Make an array of what an agent returned. Going by `tolist` also takes tensors on a GPU or with a gradient."""
    if isinstance(actions, list | tuple):
        return np.asarray([each.tolist() if hasattr(each, "tolist") else each for each in actions])
    return np.asarray(
        actions if isinstance(actions, np.ndarray) or not hasattr(actions, "tolist") else actions.tolist()
    )


def as_actions(actions: Any, game: Game[Any], count: int, ignored: Bools | None = None) -> Ints:
    """Return `actions` as [count] action numbers, whether legal or not. Anything else is an InputError.

    Where `ignored` [count] is true, any number is accepted and becomes 0.
    """
    try:
        array = as_array(actions)
    except ValueError:  # lists of unequal lengths
        raise InputError(f"expected one number for each action, not {short(actions)}") from None
    if array.size != count or (array.ndim > 1 and len(array) != count):
        raise InputError(f"expected {count} action{'s' * (count != 1)}, not an array of shape {array.shape}")
    array = array.reshape(count)
    if array.dtype.kind not in "iuf":
        raise InputError(f"an action must be a whole number from 0 to {game.action_count - 1}, not {short(actions)}")
    if ignored is not None and np.count_nonzero(ignored):
        array = np.where(ignored, 0, array)
    if array.dtype.kind == "f" and (fractional := array != np.floor(array)).any():
        raise InputError(f"an action must be a whole number, not {array[fractional][0]}")
    if array.min(initial=0) < 0 or array.max(initial=0) >= game.action_count:
        outside = (array < 0) | (array >= game.action_count)
        raise InputError(f"there is no action {array[outside][0]}: {game.name} has 0 to {game.action_count - 1}")
    return array.astype(np.intp, copy=False)


class Matches:
    """N matches of one game, which begin from `seeds` [N] and `start`, the options of `reset`.

    `state` is the game's own. `mask` [N, A] holds the legal actions in it, `decisions` [N] counts the actions played,
    and `forfeited` [N] tells which matches were ended by a forfeit.
    """

    _ARRAYS = ("mask", "decisions", "forfeited")

    def __init__(self, game: Game[Any], seeds: Keys, start: Mapping[str, Any] | None = None) -> None:
        self._hold(game, game.new(seeds, start))

    @classmethod
    def of(cls, game: Game[Any], state: State, mask: Bools | None = None) -> Self:
        """Return matches that go on from `state`, which they take over, as they do its `mask` if that is at hand."""
        matches = cls.__new__(cls)
        matches._hold(game, state, mask)
        return matches

    def _hold(self, game: Game[Any], state: Any, mask: Bools | None = None) -> None:
        self.game, self.state = game, state
        if mask is None:
            mask = game.legal(state) if len(state) else np.zeros((0, game.action_count), bool)
        self.mask = mask
        self.decisions = np.zeros(len(state), np.int64)
        self.forfeited = np.zeros(len(state), bool)

    def __len__(self) -> int:
        return len(self.decisions)

    def take(self, rows: Ints) -> Self:
        """Return a copy of the matches with these row numbers."""
        part = self._shallow_copy()
        part.state = self.state.take(rows)
        for name in self._ARRAYS:
            setattr(part, name, getattr(self, name).take(rows, axis=0))
        return part

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Return a copy of several batches of one game, end to end."""
        whole = parts[0]._shallow_copy()
        whole.state = State.join([part.state for part in parts])
        for name in cls._ARRAYS:
            setattr(whole, name, np.concatenate([getattr(part, name) for part in parts]))
        return whole

    def put(self, rows: Ints, part: "Matches") -> None:
        """Overwrite the matches with these row numbers."""
        self.state.put(rows, part.state)
        for name in self._ARRAYS:
            put_rows(getattr(self, name), rows, getattr(part, name))

    def observe(self, players: Ints | None = None) -> Floats:
        """Return flat observations [N, F], as `players` [N] see the matches, or by default the players to move."""
        if not len(self):
            return np.zeros((0, self.game.layout.size), np.float32)
        return self.game.observe(self.state, players)

    def keys(self) -> Keys:
        """Return random bits [N] for the coming decision. They belong to the match, whatever batch it is in."""
        keys: Keys = self.state.bits(Stream.AGENT, self.decisions)
        return keys

    def cumulative_reward(self, reward: str) -> Ints:
        """Return all that player 0 has earned so far [N]. A step's reward is the change in it.

        Under "win" that is the result. Under "goals" it is the lead, and a forfeit costs the game's `forfeit_cost` on
        top of the goals so far, so that quitting is worse than playing on at any score.
        """
        state = self.state
        earned: Ints = state.result.astype(np.int64)
        if reward == "goals":
            earned = earned * self.forfeited * self.game.forfeit_cost + state.score[:, 0] - state.score[:, 1]
        return earned

    def illegal(self, actions: Ints) -> Bools:
        """Tell for each match [N] whether it is live and its action [N] is against the rules."""
        wrong: Bools = ~self.mask.take(row_starts(*self.mask.shape) + actions)
        return wrong & ~self.state.done if np.count_nonzero(wrong) else wrong

    def objection(self, row: int, action: int) -> str:
        """Return the message that refuses an illegal action in one match."""
        where = f" in match {row}" if len(self) > 1 else ""
        legal = np.flatnonzero(self.mask[row]).tolist()
        return f"action {action} is illegal for player_{self.state.to_move[row]}{where}; the legal actions are {legal}"

    def forfeit(self, rows: Ints) -> None:
        """End the matches with these row numbers, as lost by the player to move."""
        self.state.result[rows] = 2 * self.state.to_move[rows] - 1
        self.state.done[rows] = self.forfeited[rows] = True
        self.mask[rows] = False

    def play(self, actions: Ints, events: list[Event] | None = None) -> None:
        """Play an action [N] in each live match, where it must be legal. Finished matches ignore theirs."""
        if self.game.backend == "numba":
            self.decisions += ~self.state.done
            self.mask = self.game.play(self.state, actions, events)
        elif not np.count_nonzero(self.state.done):
            if len(self) <= BLOCK:
                self.mask = self.game.play(self.state, actions, events)
            else:
                self._play_in_blocks(actions, events)
            self.decisions += 1
        elif len(rows := np.flatnonzero(~self.state.done)):
            part = self.take(rows)
            told: list[Event] = []
            part.play(actions[rows], None if events is None else told)
            self.put(rows, part)
            if events is not None:
                events += [event._replace(rows=rows[event.rows]) for event in told]

    def after(self, actions: Ints) -> Self:
        """Return a copy in which `actions` [N] have been played."""
        later = self._shallow_copy()
        later.state, later.decisions, later.forfeited = self.state.copy(), self.decisions.copy(), self.forfeited.copy()
        if self.game.backend != "numba" and np.count_nonzero(self.state.done):  # only then does `play` write into it
            later.mask = self.mask.copy()
        if len(self):
            later.play(actions)
        return later

    def _shallow_copy(self) -> Self:
        twin = type(self).__new__(type(self))  # several times as quick as `copy.copy`
        vars(twin).update(vars(self))
        return twin

    def play_one(self, action: int) -> Floats | None:
        """Do as `play` does for a batch of one live match. Return `observe`'s result if it is at hand, or None."""
        self.decisions[0] = self.decisions.item() + 1
        return self.game.step_one(self.state, action, self.mask)

    def _play_in_blocks(self, actions: Ints, events: list[Event] | None) -> None:
        self.mask = np.empty_like(self.mask)
        for rows in blocks(len(self), BLOCK):
            told: list[Event] = []
            with self.state.window(rows) as part:
                self.game.step(part, actions[rows], None if events is None else told)
                self.mask[rows] = self.game.legal(part)
            if events is not None:
                events += [event._replace(rows=event.rows + rows.start) for event in told]
