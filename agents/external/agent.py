"""The one wrapper that every outside agent is asked through."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import random_bits
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Memory
from ..core.agent import Agent
from .function import FunctionAgent
from .guards import Caught, OwnFolder
from .memory import OnePerMatch, Remembering


class ExternalAgent(Agent):
    """`player` is a function, an object with `act` or `for_new_match`, an SB3 model, an Agent, or a class of these.

    It is given copies, and a working folder of its own.
    """

    def __init__(self, game: Game[Any], seed: int, player: Any, folder: OwnFolder | None = None) -> None:
        super().__init__(game, seed)
        self._folder = folder or OwnFolder()
        with self._folder:
            self._player = _instance(player, game, seed) if isinstance(player, type) else player
            self._inner = _as_agent(self._player, game, seed)
        self.remembers = isinstance(self._inner, Remembering)
        self.batched = self._takes_batches()
        self.preference_kind = self._inner.preference_kind

    def try_out(self) -> None:
        """For one that was made under `untried`."""
        if isinstance(self._inner, FunctionAgent):
            with self._folder:
                self._inner.try_out()
            self.batched = self._takes_batches()

    def _takes_batches(self) -> bool:
        return not isinstance(self._inner, FunctionAgent | OnePerMatch) or bool(self._inner.batched)

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Unless it `remembers`, this is `choose`."""
        if not isinstance(self._inner, Remembering):
            return self.choose(observations, masks, keys)
        with self._folder:
            return self._inner.choose_with(memories, observations.copy(), masks.copy(), keys.copy())

    def for_new_match(self) -> Callable[[Any, Any], int]:
        """A function of one observation and one mask, which plays one match."""
        memory: Memory = {}

        def act(observation: Any, mask: Any) -> int:
            shown, self._decisions = self._checked([observation], [mask]), self._decisions + 1
            return int(self.choose_with([memory], *shown, random_bits(self._key, self._decisions))[0])

        return act

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        with self._folder:
            return self._inner.choose(observations.copy(), masks.copy(), keys.copy())

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        with self._folder:
            return self._inner.preferences(observations.copy(), masks.copy(), keys.copy())

    def _needs_flat(self) -> bool:
        return not isinstance(self._inner, FunctionAgent | OnePerMatch) and self._inner._needs_flat()

    def weights(self) -> dict[str, Array]:
        """Those of the torch networks that the player is, holds or names, as far as one look finds them."""
        if is_ours(self._inner) and not isinstance(self._inner, FunctionAgent | OnePerMatch):
            return weights_of_agent(self._inner)
        networks = [part for part in _parts(self._player) if _derives(part, "torch.nn.modules.module.Module")]
        return {
            f"{number}.{name}": tensor.detach().cpu().double().numpy()
            for number, network in enumerate(networks)
            for name, tensor in network.named_parameters()
        }


def is_ours(agent: Any) -> bool:
    return isinstance(agent, Agent) and type(agent).__module__.startswith("bordsport.")


def weights_of_agent(agent: Agent) -> dict[str, Array]:
    """Our agents that have learnt anything have a method `weights`. It is not on Agent, where it would be public."""
    weights: dict[str, Array] = getattr(agent, "weights", dict)()
    return weights


def _instance(kind: type, game: Game[Any], seed: int) -> Any:
    with Caught() as caught:
        return kind(game, seed) if issubclass(kind, Agent) else kind()
    raise InputError(f"cannot make an agent of the class {kind.__name__}: {caught}") from caught.fault


def _as_agent(player: Any, game: Game[Any], seed: int) -> Agent:
    if not is_ours(player) and callable(make := getattr(player, "for_new_match", None)):
        return OnePerMatch(game, seed, make)
    if isinstance(player, Agent):
        return checked_for(player, game)
    if not hasattr(player, "act"):
        owner: Any = getattr(player, "__self__", None) if getattr(player, "__name__", None) == "predict" else player
        if _derives(owner, "stable_baselines3.common.policies.BasePolicy"):
            raise InputError(
                "a policy alone does not tell how its observations were normalised in training: "
                "give the model itself, or a function of observations and masks that calls the policy"
            )
        if _derives(owner, "stable_baselines3.common.base_class.BaseAlgorithm"):
            from .sb3 import model_agent

            return model_agent(owner, game, seed)
    if not callable(function := getattr(player, "act", player)):
        raise InputError(f"an agent is a name, a path, a function or an object with act, not {type(player).__name__}")
    return FunctionAgent(game, seed, function)


def checked_for(agent: Agent, game: Game[Any]) -> Agent:
    if agent.game.version != game.version:
        raise InputError(f"this is a {agent.game.name} agent for {agent.game.version}, and the game is {game.version}")
    return agent


def _derives(thing: Any, base: str) -> bool:
    """`isinstance` by the class's full name, which spares the import of torch."""
    return any(f"{kind.__module__}.{kind.__name__}" == base for kind in type(thing).__mro__)


def _parts(player: Any) -> Iterable[Any]:
    if isinstance(player, partial):
        return [*_parts(player.func), *player.args, *player.keywords.values()]
    if inspect.isfunction(player):
        names = inspect.getclosurevars(player)
        return [*names.nonlocals.values(), *names.globals.values()]
    owner = getattr(player, "__self__", player)
    return [owner, *getattr(owner, "__dict__", {}).values()]
