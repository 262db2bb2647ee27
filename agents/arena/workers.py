"""Runs tasks in this process, in several through joblib, or on a Ray cluster.

A task reaches a worker as one pickle, which holds its agents whole. The worker looks nothing up by name.
"""

import multiprocessing
import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from multiprocessing.util import Finalize
from typing import Any, TypeAlias

from ...envs.core.checks import flag, whole_number
from ...envs.core.libraries import explaining_missing_libraries
from ..core.user_code import pickle_for_workers

MAX_JOBS = 4096

# Takes a function and tuples of its arguments, and yields the results in the order in which they arrive.
Spread: TypeAlias = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], Iterator[Any]]


class WorkerLost(ChildProcessError):
    """A worker process ended in the middle of a task. If it has been `replaced`, the task may be sent again."""

    def __init__(self, cause: BaseException, replaced: bool) -> None:
        summary = " ".join(str(cause).split())
        super().__init__(f"a worker process died ({summary}); what --out has stored is kept, and --resume goes on")
        self.replaced = replaced


def in_this_process(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """Be the `Spread` that has no workers, and pickles nothing."""
    return (function(*task) for task in tasks)


@contextmanager
def workers(jobs: int | None, ray: bool) -> Iterator[Spread]:
    """Give a `Spread` over `jobs` workers, where -1 takes all CPUs. Bad arguments are an InputError.

    By default the tasks run in this process, or with `ray` on every free CPU of the cluster.
    """
    if jobs is not None and jobs != -1:
        whole_number("jobs, unless it is -1 for all CPUs,", jobs, 1, MAX_JOBS)
    if not flag("ray", ray) and jobs in (None, 1):
        yield in_this_process
        return
    with (_on_cluster if ray else _in_processes)(jobs) as spread:
        yield spread


@contextmanager
def _in_processes(jobs: int | None) -> Iterator[Spread]:
    with explaining_missing_libraries():
        from joblib import Parallel, delayed

    with warnings.catch_warnings(), ExitStack() as stack:
        # joblib sees a leak in a worker that loads torch after its first task, and replaces it. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        parallel = stack.enter_context(
            Parallel(
                jobs,
                backend="loky",
                return_as="generator_unordered",
                batch_size=1,
                initializer=_set_up_worker,
                initargs=(os.getpid(),),
            )
        )
        home = os.getcwd()

        def spread(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
            try:
                results = parallel(delayed(_work)(home, pickle_for_workers((function, task))) for task in tasks)
                stack.callback(_abandon, results)
                for result in results:  # noqa: UP028  # `yield from` would close the results, and joblib then warns
                    yield result
            except BrokenExecutor as error:
                raise WorkerLost(error, replaced=True) from error

        yield spread


@contextmanager
def _on_cluster(jobs: int | None) -> Iterator[Spread]:
    with explaining_missing_libraries():
        from . import cluster

    with cluster.joined(), ExitStack() as stack:
        home = os.getcwd()

        def spread(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
            calls = (partial(_work, home, pickle_for_workers((function, task))) for task in tasks)
            try:
                yield from stack.enter_context(closing(cluster.run(calls, None if jobs == -1 else jobs)))
            except cluster.TaskLost as error:
                raise WorkerLost(error, replaced=False) from error

        yield spread


def _abandon(results: Any) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that tasks were cancelled
        results.close()


def _work(home: str, pickled: bytes) -> Any:
    if os.path.isdir(home):  # A worker may have begun elsewhere, and agents read files by relative paths.
        os.chdir(home)
    function, arguments = pickle.loads(pickled)
    return function(*arguments)


def _set_up_worker(parent: int) -> None:
    """Make this worker end with its parent, and let agents use `multiprocessing` here as in the main process."""
    _die_with(parent)
    # joblib makes its own start method the default, and a process that an agent spawns would fail on that name.
    multiprocessing.set_start_method(None, force=True)
    # As a worker ends it waits for its children, and those of a pool that an agent has left open would never end.
    Finalize(None, _end_children, exitpriority=0)


def _end_children() -> None:
    for child in multiprocessing.active_children():
        child.terminate()


def _die_with(parent: int) -> None:
    """End this worker when its parent ends. A killed sweep's worker would else write to a run that is resumed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
