"""Translates the lines of concurrent requests together."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeAlias

_LARGEST_BATCH = 16  # lines; a larger one saves little more, and keeps its requests waiting longer

Work: TypeAlias = Callable[[list[str], int], Sequence[Any]]
"""Gives an answer for each line. Only lines with the same number, their kind, come together."""


class QueueFullError(Exception):
    """As many requests as are allowed are waiting or being translated."""


@dataclass(eq=False)
class _Job:
    lines: Sequence[str]
    kind: int
    taken: int = 0
    answers: dict[int, Any] = field(default_factory=dict)
    done: Future[list[Any]] = field(default_factory=Future)


class Batcher:
    """A free thread takes its share of what is waiting, so that no request waits for a batch to fill.

    The requests give a line each in turn, so that a long one holds up no short one.
    """

    def __init__(self, work: Work, threads: int, limit: int) -> None:
        self._work, self._threads, self._limit = work, threads, limit
        self._turns: deque[_Job] = deque()
        self._changed = threading.Condition()
        self.pending = 0
        for _ in range(threads):
            threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, lines: Sequence[str], kind: int) -> Future[list[Any]]:
        job = _Job(lines, kind)
        job.done.set_running_or_notify_cancel()
        if not lines:
            job.done.set_result([])
            return job.done
        with self._changed:
            if self.pending >= self._limit:
                raise QueueFullError
            self.pending += 1
            self._turns.append(job)
            self._changed.notify(len(lines))
        return job.done

    def _serve(self) -> None:
        while True:
            self._answer(self._take())

    def _take(self) -> list[tuple[_Job, int]]:
        with self._changed:
            self._changed.wait_for(lambda: self._turns)
            waiting = sum(len(job.lines) - job.taken for job in self._turns)
            size, kind = min(_LARGEST_BATCH, -(-waiting // self._threads)), self._turns[0].kind
            batch: list[tuple[_Job, int]] = []
            while len(batch) < size and self._turns[0].kind == kind:
                job = self._turns.popleft()
                batch.append((job, job.taken))
                job.taken += 1
                if job.taken < len(job.lines):
                    self._turns.append(job)
            return batch

    def _answer(self, batch: list[tuple[_Job, int]]) -> None:
        try:
            answers = self._work([job.lines[place] for job, place in batch], batch[0][0].kind)
        except Exception as error:
            if len(batch) > 1:  # a line's failure, whose message may quote it, is for its own request alone
                for one in batch:
                    self._answer([one])
                return
            answers = [error]
        for (job, place), answer in zip(batch, answers, strict=True):
            with self._changed:
                job.answers[place] = answer
                if len(job.answers) < len(job.lines):
                    continue
                self.pending -= 1
            found = [job.answers[number] for number in range(len(job.lines))]
            if failure := next((answer for answer in found if isinstance(answer, Exception)), None):
                job.done.set_exception(failure)
            else:
                job.done.set_result(found)
