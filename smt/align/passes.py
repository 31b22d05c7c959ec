"""Passes over a corpus. Each shard is a job, and their results are merged in order, so the workspace changes no bit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np

from smt._ext.align_model import Model
from smt._ext.align_pass import Pass, add_rows, used_rows
from smt.align.heuristics import symmetrize
from smt.align.models import Stage
from smt.align.pairs import Alignment, Pairs
from smt.align.settings import Symmetrization
from smt.align.shards import Shard
from smt.arrays import Array, Doubles, Floats, Offsets
from smt.corpus.links import Links
from smt.work import Progress, Workspace

T = TypeVar("T")
Chain: TypeAlias = Sequence[tuple[Stage, Doubles]]
"""One direction's stages so far, with their parameters."""

_STEP = "Aligning words"
_POSITION_BITS = 16
_POSITION_MASK = (1 << _POSITION_BITS) - 1


@dataclass
class Passes:
    """Runs `total` passes over `pairs`, with the word probabilities that `table` holds at the time."""

    pairs: Pairs
    table: Floats
    workspace: Workspace
    threads: int | None
    progress: Progress
    total: int
    _shards_done: int = 0

    def count(self, chains: Sequence[Chain], agreement: float, counts: Doubles) -> list[Doubles]:
        """The E-step. Sets `counts` for the table's entries, and returns those of each direction's model."""
        totals = [np.zeros(_model(chain).size) for chain in chains]
        counts.fill(0)
        job = partial(_count_links, self.table, chains, agreement)
        for entries, found, model_counts in self._counted(self.workspace.map(job, self.pairs.shards, self.threads)):
            add_rows(entries, found, counts)
            for total, more in zip(totals, model_counts, strict=True):
                total += more
        return totals

    def link(self, chains: Sequence[Chain], method: Symmetrization) -> Alignment:
        job = partial(_find_links, self.table, chains, method)
        return self.pairs.by_line(list(self._counted(self.workspace.collect(job, self.pairs.shards, self.threads))))

    def _counted(self, results: Iterable[T]) -> Iterator[T]:
        for result in results:
            self._shards_done += 1
            self.progress(_STEP, self._shards_done, self.total * len(self.pairs.shards))
            yield result


def _model(chain: Chain) -> Model:
    """The kernel of the last stage, resting on those before."""
    stage, parameters = chain[-1]
    return stage.kernel(parameters, _model(chain[:-1]) if chain[:-1] else None)


def _pass(table: Floats, chains: Sequence[Chain], shard: Shard) -> Pass:
    return Pass(shard.bitext, table.view(np.int64)[:, 0][shard.entries, None].view(np.float32), *map(_model, chains))


def _count_links(
    table: Floats, chains: Sequence[Chain], agreement: float, shard: Shard
) -> tuple[Offsets, Doubles, Sequence[Doubles]]:
    """The entries that got a count, their counts, and those of each direction's model."""
    counts, model_counts = _pass(table, chains, shard).count(agreement)
    used = used_rows(counts)
    return shard.entries[used].astype(np.int64), counts.take(used, axis=0), model_counts


def _find_links(table: Floats, chains: Sequence[Chain], method: Symmetrization, shard: Shard) -> Alignment:
    (forward, reverse), log_probabilities = _pass(table, chains, shard).link()
    keys = [
        _link_keys(shard, forward["pair"], forward["given"], forward["generated"]),
        _link_keys(shard, reverse["pair"], reverse["generated"], reverse["given"]),
    ]
    if method == "posterior":
        links = _links(shard, np.concatenate([keys[0][forward["trusted"] > 0], keys[1][reverse["trusted"] > 0]]))
    elif method == "forward" or method == "reverse":
        links = _links(shard, keys[method == "reverse"])
    else:
        links = symmetrize(_links(shard, keys[0]), _links(shard, keys[1]), method)
    gains, lengths = log_probabilities.sum(axis=1), np.zeros(len(shard.bitext))
    for side, chain in zip((shard.bitext.source, shard.bitext.target), chains, strict=True):
        gains -= np.add.reduceat(np.log(chain[0][0].given.unigrams)[side.ids], side.offsets[:-1])
        lengths += np.diff(side.offsets)
    return Alignment(links, gains / lengths)


def _link_keys(shard: Shard, pairs: Array, source_pieces: Array, target_pieces: Array) -> Offsets:
    """Links between pieces, counted from 1, as numbers that sort by pair, source word and target word."""
    keys, sides = pairs.astype(np.int64), (shard.bitext.source, shard.bitext.target)
    for pieces, side, positions in zip((source_pieces, target_pieces), sides, shard.positions, strict=True):
        keys = keys << _POSITION_BITS | positions[side.offsets[pairs] + pieces]
    return keys


def _links(shard: Shard, keys: Offsets) -> Links:
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    offsets = np.searchsorted(keys, np.arange(len(shard.bitext) + 1) << 2 * _POSITION_BITS)
    halves = keys.astype(np.uint32)
    return Links(np.column_stack([halves >> _POSITION_BITS, halves & _POSITION_MASK]).view(np.int32), offsets)
