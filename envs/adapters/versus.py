"""Matches as one side sees them, with the opponent's moves played in between. The single-agent adapters share it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from reprlib import repr as short
from typing import Any

import numpy as np

from ..core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..core.chance import MAX_SEED, Stream, as_seeds, below, next_seeds, stream
from ..core.checks import InputError, one_of, whole_number
from ..core.events import Event
from ..core.game import Game
from ..core.matches import BLOCK, Matches, Player, as_actions
from .referee import Referee, start_options
from .screen import Screen

MAX_ENVS = 2**20


class Versus:
    def __init__(
        self,
        game: Game[Any],
        opponent: Any,
        count: int,
        *,
        load: Callable[[Any, Game[Any]], Player],
        seat: int | str,
        reward: str,
        illegal: str,
        max_episode_steps: int | None = None,
    ) -> None:
        """`load` makes a player of an opponent as users give it."""
        self.game = game
        self.count = whole_number("num_envs", count, 1, MAX_ENVS)
        self.screen = Screen(None)
        self._load = load
        self.set_opponent(opponent)
        self.set_seat(seat)
        unlimited = max_episode_steps is None or max_episode_steps == -1  # as in gymnasium.make
        self.max_episode_steps = None if unlimited else whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self.referee = Referee(reward, illegal)
        self._matches: Matches | None = None
        self._seats = np.zeros(count, np.int8)
        self._paid = np.zeros(count, np.int64)
        self._steps = np.zeros(count, np.int64)

    def set_opponent(self, opponent: Any) -> None:
        self._player = self._load(opponent, self.game)
        self.opponent = opponent

    def set_seat(self, seat: Any) -> None:
        self.seat = one_of("seat", seat, (0, 1, "random"))

    @property
    def matches(self) -> Matches:
        if self._matches is None:
            raise RuntimeError("call reset() before using the environment")
        return self._matches

    def open_screen(self, render_mode: str | None, metadata: Mapping[str, Any]) -> Screen:
        """A screen that follows these matches, the opponent's plays included."""
        self.screen = Screen(render_mode, metadata)
        return self.screen

    @cached_property
    def _first_seeds(self) -> Keys:
        """Drawn when first needed, so that copies of a new environment differ."""
        return as_seeds(None, self.count)

    def current_seeds(self) -> Keys:
        """[N]: the seeds of the matches under way or, before the first reset, of those that it would begin."""
        return self._matches.state.seed if self._matches else self._first_seeds

    def seeds(self, seed: Any, rows: Ints) -> Keys:
        """Seeds for the next matches in `rows`, from one seed, a list of N, or None to go on from the last."""
        if seed is None:
            return next_seeds(self._matches.state.seed[rows]) if self._matches else self._first_seeds[rows]
        if not isinstance(seed, list | tuple | np.ndarray):
            return as_seeds(seed, self.count)[rows]
        if np.shape(seed) != (self.count,):
            raise InputError(f"expected a seed or a list of {self.count} seeds, not {short(seed)}")
        seeds = self.seeds(None, rows)
        for place, row in enumerate(rows.tolist()):
            if seed[row] is not None:
                seeds[place] = whole_number("seed", seed[row], 0, MAX_SEED)
        return seeds

    def reset(self, seed: Any = None, options: Mapping[str, Any] | None = None, rows: Ints | None = None) -> None:
        """Begin new matches, in all rows or the given ones, and let the opponent open where it is to."""
        rows = np.arange(self.count) if rows is None else rows
        seeds = self.seeds(seed, rows)
        fresh = Matches(self.game, seeds, start_options(self.game, options))
        if len(rows) == self.count:
            self._matches = fresh
        else:
            self.matches.put(rows, fresh)
        self._seats[rows] = below(stream(seeds, Stream.SEAT), 2) if self.seat == "random" else self.seat
        self._steps[rows] = 0
        self._paid[rows] = fresh.cumulative_reward(self.referee.reward)
        if self.screen.renders:
            self.screen.begin(self.matches, rows)
        self._let_opponent_play()

    def step(self, actions: Any) -> Floats:
        """Play [N] actions and the opponent's answers. The rewards [N] cover all since the last step or reset."""
        matches = self.matches
        if np.count_nonzero(matches.state.done) and np.shape(actions) == (self.count,):
            actions = np.where(matches.state.done, 0, actions)
        # A truncated match only waits for its reset, so a legal action stands in for the one given, and pays nothing.
        waiting = self.truncated() if self.max_episode_steps else None
        if waiting is not None and waiting.any() and np.shape(actions) == (self.count,):
            actions = np.where(waiting, matches.mask.argmax(axis=1), actions)
        self._play(matches, actions)
        self._let_opponent_play()
        earned = matches.cumulative_reward(self.referee.reward)
        rewards: Floats = ((earned - self._paid) * (1 - 2 * self._seats)).astype(np.float32)
        self._paid = earned
        if waiting is not None:
            self._steps += 1
            rewards[waiting] = 0
        return rewards

    def truncated(self) -> Bools:
        """[N]: whether a match has had `max_episode_steps` steps."""
        return self._steps >= self.max_episode_steps if self.max_episode_steps else np.zeros(self.count, bool)

    def observe(self, rows: Ints | None = None) -> Floats:
        if rows is None:
            return self.matches.observe(self._seats)
        return self.game.observe(self.matches.state.take(rows), self._seats[rows])

    def masks(self) -> Array:
        """[N, A] int8. A finished match shows action 0, which it ignores, so that sampling from a mask never fails."""
        masks = self.matches.mask.view(np.int8).copy()
        if np.count_nonzero(done := self.matches.state.done):
            masks[done, 0] = 1
        return masks

    def facts(self) -> dict[str, Array]:
        """What the infos hold, each [N, ...]."""
        score = self.matches.state.score.astype(np.int64)
        return {
            "action_mask": self.masks(),
            "seat": self._seats.astype(np.int64),
            "goals_for": np.where(self._seats, score[:, 1], score[:, 0]),
            "goals_against": np.where(self._seats, score[:, 0], score[:, 1]),
            "forfeit": self.matches.forfeited.copy(),
        }

    def _play(self, matches: Matches, actions: Any, rows: Ints | None = None) -> None:
        """Play in all the matches, or in a copy of those in `rows`, which is then written back."""
        actions = as_actions(actions, self.game, len(matches))
        self.referee.judge(matches, actions)
        events: list[Event] = []
        matches.play(actions, events if self.screen.renders else None)
        if rows is not None:
            self.matches.put(rows, matches)
        if self.screen.renders:
            self.screen.follow(self.matches, np.arange(self.count) if rows is None else rows, events)

    def _let_opponent_play(self) -> None:
        matches = self.matches
        while len(waiting := ((matches.state.to_move != self._seats) & ~matches.state.done).nonzero()[0]):
            for block in blocks(len(waiting), BLOCK):
                rows = waiting[block]
                part = matches if len(rows) == self.count else matches.take(rows)
                actions = self._player.choose(part.observe(), part.mask, part.keys())
                self._play(part, actions, None if part is matches else rows)


def facts_of(facts: Mapping[str, Array], row: int) -> dict[str, Any]:
    """One match's info, out of `Versus.facts`."""
    return {name: values[row].copy() if values.ndim > 1 else values[row].item() for name, values in facts.items()}
