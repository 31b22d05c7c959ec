"""Array types, and the few operations on ragged arrays that every stage needs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from smt._ext.text_runs import take_runs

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


def select_runs(values: Array, offsets: Offsets, rows: Array) -> tuple[Array, Offsets]:
    """The rows of a ragged array that `rows` numbers or masks, and their offsets."""
    numbers = np.arange(len(offsets) - 1)[rows]
    return expand_runs(values, offsets, numbers, np.arange(len(numbers) + 1))


def expand_runs(values: Array, offsets: Offsets, rows: Array, groups: Offsets) -> tuple[Array, Offsets]:
    """The ragged array `rows`, whose offsets are `groups`, with each number replaced by that row of another."""
    return take_runs(*map(np.ascontiguousarray, (values, offsets, rows, groups)))


def part_of(values: Array, offsets: Offsets, start: int, end: int) -> tuple[Array, Offsets]:
    """The rows of a ragged array from `start` up to `end`, without copying their items."""
    return values[offsets[start] : offsets[end]], offsets[start : end + 1] - offsets[start]


def joined(arrays: Iterable[Array], dtype: DTypeLike) -> Array:
    """`np.concatenate`, for no arrays too."""
    return np.concatenate([np.empty(0, dtype), *arrays])


def even_ranges(offsets: Offsets, most: int, spread: int = 8) -> list[tuple[int, int]]:
    """One or more ranges of rows with about equal shares of the items, `most` each unless a single row has more.

    So that threads have something to share, there are up to `spread` ranges even where fewer would do.
    """
    total = int(offsets[-1])
    count = max(1, -(-total // most), min(spread, total * spread // most))
    count += count > 1 and count % 2
    cuts = np.searchsorted(offsets, [total * n // count for n in range(1, count)])
    return list(pairwise(sorted({0, *cuts.tolist(), len(offsets) - 1}))) or [(0, 0)]


def grouping(keys: Array, count: int) -> tuple[Offsets, Offsets]:
    """The order that brings equal keys, which are below `count`, together as they stand; and where each key's start."""
    order = np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")
    return order, offsets_of(np.bincount(keys, minlength=count))


def slices(ragged: Iterable[tuple[Array, Offsets]], row: int) -> list[Array]:
    """That row of each of some ragged arrays."""
    return [values[offsets[row] : offsets[row + 1]] for values, offsets in ragged]


def base_of(array: Array) -> Array:
    """The array whose memory this one views, which is a np.memmap for one of a stored model."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array
