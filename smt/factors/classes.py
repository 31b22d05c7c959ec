"""Word classes induced from a corpus, by exchange clustering."""

import numpy as np

from smt._ext.word_classes import Exchange
from smt.arrays import Array, Ids, Offsets, offsets_of
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.work import Progress, ordered_map, silent

MAX_CLASSES = 4096
_SWEEPS = 12
_SETTLED = 0.005  # the share of words that may still move in the last sweep


def induce_classes(
    text: Text, count: int, *, seed: int = 0, threads: int | None = None, progress: Progress = silent
) -> Ids:
    """A class below `count` for each vocabulary id, chosen to make `text` likely under a class bigram model.

    Each move depends on the one before, so threads share only the counting. Words that do not occur get class 0.
    """
    if not 1 <= count <= MAX_CLASSES:
        raise SmtError(f"Cannot induce {count} word classes. Ask for 1 to {MAX_CLASSES}.")
    frequencies = text.counts()
    words = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)].astype(np.int32)
    boundary = len(frequencies)
    classes = np.zeros(boundary + 1, np.int32)
    classes[words] = np.random.default_rng(seed).integers(count, size=len(words))
    classes[words[:count]] = np.arange(len(words[:count]))
    classes[boundary] = count

    stream = np.insert(text.ids, np.unique(text.offsets), boundary)
    sides = [(stream[:-1], stream[1:]), (stream[1:], stream[:-1])]
    after, before = ordered_map(lambda side: _neighbours(*side, boundary + 1), sides, threads)
    exchange = Exchange(after, before, classes, count)
    for sweep in range(_SWEEPS):
        progress("Inducing word classes", sweep, _SWEEPS)
        if exchange.sweep(words) <= _SETTLED * len(words):
            break
    return classes[:boundary]


def _neighbours(words: Array, others: Array, size: int) -> tuple[Offsets, Ids, Offsets]:
    """For each word as a ragged array: the others that stand beside it, and how often."""
    pairs, counts = np.unique(words.astype(np.int64) * size + others, return_counts=True)
    return offsets_of(np.bincount(pairs // size, minlength=size)), (pairs % size).astype(np.int32), counts
