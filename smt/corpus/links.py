"""Word alignments as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt.arrays import Array, Ids, Offsets, gather_runs, offsets_of


@dataclass(frozen=True)
class Links:
    """The links of pair `i` are the rows `pairs[offsets[i]:offsets[i + 1]]`.

    A row is (source position, target position), from 0. Each pair's rows are sorted and distinct.
    """

    pairs: Ids
    offsets: Offsets

    @classmethod
    def from_lists(cls, sentences: Iterable[Iterable[tuple[int, int]]]) -> "Links":
        rows = [sorted(set(sentence)) for sentence in sentences]
        pairs = np.array([link for row in rows for link in row], np.int32).reshape(-1, 2)
        return cls(pairs, offsets_of([len(row) for row in rows]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __add__(self, other: "Links") -> "Links":
        offsets = np.concatenate([self.offsets, self.offsets[-1] + other.offsets[1:]])
        return Links(np.concatenate([self.pairs, other.pairs]), offsets)

    def select(self, rows: Array) -> "Links":
        """The links of the pairs that `rows` numbers or masks."""
        positions, offsets = gather_runs(self.offsets, rows)
        return Links(self.pairs[positions], offsets)

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        for start, end in pairwise(self.offsets.tolist()):
            yield [(i, j) for i, j in self.pairs[start:end].tolist()]
