"""The one way in which an agent is asked for its moves: in environments, the arena, analysis, training and the page."""

import io
import pickle
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias

import cloudpickle
import numpy as np

from .arrays import Bools, Floats, Ints, Keys
from .checks import InputError
from .game import Game
from .guards import Caught, seeded_globals
from .matches import Matches, as_actions

MAX_REASON = 300  # The reason for a forfeit is cut to this many characters.

Memory: TypeAlias = dict[str, Any]  # What a player keeps of one match. It begins empty.
# A seat reads two keys of a metered player's memory.
PLAN = "plan"  # The decisions that it has paid for and not yet played. It is empty if there are none.
USAGE = "usage"  # A Counter of what it has used, such as calls, which goes into the results.


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What a player declares about itself. The defaults describe code of which nothing is known."""

    native: bool = False  # Its code is bordsport's own, so it needs no guards and an exception from it is a bug.
    observations: Literal["any", "flat", "unread"] = "any"  # It takes any numbers, needs flat ones, or reads none.
    batched: bool = True  # It gains from being asked for many matches in one call.
    remembers: bool = False  # It keeps a memory of each match.
    plans: bool = False  # That memory holds only its plan for the present turn.
    metered: bool = False  # Its answers cost money, so it is asked only for moves that will be played.


class Player(Protocol):
    """What a seat needs of an agent."""

    game: Game[Any]
    capabilities: Capabilities

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return actions [N] for observations [N, F] and masks [N, A], given fresh random bits [N].

        A player that remembers gets each match's memory, and brings it up to date. Any other gets no memories.
        """

    def play_turns(self, matches: Matches, rows: Ints) -> bool:
        """Play for the mover in the live matches in `rows` [K], until the other side is to move or the match is over.

        This is a short cut for a native player that has a kernel for it, since threads cannot share the Python between
        one action and the next. It must play just as `choose_with` would. If it cannot, it returns False at once.
        """


class Forfeit(Exception):
    """A player has lost a match by a fault of its own. The message is the whole reason."""


class Decisions(NamedTuple):
    """A player's answers in N matches."""

    actions: Ints  # [N] An action for each match, which is legal unless the match is forfeited.
    forfeits: dict[int, Forfeit]  # By row.


class SomeForfeited(InputError):
    """A player gives up some of the matches in a batch. It has answered for the others, so they are not asked again."""

    def __init__(self, decisions: Decisions) -> None:
        super().__init__(f"an agent failed to play: {next(iter(decisions.forfeits.values()))}")
        self.decisions = decisions

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.decisions,)


class Outage(InputError):
    """Something that a player relies on has failed, such as its server. That stops the work, and forfeits nothing."""


class Seat:
    """One player's place in any number of matches.

    The seat keeps the player's memory of each match, under a number that the caller gives the match. It checks every
    action. For code that is not native, it also seeds the global random generators from the match's own random bits,
    so that the seed decides the match. A time limit is one more fault: see `agents/external/timed.py`.
    """

    def __init__(self, player: Player) -> None:
        self.player = player
        self._memories: dict[int, Memory] = {}

    def choose(self, matches: Matches, numbers: Ints, *, wrap_faults: bool = False) -> Ints:
        """Return legal actions [N] for live matches with these numbers [N], where a forfeit would spoil the work.

        An illegal action is an InputError. An exception from the player reaches the caller as it is, or with
        `wrap_faults` as an InputError that names it.
        """
        capabilities, masks, keys = self.player.capabilities, matches.mask, matches.keys()
        unread = capabilities.observations == "unread"
        observations = np.empty((len(masks), 0), np.float32) if unread else matches.observe()
        with self._seeded(int(keys[0])), Caught() as caught:
            actions = self._ask(observations, masks, keys, numbers)
        if caught.fault and wrap_faults and not capabilities.native:
            raise InputError(f"an agent of your own failed to play: {caught}") from caught.fault
        if caught.fault:
            raise caught.fault
        if len(rows := matches.illegal(actions).nonzero()[0]):
            objection = matches.objection(rows[0], actions[rows[0]])
            raise InputError(f"an opponent or agent failed to play by its mask: {objection}")
        return actions

    def play_turns(self, matches: Matches, rows: Ints) -> bool:
        """Do as `Player.play_turns` does. Only native code is trusted with the matches themselves."""
        return self.player.capabilities.native and self.player.play_turns(matches, rows)

    def decide(
        self, observations: Floats, masks: Bools, keys: Keys, numbers: Ints, seed: int | None = None
    ) -> Decisions:
        """Ask for actions in live matches, in a contest where an exception or an illegal action forfeits a match.

        Takes observations [N, F], masks [N, A], random bits [N] and the matches' numbers [N]. `seed` is for the global
        generators, in place of the first match's random bits.
        """
        if self.player.capabilities.native:
            actions, forfeits = self._ask_in_contest(observations, masks, keys, numbers)
        else:
            with self._seeded(int(keys[0]) if seed is None else seed):
                actions, forfeits = self._ask_and_blame(observations, masks, keys, numbers)
        for row in np.flatnonzero(~masks[np.arange(len(masks)), actions]).tolist():
            reason = f"action {actions[row]} is illegal; the legal actions are {np.flatnonzero(masks[row]).tolist()}"
            forfeits.setdefault(row, Forfeit(reason[:MAX_REASON]))
        return Decisions(actions, forfeits)

    def must_pay(self, masks: Bools, numbers: Ints) -> Bools:
        """Return [N]: the matches in which a metered player has a choice and no plan. For other players, none."""
        if not self.player.capabilities.metered:
            return np.zeros(len(masks), bool)
        planned = np.array([bool(self._memories.get(number, {}).get(PLAN)) for number in numbers.tolist()], bool)
        paying: Bools = ~planned & (np.count_nonzero(masks, axis=1) > 1)
        return paying

    def usage(self) -> dict[str, int]:
        """Return what a metered player has used in the matches that the seat remembers. For other players, nothing."""
        total = Counter[str]()
        for memory in self._memories.values() if self.player.capabilities.metered else ():
            total.update(memory.get(USAGE))
        return dict(total)

    def forget(self, numbers: Iterable[int]) -> None:
        """Drop the memories of these matches, so that their numbers can be given to new ones."""
        for number in self._memories.keys() & numbers if self._memories else ():
            del self._memories[number]

    def _seeded(self, seed: int) -> AbstractContextManager[None]:
        return nullcontext() if self.player.capabilities.native else seeded_globals(seed)

    def _ask(self, observations: Floats, masks: Bools, keys: Keys, numbers: Ints) -> Ints:
        remembers = self.player.capabilities.remembers
        memories = [self._memories.setdefault(number, {}) for number in numbers.tolist()] if remembers else ()
        return as_actions(self.player.choose_with(memories, observations, masks, keys), self.player.game, len(masks))

    def _ask_in_contest(self, observations: Floats, masks: Bools, keys: Keys, numbers: Ints) -> Decisions:
        try:
            return Decisions(self._ask(observations, masks, keys, numbers), {})
        except SomeForfeited as some:
            return some.decisions

    def _ask_and_blame(self, observations: Floats, masks: Bools, keys: Keys, numbers: Ints) -> Decisions:
        """Ask for actions. A batch that raises is halved and asked again, until the matches to blame stand alone."""
        actions, forfeits = np.zeros(len(masks), np.intp), dict[int, Forfeit]()
        all_rows = np.arange(len(masks))
        waiting = [all_rows] if self.player.capabilities.batched else list(all_rows[::-1, None])
        while waiting:
            rows = waiting.pop()
            with Caught() as caught:
                actions[rows], given_up = self._ask_in_contest(
                    observations[rows], masks[rows], keys[rows], numbers[rows]
                )
                forfeits.update({int(rows[row]): forfeit for row, forfeit in given_up.items()})
            if isinstance(caught.fault, Outage):
                raise caught.fault
            if caught.fault and len(rows) > 1:
                waiting += np.array_split(rows, 2)
            elif isinstance(caught.fault, Forfeit):
                forfeits[int(rows[0])] = caught.fault
            elif caught.fault:
                forfeits[int(rows[0])] = Forfeit(str(caught)[:MAX_REASON])
        return Decisions(actions, forfeits)

    # A memory is often a closure. `deepcopy` would share that with the original, and `pickle` would refuse it.

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = type(self)(deepcopy(self.player, memo))
        twin._memories = _copied(self._memories)
        return twin

    def __getstate__(self) -> tuple[Player, bytes]:
        return self.player, cloudpickle.dumps(self._memories)

    def __setstate__(self, state: tuple[Player, bytes]) -> None:
        self.player, self._memories = state[0], pickle.loads(state[1])


def _copied(memories: dict[int, Memory]) -> Any:
    """Make a deep copy that includes what closures hold. Classes, modules and global variables stay shared."""
    shared: dict[int, Any] = {}

    class Writer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: Any) -> int | None:
            if isinstance(thing, type | ModuleType):
                shared[id(thing)] = thing
            elif isinstance(thing, FunctionType):
                shared.update({id(value): value for value in thing.__globals__.values()})
            return id(thing) if id(thing) in shared else None

    class Reader(pickle.Unpickler):
        def persistent_load(self, identity: int) -> Any:
            return shared[identity]

    Writer(written := io.BytesIO()).dump(memories)
    return Reader(io.BytesIO(written.getvalue())).load()
