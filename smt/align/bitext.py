"""Some sentence pairs laid out for alignment: every pair of words that meet in them has one entry in a table."""

from dataclasses import dataclass

import numpy as np

from smt._ext.align_cells import distinct_words, index_rows
from smt.arrays import Ids, Offsets, grouping, offsets_of
from smt.corpus.text import Text

EMPTY_WORD = 0


@dataclass(frozen=True)
class Side:
    """Sentences that each start with the empty word; the other ids are those of the Text plus 1."""

    ids: Ids
    offsets: Offsets
    distinct_offsets: Offsets
    """Those of each sentence's words without repeats."""
    places: Ids
    """For each token, where its word is among its sentence's distinct ones."""

    @classmethod
    def of(cls, text: Text) -> tuple["Side", Ids]:
        """The side, and its sentences' distinct words."""
        ids = np.insert(text.ids + 1, text.offsets[:-1], EMPTY_WORD)
        offsets = text.offsets + np.arange(len(text) + 1)
        distinct, distinct_offsets, places = distinct_words(ids, offsets, ids.max(initial=0) + 1)
        return cls(ids, offsets, distinct_offsets, places), distinct


@dataclass(frozen=True)
class Entries:
    """Pairs of words, and the number of sentence pairs in which each meet."""

    sources: Ids
    targets: Ids
    shared: Ids


@dataclass(frozen=True)
class Bitext:
    """Sentence pairs, none with an empty side.

    `cells` has a matrix of entries for each, distinct source words by distinct target words, so training looks nothing
    up by key.
    """

    source: Side
    target: Side
    cells: Ids
    cell_offsets: Offsets

    @classmethod
    def of(cls, source: Text, target: Text) -> tuple["Bitext", Entries]:
        """The entries are in the order of their source words."""
        (first, words), (second, partners) = Side.of(source), Side.of(target)
        heights, widths = np.diff(first.distinct_offsets), np.diff(second.distinct_offsets)
        cell_offsets = offsets_of(heights * widths)
        cells = np.empty(cell_offsets[-1], np.int32)
        order, occurrences = grouping(words, words.max(initial=0) + 1)
        sentences = np.repeat(np.arange(len(source), dtype=np.int32), heights)
        rows = occurrences, sentences[order], offsets_of(widths[sentences])[order]
        sizes, targets, shared = index_rows(
            *rows, partners, second.distinct_offsets, partners.max(initial=0) + 1, cells
        )
        sources = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return cls(first, second, cells, cell_offsets), Entries(sources, targets, shared)

    def __len__(self) -> int:
        return len(self.cell_offsets) - 1
