"""A game's policy network as a policy class for sb3-contrib's unchanged MaskablePPO.

Shapes use N for decisions, A for all actions and M for the legal actions of all N decisions together.
"""

import copyreg
import json
from abc import ABCMeta
from functools import partial
from hashlib import sha256
from typing import Any, ClassVar, cast

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor

from ...envs.adapters.options import Observer
from ...envs.core.arrays import Bools, Floats
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, one_of, whole_number
from ...envs.core.forms import Flat
from ...envs.core.game import Game
from ...envs.games import VERSIONS, make_game
from ...envs.simulator import Simulator
from ..core.catalog import catalog_for
from .network import MAX_WIDTH, Inputs, make_network

WIDTH = 24  # This default must never change, since a saved model holds only the policy_kwargs that were given.
_ILLEGAL_LOGIT = -1e8  # This is what sb3-contrib gives a masked action.
_MASKS_CHECKED = 64  # How many masks are compared with the policy's own rules before each update.
_SAME_RULES = "give sb3_policy the env's rule options, or its `game`"


class _PolicyClass(ABCMeta):
    """The metaclass of the policy classes. It exists so that `copyreg` can tell pickle how to store those classes."""


class NetworkPolicy(MaskableActorCriticPolicy, metaclass=_PolicyClass):
    """An actor-critic policy that scores only the legal actions, from their features.

    SB3 builds a policy from a class, so `sb3_policy` makes a subclass for each game and set of rule options. In every
    method, `obs` holds flat observations, and `action_masks` [N, A] is worked out from them if it is None.
    """

    game: ClassVar[Game[Any]]
    architecture: str

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        width: int = WIDTH,
        architecture: str | None = None,
        optimizer_class: Any = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        **others: Any,
    ) -> None:
        if others:
            raise InputError(
                "sb3_policy is for MaskablePPO, and its policy_kwargs are width, optimizer_class and optimizer_kwargs, "
                f"not {', '.join(others)}"
            )
        _check_spaces(self.game, observation_space, action_space)
        if optimizer_kwargs is None:
            optimizer_kwargs = {"eps": 1e-5, "fused": True} if optimizer_class is torch.optim.Adam else {}
        # MaskablePPO demands its own base class, whose constructor would build layers that we have no use for.
        BasePolicy.__init__(
            self, observation_space, action_space, optimizer_class=optimizer_class, optimizer_kwargs=optimizer_kwargs
        )
        self.width = whole_number("width", width, 2, MAX_WIDTH)
        self.architecture = _architecture(self.game, architecture or self.architecture)
        seed = int(torch.randint(2**62, ()))  # SB3 has seeded torch's global generator
        self.network = make_network(self.game, self.width, 1, seed, self.architecture)
        self.optimizer = optimizer_class(self.parameters(), lr=lr_schedule(1), **optimizer_kwargs)
        self._masks_unchecked = False

    def forward(
        self, obs: PyTorchObs, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose actions [N], and return them with the values [N, 1] and their log-probabilities [N]."""
        inputs = self._encode(obs, action_masks)
        log_probabilities, values = self.network(inputs)
        legal, probabilities = inputs.legal, log_probabilities.detach().exp().cpu().numpy()
        if deterministic:
            chosen = legal.best(probabilities)
        else:
            chosen = legal.sample(probabilities, torch.rand(len(values), dtype=torch.float64).numpy())
        return self.network.tensor(legal.actions[chosen]), values, log_probabilities[self.network.tensor(chosen)]

    def _predict(self, observation: PyTorchObs, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self.forward(observation, deterministic, action_masks)[0]

    def evaluate_actions(
        self, obs: PyTorchObs, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the values [N, 1], the log-probabilities [N] of `actions` and the entropies [N]."""
        inputs = self._encode(obs, action_masks)
        log_probabilities, values = self.network(inputs)
        rows = self.network.tensor(inputs.legal.rows)
        entropies = values.new_zeros(len(values)).scatter_add(0, rows, -log_probabilities.exp() * log_probabilities)
        taken = self._over_all_actions(inputs, log_probabilities).gather(1, actions.long().reshape(-1, 1))
        return values, taken.squeeze(1), entropies

    def get_distribution(self, obs: PyTorchObs, action_masks: Any = None) -> MaskableCategoricalDistribution:
        """Return the policy as a distribution over all actions."""
        inputs = self._encode(obs, action_masks)
        logits = self._over_all_actions(inputs, self.network.score(inputs)[0])
        return MaskableCategoricalDistribution(self.game.action_count).proba_distribution(logits)

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        """Return the values [N, 1]. No action is scored."""
        observations = self._observations(obs)
        no_actions = np.zeros((len(observations), self.game.action_count), bool)
        return self.network.score(self.network.encode(observations, no_actions))[1]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        names = "observation_space", "action_space", "width", "architecture", "optimizer_class", "optimizer_kwargs"
        return {name: getattr(self, name) for name in names} | {"lr_schedule": self._dummy_schedule}

    def set_training_mode(self, mode: bool) -> None:
        """Switch the mode. SB3 turns it on for each update, whose masks are then checked, as the env may be new."""
        super().set_training_mode(mode)
        self._masks_unchecked = mode

    def for_game(self, game: Game[Any]) -> "NetworkPolicy":
        """Return a policy that shares these weights, under the rule options of `game`. A network fits all options."""
        if game.version != self.game.version:
            raise InputError(f"the model plays {self.game.version}, not {game.version}")
        if game.options() == self.game.options():
            return self
        with torch.random.fork_rng(devices=[]):
            twin = sb3_policy(game)(**self._get_constructor_parameters())
        twin.load_state_dict(self.state_dict(keep_vars=True), assign=True)
        return twin.to(self.device)

    def _encode(self, obs: PyTorchObs, action_masks: Any) -> Inputs:
        """Turn SB3's observations and masks into the network's inputs."""
        observations = self._observations(obs)
        count = len(observations)
        masks = None if action_masks is None else _as_masks(self.game, action_masks, count)
        observed_masks = _as_masks(self.game, obs["action_mask"], count) if isinstance(obs, dict) else None
        # Under use_masking=False, SB3 plays without masks, and then trains with masks that allow everything.
        if masks is None or masks.all():
            masks = _legal(self.game, observations) if observed_masks is None else observed_masks
        masks[~masks.any(axis=1), 0] = True  # as in our envs, a finished match allows action 0
        inputs = self.network.encode(observations, masks)
        if self._masks_unchecked:
            self._masks_unchecked = False
            env_masks = masks if observed_masks is None else observed_masks
            _check_masks(self.game, observations[:_MASKS_CHECKED], env_masks[:_MASKS_CHECKED])
        return inputs

    def _observations(self, obs: PyTorchObs) -> Floats:
        """Return the flat observations as an array. VecNormalize keeps the space, so only the numbers give it away."""
        observations: Floats = (obs["observation"] if isinstance(obs, dict) else obs).float().cpu().numpy()
        if not Flat(self.game.layout).could_be(observations[:1]):
            raise InputError(
                "sb3_policy takes flat observations and scales them itself, but these have been changed: "
                "take away the wrapper that does it, or use VecNormalize(norm_obs=False)"
            )
        try:  # An update's minibatches hold only what was checked when it was played.
            return observations if self.training else self.game.check_observations(observations)
        except InputError as error:
            raise InputError(f"{error}. For sb3_policy, {_SAME_RULES}") from None

    def _over_all_actions(self, inputs: Inputs, logits: Tensor) -> Tensor:
        """Spread the legal actions' logits [M] over all actions [N, A]."""
        legal, count = inputs.legal, self.game.action_count
        spread = logits.new_full((len(inputs.state_features) * count,), _ILLEGAL_LOGIT)
        return spread.scatter_(0, self.network.tensor(legal.rows * count + legal.actions), logits).view(-1, count)


def sb3_policy(game: str | Game[Any], *, architecture: str | None = None, **rules: Any) -> type[NetworkPolicy]:
    """Return a policy class for MaskablePPO, with an untrained network of the kind that `train` uses.

    `rules` are the game's options, which must be the env's. `architecture` is by default the game's newest.
    """
    game = make_game(game, **rules).on("numpy")
    architecture = _architecture(game, architecture)
    # cloudpickle, which SB3 saves with, would copy a class by value unless it is found in its module by its name.
    identity = json.dumps([id(type(game)), game.options(), architecture])
    name = f"{game.name.title()}Policy_{sha256(identity.encode()).hexdigest()[:12]}"
    if name not in globals():
        attributes = {"__module__": __name__, "game": game, "architecture": architecture}
        globals()[name] = _PolicyClass(name, (NetworkPolicy,), attributes)
    return cast(type[NetworkPolicy], globals()[name])


def _pickle_class(kind: Any) -> Any:
    """Store a policy class as a call of the public `sb3_policy` with plain data, which every later release can make."""
    if kind.__module__ != __name__ or kind is NetworkPolicy:
        return kind.__qualname__  # such as a user's subclass, which pickles as any class does
    game = kind.game
    if VERSIONS.get(game.version) is not type(game):  # a user's variant, which no name would bring back
        return partial(sb3_policy, game, architecture=kind.architecture), ()
    return partial(sb3_policy, game.version, architecture=kind.architecture, **game.options()), ()


sb3_policy.__module__ = "bordsport.agents"  # where pickles look for it
copyreg.pickle(_PolicyClass, _pickle_class)


def _architecture(game: Game[Any], name: str | None) -> str:
    """Return the named architecture if the game has it, or the game's newest for None."""
    if not (known := list(catalog_for(game).networks)):
        raise InputError(f"{game.name} has no network to make a policy of")
    return known[-1] if name is None else one_of(f"the architecture, in {game.name},", name, known)


def _check_spaces(game: Game[Any], observation_space: spaces.Space[Any], action_space: spaces.Space[Any]) -> None:
    if action_space != spaces.Discrete(game.action_count):
        raise InputError(
            f"the policy is for {game.name}, with {game.action_count} actions, but the env has {action_space}: "
            "give sb3_policy the env's game"
        )
    if observation_space not in [Observer(game, "flat", with_mask).space() for with_mask in (False, True)]:
        raise InputError(
            f"sb3_policy makes its features from {game.name}'s flat observations, and the env has others: make it with "
            'observation="flat", the default, and without a wrapper that changes them'
        )


def _as_masks(game: Game[Any], given: Any, count: int) -> Bools:
    """Return masks that came as an array, a list or a tensor as a new boolean array [count, A]."""
    masks = np.asarray(given.cpu() if isinstance(given, Tensor) else given)
    if masks.size != count * game.action_count:
        raise InputError(f"expected action masks [{count}, {game.action_count}], not {list(masks.shape)}")
    return masks.reshape(count, game.action_count).astype(bool)


def _legal(game: Game[Any], observations: Floats) -> Bools:
    """Work out the masks [N, A] from the observations, since no legal action depends on anything hidden."""
    simulator = Simulator(game)
    try:
        return simulator.legal(simulator.from_observations(observations, np.zeros(len(observations), int)))
    except InputError as error:
        raise InputError(f"the observations are of other rules than the policy's: {_SAME_RULES}") from error


def _check_masks(game: Game[Any], observations: Floats, masks: Bools) -> None:
    """Refuse masks that are not those of the policy's rules. Nothing else tells two boards of one size apart."""
    expected = game.legal(game.rebuild(observations, as_seeds(0, len(observations))))
    if (masks != expected).any():
        raise InputError(
            f"the env's masks are not those of the policy's rules and board: {_SAME_RULES}. To mask more than the "
            "rules do, make the env with mask_in_observation=True, and narrow only its action_masks()"
        )
