import itertools
import os
import signal
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from fliperclass import UsageError, parallel
from fliperclass.parallel import guarded_map, ordered_map


def slow_at_first(number):
    time.sleep(0.2 if number == 0 else 0)
    return number * number


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_results_keep_their_order(jobs):
    assert list(ordered_map(slow_at_first, range(100), jobs)) == [n * n for n in range(100)]


def test_items_are_drawn_lazily():
    items = itertools.count()
    results = ordered_map(slow_at_first, items, 2)
    assert next(results) == 0
    results.close()
    assert next(items) < 30


def test_an_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda n: 1 / n, [2, 1, 0], 2))


def test_a_death_costs_one_item():
    def fragile(number):
        if number in (3, 4):
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert list(guarded_map(fragile, range(7), 2, lambda n: -n)) == [0, 1, 2, -3, -4, 5, 6]
    with pytest.raises(ChildProcessError, match="worker process died"):
        list(ordered_map(fragile, range(7), 2))


def test_workers_use_one_thread():
    def threads(_):
        np.ones((9, 9)) @ np.ones((9, 9))
        return {pool["num_threads"] for pool in threadpool_info()}

    assert list(ordered_map(threads, range(2), 2)) == [{1}, {1}]


def test_workers_start_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr(parallel, "FORK", False)
    assert list(ordered_map(abs, [-1, -2, -3], 2)) == [1, 2, 3]


def test_jobs_must_be_positive():
    with pytest.raises(UsageError, match="at least 1"):
        ordered_map(abs, [1], 0)
