"""A batched forward model: the rules as functions from states to new states, for search and planning."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from .core.arrays import Array, Bools, Floats, Ints, Keys
from .core.chance import MAX_SEED, Stream, stream
from .core.checks import InputError, keyed, short
from .core.game import Game
from .core.matches import Matches, as_actions
from .core.observations import SAME_RULES, Misfit, require
from .games import make_game


class States:
    """A batch of N matches, each at some decision or at its end. They never change, and an index gives a copy."""

    def __init__(self, matches: Matches) -> None:
        self._matches = matches

    def __len__(self) -> int:
        return len(self._matches)

    def __repr__(self) -> str:
        return f"<{len(self):,} states of {self._matches.game.version}>"

    def __getitem__(self, rows: Any) -> "States":
        """Copy the matches that a slice, a mask or row numbers pick.

        Numbers may repeat, and one gives a batch of one.
        """
        return States(self._matches.take(np.arange(len(self))[rows].reshape(-1)))

    @property
    def to_move(self) -> Ints:
        """The player [N] who decides next in each match."""
        return np.array(self._matches.state.to_move, np.int64)

    @property
    def score(self) -> Ints:
        """Each player's goals, [N, 2]."""
        return np.array(self._matches.state.score, np.int64)

    @property
    def done(self) -> Bools:
        """Whether each match [N] is over."""
        return np.array(self._matches.state.done)

    @property
    def result(self) -> Ints:
        """The results [N]: +1 if player 0 has won, -1 if player 1 has, and 0 for a draw or a live match."""
        return np.array(self._matches.state.result, np.int64)


class Simulator:
    """One game under the rule options `rules`, on the back end "numpy" or "numba".

    It holds no match, so one serves any number of searches. Every method raises an InputError for a bad argument.
    """

    def __init__(self, game: str | Game[Any], backend: str = "numpy", **rules: Any) -> None:
        self.game = make_game(game, **rules).on(backend)

    def new(self, seeds: Any, options: Mapping[str, Any] | None = None) -> States:
        """Start the matches that an env's `reset` gives for `seeds` [N] and `options`."""
        start = keyed("the options", {} if options is None else options, (), self.game.start_options)
        return States(Matches(self.game, _seeds(seeds, None, MAX_SEED), start))

    def from_observations(self, observations: Any, seeds: Any) -> States:
        """Make matches that look like flat `observations` [N, F] to player 0. What is hidden is drawn from `seeds` [N].

        The observations may be either player's. They must state this simulator's rule options, and show positions that
        `reset` would take, or finished matches.
        """
        game = self.game.on("numpy")
        seen = game.check_observations(observations)
        state = game.rebuild(seen, _own_chance(seeds, len(seen)))
        kept = game.observe(state, np.zeros(len(seen), np.int8)) == seen  # rule options come from `game`, not `seen`

        def other_rules(row: int) -> str:
            name = next(name for name in game.layout.fields if not game.layout.read(kept[row], name).all())
            return f"its {name} is not this Simulator's; {SAME_RULES}"

        try:
            require(kept, other_rules)
            game.check_positions(state)
        except Misfit as misfit:
            raise game.observation_check.refusal(misfit) from None
        return States(Matches.of(self.game, self.game.adopt(state)))

    def resample(self, states: States, seeds: Any) -> States:
        """Return the same public positions, with the hidden cards and the coming dice drawn anew from `seeds` [N]."""
        matches = self._open(states)
        seen = matches.observe(np.zeros(len(matches), np.int8))  # so nothing hidden can get through
        state = self.game.rebuild(seen, _own_chance(seeds, len(matches)))
        state.done[:], state.result[:] = matches.state.done, matches.state.result
        return States(Matches.of(self.game, state))

    def legal(self, states: States) -> Bools:
        """Return masks [N, A] of what the player to move may do. A finished match allows nothing."""
        return self._open(states).mask.copy()

    def observe(self, states: States, players: Any = None) -> Floats:
        """Return flat observations [N, F] for `players`, one number or [N], or else for the players to move."""
        matches = self._open(states)
        if players is None:
            return matches.observe()
        who = _array(players)
        if who.shape not in ((), (len(matches),)) or not ((who == 0) | (who == 1)).all():
            raise InputError(f"players must be 0 or 1 for each of the {len(matches)} matches, not {short(players)}")
        return matches.observe(np.broadcast_to(who, len(matches)).astype(np.int8))

    def step(self, states: States, actions: Any) -> States:
        """Return the states after legal `actions` [N] and all the chance that follows.

        A finished match ignores its action.
        """
        matches = self._open(states)
        try:
            actions = as_actions(actions, self.game, len(matches))
        except InputError:  # only now is it worth the time to see which matches are finished
            actions = as_actions(actions, self.game, len(matches), ignored=matches.state.done)
        if np.count_nonzero(wrong := matches.illegal(actions)):
            raise InputError(matches.objection(int(wrong.argmax()), actions[wrong.argmax()]))
        return States(matches.after(actions))

    def _open(self, states: States) -> Matches:
        """Return the matches inside `states`, on this simulator's back end. States of other rules are refused."""
        if not isinstance(states, States):
            raise InputError(f"expected states from a Simulator, not {type(states).__name__}")
        matches, game = states._matches, self.game
        if matches.game is game:
            return matches
        if (matches.game.version, matches.game.options()) != (game.version, game.options()):
            raise InputError(f"the states are of other rules than this Simulator's {game.version}")
        return Matches.of(game, game.adopt(matches.state))


def _array(numbers: Any) -> Array:
    try:
        return np.asarray(numbers)
    except ValueError:
        raise InputError(f"expected one number for each match, not {short(numbers)}") from None


def _seeds(seeds: Any, count: int | None, most: int) -> Keys:
    """Return a user's seeds as uint64: `count` of them, or any number if that is None, each from 0 to `most`."""
    array = _array(seeds)
    if array.dtype.kind == "f" and array.ndim == 1 and all(isinstance(seed, Integral) for seed in seeds):
        array = np.array(seeds, np.uint64) if array.min(initial=0) >= 0 else array  # numpy makes floats of [1, 2**63]
    if array.ndim != 1 or count not in (None, len(array)):
        raise InputError(f"expected a list of {count or 'N'} seeds, one for each match, not {short(seeds)}")
    if (array.size and array.dtype.kind not in "iu") or array.min(initial=0) < 0 or array.max(initial=0) > most:
        raise InputError(f"seeds must be whole numbers from 0 to {most:,}, not {short(seeds)}")
    return array.astype(np.uint64)


def _own_chance(seeds: Any, count: int) -> Keys:
    """Derive `count` seeds from the user's, which may be any 64 bits, such as an agent's keys.

    They come from a stream of their own, so that even the real match's seed gives other cards and dice.
    """
    return stream(_seeds(seeds, count, 2**64 - 1), Stream.RESAMPLE)
