"""Matches as one side sees them, with the opponent's moves played in between.

Gymnasium's and Stable-Baselines3's environments are thin layers over this. "The caller" is whoever steps the
environment, and a seat is player 0 or 1. Shapes use N for matches and A for actions.
"""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ..core.chance import MAX_SEED, Stream, as_seeds, below, next_seeds, stream
from ..core.checks import InputError, one_of, short, whole_number
from ..core.events import Event
from ..core.game import Game
from ..core.matches import BLOCK, Matches, as_actions
from .opponents import Mix, Opponents
from .options import FixedOptions, Observer, Referee, start_options
from .screen import Screen

MAX_ENVS = 2**20


class Versus:
    """A batch of matches that always stand at the caller's decision, or at their end.

    With the opponent None, the caller plays both sides. `load` turns an opponent, as users give one, into a mix of
    players with weights. The other keywords are the environments' options.
    """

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
        self._seats = np.zeros(count, np.int8)  # The caller's seat, or the mover's if the caller plays both sides.
        self._paid = np.zeros(count, np.int64)  # How much of player 0's cumulative reward has been handed out.
        self._steps = np.zeros(count, np.int64)  # The caller's steps in each match.

    def set_opponent(self, opponent: Any) -> None:
        """Load the opponent of the matches that begin from now on."""
        if (opponent is None) != self.both_sides:
            raise InputError("whether there is an opponent is fixed when an environment is made: make a new one")
        if opponent is not None:
            self._opponents.set_mix(self._load(opponent, self.game))
        self.opponent = opponent

    def set_seat(self, seat: Any) -> None:
        """Choose the caller's seat, 0, 1 or "random", in the matches that begin from now on."""
        if one_of("seat", seat, (0, 1, "random")) != "random" and self.both_sides:
            raise InputError("with opponent=None you play both seats, so there is none to choose")
        self.seat = seat

    @property
    def matches(self) -> Matches:
        """Return the matches under way, or raise a RuntimeError before the first reset."""
        if self._matches is None:
            raise RuntimeError("call reset() before using the environment")
        return self._matches

    def open_screen(self, render_mode: str | None, metadata: Mapping[str, Any]) -> Screen:
        """Return a new screen that follows these matches, the opponent's plays included."""
        self.screen = Screen(render_mode, metadata)
        return self.screen

    @cached_property
    def _first_seeds(self) -> Keys:
        """Draw the seeds of a first reset that is given none. This waits until then, so that early copies differ."""
        return as_seeds(None, self.count)

    def current_seeds(self) -> Keys:
        """Return the seeds [N] of the matches under way or, before the first reset, of those that it would begin."""
        return self._matches.state.seed if self._matches else self._first_seeds

    def seeds(self, seed: Any, rows: Ints) -> Keys:
        """Return seeds for the next matches in `rows`.

        `seed` is a number, which gives match i that number plus i; None, which derives each seed from the last one in
        its row; or a list of N, each a number or None.
        """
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
        """Put new matches in `rows` and draw their seats and opponents. Nobody moves yet."""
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
        """Play actions [N] and the opponent's answers, and return the caller's rewards [N] since the last step.

        Where `restarting` [N] is true, the action is ignored and the next match begins. The opponent opens those in the
        same calls in which it answers the others, since each call has a fixed cost.
        """
        matches, rows = self.matches, np.flatnonzero(False if restarting is None else restarting)
        ignored = matches.state.done if restarting is None else matches.state.done | restarting
        actions = as_actions(actions, self.game, self.count, ignored)
        if len(rows):  # a truncated match is still live, so a legal action stands in
            actions[rows] = matches.mask[rows].argmax(axis=1)
        self.referee.judge(matches, actions)
        self._play(matches, actions)
        self._steps += 1
        signs = 1 - 2 * self._seats  # These turn player 0's rewards into those of the side that has just acted.
        if len(rows):
            self._begin(None, None, rows)
        self._pass_the_turn()
        earned = self.matches.cumulative_reward(self.referee.reward)
        earned[rows] = self._paid[rows]  # What a new match's opening brought is paid with its first real step.
        rewards: Floats = ((earned - self._paid) * signs).astype(np.float32)
        self._paid = earned
        return rewards

    def truncated(self) -> Bools:
        """Return whether each match [N] has had `max_episode_steps` steps."""
        return self._steps >= self.max_episode_steps if self.max_episode_steps else np.zeros(self.count, bool)

    def observe(self, rows: Ints | None = None) -> Any:
        """Return the caller's observations in the chosen form, for all matches or for those in `rows`."""
        matches = self.matches
        flat = matches.observe(self._seats) if rows is None else matches.take(rows).observe(self._seats[rows])
        masks = self.masks()[slice(None) if rows is None else rows] if self.observer.with_mask else None
        return self.observer.batch(flat, masks)

    def masks(self) -> Array:
        """Return int8 masks [N, A]. A finished match allows action 0, which it ignores, so sampling never fails."""
        masks = self.matches.mask.view(np.int8).copy()
        if np.count_nonzero(done := self.matches.state.done):
            masks[done, 0] = 1
        return masks

    def infos(self) -> dict[str, Array]:
        """Return the infos of all matches, as a new array [N, ...] for each key."""
        first, second = (self.matches.state.score[:, player].astype(np.int64) for player in range(2))
        swap = (second - first) * self._seats  # `np.where` is several times as slow if the seats are random.
        infos: dict[str, Array] = {
            "action_mask": self.masks(),
            "seat": self._seats.astype(np.int64),
            "goals_for": first + swap,
            "goals_against": second - swap,
            "forfeit": self.matches.forfeited.copy(),
        }
        if not self.both_sides and self._opponents.mixed:
            infos["opponent"] = self._opponents.places.copy()
        return infos

    def _play(self, matches: Matches, actions: Ints, rows: Ints | None = None) -> None:
        """Play legal actions, and tell the screen. `matches` is the whole batch, or a copy of its `rows`."""
        events: list[Event] = []
        matches.play(actions, events if self.screen.renders else None)
        if self.screen.renders:
            if rows is not None:
                self.matches.put(rows, matches)
            self.screen.follow(self.matches, np.arange(self.count) if rows is None else rows, events)

    def _pass_the_turn(self) -> None:
        """Let the opponent play until the next decision is the caller's in every live match.

        The opponent may move many times in a row. Unless it plays whole turns by itself, it is asked for one action at
        a time in `part`. That is a copy of the matches that wait for it, which is written back and narrowed whenever
        some of them return to the caller.
        """
        matches = self.matches
        if self.both_sides:
            self._seats = matches.state.to_move.copy()
            return
        waiting = self._is_theirs(matches, self._seats).nonzero()[0]
        if len(waiting) and not self.screen.renders:  # The screen must be told of each play.
            waiting = self._opponents.play_turns(matches, waiting)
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
        """Return whether the opponent is to move in each match, given the caller's seats."""
        theirs: Bools = (matches.state.to_move != seats) & ~matches.state.done
        return theirs


def info_of(batched: Mapping[str, Array], row: int) -> dict[str, Any]:
    """Return one match's info from `Versus.infos`, with plain Python values for single numbers."""
    return {name: values[row].copy() if values.ndim > 1 else values[row].item() for name, values in batched.items()}


class VersusOptions(FixedOptions):
    """A base class that shows the options of a `Versus` as attributes. Only `opponent` and `seat` can be set."""

    _versus: Versus

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuse a new attribute that looks like a misspelt option, since setting it would silently do nothing."""
        if self._fixed and not name.startswith("_") and not hasattr(self, name):
            for option in get_close_matches(name.lower(), ["opponent", "seat", *self._fixed], n=1, cutoff=0.75):
                if not name.startswith(f"{option}_"):  # Libraries add attributes such as reward_range.
                    raise InputError(f"an environment has no option {name!r}; did you mean {option!r}?")
        super().__setattr__(name, value)

    def _fix_options(self, **others: Any) -> None:
        """Make read-only attributes of the shared options and of `others`. A constructor calls this last."""
        versus = self._versus
        reward, illegal = versus.referee.reward, versus.referee.illegal
        others |= {"observation": versus.observer.name, "mask_in_observation": versus.observer.with_mask}
        others |= {"render_mode": versus.screen.mode, "threads": versus.game.threads}
        self._fix(versus.game, reward=reward, illegal=illegal, **others)

    @property
    def opponent(self) -> Any:
        """Return the opponent as it was given. A match under way keeps the opponent that it began with."""
        return self._versus.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self._versus.set_opponent(opponent)

    @property
    def seat(self) -> Any:
        """Return 0, 1 or "random". A match under way keeps the seat that it began with."""
        return self._versus.seat

    @seat.setter
    def seat(self, seat: Any) -> None:
        self._versus.set_seat(seat)
