"""The base of all games' policy networks, which score only the legal actions.

A decision is one player's choice in one position. Since decisions have different numbers of legal actions, those are
laid end to end in one array. Shapes use N for decisions, M for all their legal actions together and A for all actions.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.game import Game
from ...envs.core.state import State
from ..core.catalog import catalog_for

MAX_WIDTH = 1024
LOWEST_LOGIT = -30  # relative to a decision's highest. Below that, exp() is slow and adds nothing.
OWN_ARCHITECTURE = "own"  # A run's files give this as the architecture when the network is the user's.


@dataclass(frozen=True)
class LegalActions:
    """The M legal actions of N decisions, decision by decision."""

    actions: Ints  # [M] Each one's action number.
    rows: Ints  # [M] The decision that each belongs to.
    bounds: Ints  # [N + 1] Decision n has the places from bounds[n] up to bounds[n + 1].

    def best(self, scores: Array) -> Ints:
        """Return the place [N] in `actions` of each decision's highest of `scores` [M], and the first in a tie."""
        starts = self.bounds[:-1]
        highest = np.maximum.reduceat(scores, starts)
        tops = (scores == highest[self.rows]).nonzero()[0]
        first: Ints = tops[tops.searchsorted(starts)]
        return first

    def sample(self, probabilities: Array, uniforms: Array) -> Ints:
        """Draw a place [N] in `actions` for each decision, by `probabilities` [M] and `uniforms` [N] from 0 to 1.

        One cumulative sum serves all decisions: each looks up a point within its own stretch of it.
        """
        running = np.concatenate([[0], probabilities.cumsum(dtype=np.float64)])
        first, last = running[self.bounds[:-1]], running[self.bounds[1:]]
        drawn = running.searchsorted(first + uniforms * (last - first), side="right") - 1
        chosen: Ints = np.minimum(drawn, self.bounds[1:] - 1)
        return chosen


@dataclass(frozen=True)
class Inputs:
    """A batch of decisions as a network reads them: S features for each position, and D for each legal action."""

    legal: LegalActions
    state_features: Floats  # [N, S]
    action_features: Floats  # [M, D]

    def only(self, kept: Ints) -> "Inputs":
        """Return these decisions with only the legal actions at the places `kept`, which rise and leave none empty."""
        legal = self.legal
        fewer = LegalActions(legal.actions[kept], legal.rows[kept], kept.searchsorted(legal.bounds))
        return Inputs(fewer, self.state_features, self.action_features.take(kept, axis=0))


class Evaluator(Protocol):
    """What playing needs of a network. `Network` is one, and describes the methods."""

    game: Game[Any]

    def policy_and_value(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Return the legal actions' probabilities [M] and the mover's values [N, critics]."""

    def state_values(self, state: State) -> Floats:
        """Return player 0's values [N], which are 0 in a finished match."""


class Network(nn.Module, ABC):
    """An actor and a critic in one module. `width` scales the layers, and a subclass writes `score`.

    Its value head `value` has `critics` outputs. That is 1, but in networks from release 0.1, which had a critic for
    each opponent.
    """

    architecture: ClassVar[str]  # This name is stored with the weights. New features or layers need a new one.
    # An action's gradient is in proportion to its probability, so the update leaves out those that are less likely
    # than this and were not chosen. It needs a network that scores each action without regard to the others.
    negligible: ClassVar[float] = 0
    files: Mapping[str, str | None] = {}  # If the class is the user's own, these are the digests of its source files.

    def __init__(self, game: Game[Any], width: int, critics: int) -> None:
        super().__init__()
        self.game, self.width, self.critics = game, width, critics
        self.features = game.feature_maker()
        self._nothing: Tensor
        self.register_buffer("_nothing", torch.empty(0), persistent=False)  # It moves with the weights, for `device`.

    @property
    def device(self) -> torch.device:
        """Return the device that the weights are on."""
        return self._nothing.device

    def critic(self) -> int:
        """Return which output of the value head to use: the first whose bias training has moved away from zero."""
        return 0 if self.critics == 1 else int(self.get_parameter("value.bias").ne(0).int().argmax())

    def encode(self, observations: Floats, masks: Bools) -> Inputs:
        """Make the inputs from flat observations and masks [N, A]. No weights are used, so the result can be kept."""
        made = self.features(observations, masks)
        legal = LegalActions(made.actions, made.rows, made.rows.searchsorted(np.arange(len(masks) + 1)))
        return Inputs(legal, made.state, made.per_action)

    @abstractmethod
    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the legal actions' logits [M] and the mover's values [N, critics]."""

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the legal actions' log-probabilities [M], by a softmax in each decision, and values [N, critics]."""
        logits, values = self.score(inputs)
        rows, bounds = self.tensor(inputs.legal.rows), self.tensor(inputs.legal.bounds)
        tops = torch.segment_reduce(logits.detach(), "max", offsets=bounds, unsafe=True)
        shifted = (logits - tops.gather(0, rows)).clamp(min=LOWEST_LOGIT)
        totals = torch.zeros_like(tops).scatter_add(0, rows, shifted.exp())
        return shifted - totals.log().gather(0, rows), values

    def policy_and_value(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Return the legal actions' probabilities [M] and the mover's values [N, critics], without gradients."""
        with torch.inference_mode():
            log_probabilities, values = self(inputs)
            return log_probabilities.exp().cpu().numpy(), values.cpu().numpy()

    def values(self, observations: Floats) -> Floats:
        """Return the mover's values [N, critics], without gradients. This is cheap, as no action is scored."""
        none = np.empty(0, np.intp)
        legal = LegalActions(none, none, np.zeros(len(observations) + 1, np.intp))
        no_features = np.empty((0, self.features.action_layout.size), np.float32)
        with torch.inference_mode():
            return self.score(Inputs(legal, self.features.state(observations), no_features))[1].cpu().numpy()

    def state_values(self, state: State) -> Floats:
        """Return player 0's values [N], which are 0 in a finished match."""
        return for_player_0(self.values(self.game.observe(state))[:, self.critic()], state)

    def for_rollout(self) -> Evaluator:
        """Return the quickest way to play by this network until its weights next change. Its rounding may differ."""
        return self

    def tensor(self, array: Array) -> Tensor:
        """Return an array as a tensor on the network's device. On the CPU they share memory."""
        return torch.as_tensor(array, device=self.device)


def for_player_0(for_mover: Floats, state: State) -> Floats:
    """Turn the movers' values [N] in `state` into player 0's, and those of finished matches into 0."""
    values: Floats = for_mover * (1 - 2 * state.to_move) * ~state.done
    return values


def make_network(game: Game[Any], width: int, critics: int, seed: int = 0, architecture: str | None = None) -> Network:
    """Make a network, by default of the game's newest architecture. torch's global generator is left as it was."""
    networks = catalog_for(game).networks
    kind = resolve_name(networks[architecture or list(networks)[-1]])
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network: Network = kind(game, width, critics)
    return network


def layer(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    """Make a linear layer that starts orthogonal, as is usual for PPO."""
    linear = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(linear.weight, gain)
    nn.init.zeros_(linear.bias)
    return linear
