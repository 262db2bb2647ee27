"""The one wrapper that every external agent is asked through. It is the only code that looks at what form one has."""

import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.guards import Caught
from ...envs.core.seat import Memory
from ..core.agent import Agent, NativeAgent
from ..core.user_code import OwnFolder, UserCode
from .functions import FunctionAgent, FunctionPerMatch


class ExternalAgent(Agent):
    """`player` is a function, an object with `act` or `for_new_match`, an SB3 model, an Agent, or a class of these.

    The player is given copies of all arrays, and runs inside `surroundings`, by default a working folder of its own.
    It is asked for no action before `try_out`, since one that may hang must first be put under a time limit.
    """

    file: Path | None = None  # The file that it was loaded from, if any.
    attribute = ""  # Its name in that file, if the file is code.

    def __init__(
        self, game: Game[Any], seed: int, player: Any, surroundings: AbstractContextManager[None] | None = None
    ) -> None:
        super().__init__(game, seed)
        self._surroundings = surroundings or OwnFolder()
        self._tried = False
        with self._surroundings:
            self._player = _instance(player, game, seed) if isinstance(player, type) else player
            self.adapted = _adapted(self._player, game, seed)  # The player as an `Agent`, without the guards.
        self.capabilities = replace(self.adapted.capabilities, native=False)
        self.preference_kind = self.adapted.preference_kind
        self.rollout_stand_in = self.adapted.rollout_stand_in

    def try_out(self) -> None:
        """If the player is a plain function, call it a few times to find out whether it takes batches."""
        if isinstance(self.adapted, FunctionAgent) and not self._tried:
            with self._surroundings:
                self.adapted.try_out()
            self.capabilities = self.adapted.capabilities
        self._tried = True

    def for_new_match(self) -> Callable[[Any, Any], int]:
        """Return a function of one observation [F] and one mask [A], which plays one match with a memory of it."""
        memory: Memory = {}

        def act(observation: Any, mask: Any) -> int:
            observations, masks = self._checked([observation], [mask])
            keys = self._next_keys(1)
            return int(self.choose_with([memory], observations, masks, keys)[0]) if masks.any() else 0

        return act

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Ask the player for actions [N], on copies of the arrays and inside its surroundings."""
        with self._surroundings:
            return self.adapted.choose(observations.copy(), masks.copy(), keys.copy())

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Do as `choose` does, and hand the player each match's memory too."""
        with self._surroundings:
            return self.adapted.choose_with(memories, observations.copy(), masks.copy(), keys.copy())

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """Ask the player how much it prefers each action [N, A], under the same guards as `choose`."""
        with self._surroundings:
            return self.adapted.preferences(observations.copy(), masks.copy(), keys.copy())

    def weights(self) -> dict[str, Array]:
        """Return the parameters of the torch networks that the player is, holds or names, one level deep."""
        if isinstance(self.adapted, NativeAgent | ExternalAgent):
            return self.adapted.weights()
        networks = [part for part in _parts(self._player) if _is_instance(part, "torch.nn", "Module")]
        return {
            f"{number}.{name}": tensor.detach().cpu().double().numpy()
            for number, network in enumerate(networks)
            for name, tensor in network.named_parameters()
        }

    def files(self) -> dict[str, str | None]:
        """Return the digests of the user's code and data files that the agent was made from."""
        return {}


class ImportedAgent(ExternalAgent):
    """The agent that is an attribute of the user's code.

    It pickles as that code's source, so it reaches other processes even if what it holds cannot be pickled.
    """

    def __init__(self, game: Game[Any], seed: int, code: UserCode, attribute: str) -> None:
        self._code, self._seed, self.file, self.attribute = code, seed, code.file, attribute
        player = code.attribute(attribute)
        if isinstance(player, type):  # Its constructor may read the weights.
            code.require_unchanged()
        with code.noting_reads():
            super().__init__(game, seed, player, code)

    def for_game(self, game: Game[Any]) -> "ImportedAgent":
        """Return an agent from the very same code, for a game with other rule options."""
        return ImportedAgent(game, self._seed, self._code, self.attribute)

    def try_out(self) -> None:
        """Make the trial calls, and count the files that they read as part of the agent."""
        with self._code.noting_reads():  # A function may load its weights at its first call.
            super().try_out()

    def files(self) -> dict[str, str | None]:
        """Return the digests of the code's files, by their paths from `file`."""
        return self._code.digests()

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._decisions, self._tried, list(self.files())
        return ImportedAgent, (self.game, self._seed, self._code, self.attribute), state

    def __setstate__(self, state: tuple[int, bool, list[str]]) -> None:
        self._decisions, tried, files = state
        if tried:
            self.try_out()
        self._code.require_same_choice(files)


def checked_for(agent: Agent, game: Game[Any]) -> None:
    """Raise an InputError unless the agent was made for this version of the game."""
    if agent.game.version != game.version:
        raise InputError(f"this is a {agent.game.name} agent for {agent.game.version}, and the game is {game.version}")


def _instance(kind: type, game: Game[Any], seed: int) -> Any:
    with Caught() as caught:
        return kind(game, seed) if issubclass(kind, Agent) else kind()
    raise InputError(f"cannot make an agent of the class {kind.__name__}: {caught}") from caught.fault


def _adapted(player: Any, game: Game[Any], seed: int) -> Agent:
    """Return the player as an `Agent`, whichever of the accepted forms it has."""
    if not isinstance(player, ExternalAgent) and callable(make := getattr(player, "for_new_match", None)):
        return FunctionPerMatch(game, seed, make)
    if isinstance(player, Agent):
        checked_for(player, game)
        return player
    if not hasattr(player, "act"):
        owner: Any = getattr(player, "__self__", None) if getattr(player, "__name__", None) == "predict" else player
        if _is_instance(owner, "stable_baselines3.common.policies", "BasePolicy"):
            raise InputError(
                "a policy alone does not tell how its observations were normalised in training: "
                "give the model itself, or a function of observations and masks that calls the policy"
            )
        if _is_instance(owner, "stable_baselines3.common.base_class", "BaseAlgorithm"):
            from .sb3 import model_agent

            return model_agent(owner, game, seed)
    if not callable(function := getattr(player, "act", player)):
        raise InputError(f"an agent is a name, a path, a function or an object with act, not {type(player).__name__}")
    return FunctionAgent(game, seed, function)


def _is_instance(thing: Any, module: str, kind: str) -> bool:
    """Do `isinstance` without importing torch: if a library has not been imported, nothing can be of its classes."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], kind))


def _parts(player: Any) -> Iterable[Any]:
    """Return what a player refers to: a partial's arguments, a function's variables, or an object's attributes."""
    if isinstance(player, partial):
        return [*_parts(player.func), *player.args, *player.keywords.values()]
    if inspect.isfunction(player):
        names = inspect.getclosurevars(player)
        return [*names.nonlocals.values(), *names.globals.values()]
    owner = getattr(player, "__self__", player)
    return [owner, *getattr(owner, "__dict__", {}).values()]
