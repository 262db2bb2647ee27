"""The sharing of work among threads. Barriers and events force each order, so nothing here depends on timing."""

import threading
from functools import partial

import numpy as np
import pytest

from bordsport.envs.core.threads import run_tasks, share_rows

PATIENCE = 60


@pytest.mark.parametrize("threads", [1, 2, 3, 7])
@pytest.mark.parametrize("count", [0, 1, 19, 20, 31, 1000])
def test_pieces_cover_the_rows_in_order_and_none_is_too_small(threads, count):
    pieces = share_rows(threads, 10, lambda *parts: parts, range(count), np.arange(count), np.empty((0, 0)))
    assert [row for rows, _, _ in pieces for row in rows] == list(range(count))
    assert all(list(rows) == array.tolist() and not empty.size for rows, array, empty in pieces)
    assert (len(pieces) > 1) == (threads > 1 and count >= 20)
    assert min(len(rows) for rows, _, _ in pieces) >= min(count, 10)


def test_tasks_run_at_once_and_the_first_is_the_callers():
    barrier = threading.Barrier(3, timeout=PATIENCE)

    def task():
        barrier.wait()
        return threading.get_ident()

    identities = run_tasks(3, [task] * 6)
    assert identities[0] == threading.get_ident()
    assert len(set(identities)) == 3


def test_tasks_may_share_work_while_every_thread_is_busy():
    barrier = threading.Barrier(2, timeout=PATIENCE)

    def task(count):
        barrier.wait()
        return sum(share_rows(2, 1, sum, range(count)))

    assert run_tasks(2, [partial(task, 10), partial(task, 100)]) == [45, 4950]


def test_the_earliest_tasks_exception_is_raised_though_a_later_one_came_first():
    later_has_failed = threading.Event()

    def earlier():
        assert later_has_failed.wait(PATIENCE)
        raise KeyError

    def later():
        later_has_failed.set()
        raise ValueError

    with pytest.raises(KeyError):
        run_tasks(3, [int, earlier, later])
    assert run_tasks(3, [int, str, list]) == [0, "", []]
