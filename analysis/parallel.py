"""Work spread over the cores, with results that do not depend on how many there are."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from itertools import islice
from typing import TypeVar, cast

import scipy.linalg  # noqa: F401  (loads NumPy's and SciPy's BLAS, so that the limit reaches both)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_BLAS = ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's number of threads changes the last bits of its sums, so all numerical work runs on one.

    A `with` block puts the number back. A server, whose jobs overlap, calls this once and never does.
    """
    return cast(AbstractContextManager[object], _BLAS.limit(limits=1))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    most_threads: int | None = None,
    waiting: Callable[[], object] = lambda: None,
) -> Generator[Result]:
    """Apply the function in threads, at most two items a thread ahead, and yield the results in order.

    `waiting` is called twice a second while a result is due, and may raise to cancel. Once the consumer
    stops or anything raises, no further item starts and the running ones are not waited for.
    """
    threads = min(usable_cores(), most_threads or usable_cores())
    pool = ThreadPoolExecutor(threads)

    def run(item: Item) -> Result:
        with one_blas_thread():  # some builds of BLAS (MKL, OpenMP) keep their limit per thread
            return function(item)

    submitted = (pool.submit(run, item) for item in items)
    try:
        with one_blas_thread():
            pending = deque(islice(submitted, 2 * threads))
            while pending:
                while not wait([pending[0]], timeout=0.5).done:
                    waiting()
                yield pending.popleft().result()
                pending.extend(islice(submitted, 1))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
