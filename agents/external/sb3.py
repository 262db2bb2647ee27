"""Stable-Baselines3 (SB3) models as agents.

A model is shown observations as it saw them in training, and plays its best legal action. SB3 does not record how a
model's observations were prepared, so this module works that out from what the model does keep:

- its observation space, which tells the form (flat, scaled or planes);
- `_last_obs`, the last batch that the policy saw, which loading the model with an env wipes;
- `_last_original_obs`, a batch from inside any VecNormalize. An on-policy model has it only if there was one.
"""

import json
import pickle
import re
import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from io import BytesIO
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
from ...envs.core.guards import Caught, seeded_globals
from ...envs.core.matches import Matches
from ...envs.core.seat import Capabilities, Memory
from ..core.agent import NativeAgent
from ..core.thread_pools import torch_threads
from ..policy.sb3_policy import NetworkPolicy
from .functions import NEEDS_A_MATCH

# Only these entries of a file are unpickled. The others serve training alone, and may need modules that are not
# installed here, as a learning-rate schedule can.
_NEEDED_FOR_PLAY = (
    *("policy_class", "policy_kwargs", "observation_space", "action_space"),
    *("_last_obs", "_last_original_obs", "num_timesteps"),
)
_CHANGED_BY_A_WRAPPER = (
    "the model was trained on observations that a wrapper had changed: "
    "give a function of observations and masks that prepares them in the same way and calls the model"
)
_DRIFT = 0.1  # How far, in standard deviations, statistics may be from those that the model last trained under.


class Normaliser:
    """A frozen copy of a VecNormalize's statistics. The wrapper itself cannot be copied once it has left its env.

    `statistics` has an entry for each normalised key of a dictionary observation, or the key "" for a plain array.
    """

    def __init__(self, wrapper: VecNormalize) -> None:
        found = deepcopy(wrapper.obs_rms) if wrapper.norm_obs else {}
        self.statistics = found if isinstance(found, dict) else {"": found}
        self.clip, self.epsilon = wrapper.clip_obs, wrapper.epsilon

    def __call__(self, seen: Any, key: str = "") -> Any:
        """Normalise a batch of observations, which is an array or a dictionary of arrays."""
        if isinstance(seen, dict):
            return {name: self(part, name) for name, part in seen.items()}
        if (running := self.statistics.get(key)) is None:
            return seen
        scaled = (seen - running.mean) / np.sqrt(running.var + self.epsilon)
        return scaled.clip(-self.clip, self.clip).astype(np.float32)


class ModelAgent(NativeAgent):
    """Plays the legal action that an SB3 policy scores highest. A policy that does not fit `game` is an InputError.

    `normaliser` has the statistics that the policy was trained under. They are copied, and no longer updated.
    """

    def __init__(self, game: Game[Any], seed: int, policy: Any, normaliser: VecNormalize | None = None) -> None:
        super().__init__(game, seed)
        space = policy.observation_space
        self.with_mask = isinstance(space, spaces.Dict) and set(space.spaces) == {"observation", "action_mask"}
        if getattr(policy.action_space, "n", None) != game.action_count:
            raise InputError(
                f"the model acts in {policy.action_space}, but {game.name} has shape ({game.layout.size},) and "
                f"Discrete({game.action_count})"
            )
        self.form = _form_of(space["observation"] if self.with_mask else space, game)
        if not any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net")):
            raise InputError(f"a {type(policy).__name__} cannot play as it is: wrap it in a function of your own")
        if normaliser and normaliser.observation_space != space:
            raise InputError("the VecNormalize statistics are of other observations than the model's")
        self.policy: Any = _under_rules_of(game, policy)
        self.normaliser = Normaliser(normaliser) if normaliser else None

    def recognises(self, seen: Any) -> bool:
        """Tell whether a batch that the model met in training is just as our envs give it."""
        return self.form.could_be(np.asarray(seen["observation"] if self.with_mask else seen))

    @torch_threads()
    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal actions [N] with the highest scores."""
        return _best_legal(self.action_scores(observations, masks), masks)

    @torch.no_grad()
    def action_scores(self, observations: Floats, masks: Bools) -> torch.Tensor:
        """Return the policy's logits or Q-values [N, A]. Those of illegal actions mean nothing."""
        policy, seen = self.policy, self._as_trained(observations, masks)
        if hasattr(policy, "q_net"):
            scores = policy.q_net(seen)
        elif hasattr(policy, "quantile_net"):
            scores = policy.quantile_net(seen).mean(dim=1)
        elif isinstance(policy, MaskableActorCriticPolicy):
            masked: Any = policy.get_distribution(seen, masks)
            scores = masked.distribution.logits
        else:
            scores = policy.get_distribution(seen).distribution.logits
        return torch.as_tensor(scores)

    def _as_trained(self, observations: Floats, masks: Bools) -> Any:
        """Turn flat observations into the tensors that the policy saw in training."""
        self.policy.set_training_mode(False)
        observations = self.form.encode(observations)
        seen: Any = {"observation": observations, "action_mask": masks} if self.with_mask else observations
        return self.policy.obs_to_tensor(self.normaliser(seen) if self.normaliser else seen)[0]

    def weights(self) -> dict[str, Array]:
        """Return the policy's weights and any normalisation statistics, by name."""
        weights = {name: tensor.cpu().numpy() for name, tensor in self.policy.state_dict().items()}
        for key, part in self.normaliser.statistics.items() if self.normaliser else ():
            weights |= {f"mean {key}": part.mean, f"variance {key}": part.var}
        return weights


class RecurrentAgent(ModelAgent):
    """A match's memory is the actor's LSTM state: hidden and cell, each [layers, size]."""

    capabilities = Capabilities(native=True, observations="flat", remembers=True)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Raise an InputError, since this agent cannot play without its memories."""
        raise InputError(NEEDS_A_MATCH)

    @torch_threads()
    @torch.no_grad()
    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the best legal actions [N], and advance each match's LSTM state, which begins at zero."""
        policy, (layers, _, size) = self.policy, self.policy.lstm_hidden_state_shape
        blank, going_on = (
            torch.zeros(2, layers, size, device=policy.device),
            torch.zeros(len(masks), device=policy.device),
        )
        states = torch.stack([memory.get("lstm", blank) for memory in memories], dim=2)
        found, states = policy.get_distribution(self._as_trained(observations, masks), tuple(states), going_on)
        for memory, state in zip(memories, torch.stack(states).unbind(dim=2), strict=True):
            memory["lstm"] = state
        return _best_legal(found.distribution.logits, masks)


def model_agent(model: BaseAlgorithm, game: Game[Any], seed: int) -> ModelAgent:
    """Make an agent of a live model. It shares the model's weights, and so follows any further training."""
    normaliser = model.get_vec_normalize_env()
    agent = _agent_of(game, seed, model.policy, normaliser)
    advice = "load it with its env, as in load(path, env=VecNormalize.load(statistics, envs))"
    _check_training(agent, vars(model), normaliser, advice)
    return agent


def file_agent(path: Path, game: Game[Any], seed: int) -> ModelAgent:
    """Make an agent of a file from any algorithm's `model.save`, with the VecNormalize statistics saved beside it.

    The files hold pickles, so this runs their code. They are read once, here: copies and pickles of the agent hold
    their contents. Raises an InputError if the model cannot play as it was trained.
    """
    with Caught() as caught:
        contents = path.read_bytes()
        policy, data = _load_model(contents)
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
    advice = f"save its statistics beside it, with envs.save({str(beside)!r})"
    _check_training(agent, data, normaliser, advice)
    if normaliser and last is not None and not _made_by(normaliser, last, agent):
        raise InputError(
            f"the statistics in {statistics} do not give the observations that the model last trained on, so they are "
            f"another model's or from another time: when you save the model, {advice}"
        )
    return agent


@torch_threads()
def _agent_of(game: Game[Any], seed: int, policy: Any, normaliser: VecNormalize | None = None) -> ModelAgent:
    kind = RecurrentAgent if isinstance(policy, RecurrentActorCriticPolicy) else ModelAgent
    return kind(game, seed, policy, normaliser)


def _under_rules_of(game: Game[Any], policy: Any) -> Any:
    """Give a policy from `sb3_policy` the rule options of the match. Other policies know of no rules."""
    return policy.for_game(game) if isinstance(policy, NetworkPolicy) else policy


def _best_legal(scores: torch.Tensor, masks: Bools) -> Ints:
    chosen: Ints = scores.cpu().masked_fill(torch.from_numpy(~masks), -torch.inf).argmax(dim=1).numpy()
    return chosen


def _form_of(space: Any, game: Game[Any]) -> Form:
    """Return the form that has this space's bounds, or else the flat one if flat observations lie within them."""
    forms = game.forms()
    fitting = [form for form in forms.values() if isinstance(space, spaces.Box) and form.low.shape == space.shape]
    for form in fitting:
        if np.allclose(form.low, space.low) and np.allclose(form.high, space.high):
            return form
    if forms["flat"] not in fitting:
        shapes = ", ".join(f"{form.low.shape} ({name})" for name, form in forms.items())
        raise InputError(f"the model takes observations of shape {space.shape}, but {game.name} has shape {shapes}")
    if not all(map(space.contains, Matches(game, as_seeds(0, 8)).observe().astype(space.dtype))):
        raise InputError(_CHANGED_BY_A_WRAPPER)
    return forms["flat"]


def _check_training(agent: ModelAgent, data: Mapping[str, Any], normaliser: VecNormalize | None, advice: str) -> None:
    """Refuse a model whose attributes, `data`, show that it was trained on other observations than it would get.

    `advice` tells the user how to supply the right VecNormalize statistics.
    """
    last, original, steps = data.get("_last_obs"), data.get("_last_original_obs"), data.get("num_timesteps", 0)
    from_env = last if original is None else original
    if from_env is not None and not agent.recognises(from_env):
        raise InputError(_CHANGED_BY_A_WRAPPER)
    on_policy = "gae_lambda" in data
    was_normalised = (on_policy and original is not None) if last is None else not agent.recognises(last)
    if normaliser:
        # The model's own statistics have counted every step of its training, unless they were frozen on the way.
        count = min((part.count for part in Normaliser(normaliser).statistics.values()), default=steps)
        if count < (steps if normaliser.training else min(steps, 1)):
            raise InputError(
                f"the VecNormalize statistics are of {count:,.0f} observations, and the model was trained on "
                f"{steps:,}, so they are not its own: {advice}"
            )
    elif was_normalised:
        raise InputError(f"the model was trained under VecNormalize, whose statistics it does not hold: {advice}")
    elif last is None and steps:
        warnings.warn(
            "the model was loaded with an env, which wiped the sign of how it was trained, so it gets observations as "
            "our envs give them; to have that checked, give the file that training saved",
            stacklevel=2,
        )


def _made_by(wrapper: VecNormalize, last: Any, agent: ModelAgent) -> bool:
    """Tell whether the wrapper's statistics could have made `last`, the normalised batch that the model last saw.

    Undoing the right normalisation gives valid observations again, which are whole numbers or a scaling of them. A
    callback saves the statistics one step after `last` was made, so they are also tried with that step taken out.
    """
    key = "observation" if agent.with_mask else ""
    if (running := Normaliser(wrapper).statistics.get(key)) is None:
        return agent.recognises(last)
    last, newest = (np.asarray(batch[key] if key else batch, float) for batch in (last, wrapper.old_obs))
    candidates = [(running.mean, running.var)]
    if newest.ndim == last.ndim and (count := running.count - len(newest)) > 0:
        mean = (running.mean * running.count - newest.sum(axis=0)) / count
        squares = running.var * running.count - np.square(newest - running.mean).sum(axis=0)
        candidates.append((mean, np.maximum(squares / count - np.square(mean - running.mean), 0)))

    # These are what 0 and 1 become in the model's form. Planes have more axes, and keep their flags as 0 and 1.
    blank: Any = np.zeros(last.shape)
    zero, one = (agent.form.encode(blank), agent.form.encode(blank + 1)) if last.ndim == 2 else (blank, blank + 1)
    for mean, variance in candidates:
        deviation = np.sqrt(variance + wrapper.epsilon)
        restored = mean + last * deviation
        nearest = zero + np.rint((restored - zero) / (one - zero)) * (one - zero)
        near = abs(restored - nearest) <= _DRIFT * deviation * (1 + abs(last)) + 1e-3
        clipped = abs(last) >= np.float32(wrapper.clip_obs)  # Clipping cannot be undone, so these tell nothing.
        if agent.form.could_be(np.where(near | clipped, nearest, restored)):
            return True
    return False


@torch_threads()
def _load_model(contents: bytes) -> tuple[Any, dict[str, Any]]:
    """Return the policy in a saved model, and the model's attributes. Those that play does not need are None."""
    with ZipFile(BytesIO(contents)) as archive:
        unneeded = dict.fromkeys(json.loads(archive.read("data")).keys() - _NEEDED_FOR_PLAY)
    data: Any
    data, weights, _ = load_from_zip_file(BytesIO(contents), device="cpu", custom_objects=unneeded)
    with seeded_globals(0):  # Building a network draws its first weights from the global generators.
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
