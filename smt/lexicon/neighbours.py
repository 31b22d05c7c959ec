"""Nearest neighbours by dot product, a tile at a time, so that memory does not grow with the product of the sizes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from smt._ext.lexicon_best import keep_by_column, keep_by_row
from smt.arrays import Array, Floats, Ids
from smt.work import ordered_map

NEIGHBOURHOOD = 10  # CSLS's K
_ROWS, _COLUMNS = 1024, 2048


@dataclass(frozen=True)
class Best:
    """For each item, the ids of the others that score highest, best first."""

    scores: Floats
    ids: Ids

    @classmethod
    def empty(cls, items: int, count: int) -> "Best":
        return cls(np.full((items, count), -np.inf, np.float32), np.zeros((items, count), np.int32))

    def add_rows(self, tile: Floats, rows: slice, columns: slice) -> None:
        keep_by_row(tile, columns.start, self.scores[rows], self.ids[rows])

    def add_columns(self, tile: Floats, rows: slice, columns: slice) -> None:
        keep_by_column(tile, rows.start, self.scores[columns], self.ids[columns])

    @property
    def density(self) -> Floats:
        """CSLS's r: the mean score of each item's neighbourhood."""
        means: Floats = self.scores[:, :NEIGHBOURHOOD].mean(axis=1)
        return means


def unit(vectors: Array) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)


def tiles(height: int, width: int) -> Iterator[tuple[slice, slice]]:
    for row, column in product(range(0, height, _ROWS), range(0, width, _COLUMNS)):
        yield slice(row, row + _ROWS), slice(column, column + _COLUMNS)


def _products(left: Floats, right: Floats, threads: int | None) -> Iterator[tuple[Floats, slice, slice]]:
    places = list(tiles(len(left), len(right)))
    return ordered_map(lambda at: (left[at[0]] @ right[at[1]].T, *at), places, threads if places[1:] else 1)


def nearest_rows(queries: Floats, keys: Floats, count: int, threads: int | None) -> Best:
    best = Best.empty(len(queries), min(count, len(keys)))
    for tile in _products(queries, keys, threads):
        best.add_rows(*tile)
    return best


def nearest_both_ways(left: Floats, right: Floats, count: int, threads: int | None) -> tuple[Best, Best]:
    """`nearest_rows` in both directions, from one product."""
    forward, backward = Best.empty(len(left), min(count, len(right))), Best.empty(len(right), min(count, len(left)))
    for tile in _products(left, right, threads):
        forward.add_rows(*tile)
        backward.add_columns(*tile)
    return forward, backward
