"""Skip-gram training with fastText's default settings, for words that are made of units."""

import numpy as np

from smt._ext.lexicon_skipgram import NOISE_WORDS, ROW_MULTIPLE, learn
from smt.arrays import Floats, Ids, Offsets, offsets_of
from smt.work import Progress

_RATE, _WINDOW, _SAMPLING = 0.05, 5, 1e-4
_NOISE_TABLE = 1 << 22
_BATCH = 20_000  # tokens that share a learning rate


def train_units(
    tokens: Ids,
    offsets: Offsets,
    units: Offsets,
    unit_offsets: Offsets,
    shape: tuple[int, int],
    epochs: int,
    seed: int,
    progress: Progress,
) -> Floats:
    """A vector for each unit, where word `w` is the mean of `units[unit_offsets[w]:unit_offsets[w + 1]]`."""
    random, dimensions = np.random.default_rng(seed), shape[1]
    counts = np.bincount(tokens)
    inputs, outputs, scratch = (_aligned_rows(rows, dimensions) for rows in (shape[0], len(counts), 3))
    random.random(dtype=np.float32, out=inputs)
    inputs -= 0.5
    inputs *= 2 / dimensions
    inputs[:, dimensions:] = 0
    rarity = _SAMPLING * len(tokens) / counts
    chance = np.sqrt(rarity) + rarity
    shares = np.sqrt(counts) / np.sqrt(counts).sum()
    noise_table = np.repeat(np.arange(len(counts), dtype=np.int32), np.ceil(shares * _NOISE_TABLE).astype(int))

    cuts = [np.arange(offsets[i] + _BATCH, offsets[i + 1], _BATCH) for i in np.flatnonzero(np.diff(offsets) > _BATCH)]
    offsets = np.sort(np.concatenate([offsets, *cuts]))  # a corpus may be all on one line
    batches = min(len(offsets) - 1, max(len(tokens) // _BATCH, 20))
    for epoch in range(epochs):
        for done, rows in enumerate(np.array_split(random.permutation(len(offsets) - 1), batches), epoch * batches):
            progress("Training the embeddings", done, epochs * batches)
            starts, lengths = offsets[rows], offsets[rows + 1] - offsets[rows]
            ends = np.cumsum(lengths)
            words = tokens[np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1])]
            kept = random.random(len(words)) < chance[words]
            if not kept.any():
                continue
            words, sentence = words[kept], np.repeat(np.arange(len(rows)), lengths)[kept]
            bounds = offsets_of(np.bincount(sentence))
            place, reach = np.arange(len(words)), random.integers(1, _WINDOW + 1, len(words))
            first = np.maximum(place - reach, bounds[sentence]).astype(np.int32)
            last = np.minimum(place + reach + 1, bounds[sentence + 1]).astype(np.int32)
            noise = random.choice(noise_table, (len(words) + 2 * _WINDOW, NOISE_WORDS))
            rate = _RATE * (1 - done / (epochs * batches))
            learn(inputs, outputs, scratch, unit_offsets, units, words, first, last, noise, rate)
    return inputs[:, :dimensions]


def _aligned_rows(count: int, dimensions: int) -> Floats:
    """Zeros, in rows that each fill whole cache lines."""
    width = -(-dimensions // ROW_MULTIPLE) * ROW_MULTIPLE
    memory = np.zeros(count * width + ROW_MULTIPLE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % ROW_MULTIPLE
    return memory[start : start + count * width].reshape(count, width)
