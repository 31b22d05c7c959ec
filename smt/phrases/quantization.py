"""Scores of one byte each."""

from dataclasses import replace

import numpy as np

from smt.arrays import Doubles, Floats
from smt.phrases.table import LEVELS, PhraseTable

_SAMPLE, _BATCH, _ROUNDS = 1 << 18, 1 << 18, 10


def quantized(table: PhraseTable) -> PhraseTable:
    """The table with each score replaced by the nearest of its column's levels."""
    if not table.scores.size:
        return table
    levels = np.array([_levels(column) for column in table.scores[:: 1 + len(table) // _SAMPLE].T], np.float32)
    codes = np.empty(table.scores.shape, np.uint8)
    for start in range(0, len(table), _BATCH):
        rows = slice(start, start + _BATCH)
        for column, values in enumerate(levels):
            codes[rows, column] = np.searchsorted(_between(values), table.scores[rows, column])
    return replace(table, scores=codes, levels=levels)


def _levels(scores: Floats) -> Doubles:
    """Lloyd's method from even steps. Steps by frequency would be too coarse for the rare, low scores."""
    levels = np.linspace(scores.min(), scores.max(), LEVELS, dtype=np.float64)
    for _ in range(_ROUNDS):
        nearest = np.searchsorted(_between(levels), scores)
        sizes = np.bincount(nearest, minlength=LEVELS)
        np.divide(np.bincount(nearest, scores, LEVELS), sizes, out=levels, where=sizes > 0)
    return np.sort(levels)


def _between(levels: Doubles) -> Doubles:
    return (levels[1:] + levels[:-1]) / 2
