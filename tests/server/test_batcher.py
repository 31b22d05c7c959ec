import threading

import pytest

from smt.server.batcher import Batcher, QueueFullError


@pytest.fixture
def held():
    """A batcher whose one thread is busy until `release` is called, and the batches that it then makes."""
    started, free, batches = threading.Event(), threading.Event(), []

    def work(lines, kind):
        if lines == ["hold"]:
            started.set()
            free.wait()
        else:
            batches.append(lines)
        if "bad" in lines:
            raise ValueError(lines)
        return [f"{line}:{kind}" for line in lines]

    batcher = Batcher(work, threads=1, limit=4)
    batcher.submit(["hold"], 0)
    started.wait()
    return batcher, free.set, batches


def test_waiting_requests_share_a_batch_and_a_long_one_takes_turns(held):
    batcher, release, batches = held
    long = [str(number) for number in range(40)]
    futures = [batcher.submit(lines, 0) for lines in (long, ["a"], ["b", "c"])]
    with pytest.raises(QueueFullError):
        batcher.submit(["d"], 0)
    release()
    assert [future.result() for future in futures] == [[f"{n}:0" for n in long], ["a:0"], ["b:0", "c:0"]]
    assert batches[0][:5] == ["0", "a", "b", "1", "c"]
    assert batcher.pending == 0


def test_kinds_stay_apart_and_a_failure_stays_with_its_request(held):
    batcher, release, _ = held
    good, bad, other = batcher.submit(["a"], 0), batcher.submit(["bad", "b"], 0), batcher.submit(["c"], 2)
    release()
    assert (good.result(), other.result(), bad.exception().args) == (["a:0"], ["c:2"], (["bad"],))
    assert batcher.submit(["d"], 0).result() == ["d:0"]
