"""Matches as one side sees them, with the opponent's moves played in between. The single-agent adapters share it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..core.chance import MAX_SEED, Stream, as_seeds, below, next_seeds, stream
from ..core.checks import InputError, one_of, short, whole_number
from ..core.events import Event
from ..core.game import Game
from ..core.matches import BLOCK, Matches, as_actions
from .observer import Observer
from .opponents import Mix, Opponents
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
        load: Callable[[Any, Game[Any]], Mix],
        observer: Observer,
        seat: int | str,
        reward: str,
        illegal: str,
        max_episode_steps: int | None = None,
    ) -> None:
        """`load` makes a mix of an opponent as users give it. With the opponent None, the caller plays both sides."""
        self.game = game
        self.count = whole_number("num_envs", count, 1, MAX_ENVS)
        self.screen = Screen(None)
        self.observer, self.both_sides = observer, opponent is None
        self._load, self._opponents = load, Opponents(self.count)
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
        if (opponent is None) != self.both_sides:
            raise InputError("whether there is an opponent is fixed when an environment is made: make a new one")
        if opponent is not None:
            self._opponents.set_mix(self._load(opponent, self.game))
        self.opponent = opponent

    def set_seat(self, seat: Any) -> None:
        if one_of("seat", seat, (0, 1, "random")) != "random" and self.both_sides:
            raise InputError("with opponent=None you play both seats, so there is none to choose")
        self.seat = seat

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
        self._begin(seed, options, np.arange(self.count) if rows is None else rows)
        self._pass_the_turn()

    def _begin(self, seed: Any, options: Mapping[str, Any] | None, rows: Ints) -> None:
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
        if not self.both_sides:
            self._opponents.assign(rows, seeds)

    def step(self, actions: Any, restarting: Bools | None = None) -> Floats:
        """Play [N] actions and the opponent's answers. The rewards [N] cover all since the last step or reset.

        Where `restarting` [N], the action is ignored and the next match begins. The opponent opens those in the same
        calls in which it answers the others, since each call has a fixed cost.
        """
        matches, rows = self.matches, np.flatnonzero(False if restarting is None else restarting)
        ignored = matches.state.done if restarting is None else matches.state.done | restarting
        actions = as_actions(actions, self.game, self.count, ignored)
        if len(rows):  # a truncated match is still live, so a legal action stands in
            actions[rows] = matches.mask[rows].argmax(axis=1)
        self._play(matches, actions)
        self._steps += 1
        signs = 1 - 2 * self._seats  # of those who have just acted
        if len(rows):
            self._begin(None, None, rows)
        self._pass_the_turn()
        earned = self.matches.cumulative_reward(self.referee.reward)
        earned[rows] = self._paid[rows]
        rewards: Floats = ((earned - self._paid) * signs).astype(np.float32)
        self._paid = earned
        return rewards

    def truncated(self) -> Bools:
        """[N]: whether a match has had `max_episode_steps` steps."""
        return self._steps >= self.max_episode_steps if self.max_episode_steps else np.zeros(self.count, bool)

    def observe(self, rows: Ints | None = None) -> Any:
        """A batch of observations as the caller wants them, for all matches or the given ones."""
        matches = self.matches
        flat = matches.observe(self._seats) if rows is None else matches.take(rows).observe(self._seats[rows])
        masks = self.masks()[slice(None) if rows is None else rows] if self.observer.with_mask else None
        return self.observer.batch(flat, masks)

    def masks(self) -> Array:
        """[N, A] int8. A finished match shows action 0, which it ignores, so that sampling from a mask never fails."""
        masks = self.matches.mask.view(np.int8).copy()
        if np.count_nonzero(done := self.matches.state.done):
            masks[done, 0] = 1
        return masks

    def infos(self) -> dict[str, Array]:
        """What the infos hold, each [N, ...]."""
        score = self.matches.state.score.astype(np.int64)
        return {
            "action_mask": self.masks(),
            "seat": self._seats.astype(np.int64),
            "goals_for": np.where(self._seats, score[:, 1], score[:, 0]),
            "goals_against": np.where(self._seats, score[:, 0], score[:, 1]),
            "forfeit": self.matches.forfeited.copy(),
        } | ({} if self.both_sides or not self._opponents.mixed else {"opponent": self._opponents.places.copy()})

    def _play(self, matches: Matches, actions: Ints, rows: Ints | None = None) -> None:
        """Play in all the matches, or in a copy of those in `rows`."""
        self.referee.judge(matches, actions)
        events: list[Event] = []
        matches.play(actions, events if self.screen.renders else None)
        if self.screen.renders:
            if rows is not None:
                self.matches.put(rows, matches)
            self.screen.follow(self.matches, np.arange(self.count) if rows is None else rows, events)

    def _pass_the_turn(self) -> None:
        """Go on until the next decision is the caller's in every live match."""
        matches = self.matches
        if self.both_sides:
            self._seats = matches.state.to_move.copy()
            return
        waiting = self._is_theirs(matches, self._seats).nonzero()[0]
        for block in blocks(len(waiting), BLOCK):
            rows = waiting[block]
            part = matches if len(rows) == self.count else matches.take(rows)
            try:
                while len(theirs := self._is_theirs(part, self._seats[rows]).nonzero()[0]):
                    if len(theirs) < len(rows):
                        if part is not matches:
                            matches.put(rows, part)
                        part, rows = part.take(theirs), rows[theirs]
                    self._play(part, self._opponents.choose(part, rows), None if part is matches else rows)
            finally:
                if part is not matches:
                    matches.put(rows, part)

    @staticmethod
    def _is_theirs(matches: Matches, seats: Ints) -> Bools:
        theirs: Bools = (matches.state.to_move != seats) & ~matches.state.done
        return theirs


def info_of(batched: Mapping[str, Array], row: int) -> dict[str, Any]:
    """One match's info, out of `Versus.infos`."""
    return {name: values[row].copy() if values.ndim > 1 else values[row].item() for name, values in batched.items()}
