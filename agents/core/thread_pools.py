"""Keeps the thread pools of torch and of numpy's BLAS to one thread while a network plays.

By default those pools take every core, and their threads spin while they wait for each other. A small network gains
nothing from that, and on a busy machine it plays many times slower. Each limit holds within a block, and the caller's
setting is back afterwards, so an agent that is the user's own code runs as the user has set it up.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from ...envs.core.checks import number_from_environment
from ...envs.core.threads import MAX_THREADS

_BLAS_LOCK = Lock()


def network_thread_count() -> int:
    """Return how many threads a torch network or an ONNX graph plays on. The user may raise it for a large one."""
    return number_from_environment("BORDSPORT_NETWORK_THREADS", 1, 1, MAX_THREADS)


@contextmanager
def torch_threads(count: int | None = None) -> Iterator[None]:
    """Let torch use `count` threads within the block, or by default `network_thread_count()`.

    It can also be used as a decorator, to cover a whole function.
    """
    import torch

    def use(threads: int) -> None:
        # Setting the number also affects threads that have yet to use torch, so set it only if it differs.
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)

    before = torch.get_num_threads()
    use(count or network_thread_count())
    try:
        yield
    finally:
        use(before)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Let numpy multiply matrices on one thread within the block, or within a function that this decorates.

    That setting belongs to the whole process. So a block that finds it at 1 leaves it alone: another thread may have
    set it, and will put it back.
    """
    with ExitStack() as undo:
        with _BLAS_LOCK:
            blas = _blas_libraries()
            if blas and any(library.num_threads != 1 for library in blas.lib_controllers):
                undo.enter_context(blas.limit(limits=1))
        yield


@cache
def _blas_libraries() -> Any:
    """Find the loaded BLAS libraries, which takes milliseconds. Return None if threadpoolctl is not installed."""
    try:
        from threadpoolctl import ThreadpoolController
    except ModuleNotFoundError:  # After an install with --no-deps. The agents then play the same, if more slowly.
        return None
    return ThreadpoolController().select(user_api="blas")
