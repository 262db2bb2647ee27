"""The learner of `distil football`, which teaches a policy network by `champion`'s value network.

The policy plays itself. In each position that it meets, the teacher gives every legal action a value, so the gradient
is a sum over all actions and not PPO's sample of one. An action's regret is how far its value is below the best
action's, and the loss is the policy's expected regret, less an entropy bonus.

The result is weaker than the policy that it began as, but PPO then takes it further than it takes that one.
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
import torch
from pydantic.dataclasses import dataclass
from torch import Tensor

from .....envs.core.arrays import Floats
from .....envs.core.chance import MAX_SEED, Stream, next_seeds, series
from .....envs.core.checks import InputError, whole_number
from .....envs.core.matches import Matches
from ....policy.network import MAX_WIDTH, OWN_ARCHITECTURE, Inputs, Network, make_network
from ....policy.trained import Trained
from ....training.adam import Adam
from ....training.learner import Learner, Setup
from ....training.ppo.self_play import at_random_stages
from ....training.settings import Checkpoints, Fraction, Games, RunSettings, Steps, within
from ... import CHAMPION
from ..agents import read_weights
from ..nnue.inference import network_record
from ..nnue.tables import board_record
from ..search.lookahead import look_ahead
from ..search.workspace import workspace

_MATCHES = 256  # played side by side. One decision in each of them makes a minibatch.
_WARM_UP = 100  # minibatches over which the learning rate rises
_MOST_REGRET = 0.5  # in goals. A greater regret is cut to this.
_IMITATION = 0.1  # the weight of a cross-entropy, which raises the good actions that the policy has given up


@dataclass(frozen=True, kw_only=True)
class DistillationSettings(RunSettings):
    """A step is one decision of the policy."""

    steps: Steps = 2_500_000
    start_from: str = "ppo-v0"  # or another policy, such as a run folder from `train`
    width: Annotated[int, within(4, MAX_WIDTH)] = 96  # at least that of the policy to start from
    learning_rate: Fraction = 0.001  # after the warm-up; it falls to zero
    temperature: Annotated[float, within(0.0001, 1)] = 0.008  # the entropy bonus, in goals; it falls to a third
    checkpoints: Checkpoints = 4
    eval_games: Games = 100
    final_games: Games = 1000


class Teacher:
    """The shipped `champion`'s value network, which judges actions without a search."""

    def __init__(self, game: Any) -> None:
        self._setting, self._tables = game.setting, (board_record(game.pitch), network_record(read_weights(CHAMPION)))

    def values(self, matches: Matches) -> Floats:
        """Return the value in goals of each action [N, A] for the mover, which is -inf for an illegal one."""
        values = np.empty(matches.mask.shape, np.float32)
        look_ahead(self._setting, *self._tables, *workspace(), matches.state.records, values)
        return values


class DistillationLearner(Learner[DistillationSettings]):
    """Widens a policy network, and trains it to take the actions that the teacher values most."""

    command, settings_class, folder_suffix = "distil", DistillationSettings, "-distilled"
    network: Network

    def __init__(self, setup: Setup[DistillationSettings]) -> None:
        super().__init__(setup)
        width, seed, stored = self.settings.width, self.settings.seed, setup.stored
        if isinstance(setup.parent, Trained):
            network = widened(setup.parent.network, width, seed)
        else:  # The checkpoint's weights follow.
            network = make_network(self.game, width, stored["critics"], seed, stored["architecture"])
        self.network, self._teacher, self.optimiser = network, Teacher(self.game), Adam(network.parameters())
        self.shape = {"architecture": network.architecture, "width": width, "critics": network.critics}
        self.diagnostics = {"regret": None}  # the mean regret of the policy's likeliest action, in goals

    def learn(self, steps: int, until: int, generator: np.random.Generator) -> Iterator[int]:
        """Play new matches, with one gradient step after each decision."""
        game, settings, regrets = self.game, self.settings, []
        seeds = series(int(generator.integers(MAX_SEED)), np.arange(_MATCHES), Stream.TRAINING)
        matches = at_random_stages(game, seeds, generator)
        while steps < until:
            left, warmed = 1 - steps / settings.steps, (steps / _MATCHES + 1) / _WARM_UP
            self.optimiser.set_learning_rate(settings.learning_rate * min(left, warmed))
            inputs = self.network.encode(matches.observe(), matches.mask)
            probabilities, regret = self._fit(inputs, self._teacher.values(matches), (1 + 2 * left) / 3)
            regrets.append(regret[inputs.legal.best(probabilities)].mean())

            matches.play(inputs.legal.actions[inputs.legal.sample(probabilities, generator.random(_MATCHES))])
            if len(rows := np.flatnonzero(matches.state.done)):
                matches.put(rows, Matches(game, next_seeds(matches.state.seed[rows])))
            steps += _MATCHES
            yield steps
        self.diagnostics = {"regret": float(np.mean(regrets))}

    def _fit(self, inputs: Inputs, values: Floats, cooling: float) -> tuple[Floats, Floats]:
        """Take a gradient step on N decisions, given the teacher's `values` [N, A] and a factor on the temperature.

        Return the M legal actions' probabilities [M] before the step, and their regrets [M].
        """
        legal, best, temperature = inputs.legal, values.max(axis=1), self.settings.temperature * cooling
        regret = (best[legal.rows] - values[legal.rows, legal.actions]).clip(max=_MOST_REGRET)
        target = np.exp(-regret / temperature)  # The teacher's policy is a softmax of its values.
        target /= np.add.reduceat(target, legal.bounds[:-1])[legal.rows]

        log_policy, critics = _unclamped(self.network, inputs)
        policy = log_policy.clamp(min=-30).exp()
        loss = policy.dot(torch.from_numpy(regret) + temperature * log_policy) / self.settings.temperature
        loss -= _IMITATION * log_policy.dot(torch.from_numpy(target))
        loss += (critics[:, self.network.critic()] - torch.from_numpy(best)).square().sum()
        self.optimiser.zero_grad()
        loss.div(_MATCHES).backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()
        return policy.detach().numpy(), regret

    def agent(self) -> Trained:
        """Return the agent that takes the network's likeliest action."""
        return Trained(self.game, 0, self.network)


def widened(network: Network, width: int, seed: int) -> Network:
    """Return a wider network with the same policy and values, as its new units start with no say in the old ones.

    Raise InputError if the network is the user's own, or is wider already.
    """
    if network.architecture == OWN_ARCHITECTURE:
        raise InputError("the agent to start from has a network of your own, and only a built-in one can be widened")
    whole_number("width", width, network.width, MAX_WIDTH)
    wider = make_network(network.game, width, network.critics, seed, network.architecture)
    with torch.no_grad():
        for old, new in zip(network.parameters(), wider.parameters(), strict=True):
            new[: len(old)] = 0
            new[tuple(slice(size) for size in old.shape)] = old
    return wider


def _unclamped(network: Network, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """Do as the network's `forward`, without its floor under the log-probabilities, which would cut off gradients."""
    logits, values = network.score(inputs)
    rows, actions = torch.from_numpy(inputs.legal.rows), torch.from_numpy(inputs.legal.actions)
    table = torch.full((len(values), network.game.action_count), -torch.inf).index_put((rows, actions), logits)
    return table.log_softmax(dim=1)[rows, actions], values
