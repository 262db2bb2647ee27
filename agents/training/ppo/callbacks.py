"""The user's SB3 callbacks. Those that could only fail in the middle of a run are refused before it."""

from collections.abc import Iterator
from typing import Any

from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.utils import is_masking_supported
from stable_baselines3.common.callbacks import (
    BaseCallback,
    CallbackList,
    EvalCallback,
    EventCallback,
    StopTrainingOnNoModelImprovement,
    StopTrainingOnRewardThreshold,
)
from stable_baselines3.common.vec_env import VecEnv

from ....envs.core.checks import InputError, short


def as_callback(given: Any, env: VecEnv) -> BaseCallback:
    """Join None, one callback or a list into one. Raise InputError for any that cannot work in a run in `env`."""
    if given is None:
        given = []
    callbacks = list(given) if isinstance(given, list | tuple) else [given]
    for callback in callbacks:
        if not isinstance(callback, BaseCallback):
            raise InputError(f"a callback is an instance of Stable-Baselines3's BaseCallback, not {short(callback)}")
        if isinstance(callback, StopTrainingOnRewardThreshold | StopTrainingOnNoModelImprovement):
            raise InputError(f"{type(callback).__name__} needs evaluations: give it to a MaskableEvalCallback")
    whole = CallbackList(callbacks)
    for callback in _within(whole):
        if isinstance(callback, EvalCallback):
            _check_evaluation(callback, env)
    return whole


def _within(callback: BaseCallback) -> Iterator[BaseCallback]:
    """Yield the callback, and all that are nested in it."""
    yield callback
    if isinstance(callback, CallbackList):
        for child in callback.callbacks:
            yield from _within(child)
    elif isinstance(callback, EventCallback) and callback.callback:
        yield from _within(callback.callback)


def _check_evaluation(callback: EvalCallback, env: VecEnv) -> None:
    """Refuse an evaluation that would not give the policy the masks and observations that it needs."""
    if not (isinstance(callback, MaskableEvalCallback) and callback.use_masking):
        raise InputError("the policy needs the masks, which this evaluation leaves out: use MaskableEvalCallback")
    theirs = callback.eval_env
    if (theirs.observation_space, theirs.action_space) != (env.observation_space, env.action_space):
        raise InputError("MaskableEvalCallback needs an env of the run's game and rules, with flat observations")
    if not is_masking_supported(theirs):
        raise InputError("MaskableEvalCallback needs an env that has action_masks(), such as an SB3VecEnv")
