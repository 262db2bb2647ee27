"""The one way in which work is shared among cores: by the engines, the features, the built-in agents and training.

Threads run side by side only while they are in code that releases the GIL, as kernels and torch do. So a piece of work
should be one long call of such code, with little Python around it.

An object that uses threads keeps only their number. The threads themselves belong to the process, so copies, pickles
and subprocesses need no care.
"""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

T = TypeVar("T")

MAX_THREADS = 256
_PIECES_A_THREAD = 4  # With several pieces for each, a thread that starts late or meets slow rows delays nobody much.


def share_rows(threads: int, least: int, function: Callable[..., T], *batches: Any) -> list[T]:
    """Call `function(*batches)` piece by piece on up to so many `threads`, and return the pieces' results in order.

    A piece is the same slice of rows from each of the `batches`, which are arrays or ranges. The first has all N rows,
    and an empty one stays empty. No piece has fewer than `least` rows, which should take some 50 microseconds, as it
    does to wake a thread. The cuts depend on `threads`, so a row's result must not depend on the other rows.
    """
    count = len(batches[0])
    if threads == 1 or count < 2 * least:
        return [function(*batches)]
    pieces = min(count // least, _PIECES_A_THREAD * threads)
    if pieces > threads:  # Equal pieces are done soonest if each thread has as many.
        pieces -= pieces % threads

    def call(piece: int) -> T:
        rows = slice(count * piece // pieces, count * (piece + 1) // pieces)
        return function(*[batch[rows] for batch in batches])

    return run_tasks(threads, [partial(call, piece) for piece in range(pieces)])


def run_tasks(threads: int, tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Call each of the `tasks` on one of so many `threads`, and return their results in order.

    The calling thread is one of those, and it always takes the first task. A task may share work in its turn. If tasks
    raise, the earliest one's exception is raised, and only when no task is running any more.
    """
    if threads == 1 or len(tasks) < 2:
        return [task() for task in tasks]
    results: list[Any] = [None] * len(tasks)
    faults: dict[int, BaseException] = {}
    waiting = deque(range(1, len(tasks)))

    def work(number: int | None = None) -> None:
        """Do the task with this number, if one is given, and then the waiting ones until none is left."""
        while number is not None or (number := _next_of(waiting)) is not None:
            try:
                results[number] = tasks[number]()
            except BaseException as fault:
                faults[number] = fault
                waiting.clear()
            number = None

    pool = _pool(os.getpid(), threads - 1)
    helpers = [pool.submit(work) for _ in range(min(threads, len(tasks)) - 1)]
    work(0)
    for helper in helpers:
        if not helper.cancel():  # Never wait for one that has not begun: the pool may be busy with our own caller.
            helper.result()
    if faults:
        raise faults[min(faults)]
    return results


def _next_of(waiting: deque[int]) -> int | None:
    """Take the first number from a queue that other threads take from too. Return None if it is empty."""
    try:
        return waiting.popleft()
    except IndexError:
        return None


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """Return the pool of this size. A forked process inherits no threads, so each `process` id has pools of its own."""
    return ThreadPoolExecutor(size, "bordsport")
