"""Work on this machine's threads, within a memory budget."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import Context
from typing import TypeVar

from smt._ext.space_watch import Watch
from smt.work import Workspace, ordered_map, thread_count
from smt.workspace.budget import Budget
from smt.workspace.scratch import Mapping, Scratch

T = TypeVar("T")
R = TypeVar("R")


class BoundedWorkspace(Workspace):
    """Jobs are sized to fit in memory. Their results, and large arrays outside them, go to files when room runs out."""

    def __init__(self, budget: Budget, scratch: Scratch, watch: Watch) -> None:
        self._budget, self._scratch, self._watch = budget, scratch, watch

    def map(self, job: Callable[[T], R], items: Iterable[T], threads: int | None, ahead: int = 1) -> Iterator[R]:
        def run(item: T) -> R:
            return Context().run(job, item)  # a new context has numpy's own allocator

        for result in ordered_map(run, items, min(thread_count(threads), self._budget.jobs), ahead):
            self.review()
            yield result

    def keep(self, value: T) -> T:
        return value if self._budget.has_room(0) else self._scratch.loads(self._scratch.dumps(value)[0])

    def memory_for(self, size: int) -> Mapping | None:
        return None if self._budget.has_room(size) else self._scratch.zeros(size)

    def review(self) -> None:
        self._scratch.settle()
        self._budget.review(self._watch.peak)
