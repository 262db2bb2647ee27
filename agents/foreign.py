"""Other people's agents: a function, an object with `act`, an SB3 model, or the name of one. Loading them runs code."""

import importlib
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, reduce
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ..envs.core.chance import as_seeds
from ..envs.core.checks import InputError
from ..envs.core.game import Game
from ..envs.core.matches import Matches, as_actions
from .base import Agent

FAULTS = (Exception, SystemExit)  # all that is the agent's own doing; Ctrl-C is the user's
_TRIAL_MATCHES = 4


def fault_text(fault: BaseException) -> str:
    return f"{type(fault).__name__}: {fault}".removesuffix(": ")


@contextmanager
def global_chance(seed: int) -> Iterator[None]:
    """Seed the global generators of random, numpy and torch, which foreign agents use, and put them back afterwards."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        np.random.seed(divmod(seed, 2**32))  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield


class Foreign(Agent):
    """Adapts a function of observations and masks, whether it takes a batch or one of each. It is given copies."""

    def __init__(self, game: Game[Any], seed: int, player: Any) -> None:
        super().__init__(game, seed)
        self._function = _function_of(player, game)
        with global_chance(seed):
            self.batched = self._try_out()

    def _try_out(self) -> bool | None:
        """Whether the function answers a batch of opening positions with as many actions. None if it always fails."""
        trial = Matches(self.game, as_seeds(0, _TRIAL_MATCHES))
        for observation, mask in zip(trial.observe(), trial.mask, strict=True):
            with suppress(*FAULTS):
                if np.size(self._function(np.tile(observation, (3, 1)), np.tile(mask, (3, 1)))) == 3:
                    return True
            with suppress(*FAULTS):
                if np.size(self._function(observation.copy(), mask.copy())) == 1:
                    return False
        return None

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self.batched:
            return self._ask(observations, masks, len(masks))
        return np.concatenate([self._ask_one(*pair) for pair in zip(observations, masks, strict=True)])

    def _ask(self, observations: Floats, masks: Bools, count: int) -> Ints:
        return as_actions(self._function(observations.copy(), masks.copy()), self.game, count).copy()

    def _ask_one(self, observation: Floats, mask: Bools) -> Ints:
        if self.batched is not None:
            return self._ask(observation, mask, 1)
        try:
            return self._ask(observation[None], mask[None], 1)
        except FAULTS as first:
            try:
                return self._ask(observation, mask, 1)
            except FAULTS as second:
                if fault_text(first) == fault_text(second):
                    raise
                raise InputError(f"with a batch, {fault_text(first)}; with one match, {fault_text(second)}") from second


def _function_of(player: Any, game: Game[Any]) -> Callable[[Floats, Bools], Any]:
    if hasattr(player, "policy") and hasattr(player, "predict") and not hasattr(player, "act"):
        from .foreign_sb3 import masked_policy

        return masked_policy(player.policy, game)
    function: Callable[[Floats, Bools], Any] = getattr(player, "act", player)
    if not callable(function):
        raise InputError(f"an agent is a name, a path, a function or an object with act, not {type(player).__name__}")
    return function


def adapt(player: Any, game: Game[Any], seed: int) -> Agent:
    """An agent from an object. A class is called first: with the game and the seed if it is an Agent, else bare."""
    if isinstance(player, type):
        try:
            player = player(game, seed) if issubclass(player, Agent) else player()
        except FAULTS as fault:
            raise InputError(f"cannot make an agent of the class {player.__name__}: {fault_text(fault)}") from fault
    if not isinstance(player, Agent):
        return Foreign(game, seed, player)
    if player.game.name != game.name:
        raise InputError(f"this is a {player.game.name} agent, and the game is {game.name}")
    return player


def is_foreign_name(name: str) -> bool:
    place, _, attribute = name.rpartition(":")
    return name.lower().endswith((".zip", ".py")) or (bool(place) and attribute.replace(".", "_").isidentifier())


class Imported(Agent):
    """The agent that "module:attribute", "file.py:attribute" or "model.zip" names, as seen from `folder`.

    It pickles as its name, so it reaches other processes even if what it holds cannot be pickled.
    """

    def __init__(self, game: Game[Any], seed: int, name: str, folder: Path) -> None:
        super().__init__(game, seed)
        self._arguments = game, seed, name, folder
        place, _, attribute = name.rpartition(":")
        if name.lower().endswith(".py"):
            raise InputError(f"name the agent in the file too, as in {name}:act")
        if name.lower().endswith(".zip") and not place.lower().endswith(".py"):
            from .foreign_sb3 import load_zip

            self.file: Path | None = _existing(folder / Path(name).expanduser())
            self.inner: Agent = Foreign(game, seed, load_zip(self.file, game))
        else:
            module = _import(place, folder)
            self.file = Path(file) if (file := getattr(module, "__file__", None)) else None
            try:
                player = reduce(getattr, attribute.split("."), module)
            except AttributeError:
                raise InputError(f"{place} has no attribute {attribute!r}") from None
            self.inner = adapt(player, game, seed)
        vars(self)["view"] = self.inner.view

    def __reduce__(self) -> tuple[Any, ...]:
        return Imported, self._arguments, {"_decisions": self._decisions}

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        return self.inner.choose(observations.copy(), masks.copy(), keys.copy())

    def weigh(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        return self.inner.weigh(observations.copy(), masks.copy(), keys.copy())


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    return path.resolve()


def _import(place: str, folder: Path) -> ModuleType:
    path = _existing(folder / Path(place).expanduser()) if place.lower().endswith(".py") else None
    if (home := str(path.parent if path else folder)) not in sys.path:
        sys.path.append(home)  # last, so that a user's random.py or agents/ hides nothing that is installed
    importlib.invalidate_caches()
    try:
        return _run_file(path, path.read_bytes()) if path else importlib.import_module(place)
    except FAULTS as fault:
        raise InputError(f"cannot import the agent's module {place}: {fault_text(fault)}") from fault


@lru_cache(maxsize=64)
def _run_file(path: Path, source: bytes) -> ModuleType:
    """A file is run once in a process, and again if it has changed. Two files of one name stay apart."""
    module = ModuleType(f"{path.stem}_{sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module
