"""Stable-Baselines3 policies as agents. Each plays its best legal action, whether or not it was trained with masks."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from ..envs.core.arrays import Bools, Floats, Ints
from ..envs.core.checks import InputError
from ..envs.core.game import Game
from .foreign import fault_text, global_chance


def load_zip(path: Path, game: Game[Any]) -> Callable[[Floats, Bools], Ints]:
    """The policy in a file from `model.save`, of any algorithm. Such a file holds pickles, so this runs its code."""
    try:
        policy = _read_policy(path, path.stat().st_mtime_ns)
    except Exception as fault:
        raise InputError(f"{path} is no Stable-Baselines3 model that can be loaded: {fault_text(fault)}") from fault
    return masked_policy(policy, game)


@lru_cache(maxsize=64)
def _read_policy(path: Path, modified: int) -> Any:
    data, weights, _ = load_from_zip_file(path, device="cpu")
    if not data:
        raise InputError("it lacks the entry 'data'")
    with global_chance(0):  # building a network draws its first weights
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    return policy


def masked_policy(policy: Any, game: Game[Any]) -> Callable[[Floats, Bools], Ints]:
    seen = policy.observation_space
    if isinstance(seen, spaces.Dict) and set(seen.spaces) == {"observation", "action_mask"}:
        seen = seen["observation"]
    if seen.shape != (game.layout.size,) or getattr(policy.action_space, "n", None) != game.action_count:
        raise InputError(
            f"the model takes observations of shape {seen.shape} and acts in {policy.action_space}, but "
            f"{game.name} has shape ({game.layout.size},) and Discrete({game.action_count})"
        )
    known = any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net"))
    if not known or isinstance(policy, RecurrentActorCriticPolicy):
        raise InputError(f"a {type(policy).__name__} cannot play as it is: wrap it in a function of your own")
    return partial(_best_legal, policy)


@torch.no_grad()
def _best_legal(policy: Any, observations: Floats, masks: Bools) -> Ints:
    policy.set_training_mode(False)
    whole = isinstance(policy.observation_space, spaces.Dict)
    seen, _ = policy.obs_to_tensor({"observation": observations, "action_mask": masks} if whole else observations)
    if hasattr(policy, "q_net"):
        appeal = policy.q_net(seen)
    elif hasattr(policy, "quantile_net"):
        appeal = policy.quantile_net(seen).mean(dim=1)
    else:
        appeal = policy.get_distribution(seen).distribution.logits
    chosen: Ints = appeal.cpu().masked_fill(torch.from_numpy(~masks), -torch.inf).argmax(dim=1).numpy()
    return chosen
