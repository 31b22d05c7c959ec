"""Threads, jobs and progress reports, as every stage uses them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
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


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def counted(results: Iterable[T], progress: Progress, step: str, total: int) -> Iterator[T]:
    """`results`, with a report as each arrives."""
    progress(step, 0, total)
    for done, result in enumerate(results, 1):
        progress(step, done, total)
        yield result


class Workspace:
    """Runs a stage's jobs and holds their results. This one uses threads and any amount of memory; see smt.workspace.

    A job is a module's function, perhaps in a `partial`. It changes nothing that it is given, and what it gives follows
    from that alone. Jobs are cut by the corpus and never by the workspace, so every workspace makes the same model.
    """

    sentences_per_job = 1

    def map(self, job: Callable[[T], R], items: Iterable[T], threads: int | None, ahead: int = 1) -> Iterator[R]:
        """Results in the items' order, for a caller that uses each at once."""
        return ordered_map(job, items, threads, ahead)

    def collect(self, job: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
        """The same, for a caller that holds on to them."""
        return self.map(lambda item: self.keep(job(item)), items, threads)

    def keep(self, value: T) -> T:
        """An equal value, whose arrays may have gone to disk and be read-only."""
        return value

    def share(self, value: T) -> T:
        """An equal value that is cheap to give to jobs again and again."""
        return value

    def review(self) -> None:
        """Raise an SmtError if the work so far has broken the workspace's limits."""


IN_MEMORY = Workspace()
