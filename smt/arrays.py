"""Array types, and the few operations on ragged arrays that every stage needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.int32]
Offsets: TypeAlias = NDArray[np.int64]
Hashes: TypeAlias = NDArray[np.uint64]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]


def offsets_of(lengths: ArrayLike) -> Offsets:
    """Where each of some runs starts when they are laid end to end, and last where they end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather_runs(offsets: Offsets, rows: Array) -> tuple[Offsets, Offsets]:
    """The positions of the items in the given rows of a ragged array, and those rows' new offsets."""
    lengths = np.diff(offsets)[rows]
    gathered = offsets_of(lengths)
    return np.repeat(offsets[:-1][rows] - gathered[:-1], lengths) + np.arange(gathered[-1]), gathered
