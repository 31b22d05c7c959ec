"""Word alignments as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt.arrays import Array, Ids, Offsets, joined, offsets_of, part_of, select_runs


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

    @classmethod
    def joined(cls, parts: Sequence["Links"]) -> "Links":
        """One or more, one after the other."""
        sizes = joined((np.diff(part.offsets) for part in parts), np.int64)
        return cls(np.concatenate([part.pairs for part in parts]), offsets_of(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __add__(self, other: "Links") -> "Links":
        return Links.joined([self, other])

    def select(self, rows: Array) -> "Links":
        """The links of the pairs that `rows` numbers or masks."""
        whole, offsets = select_runs(
            np.ascontiguousarray(self.pairs, np.int32).view(np.int64).ravel(), self.offsets, rows
        )
        return Links(whole.view(np.int32).reshape(-1, 2), offsets)

    def part(self, start: int, end: int) -> "Links":
        """Those pairs' links, without copying."""
        return Links(*part_of(self.pairs, self.offsets, start, end))

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        for start, end in pairwise(self.offsets.tolist()):
            yield [(i, j) for i, j in self.pairs[start:end].tolist()]
