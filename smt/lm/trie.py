"""The sets of n-grams from which a model is built."""

from dataclasses import dataclass

import numpy as np

from smt._ext.ngram_table import NgramTable
from smt.arrays import Floats, Ids


@dataclass(frozen=True)
class Ngrams:
    """The n-grams of one order. A unigram's row is its token, and the order below has one row, the empty n-gram.

    Attributes:
        context: The row, one order below, of each n-gram without its last token.
        token: That last token.
        suffix: The row, one order below, of each n-gram without its first token.
    """

    context: Ids
    token: Ids
    suffix: Ids

    def __len__(self) -> int:
        return len(self.token)


@dataclass(frozen=True)
class ScoredNgrams:
    """N-grams with the natural logarithms of their probabilities and back-off weights."""

    ngrams: Ngrams
    score: Floats
    backoff: Floats


class NgramTrie:
    """Collects n-grams of order 2 and up, each as its context's row and a token."""

    def __init__(self, order: int) -> None:
        self._tables = {n: NgramTable() for n in range(2, order + 1)}
        self._suffixes = {n: np.empty(0, np.int32) for n in self._tables}

    def add(self, tokens: Ids) -> Ids:
        """The rows of n-grams that are given as rows of their tokens."""
        rows = np.ascontiguousarray(tokens[:, 0])
        for n in range(2, tokens.shape[1] + 1):
            rows = self._tables[n].add(rows, tokens[:, n - 1])
        return rows

    def close(self, token_count: int) -> list[Ngrams]:
        """Every order's n-grams, after adding any suffix that is missing. Earlier rows keep their numbers."""
        for highest in self._tables:
            for order in range(highest, 1, -1):
                self._link_new_rows(order)
        empty = np.zeros(token_count, np.int32)
        unigrams = Ngrams(empty, np.arange(token_count, dtype=np.int32), empty)
        return [unigrams, *(Ngrams(*table.columns(), self._suffixes[n]) for n, table in self._tables.items())]

    def _link_new_rows(self, order: int) -> None:
        linked = self._suffixes[order]
        contexts, tokens = (column[len(linked) :] for column in self._tables[order].columns())
        suffixes = tokens if order == 2 else self._tables[order - 1].add(self._suffixes[order - 1][contexts], tokens)
        self._suffixes[order] = np.concatenate([linked, suffixes])
