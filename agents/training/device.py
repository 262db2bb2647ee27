"""Where training runs: torch's device, and the threads."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

from ...envs.core.checks import InputError


def choose_device(name: str) -> torch.device:
    """`name` is "auto", "cpu", "cuda" or "cuda:N". "auto" takes a GPU only if torch can compute on it."""
    if name == "auto":
        if not torch.cuda.is_available():
            return torch.device("cpu")
        if fault := _fault(torch.device("cuda:0")):
            warnings.warn(f"training on the CPU, since torch cannot use the GPU: {fault}", stacklevel=2)
        return torch.device("cpu" if fault else "cuda:0")
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal() or len(index) > 2:
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if kind == "cpu":
        return torch.device("cpu")
    if int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"there is no device {name}: torch finds {torch.cuda.device_count()} CUDA GPUs; use cpu")
    if fault := _fault(device := torch.device("cuda", int(index or 0))):
        raise InputError(f"torch cannot use {name} ({fault}): install a build that fits it, or use --device cpu")
    return device


def _fault(device: torch.device) -> str | None:
    """A GPU can be listed and still be too old for this build of torch, full, or taken by another process."""
    try:
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0]
    return None


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def worker_threads(count: int) -> Executor:
    """Kernels and torch release the GIL, so these run side by side. Each keeps torch to itself."""
    return ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,)) if count > 1 else ThisThread()


class ThisThread(Executor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        done: Future[Any] = Future()
        done.set_result(function(*arguments, **keywords))
        return done
