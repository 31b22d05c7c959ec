"""A parallel corpus laid out for alignment: every pair of words that meet has one entry in a table."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt._ext.align_cells import distinct_words, index_rows
from smt.arrays import Ids, Offsets, offsets_of
from smt.corpus.text import Text
from smt.work import ordered_map

EMPTY_WORD = 0
_SHARD_CELLS = 1 << 20
_INDEX_JOBS = 32


@dataclass(frozen=True)
class Side:
    """Sentences that each start with the empty word; the other ids are those of the Text plus 1."""

    ids: Ids
    offsets: Offsets
    size: int
    distinct: Ids
    """Each sentence's words without repeats."""
    distinct_offsets: Offsets
    places: Ids
    """For each token, where its word is among its sentence's distinct ones."""

    @classmethod
    def of(cls, text: Text) -> "Side":
        ids = np.insert(text.ids + 1, text.offsets[:-1], EMPTY_WORD)
        offsets = text.offsets + np.arange(len(text) + 1)
        size = len(text.vocabulary) + 1
        return cls(ids, offsets, size, *distinct_words(ids, offsets, size))


class Bitext:
    """Sentence pairs, none with an empty side, and the table of their word pairs.

    The entries of source word `w` are `row_starts[w]:row_starts[w + 1]`. `cells` has a matrix for each sentence pair,
    distinct source words by distinct target words, of positions in those rows; so training looks nothing up by key.
    """

    def __init__(self, source: Text, target: Text, threads: int | None = None) -> None:
        self.source, self.target = Side.of(source), Side.of(target)
        heights, widths = np.diff(self.source.distinct_offsets), np.diff(self.target.distinct_offsets)
        self.cell_offsets = offsets_of(heights * widths)
        self.cells = np.empty(self.cell_offsets[-1], np.int32)
        sizes, self.entry_targets, self.shared_sentences = self._index(heights, widths, threads)
        self.row_starts = offsets_of(sizes)
        self.entry_sources = np.repeat(np.arange(self.source.size, dtype=np.int32), sizes)

    def __len__(self) -> int:
        return len(self.cell_offsets) - 1

    def shards(self) -> list[tuple[int, int]]:
        """Ranges of sentence pairs with about equal work, which depend on the corpus alone."""
        cuts = np.flatnonzero(np.diff(self.cell_offsets[:-1] // _SHARD_CELLS)) + 1
        return list(pairwise([0, *cuts.tolist(), len(self)]))

    def _index(self, heights: Offsets, widths: Offsets, threads: int | None) -> tuple[Offsets, Ids, Ids]:
        words, target = self.source.distinct, self.target
        order = np.argsort(words.astype(np.min_scalar_type(self.source.size)), kind="stable")
        sentences = np.repeat(np.arange(len(self), dtype=np.int32), heights)
        cell_starts = offsets_of(widths[sentences])[order]
        sentences = sentences[order]
        occurrences = offsets_of(np.bincount(words, minlength=self.source.size))
        cuts = np.searchsorted(occurrences, np.linspace(0, len(words), _INDEX_JOBS, endpoint=False))

        def index(run: tuple[int, int]) -> tuple[Offsets, Ids, Ids]:
            rows = occurrences[run[0] : run[1] + 1]
            return index_rows(
                rows, sentences, cell_starts, target.distinct, target.distinct_offsets, target.size, self.cells
            )

        runs = pairwise([*cuts.tolist(), self.source.size])
        sizes, partners, shared = zip(*ordered_map(index, runs, threads), strict=True)
        return np.concatenate(sizes), np.concatenate(partners), np.concatenate(shared)
