"""Passes over a corpus. Shards run on threads and their results are merged in order, so threads change no bit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from smt._ext.align_model import Model
from smt._ext.align_pass import Pass, add_counts
from smt.align.heuristics import symmetrize
from smt.align.lexicon import Words
from smt.align.pairs import Alignment, Pairs
from smt.align.settings import Symmetrization
from smt.arrays import Doubles, Floats, Offsets
from smt.work import Progress, ordered_map

T = TypeVar("T")

_STEP = "Aligning words"


@dataclass
class Passes:
    """Runs `total` passes over `pairs`, with the word probabilities that `table` holds at the time."""

    pairs: Pairs
    table: Floats
    threads: int | None
    progress: Progress
    total: int
    _shards_done: int = 0

    def count(self, models: Sequence[Model], agreement: float, counts: Doubles) -> list[Doubles]:
        """The E-step. Sets `counts` for the table's entries, and returns those of each direction's model."""
        totals = [np.zeros(model.size) for model in models]
        counts.fill(0)
        for found, model_counts in self._run(models, lambda work, shard: work.count(*shard, agreement)):
            add_counts(found, counts)
            for total, more in zip(totals, model_counts, strict=True):
                total += more
        return totals

    def link(self, models: Sequence[Model], method: Symmetrization, words: Sequence[Words]) -> Alignment:
        def link_shard(work: Pass, shard: tuple[int, int]) -> tuple[list[Offsets], Doubles]:
            (forward, reverse), log_probabilities = work.link(*shard)
            keys = [
                self.pairs.link_keys(forward["pair"], forward["given"], forward["generated"]),
                self.pairs.link_keys(reverse["pair"], reverse["generated"], reverse["given"]),
            ]
            if method == "posterior":
                keys = [np.concatenate([keys[0][forward["trusted"] > 0], keys[1][reverse["trusted"] > 0]])]
            return [_sorted_set(some) for some in keys], log_probabilities.sum(axis=1)

        keys, log_probabilities = zip(*self._run(models, link_shard), strict=True)
        found = [self.pairs.links(np.concatenate(shards)) for shards in zip(*keys, strict=True)]
        if method == "posterior" or method == "forward" or method == "reverse":
            links = found[method == "reverse"]
        else:
            links = symmetrize(found[0], found[1], method)
        return Alignment(links, self._scores(np.concatenate(log_probabilities), words))

    def _scores(self, log_probabilities: Doubles, words: Sequence[Words]) -> Doubles:
        bitext = self.pairs.bitext
        lengths = np.zeros(len(bitext))
        for side, known in zip((bitext.source, bitext.target), words, strict=True):
            log_probabilities -= np.add.reduceat(np.log(known.unigrams)[side.ids], side.offsets[:-1])
            lengths += np.diff(side.offsets)
        return self.pairs.scores(log_probabilities / lengths)

    def _run(self, models: Sequence[Model], job: Callable[[Pass, tuple[int, int]], T]) -> Iterator[T]:
        bitext = self.pairs.bitext
        shards = bitext.shards()
        for result in ordered_map(lambda shard: job(Pass(bitext, self.table, *models), shard), shards, self.threads):
            self._shards_done += 1
            self.progress(_STEP, self._shards_done, self.total * len(shards))
            yield result


def _sorted_set(keys: Offsets) -> Offsets:
    """np.unique, which hashes integers and is several times slower."""
    keys.sort()
    return keys[np.diff(keys, prepend=-1) > 0]
