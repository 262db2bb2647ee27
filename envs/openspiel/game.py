"""One of our games as an OpenSpiel game, with its rule options as OpenSpiel's game parameters."""

import json
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from ..core.chance_nodes import ChanceNodes
from ..core.checks import InputError, short
from ..core.game import Game
from ..games import VERSIONS, make_game
from ..simulator import Simulator
from .state import Observer, OpenSpielState, chance_node, decision_node


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game` gives. `engine` is our game, and `chance` splits its steps at each card or die."""

    def __init__(self, version: str, parameters: Mapping[str, Any]) -> None:
        self.engine = make_game(version, **_as_options(parameters)).fastest()
        self.chance: ChanceNodes[Any] = resolve_name(self.engine.chance_nodes_class)(self.engine)
        info = pyspiel.GameInfo(
            num_distinct_actions=self.engine.action_count,
            max_chance_outcomes=self.chance.outcome_count,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self.chance.most_decisions,
        )
        # The parameters hold the contents of any file, so that the game's string alone can make it again.
        super().__init__(_game_type(VERSIONS[version]), info, _as_parameters(self.engine.options()))
        self._root = chance_node(self.chance.begin(()))  # OpenSpiel makes a new state for every clone, so keep this.

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.engine.on("numpy"),)

    def max_chance_nodes_in_history(self) -> int:
        """Return the most chance nodes that one match can have."""
        return self.chance.most_outcomes

    def new_initial_state(self) -> OpenSpielState:
        """Return a new match, at its first chance node."""
        return OpenSpielState(self, self._root)

    def state_from_observation(self, observation: Any) -> OpenSpielState:
        """Return the position of one flat observation [F], with an empty history. The observer becomes player 0."""
        simulator = Simulator(self.engine, self.engine.backend)
        match = simulator.from_observations([observation], [0])._state
        origin = " ".join(map(str, np.asarray(observation, int).tolist()))
        return OpenSpielState(self, decision_node(self.engine, match), f"{origin}\n")

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        """Return the observer from which OpenSpiel reads tensors and strings of the given kind."""
        if params:
            raise InputError(f"the observer takes no parameters, not {params}")
        return Observer(self.engine.layout, iig_obs_type)


def register(kind: type[Game[Any]]) -> None:
    """Make a game's class known to `pyspiel.load_game`."""

    # The factory must be a class: OpenSpiel would free a function after Python has ended, and crash.
    class Registered(OpenSpielGame):
        def __init__(self, parameters: Mapping[str, Any]) -> None:
            super().__init__(kind.version, parameters)

    pyspiel.register_game(_game_type(kind), Registered)


def load(game: Game[Any]) -> OpenSpielGame:
    """Return the OpenSpiel game with the same rules. A user's variant of a game is an InputError."""
    kind = type(game.on("numpy"))
    if VERSIONS.get(kind.version) is not kind or not kind.chance_nodes_class:
        raise InputError(f"{kind.__name__} is not among the games that OpenSpiel can load")
    return OpenSpielGame(kind.version, _as_parameters(game.options()))


def _game_type(kind: type[Game[Any]]) -> pyspiel.GameType:
    name = kind.version.removesuffix("_v0")  # a plain name means the first version
    return pyspiel.GameType(
        short_name=f"bordsport_{name}",
        long_name=f"Bordsport {name.capitalize()}",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.PERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=2,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_as_parameters(kind().options()),
    )


def _as_parameters(options: Mapping[str, Any]) -> dict[str, Any]:
    """Turn rule options into game parameters, which can only be flags, numbers and text.

    None becomes empty text. Other data becomes JSON, percent-encoded since commas and brackets divide a game's string.
    """
    texts = {name: "" if value is None else quote(json.dumps(value), safe="") for name, value in options.items()}
    return texts | {name: value for name, value in options.items() if isinstance(value, int | str)}


def _as_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Turn game parameters back into rule options. Users may also give plain JSON. Any other text is a path."""
    return {name: _as_option(name, value) if isinstance(value, str) else value for name, value in parameters.items()}


def _as_option(name: str, text: str) -> Any:
    data = unquote(text) if text.startswith("%") else text
    if not data.lstrip().startswith(("[", "{")):
        return text or None
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON ({error}); a path like {short(text)} begins with ./") from None
