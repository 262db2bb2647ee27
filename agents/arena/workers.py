"""Runs tasks through joblib: in this process, in several, or on a Ray cluster."""

import logging
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pickle import PicklingError
from typing import Any, TypeAlias

from ...envs.core.checks import InputError, flag, whole_number

MAX_JOBS = 4096

# Takes a function and tuples of its arguments, and yields the results in the order in which they arrive.
Spread: TypeAlias = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], Iterator[Any]]


class WorkerLost(ChildProcessError):
    """A worker process ended in the middle of a task. If it has been `replaced`, more tasks may be sent."""

    def __init__(self, cause: BaseException, replaced: bool) -> None:
        summary = " ".join(str(cause).split())
        super().__init__(f"a worker process died ({summary}); what --out has stored is kept, and --resume goes on")
        self.replaced = replaced


@contextmanager
def workers(jobs: int | None, ray: bool) -> Iterator[Spread]:
    """`jobs` workers: by default one on this machine, or one for each CPU of the cluster. -1 takes all CPUs."""
    if jobs is not None and jobs != -1:
        whole_number("jobs, unless it is -1 for all CPUs,", jobs, 1, MAX_JOBS)
    if not flag("ray", ray) and jobs in (None, 1):
        yield lambda function, tasks: (function(*task) for task in tasks)
        return
    from joblib import Parallel, delayed

    with warnings.catch_warnings(), ExitStack() as stack:
        # joblib sees a leak in a worker that loads torch after its first task, and replaces it. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        backend, jobs = stack.enter_context(_ray_backend(jobs)) if ray else ("loky", jobs)
        parallel = stack.enter_context(
            Parallel(jobs, backend=backend, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        )
        parent, home = None if ray else os.getpid(), os.getcwd()

        def spread(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
            try:
                results = parallel(delayed(_work)(parent, home, function, task) for task in tasks)
                stack.callback(_abandon, results)
                for result in results:  # noqa: UP028  # `yield from` would close the results, and joblib then warns
                    yield result
            except BrokenExecutor as error:
                raise WorkerLost(error, replaced=True) from error

        try:
            yield spread
        except PicklingError as error:
            raise InputError("an agent cannot be pickled for the workers: give it as file.py:attribute") from error


def _abandon(results: Any) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that tasks were cancelled
        results.close()


def _work(parent: int | None, home: str, function: Callable[..., Any], task: tuple[Any, ...]) -> Any:
    if parent not in (None, os.getpid()):
        _die_with(parent)
    if os.path.isdir(home):  # a worker may have begun elsewhere, and agents read files by relative paths
        os.chdir(home)
    return function(*task)


@cache
def _die_with(parent: int) -> None:
    """A worker that outlived a killed sweep would go on writing to a run that the resumed sweep also trains."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ray_backend(jobs: int | None) -> Iterator[tuple[Any, int]]:
    """Join a cluster that is running. None is ever started here."""
    try:
        import ray
        from ray.util.joblib.ray_backend import RayBackend
    except ImportError:
        raise InputError("Ray is not installed: in bordsport's source folder, run pip install '.[ray]'") from None

    class Streaming(RayBackend):
        supports_return_generator = True  # Ray's pool reports each task as it ends, but inherits a denial of that

    with ExitStack() as stack:
        if not ray.is_initialized():
            try:
                ray.init(address=os.environ.get("RAY_ADDRESS") or "auto", logging_level=logging.ERROR)
            except ConnectionError:
                raise InputError("found no Ray cluster: run `ray start --head` first, or set RAY_ADDRESS") from None
            stack.callback(ray.shutdown)
        cpus = int(ray.cluster_resources().get("CPU", 0))
        jobs = cpus if jobs is None or jobs == -1 else jobs
        if not 2 <= jobs <= cpus:  # joblib would keep a single job in this process
            raise InputError(f"Ray takes from 2 jobs to one for each CPU of the cluster, which has {cpus}, not {jobs}")
        yield Streaming(nesting_level=0, ray_remote_args={"num_cpus": 1, "scheduling_strategy": "SPREAD"}), jobs
