"""What the run loop needs of a learning algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from stable_baselines3.common.logger import Logger
from torch import nn

from ...envs.core.game import Game
from ..core.agent import NativeAgent
from ..loading import LoadedAgent
from ..policy.trained import set_weights, weights_of
from .adam import Adam
from .folder import Parts
from .named_agents import NamedAgents
from .settings import RunSettings
from .soap import Soap

S = TypeVar("S", bound=RunSettings)


@dataclass(frozen=True)
class Setup(Generic[S]):
    """What a learner is made from."""

    game: Game[Any]  # on its fastest back end
    settings: S
    agents: NamedAgents  # It holds the opponents and the user's network class, which are already loaded.
    parent: LoadedAgent | None  # whose weights to begin with; None if there is none, or if a checkpoint follows
    stored: Mapping[str, Any]  # what settings.json holds, if the run is resumed


class Learner(ABC, Generic[S]):
    """A learning algorithm, with the network that it trains.

    The run loop does all else: the folder, checkpoints, evaluation, resuming and progress. A subclass's constructor
    raises InputError for whatever would fail later, as nothing has been written at that point.
    """

    command: ClassVar[str]  # the subcommand that trains with it. A run stores this, and no other learner resumes it.
    settings_class: ClassVar[type[RunSettings]]
    folder_suffix: ClassVar[str] = ""  # Its numbered folders are runs/GAME-1 and so on, with this after the game.

    # A subclass's constructor sets these three, and may set the others.
    network: nn.Module
    optimiser: Adam | Soap
    shape: Mapping[str, Any]  # the network's "architecture", "width" and number of "critics", for agent.json
    device = "cpu"
    network_class: str | None = None  # the name of the user's own network class, if it trains one
    diagnostics: Mapping[str, float | None] = {}  # figures of the latest updates, for the log

    def __init__(self, setup: Setup[S]) -> None:
        self.game, self.settings = setup.game, setup.settings

    @abstractmethod
    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Train from `steps` until that count reaches `until`, and yield the count after each round of updates.

        What is learnt may depend only on `state()` and `generator`. That is why a resumed run ends with the same
        agent as an unbroken one. To stop the whole run, return before `until`.
        """

    @abstractmethod
    def agent(self) -> NativeAgent:
        """Return an agent that plays by what has been learnt so far."""

    def state(self) -> Parts:
        """Return a copy of all that `learn` goes on from. The part "network" has the weights of `agent()`."""
        return {"network": weights_of(self.network), "moments": self.optimiser.moments()}

    def restore(self, parts: Parts) -> None:
        """Take on a stored `state()`. Raise KeyError or RuntimeError, as torch does, if it does not fit."""
        set_weights(self.network, parts["network"])
        self.optimiser.set_moments(parts.get("moments", {}))  # Earlier releases stored none at step 0.

    def on_start(self, steps: int, logger: Logger) -> None:
        """Do what is needed before the first `learn`. What `logger` records goes to TensorBoard."""

    def on_end(self) -> None:
        """Do what is needed after the last `learn`."""
