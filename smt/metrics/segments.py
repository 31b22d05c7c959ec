"""A system's output beside its references, and the n-grams that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from smt.arrays import Array, Doubles, Offsets
from smt.corpus.text import Text

ORDERS = 9  # of mteval's tables

Sentences = Sequence[Sequence[str]]


@dataclass(frozen=True)
class NgramMatches:
    """A row per segment and a column per order, from 1 to ORDERS."""

    totals: Doubles  # the n-grams of the hypothesis
    counts: Doubles  # those that match, each at most as often as some one reference has it
    information: Doubles  # the bits that the matches carry, by the n-gram counts of all the references


class Segments:
    """Tokenised hypotheses and one or more references of each. Side 0 is the hypotheses; the rest are references."""

    def __init__(self, hypotheses: Sentences, references: Sequence[Sentences]) -> None:
        self.sides = [hypotheses, *references]
        self.text = Text.from_sentences(chain.from_iterable(self.sides))
        self.lengths = self.text.lengths.reshape(len(self.sides), -1)

    def __len__(self) -> int:
        return len(self.sides[0])

    def offsets(self, side: int) -> Offsets:
        """Where one side's sentences lie in `text.ids`."""
        return self.text.offsets[side * len(self) : (side + 1) * len(self) + 1]

    @cached_property
    def matches(self) -> NgramMatches:
        counts, information = np.zeros((2, len(self), ORDERS))
        for column, (sentences, ngrams, bits) in enumerate(self._ngrams()):
            segments, types, clipped = self._clip(sentences, ngrams)
            counts[:, column] = np.bincount(segments, clipped, len(self))
            information[:, column] = np.bincount(segments, clipped * bits[types], len(self))
        totals = np.maximum(self.lengths[0, :, None] - np.arange(ORDERS), 0.0)
        return NgramMatches(totals, counts, information)

    def _ngrams(self) -> Iterator[tuple[Array, Array, Doubles]]:
        """For each order: the sentence and type number of every n-gram, and the information of every type.

        A type is numbered from that of its prefix and its last word, so no n-gram is ever spelt out.
        """
        ids, words = self.text.ids, len(self.text.vocabulary)
        sentences = np.repeat(np.arange(len(self.text)), self.text.lengths)
        lasts, ngrams = np.arange(len(ids)), np.zeros(len(ids), np.int64)
        prefix_counts = np.array([self.lengths[1:].sum()])
        for _ in range(ORDERS):
            keys, ngrams = np.unique(ngrams * words + ids[lasts], return_inverse=True)
            # A type that no reference has matches nothing; counting it once keeps its logarithm finite.
            counts = np.bincount(ngrams[sentences >= len(self)], minlength=len(keys)).clip(1)
            yield sentences, ngrams, np.log2(prefix_counts[keys // words].clip(1) / counts)
            grows = lasts + 1 < self.text.offsets[sentences + 1]
            sentences, lasts, ngrams, prefix_counts = sentences[grows], lasts[grows] + 1, ngrams[grows], counts

    def _clip(self, sentences: Array, ngrams: Array) -> tuple[Array, Array, Array]:
        """Each distinct segment and n-gram type, with the number of its matches."""
        sides, segments = np.divmod(sentences, len(self))
        keys, pairs = np.unique(ngrams * len(self) + segments, return_inverse=True)
        counts = np.array([np.bincount(pairs[sides == side], minlength=len(keys)) for side in range(len(self.sides))])
        return keys % len(self), keys // len(self), np.minimum(counts[0], counts[1:].max(axis=0))
