"""Jobs on a Dask cluster. Dask carries only small messages; arrays travel through the shared temporary folder.

A job changes nothing that it is given and writes its result to a file of its own, so Dask may run it again.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from cloudpickle import Pickler
from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from smt._ext.space_watch import Watch
from smt.errors import SmtError
from smt.workspace.bounded import BoundedWorkspace
from smt.workspace.budget import Budget
from smt.workspace.scratch import Scratch
from smt.workspace.versions import installation, require_same

T = TypeVar("T")
R = TypeVar("R")


class ClusterWorkspace(BoundedWorkspace):
    sentences_per_job = 32

    def __init__(self, budget: Budget, scratch: Scratch, watch: Watch, client: Client) -> None:
        super().__init__(budget, scratch, watch)
        self._client = client

    def map(self, job: Callable[[T], R], items: Iterable[T], threads: int | None, ahead: int = 1) -> Iterator[R]:
        scratch = self._scratch
        job = self.share(job)
        call = installation(), scratch.folder, tuple(scratch.shared or ()), scratch.dumps(job, Pickler)[0]
        # Dask names a task's group by what comes before the hyphen.
        name = f"smt_{getattr(job, 'func', job).__name__.strip('_')}"
        # An item is held until its job ends, since that keeps its files.
        pending: deque[tuple[Future[bytes], T, Path]] = deque()

        def finished() -> R:
            result: R = scratch.loads(pending[0][0].result())
            scratch.drop(pending.popleft()[2])
            self.review()
            return result

        with _explained():
            room = 2 * max(1, self._threads())
            for item in items:
                text, path = scratch.dumps(item, Pickler)
                pending.append((self._client.submit(_run, *call, text, key=f"{name}-{path.name}"), item, path))
                if len(pending) > room:
                    yield finished()
            while pending:
                yield finished()

    def _threads(self) -> int:
        with suppress(OSError):
            if self._client.status == "running":
                return sum(self._client.nthreads().values())
        raise CommClosedError

    def keep(self, value: T) -> T:
        return self.share(value)

    def collect(self, job: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
        return self.map(job, items, threads)

    def share(self, value: T) -> T:
        shared: T = self._scratch.loads(self._scratch.dumps(value, Pickler)[0])
        return shared


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise SmtError(
            f"Several workers died on one job, the last at {error.last_worker.address}. See their logs; the usual "
            "cause is too little memory, and each thread needs about 500M."
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise SmtError("The connection to the cluster was lost. Start its scheduler and run again.") from None


def _run(expected: dict[str, str], folder: Path, shared: tuple[Path, ...], job: bytes, item: bytes) -> bytes:
    """On a worker, which may have joined since the others were checked."""
    require_same(expected, installation(), "A worker")
    scratch, function = _opened(folder, shared, job)
    return scratch.dumps(function(scratch.loads(item)), Pickler)[0]


@lru_cache(maxsize=1)
def _opened(folder: Path, shared: Sequence[Path], job: bytes) -> tuple[Scratch, Callable[[Any], Any]]:
    """A stage's jobs share one function, and with it whatever that remembers, such as a decoder's options."""
    scratch = Scratch(folder, shared)
    return scratch, scratch.loads(job)


def forget_run() -> None:
    """On a worker: let go of a run's files."""
    _opened.cache_clear()
