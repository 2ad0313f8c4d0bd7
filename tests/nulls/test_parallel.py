import itertools
import threading
import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pcascope.analysis import parallel
from pcascope.analysis.parallel import parallel_map


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 3)


def test_items_run_side_by_side_and_come_back_in_order():
    meeting = threading.Barrier(3, timeout=20)

    def work(item):
        meeting.wait()
        time.sleep(0.01 * (2 - item % 3))
        return item

    assert list(parallel_map(work, range(9))) == list(range(9))


def test_look_ahead_is_bounded():
    items = itertools.count()
    results = parallel_map(abs, items)
    assert next(results) == 0
    results.close()
    assert next(items) == 6


def test_an_error_reaches_the_consumer():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda item: 1 / item, [2, 1, 0, 3]))


def test_cancelling_neither_waits_for_running_items_nor_starts_more():
    release, started, ended = threading.Event(), [], []

    def work(item):
        started.append(item)
        release.wait(20)
        ended.append(item)

    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(work, range(50), most_threads=2, waiting=cancel))
    assert not ended
    release.set()
    time.sleep(0.1)
    assert sorted(started) == [0, 1]


def blas_threads(_=None):
    return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}


def test_blas_has_one_thread_during_a_map_and_its_own_number_after_it():
    with threadpool_limits(2, "blas"):
        assert list(parallel_map(blas_threads, range(9))) == [{1}] * 9
        assert blas_threads() == {2}
