"""How a word is taken apart into the units that have vectors. Neither way needs the library that trained them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from smt.arrays import Array, Floats, Offsets, offsets_of
from smt.corpus.vocabulary import UNKNOWN, Vocabulary

WORD_START = "\u2581"
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def ngram_buckets(words: Sequence[str], shortest: int, longest: int, buckets: int) -> tuple[Offsets, Offsets]:
    """fastText's bucket for each character n-gram of each `<word>`, and the word that it belongs to, by word."""
    encoded = [f"<{word}>".encode() for word in words]
    data = np.frombuffer(b"".join(encoded), np.uint8)
    starts = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
    word_of = np.searchsorted(offsets_of(list(map(len, encoded))), starts, "right") - 1
    signed = data.view(np.int8).astype(np.uint32)  # fastText extends the sign of each byte
    first, hashes = np.arange(len(starts) - 1), np.full(len(starts) - 1, _FNV_START)
    found, owners = [hashes[:0]], [first[:0]]
    for length in range(1, longest + 1):
        fits = word_of[first + length - 1] == word_of[first]
        first, hashes = first[fits], hashes[fits]
        start, end = starts[first + length - 1], starts[first + length]
        for byte in range(4):
            more = start + byte < end
            hashes[more] = (hashes[more] ^ signed[start[more] + byte]) * _FNV_PRIME
        if length >= shortest:
            lone_bracket = (length == 1) & (
                (word_of[first - 1] != word_of[first]) | (word_of[first + 1] != word_of[first])
            )
            found.append(hashes[~lone_bracket])
            owners.append(word_of[first[~lone_bracket]])
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    return np.concatenate(found)[order].astype(np.int64) % buckets, owner[order]


@dataclass(frozen=True)
class Ngrams:
    """fastText's character n-grams. Row `i` of `vectors` is bucket `trained[i]`; any other bucket counts as zero."""

    vectors: Array
    trained: Offsets
    shortest: int
    longest: int
    buckets: int

    def units_of(self, words: Sequence[str]) -> tuple[Offsets, Offsets, Array]:
        """The rows of each word's units, their offsets, and what each word's sum is divided by."""
        buckets, owners = ngram_buckets(words, self.shortest, self.longest, self.buckets)
        rows = np.searchsorted(self.trained, buckets).clip(max=len(self.trained) - 1)
        kept = self.trained[rows] == buckets
        offsets = offsets_of(np.bincount(owners[kept], minlength=len(words)))
        return rows[kept], offsets, np.bincount(owners, minlength=len(words)).clip(min=1)


@dataclass(frozen=True)
class Pieces:
    """Byte-pair encoding. `pieces` are in the order in which they were merged, with a row of `vectors` each."""

    vectors: Array
    pieces: Vocabulary

    def units_of(self, words: Sequence[str]) -> tuple[Offsets, Offsets, Array]:
        rows = [[row for row in map(self.pieces.id_of, self.split(word)) if row != UNKNOWN] for word in words]
        flat = np.array([row for word in rows for row in word], np.int64)
        return flat, offsets_of(list(map(len, rows))), np.ones(len(words))

    def split(self, word: str) -> list[str]:
        """Join the neighbours whose piece was merged earliest, until no two make a piece."""
        parts, never = list(WORD_START + word), len(self.pieces)
        while ranks := [self._ranks.get(left + right, never) for left, right in pairwise(parts)]:
            if (earliest := min(ranks)) == never:
                break
            place = ranks.index(earliest)
            parts[place : place + 2] = [parts[place] + parts[place + 1]]
        return parts

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {piece: rank for rank, piece in enumerate(self.pieces)}


def compose(subwords: Ngrams | Pieces, words: Sequence[str]) -> Floats:
    """Each word's vector from its units alone; zero if it has none."""
    return sum_rows(subwords.vectors, *subwords.units_of(words))


def sum_rows(vectors: Array, rows: Offsets, offsets: Offsets, divisors: Array) -> Floats:
    sums = np.zeros((len(divisors), vectors.shape[1]), np.float32)
    for i, (start, end) in enumerate(pairwise(offsets.tolist())):
        vectors[rows[start:end]].sum(axis=0, dtype=np.float32, out=sums[i])
    sums /= divisors[:, None]
    return sums
