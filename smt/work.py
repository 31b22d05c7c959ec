"""Threads and progress reports, as every stage uses them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a step's name, the units of it that are done and their total (0 if unknown)."""


def silent(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def thread_count(threads: int | None) -> int:
    """`threads`, or every core that this process may use."""
    return threads or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@contextmanager
def without_blas_threads() -> Iterator[None]:
    """For a stage that spreads matrix products over our own threads, which BLAS's would fight. Also a decorator."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def ordered_map(function: Callable[[T], R], items: Iterable[T], threads: int | None, ahead: int = 2) -> Iterator[R]:
    """`map` on threads. Results come in the items' order, and at most `ahead` per thread wait in memory."""
    threads = thread_count(threads)
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
