"""Clocks and scales."""

import os
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from .runners import Runner

ROUNDS = 7


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and those it starts, on one core where the system allows. All threads' time counts anyway."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def rates(runners: Sequence[Runner], seconds: float, tick: Callable[[], None]) -> list[float]:
    """Steps a CPU second for each: the median of rounds in which they take turns, so that all meet the same noise."""
    rounds: list[list[float]] = [[] for _ in runners]
    for _ in range(ROUNDS):
        for run, own in zip(runners, rounds, strict=True):
            own.append(_rate(run, seconds / ROUNDS))
        tick()
    return [statistics.median(own) for own in rounds]


def _rate(run: Runner, seconds: float) -> float:
    run()  # compiles, and fills the caches
    steps, calls, began = 0, 1, time.process_time()
    while (spent := time.process_time() - began) < seconds or not steps:
        for _ in range(calls):
            steps += run()
        if spent < seconds / 50:  # reading the clock must cost nothing beside a quick step
            calls *= 2
    return steps / spent


def peak_bytes(make: Callable[[], Runner]) -> int:
    """The most memory that a runner holds at once, working arrays included."""
    tracemalloc.start()
    try:
        run = make()
        run()
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
