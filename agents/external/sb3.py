"""Stable-Baselines3 models as agents. Each sees what it saw in training, and plays its best legal action."""

import json
import pickle
import re
import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.forms import Form
from ...envs.core.game import Game
from ...envs.core.matches import Matches, Memory
from ..adapters.sb3_policy import NetworkPolicy
from ..core.agent import Agent
from .guards import Caught, seeded_globals
from .memory import Remembering

# All else in a file is for training alone, and may need modules that are not here, as a learning-rate schedule can.
_FOR_PLAY = (
    *("policy_class", "policy_kwargs", "observation_space", "action_space"),
    *("_last_obs", "_last_original_obs", "num_timesteps"),
)
_OWN_FUNCTION = "give a function of observations and masks that prepares them in the same way and calls the model"


class _Normaliser:
    """A frozen copy of a VecNormalize's statistics. The wrapper itself cannot be copied once it has left its env."""

    def __init__(self, wrapper: VecNormalize) -> None:
        found = deepcopy(wrapper.obs_rms) if wrapper.norm_obs else {}
        self.statistics = found if isinstance(found, dict) else {"": found}
        self._clip, self._epsilon = wrapper.clip_obs, wrapper.epsilon

    def __call__(self, seen: Any, key: str = "") -> Any:
        if isinstance(seen, dict):
            return {name: self(part, name) for name, part in seen.items()}
        if (running := self.statistics.get(key)) is None:
            return seen
        scaled = (seen - running.mean) / np.sqrt(running.var + self._epsilon)
        return scaled.clip(-self._clip, self._clip).astype(np.float32)


class ModelAgent(Agent):
    """`normaliser` has the statistics that the policy was trained under. They are copied, and no longer updated."""

    def __init__(self, game: Game[Any], seed: int, policy: Any, normaliser: VecNormalize | None = None) -> None:
        super().__init__(game, seed)
        seen = policy.observation_space
        self._with_mask = isinstance(seen, spaces.Dict) and set(seen.spaces) == {"observation", "action_mask"}
        seen = seen["observation"] if self._with_mask else seen
        if getattr(policy.action_space, "n", None) != game.action_count:
            raise InputError(
                f"the model acts in {policy.action_space}, but {game.name} has shape ({game.layout.size},) and "
                f"Discrete({game.action_count})"
            )
        self._form = _form_of(seen, game)
        if not any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net")):
            raise InputError(f"a {type(policy).__name__} cannot play as it is: wrap it in a function of your own")
        if normaliser and normaliser.observation_space != policy.observation_space:
            raise InputError("the VecNormalize statistics are of other observations than the model's")
        self._policy: Any = policy.for_game(game) if isinstance(policy, NetworkPolicy) else policy
        self._normaliser = _Normaliser(normaliser) if normaliser else None

    def recognises(self, seen: Any) -> bool:
        """Whether observations that the model met in training are as the envs give them."""
        return self._form.could_be(np.asarray(seen["observation"] if self._with_mask else seen))

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        policy, seen = self._policy, self._as_trained(observations, masks)
        if hasattr(policy, "q_net"):
            appeal = policy.q_net(seen)
        elif hasattr(policy, "quantile_net"):
            appeal = policy.quantile_net(seen).mean(dim=1)
        elif isinstance(policy, MaskableActorCriticPolicy):
            masked: Any = policy.get_distribution(seen, masks)
            appeal = masked.distribution.logits
        else:
            appeal = policy.get_distribution(seen).distribution.logits
        return _best_legal(appeal, masks)

    def _as_trained(self, observations: Floats, masks: Bools) -> Any:
        self._policy.set_training_mode(False)
        observations = self._form.encode(observations)
        given: Any = {"observation": observations, "action_mask": masks} if self._with_mask else observations
        return self._policy.obs_to_tensor(self._normaliser(given) if self._normaliser else given)[0]

    def weights(self) -> dict[str, Array]:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._policy.state_dict().items()}
        for key, part in self._normaliser.statistics.items() if self._normaliser else ():
            weights |= {f"mean {key}": part.mean, f"variance {key}": part.var}
        return weights


class RecurrentAgent(Remembering, ModelAgent):
    """A match's memory is the actor's LSTM state: hidden and cell, each [layers, size]."""

    @torch.no_grad()
    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        policy, (layers, _, size) = self._policy, self._policy.lstm_hidden_state_shape
        blank, going_on = (
            torch.zeros(2, layers, size, device=policy.device),
            torch.zeros(len(masks), device=policy.device),
        )
        states = torch.stack([memory.get("lstm", blank) for memory in memories], dim=2)
        found, states = policy.get_distribution(self._as_trained(observations, masks), tuple(states), going_on)
        for memory, state in zip(memories, torch.stack(states).unbind(dim=2), strict=True):
            memory["lstm"] = state
        return _best_legal(found.distribution.logits, masks)


def _best_legal(appeal: torch.Tensor, masks: Bools) -> Ints:
    chosen: Ints = appeal.cpu().masked_fill(torch.from_numpy(~masks), -torch.inf).argmax(dim=1).numpy()
    return chosen


def _agent_of(game: Game[Any], seed: int, policy: Any, normaliser: VecNormalize | None = None) -> ModelAgent:
    return (RecurrentAgent if isinstance(policy, RecurrentActorCriticPolicy) else ModelAgent)(
        game, seed, policy, normaliser
    )


def _form_of(space: Any, game: Game[Any]) -> Form:
    """The form with this space's bounds. Other bounds are taken for flat only if flat observations lie within them."""
    forms = game.forms()
    fitting = [form for form in forms.values() if isinstance(space, spaces.Box) and form.low.shape == space.shape]
    for form in fitting:
        if np.allclose(form.low, space.low) and np.allclose(form.high, space.high):
            return form
    if forms["flat"] not in fitting:
        shapes = ", ".join(f"{form.low.shape} ({name})" for name, form in forms.items())
        raise InputError(f"the model takes observations of shape {space.shape}, but {game.name} has shape {shapes}")
    if not all(map(space.contains, Matches(game, as_seeds(0, 8)).observe().astype(space.dtype))):
        raise InputError(f"the model was trained on observations that a wrapper had changed: {_OWN_FUNCTION}")
    return forms["flat"]


def model_agent(model: BaseAlgorithm, game: Game[Any], seed: int) -> ModelAgent:
    normaliser = model.get_vec_normalize_env()
    agent = _agent_of(game, seed, model.policy, normaliser)
    advice = "load it with its env, as in load(path, env=VecNormalize.load(statistics, envs))"
    _check_training(agent, vars(model), normaliser, advice)
    return agent


def file_agent(path: Path, game: Game[Any], seed: int) -> ModelAgent:
    """The model in a file from `model.save`, of any algorithm. Such a file holds pickles, so this runs its code."""
    with Caught() as caught:
        policy, data = _read_model(path, path.stat().st_mtime_ns)
    if caught.fault:
        raise InputError(f"{path} is no Stable-Baselines3 model that can be loaded: {caught}") from caught.fault
    beside = path.with_name(f"{path.name.removesuffix('.zip')}_vecnormalize.pkl")
    of_checkpoint = path.with_name(re.sub(r"_(\d+_steps)\.zip$", r"_vecnormalize_\1.pkl", path.name))
    statistics = next((file for file in (beside, of_checkpoint) if file != path and file.is_file()), None)
    agent, normaliser, last = _agent_of(game, seed, policy), None, data.get("_last_obs")
    # Statistics beside a model that saw plain observations are left over from an earlier model of that name.
    if statistics and data.get("_last_original_obs") is not None and (last is None or not agent.recognises(last)):
        normaliser = _read_normaliser(statistics)
        agent = _agent_of(game, seed, policy, normaliser)
    _check_training(agent, data, normaliser, f"save its statistics beside it, with envs.save({str(beside)!r})")
    return agent


def _check_training(agent: ModelAgent, data: Mapping[str, Any], normaliser: VecNormalize | None, advice: str) -> None:
    """A model keeps the last observations of its training, from outside any VecNormalize and from inside it.

    Loading it with an env wipes those from outside. An on-policy model has those from inside only under VecNormalize.
    """
    last, original, steps = data.get("_last_obs"), data.get("_last_original_obs"), data.get("num_timesteps", 0)
    from_env = last if original is None else original
    if from_env is not None and not agent.recognises(from_env):
        raise InputError(f"the model was trained on observations that a wrapper had changed: {_OWN_FUNCTION}")
    on_policy = "gae_lambda" in data
    normalised = (on_policy and original is not None) if last is None else not agent.recognises(last)
    if normaliser:
        _check_statistics(normaliser, steps, advice)
    elif normalised:
        raise InputError(f"the model was trained under VecNormalize, whose statistics it does not hold: {advice}")
    elif last is None and steps:
        warnings.warn(
            "the model was loaded with an env, which wiped the sign of how it was trained, so it gets observations as "
            "our envs give them; to have that checked, give the file that training saved",
            stacklevel=2,
        )


def _check_statistics(normaliser: VecNormalize, steps: int, advice: str) -> None:
    """The model's own have counted every step of its training, unless they were frozen."""
    count = min((part.count for part in _Normaliser(normaliser).statistics.values()), default=steps)
    if count < (steps if normaliser.training else min(steps, 1)):
        raise InputError(
            f"the VecNormalize statistics are of {count:,.0f} observations, and the model was trained on {steps:,}, "
            f"so they are not its own: {advice}"
        )


@lru_cache(maxsize=64)
def _read_model(path: Path, modified: int) -> tuple[Any, dict[str, Any]]:
    with ZipFile(path) as archive:
        unneeded = dict.fromkeys(json.loads(archive.read("data")).keys() - _FOR_PLAY)
    data: Any
    data, weights, _ = load_from_zip_file(path, device="cpu", custom_objects=unneeded)
    with seeded_globals(0):  # building a network draws its first weights
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    return policy, data


def _read_normaliser(path: Path) -> VecNormalize:
    with Caught() as caught:
        if isinstance(normaliser := pickle.loads(path.read_bytes()), VecNormalize):
            return normaliser
    raise InputError(f"{path} holds no VecNormalize statistics") from caught.fault
