"""Runs tasks on a Ray cluster. Each takes one CPU when one is free, and gives it back when it ends."""

import logging
import os
import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import cloudpickle
import ray
from ray.exceptions import RayError, RayTaskError

from ...envs.core.checks import InputError

ATTEMPTS = 3  # A task whose worker is lost is tried this many times in all.
SILENT_WAIT = 10  # After this many seconds with no task running, the user is told.


class TaskLost(Exception):
    """Every attempt at a task lost its worker."""


@dataclass
class _Attempt:
    call: Callable[[], Any]
    number: int
    running: bool = False


@contextmanager
def joined() -> Iterator[None]:
    """Join a cluster that is running, unless the program has done so. None is ever started here."""
    if ray.is_initialized():
        yield
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address=os.environ.get("RAY_ADDRESS") or "auto", logging_level=logging.ERROR)
    except ConnectionError:
        advice = "run `ray start --head --disable-usage-stats` first, or set RAY_ADDRESS"
        raise InputError(f"found no Ray cluster: {advice}") from None
    try:
        yield
    finally:
        ray.shutdown()


def run(calls: Iterable[Callable[[], Any]], jobs: int | None) -> Generator[Any, None, None]:
    """Yield the calls' results as they arrive. At most `jobs` are sent at a time, or else one for each CPU."""
    unsent, sent = iter(calls), dict[Any, _Attempt]()
    try:
        while True:
            room = (jobs or _cpus(ray.cluster_resources()) or 1) - len(sent)  # nodes come and go
            for call in islice(unsent, max(room, 0)):
                sent[_task.remote(call)] = _Attempt(call, 1)
            if not sent:
                return
            attempt = sent[task := _next_to_report(sent)]
            try:
                report = ray.get(next(task))
            except RayTaskError as error:
                raise error.cause from error
            except RayError as error:
                cause = type(error).__name__
                if attempt.number == ATTEMPTS:
                    raise TaskLost(f"Ray's {cause}, at each of {ATTEMPTS} attempts at one task") from error
                warnings.warn(f"a Ray worker was lost ({cause}), and its task is tried again", stacklevel=1)
                del sent[task]
                sent[_task.remote(attempt.call)] = _Attempt(attempt.call, attempt.number + 1)
                continue
            if attempt.running:
                del sent[task]
                yield pickle.loads(report)
            attempt.running = True
    finally:
        for task in sent:
            ray.cancel(task, force=True)


@ray.remote(num_cpus=1, max_retries=0, scheduling_strategy="SPREAD")
def _task(call: Callable[[], Any]) -> Iterator[bytes]:
    """Run a call on a worker. It reports twice: first that it is running, and then its pickled result."""
    yield b""
    yield cloudpickle.dumps(call())  # Ray's own pickling would make arrays read-only.


def _next_to_report(sent: dict[Any, _Attempt]) -> Any:
    """Wait until one of the sent tasks has something to report, and return it."""
    if not any(attempt.running for attempt in sent.values()):
        if ready := ray.wait(list(sent), timeout=SILENT_WAIT)[0]:
            return ready[0]
        free, total = _cpus(ray.available_resources()), _cpus(ray.cluster_resources())
        warnings.warn(f"waiting for a Ray worker; the cluster has {free} of its {total} CPUs free", stacklevel=1)
    return ray.wait(list(sent))[0][0]


def _cpus(resources: dict[str, float]) -> int:
    return int(resources.get("CPU", 0))
