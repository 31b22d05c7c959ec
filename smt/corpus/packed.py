"""Many lines in one array, which takes half the memory of a list and may lie in a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import overload

import numpy as np

from smt.arrays import Array, Bytes, Offsets, joined, offsets_of, select_runs
from smt.work import batched

_BATCH = 1 << 14


@dataclass(frozen=True, eq=False)
class PackedLines(Sequence[str]):
    """Line `i` is the UTF-8 of `data[offsets[i]:offsets[i + 1]]`."""

    data: Bytes
    offsets: Offsets

    @classmethod
    def of(cls, lines: Iterable[str]) -> "PackedLines":
        if isinstance(lines, PackedLines):
            return lines
        blocks, lengths = [], []
        for batch in batched((line.encode(errors="surrogatepass") for line in lines), _BATCH):
            blocks.append(np.frombuffer(b"".join(batch), np.uint8).copy())  # numpy's own arrays can be spilled
            lengths.append(np.fromiter(map(len, batch), np.int64))
        return cls(joined(blocks, np.uint8), offsets_of(joined(lengths, np.int64)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = range(len(self))[index]
        return list(self.select(np.array(rows, np.int64))) if isinstance(rows, range) else self._lines(rows, 1)[0]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._lines(start, _BATCH // 16) for start in range(0, len(self), _BATCH // 16))

    def select(self, rows: Array) -> "PackedLines":
        return PackedLines(*select_runs(self.data, self.offsets, rows))

    def _lines(self, first: int, count: int) -> list[str]:
        bounds = self.offsets[first : first + count + 1]
        data = self.data[bounds[0] : bounds[-1]].tobytes()
        return [
            data[start:end].decode(errors="surrogatepass") for start, end in pairwise((bounds - bounds[0]).tolist())
        ]
