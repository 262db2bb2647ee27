"""A game under one set of rule options as an OpenSpiel game."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyspiel

from ..core.chance_nodes import ChanceNodes
from ..core.checks import InputError
from ..core.game import Game
from ..games import VERSIONS, make_game
from ..simulator import Simulator
from .observer import Observer
from .parameters import as_options, as_parameters
from .state import OpenSpielState, chance_node, decision_node


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game` gives."""

    def __init__(self, version: str, parameters: Mapping[str, Any]) -> None:
        self.engine = make_game(version, **as_options(parameters)).fastest()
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
        # With the contents of any file, so that the game's string alone makes it again.
        super().__init__(_game_type(VERSIONS[version]), info, as_parameters(self.engine.options()))
        self._root = chance_node(self.chance.begin(()))  # every clone begins as a new state

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.engine.on("numpy"),)

    def max_chance_nodes_in_history(self) -> int:
        return self.chance.most_outcomes

    def new_initial_state(self) -> OpenSpielState:
        return OpenSpielState(self, self._root)

    def state_from_observation(self, observation: Any) -> OpenSpielState:
        """The position of one flat observation [F], with an empty history. The observer becomes player 0."""
        simulator = Simulator(self.engine, self.engine.backend)
        match = simulator.from_observations([observation], [0])._matches.state
        origin = " ".join(map(str, np.asarray(observation, int).tolist()))
        return OpenSpielState(self, decision_node(self.engine, match), f"{origin}\n")

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if params:
            raise InputError(f"the observer takes no parameters, not {params}")
        return Observer(self.engine.layout, iig_obs_type)


def register(kind: type[Game[Any]]) -> None:
    class Registered(OpenSpielGame):  # OpenSpiel would free a function after Python has ended, and crash
        def __init__(self, parameters: Mapping[str, Any]) -> None:
            super().__init__(kind.version, parameters)

    pyspiel.register_game(_game_type(kind), Registered)


def load(game: Game[Any]) -> OpenSpielGame:
    """The OpenSpiel game with the same rules."""
    kind = type(game.on("numpy"))
    if VERSIONS.get(kind.version) is not kind or not kind.chance_nodes_class:
        raise InputError(f"{kind.__name__} is not among the games that OpenSpiel can load")
    return OpenSpielGame(kind.version, as_parameters(game.options()))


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
        parameter_specification=as_parameters(kind().options()),
    )
