"""A batched forward model: the rules as functions from states to new states, for search and planning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

import numpy as np

from .core.arrays import Array, Bools, Floats, Ints, Keys
from .core.chance import MAX_SEED, Stream, stream
from .core.chance_nodes import ChanceNodes
from .core.checks import InputError, keyed, short, whole_number
from .core.game import Game
from .core.matches import Matches, as_actions
from .core.observations import SAME_RULES, Misfit, require
from .core.outcomes import distinct_outcomes, position_keys
from .core.state import State
from .games import make_game

MAX_LIMIT = 1_000_000  # of the outcomes of one action. A deal in Hockey has more than any memory holds.
_MAX_KEY = 2**64 - 1


class States:
    """A batch of N matches, each at some decision or at its end.

    An index gives a copy. Nothing changes a batch but an assignment to its rows.
    """

    __slots__ = ("_game", "_mask", "_state")

    def __init__(self, game: Game[Any], state: Any, mask: Bools | None = None) -> None:
        """Take over `state`, and its `mask` [N, A] if that is at hand. Otherwise it is made when first needed."""
        self._game, self._state, self._mask = game, state, mask

    def __len__(self) -> int:
        return len(self._state)

    def __repr__(self) -> str:
        return f"<{len(self):,} states of {self._game.version}>"

    def __copy__(self) -> "States":
        return self[:]  # The default would share arrays, which an assignment to rows writes to.

    def __getitem__(self, index: Any) -> "States":
        """Copy the matches that a slice, a mask or row numbers pick.

        Numbers may repeat, and one gives a batch of one.
        """
        rows = _rows(index, len(self))
        return States(self._game, self._state.take(rows), None if self._mask is None else self._mask.take(rows, axis=0))

    def __setitem__(self, index: Any, others: "States") -> None:
        """Overwrite the matches that `index` picks with `others`, which are as many, or else one for them all."""
        rows, others = _rows(index, len(self)), _adopted(others, self._game)
        if len(others) not in (1, len(rows)):
            raise InputError(f"{len(others)} states cannot be assigned to {len(rows)} rows")
        if others is self or len(others) != len(rows):
            others = others[np.arange(len(rows)) % max(len(others), 1)]
        self._state.put(rows, others._state)
        if self._mask is not None:
            self._mask[rows] = others._legal()

    @property
    def to_move(self) -> Ints:
        """The player [N] who decides next in each match."""
        return np.array(self._state.to_move, np.int64)

    @property
    def score(self) -> Ints:
        """Each player's goals, [N, 2]."""
        return np.array(self._state.score, np.int64)

    @property
    def done(self) -> Bools:
        """Whether each match [N] is over."""
        return np.array(self._state.done)

    @property
    def result(self) -> Ints:
        """The results [N]: +1 if player 0 has won, -1 if player 1 has, and 0 for a draw or a live match."""
        return np.array(self._state.result, np.int64)

    @property
    def keys(self) -> Keys:
        """A uint64 hash [N] of what player 0 observes. Hidden cards, coming dice, suits and names do not count."""
        return position_keys(self._game, self._state)

    def position(self, row: int = 0) -> dict[str, Any]:
        """Return the public state of the match in `row`, as an env's `position` gives it and its `reset` takes it."""
        return self._game.position(self._state, whole_number("row", row, -len(self), len(self) - 1) % len(self))

    def _legal(self) -> Bools:
        """Return the masks [N, A] themselves, and not a copy."""
        if self._mask is None:
            self._mask = self._game.legal(self._state) if len(self) else np.zeros((0, self._game.action_count), bool)
        return self._mask

    def _matches(self) -> Matches:
        """Return these matches with their masks, sharing their memory."""
        return Matches.of(self._game, self._state, self._legal())


@dataclass(frozen=True)
class Outcomes:
    """The K positions that an action in each of N states can lead to."""

    rows: Ints  # [K] the number of the state that each outcome comes from, in rising order
    probabilities: Array  # [K] each outcome's probability, as float64. Those from one state add up to 1.
    states: States  # the K states that result
    exact: Bools  # [N] False for each state whose outcomes are only a sample


class Simulator:
    """A forward model of one game, whose methods take a batch of states and return new ones.

    `backend` is "numpy" or "numba", `threads` is the number of cores that share a batch on numba, and `rules` are the
    game's options. A simulator holds no match, so one serves any number of searches. Every method raises an InputError
    for a bad argument.
    """

    def __init__(self, game: str | Game[Any], backend: str = "numpy", threads: int = 1, **rules: Any) -> None:
        self.game = make_game(game, **rules).on(backend).with_threads(threads)

    def new(self, seeds: Any, options: Mapping[str, Any] | None = None) -> States:
        """Return the first states of the matches that an env's `reset` starts for `seeds` [N] and `options`."""
        start = keyed("the options", {} if options is None else options, (), self.game.start_options)
        return States(self.game, self.game.new(_seeds(seeds, None, MAX_SEED), start))

    def from_observations(self, observations: Any, seeds: Any) -> States:
        """Return states in which player 0 sees the flat `observations` [N, F]. `seeds` [N] decide what is hidden.

        The observations may be either player's. They must come from a game with this simulator's rule options, and show
        positions that `reset` would take, or finished matches.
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
        return States(self.game, self.game.adopt(state))

    def resample(self, states: States, seeds: Any) -> States:
        """Return the same public positions, with the hidden cards and the coming dice drawn anew from `seeds` [N]."""
        states = _adopted(states, self.game)
        state, mask = states._state.copy(), states._mask
        self.game.redraw(state, _seeds(seeds, len(state), _MAX_KEY))
        return States(self.game, state, None if mask is None else mask.copy())

    def concatenate(self, batches: Iterable[States]) -> States:
        """Join several batches of states into one new batch, in order."""
        if isinstance(batches, States) or not isinstance(batches, Iterable):
            raise InputError(f"expected a list of batches of states, not {type(batches).__name__}")
        parts = [_adopted(states, self.game)._state for states in batches]
        return States(self.game, State.join(parts)) if any(map(len, parts)) else self.new([])

    def legal(self, states: States) -> Bools:
        """Return masks [N, A] of what the player to move may do. A finished match allows nothing."""
        return _adopted(states, self.game)._legal().copy()

    def observe(self, states: States, players: Any = None) -> Floats:
        """Return the flat observations [N, F] of `players`, which is one player's number or one for each state.

        By default, each state is observed by its player to move.
        """
        state = _adopted(states, self.game)._state
        if players is not None:
            who = _array(players)
            if who.shape not in ((), (len(state),)) or not ((who == 0) | (who == 1)).all():
                raise InputError(f"players must be 0 or 1 for each of the {len(state)} matches, not {short(players)}")
            players = np.broadcast_to(who, len(state)).astype(np.int8)
        return self.game.observe(state, players) if len(state) else np.zeros((0, self.game.layout.size), np.float32)

    def step(self, states: States, actions: Any) -> States:
        """Play the legal `actions` [N] and any cards or dice that follow, and return the states at the next decision.

        A finished match ignores its action.
        """
        states = _adopted(states, self.game)
        mask, action = states._legal(), _only_number(actions)
        if len(mask) == 1 and 0 <= action < mask.size and mask.item(action):  # the checks for a batch are far slower
            return States(self.game, *self.game.after_one(states._state, action))
        matches = states._matches()
        later = matches.after(_legal_actions(matches, actions))
        return States(self.game, later.state, later.mask)

    def outcomes(self, states: States, actions: Any, limit: int = 256, seed: Any = 0) -> Outcomes:
        """Return the distinct positions that legal `actions` [N] can lead to, with their probabilities.

        A state with more than `limit` outcomes gets an unbiased sample of at most that many. A finished match has
        itself as its only outcome. The samples, and what the new states hide, depend only on the public position and on
        `seed`, which is one number or one for each state.
        """
        matches = _adopted(states, self.game)._matches()
        seeds = _own_chance(seed, len(matches)) if _array(seed).ndim else _own_chance([seed], 1)
        actions, limit = _legal_actions(matches, actions), whole_number("limit", limit, 1, MAX_LIMIT)
        rows, probabilities, state, exact = distinct_outcomes(self._chance, matches.state, actions, limit, seeds)
        return Outcomes(rows, probabilities, States(self.game, state), exact)

    @cached_property
    def _chance(self) -> ChanceNodes[Any]:
        if not self.game.chance_nodes_class:
            raise InputError(f"{self.game.version} does not list its chance outcomes: sample them with resample")
        chance: ChanceNodes[Any] = resolve_name(self.game.chance_nodes_class)(self.game)
        return chance


def _adopted(states: States, game: Game[Any]) -> States:
    """Return `states` on the back end of `game`, copied only if they are on another. Other rules are refused."""
    if not isinstance(states, States):
        raise InputError(f"expected states from a Simulator, not {type(states).__name__}")
    if states._game is game:
        return states
    if (states._game.version, states._game.options()) != (game.version, game.options()):
        raise InputError(f"the states are of other rules than this Simulator's {game.version}")
    return States(game, game.adopt(states._state))


def _legal_actions(matches: Matches, given: Any) -> Ints:
    """Return a user's actions as an array [N]. One that is illegal in a live match is an InputError."""
    try:
        actions = as_actions(given, matches.game, len(matches))
    except InputError:  # only now is it worth the time to see which matches are finished
        actions = as_actions(given, matches.game, len(matches), ignored=matches.state.done)
    if np.count_nonzero(wrong := matches.illegal(actions)):
        raise InputError(matches.objection(int(wrong.argmax()), actions[wrong.argmax()]))
    return actions


def _rows(index: Any, count: int) -> Ints:
    """Return the row numbers that a slice, a mask or numbers pick from `count` rows, or raise an IndexError.

    Numbers and slices take no time for the rows that they leave, so a large pool of states is as quick as a small one.
    """
    if isinstance(index, slice):
        return np.arange(*index.indices(count))
    if type(index) is int and -count <= index < count:  # as below, but far quicker
        return np.array([index])
    rows = np.asarray(index)
    if rows.dtype.kind not in "iu" or isinstance(index, tuple):
        return np.ravel(np.arange(count)[index])
    if rows.size and not -count <= int(rows.min()) <= int(rows.max()) < count:
        raise IndexError(f"there are only {count:,} states, so the rows cannot be {short(index)}")
    return rows.astype(np.intp).reshape(-1)


def _array(numbers: Any) -> Array:
    try:
        return np.asarray(numbers)
    except ValueError:
        raise InputError(f"expected one number for each match, not {short(numbers)}") from None


def _only_number(given: Any) -> int:
    """Return the number in a list or an array [1] that holds just one whole number. For anything else return -1."""
    if type(given) is np.ndarray and given.size == 1:
        given = given.tolist()
    if type(given) is list and len(given) == 1 and (type(given[0]) is int or isinstance(given[0], np.integer)):
        return int(given[0])
    return -1


def _seeds(seeds: Any, count: int | None, most: int) -> Keys:
    """Return a user's seeds as uint64: `count` of them, or any number if that is None, each from 0 to `most`."""
    if count == 1 and 0 <= _only_number(seeds) <= most:  # the checks for a batch are far slower
        return np.array(seeds, np.uint64)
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
    return stream(_seeds(seeds, count, _MAX_KEY), Stream.RESAMPLE)
