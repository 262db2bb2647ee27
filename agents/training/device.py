"""Where training runs: torch's device, and the threads."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import torch

from ...envs.core.checks import InputError
from ...envs.core.threads import run_tasks
from ..core.thread_pools import one_blas_thread, torch_threads

T = TypeVar("T")


def choose_device(name: str) -> torch.device:
    """Return the device called "auto", "cpu", "cuda" or "cuda:N". Raise InputError if torch cannot compute on it.

    "auto" is the CPU: the engines and the features run there in any case, and the networks are small.
    """
    kind, _, index = name.partition(":")
    if name == "auto":
        kind = "cpu"
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal() or len(index) > 2:
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if kind == "cpu":
        return torch.device("cpu")
    device = torch.device("cuda", int(index or 0))
    if device.index >= torch.cuda.device_count():
        raise InputError(f"there is no device {name}: torch finds {torch.cuda.device_count()} CUDA GPUs; use cpu")
    try:  # A GPU can be listed and still be too old for this build of torch, full, or taken by another process.
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        advice = "install a build that fits it, or use --device cpu"
        raise InputError(f"torch cannot use {name} ({cause}): {advice}") from None
    return device


def run_torch_tasks(threads: int, tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Do as `run_tasks` does, with torch and numpy on one core in each task.

    The results are then rounded alike for any number of `threads`.
    """

    def on_one_core(task: Callable[[], T]) -> T:
        torch.set_num_threads(1)  # Each thread has this setting for itself.
        return task()

    with torch_threads(1), one_blas_thread():
        return run_tasks(threads, [partial(on_one_core, task) for task in tasks])
