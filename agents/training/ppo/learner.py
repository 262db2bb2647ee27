"""PPO as a learner for the run loop, and the two public functions that train with it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.logger import Logger

from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ....envs.core.seat import Player
from ....envs.games import make_game
from ...arena.tally import MatchResult
from ...core.catalog import catalog_for
from ...core.names import MIX, SELF
from ...policy.network import OWN_ARCHITECTURE, Network, make_network
from ...policy.trained import Trained, set_weights, weights_of
from ...storage import older_formats
from ..device import choose_device
from ..folder import Parts
from ..learner import Learner, Setup
from ..run import Progress, Run, run_learner
from ..settings import agent_name
from .algorithm import SelfPlayPPO
from .callbacks import as_callback
from .self_play import SelfPlayVecEnv, SnapshotOpponent
from .settings import PPOSettings

MAX_SNAPSHOTS = 16  # A snapshot is the network at a checkpoint. So many of the latest serve as opponents.
_SNAPSHOT = "pool"  # A checkpoint has the snapshots in parts whose names begin so.


def train(
    game: str | Game[Any],
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    callback: Any = None,
    **settings: Any,
) -> Run:
    """Train an agent by PPO, and return the finished run with its scores.

    Args:
        game: "hockey", "football", or a game from `make_game`.
        out: the run folder. By default it is a new one under runs/.
        resume: whether to continue the run in `out`, or else the game's latest run, from its last checkpoint.
        rules: the game's rule options.
        progress: a function that is called with a progress report after each update and checkpoint.
        callback: a Stable-Baselines3 callback, or a list of them.
        settings: the training settings, such as `steps` and `opponent`. Each game has its own defaults.

    Raises:
        InputError: for bad input.
    """
    return run_learner(
        PPOLearner, game, settings, out=out, resume=resume, rules=rules, progress=progress, callback=callback
    )


@dataclass(frozen=True)
class Exploit:
    """A best response to an agent."""

    folder: Path  # the response's run folder
    steps: int  # the number of decisions that it trained on
    result: MatchResult  # its result against the agent on new seeds, which the true best response can at least match


def exploit(
    game: str | Game[Any],
    agent: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Exploit:
    """Train a best response to the frozen `agent`, a name or a path. The other arguments are those of `train`."""
    made = make_game(game)
    name = agent_name(made, "the agent", agent)
    if "opponent" in settings or name in (SELF, MIX):
        raise InputError("a best response trains against one frozen agent, and no other opponent")
    defaults = {} if resume else dict(catalog_for(made).best_response)
    if settings.get("network"):
        defaults.pop("start_from", None)  # The shipped agent's weights fit only its own network.
    run = train(game, out=out, resume=resume, rules=rules, progress=progress, opponent={name: 1}, **defaults | settings)
    return Exploit(run.folder, run.steps, run.scores[name])


class PPOLearner(Learner[PPOSettings]):
    """Trains a policy network against itself, its snapshots and fixed opponents."""

    command, settings_class = "train", PPOSettings
    network: Network

    def __init__(self, setup: Setup[PPOSettings], callback: Any = None) -> None:
        super().__init__(setup)
        settings = setup.settings
        network = self.network = _new_network(setup).to(choose_device(settings.device))
        self.shape = {"architecture": network.architecture, "width": network.width, "critics": network.critics}
        self.device = str(network.device)
        self.network_class = settings.network
        self._fixed_opponents: list[tuple[Player, float]] = [
            (setup.agents.load(name), weight) for name, weight in settings.opponent.items() if name != SELF
        ]
        self._snapshots: list[Any] = []  # their weights, the oldest first
        self._env = SelfPlayVecEnv(self.game, settings)
        self._callback = as_callback(callback, self._env)
        self._ppo = SelfPlayPPO(network, self._env, settings)
        self.optimiser = self._ppo.policy.optimizer

    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Add the network as it is now to the snapshots, and train in new matches. A callback may stop the run."""
        self_play = self.settings.opponent.get(SELF, 0.0)
        against_snapshots = self_play * self.settings.snapshot_share
        opponents = list(self._fixed_opponents)
        if against_snapshots:
            self._snapshots = [*self._snapshots, weights_of(self.network)][-MAX_SNAPSHOTS:]
            opponents.append((SnapshotOpponent(self.network, self._snapshots, generator), against_snapshots))
        self._env.set_mix(self_play - against_snapshots, opponents, generator)
        for recorded in self._ppo.updates_until(until, generator):
            self.diagnostics = recorded
            yield self._ppo.num_timesteps

    def agent(self) -> Trained:
        """Return the agent that takes the network's likeliest action."""
        return Trained(self.game, 0, self.network.eval(), self.network.for_rollout())

    def state(self) -> Parts:
        """Return the weights, the optimiser's moments and the snapshots."""
        return super().state() | {f"{_SNAPSHOT}{number:02}": each for number, each in enumerate(self._snapshots)}

    def restore(self, parts: Parts) -> None:
        """Take on a stored state. Raise InputError if it is of another class than the user's network."""
        try:
            super().restore(parts)
        except RuntimeError:
            if own := self.settings.network:
                raise InputError(f"the run's weights do not fit {own}: name the class that made them") from None
            raise
        self._snapshots = [parts[name] for name in sorted(parts) if name.startswith(_SNAPSHOT)]

    def on_start(self, steps: int, logger: Logger) -> None:
        """Tell the callbacks that training starts."""
        self._ppo.begin(steps, logger, self._callback)

    def on_end(self) -> None:
        """Tell the callbacks that training has ended."""
        self._callback.on_training_end()


def _new_network(setup: Setup[PPOSettings]) -> Network:
    """Make the run's network, with the parent's weights if there is one.

    It is of the user's class, or else of the architecture of the parent, of the stored run, or the game's newest.
    """
    settings, parent = setup.settings, setup.parent.network if isinstance(setup.parent, Trained) else None
    if own := settings.own_network(setup.agents, setup.parent):
        network: Network = own.untrained(settings.width, settings.seed)
    elif parent and parent.architecture == OWN_ARCHITECTURE:
        raise InputError("the agent to start from has a network of your own: name its class as network too")
    else:
        architecture, critics = parent.architecture if parent else None, 1
        if setup.stored:
            known = list(catalog_for(setup.game).networks)
            architecture, critics = older_formats.network_of_run(setup.stored, known, settings.opponent.keys() - {SELF})
        network = make_network(setup.game, settings.width, critics, settings.seed, architecture)
    if parent:
        try:
            set_weights(network, older_formats.with_critics(weights_of(parent), parent.critic(), network.critics))
        except RuntimeError:
            cause = "the agent to start from has another network than this run, so its weights do not fit"
            raise InputError(cause) from None
    return network
