"""Word translation probabilities: the part that all the models share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt._ext.align_lexicon import estimate, summarise
from smt.align.bitext import EMPTY_WORD, Entries
from smt.arrays import Doubles, Floats, Ids, Offsets
from smt.corpus.vocabulary import Vocabulary

CLASSES = 64
FLOOR = 1e-6
"""The least probability of a word, which also keeps the kernels' sums above zero."""
_SPARSITY = 10.0  # added to each given word's total, so that a rare word cannot explain all that stands near it
_EMPTY_SPARSITY = 100.0  # more for the empty word, which stands near everything and would explain a small corpus
_LETTER_PRIOR = 3.0  # the counts lent to a word by others with its first letter, and as many for its last
_TWIN_PRIOR = 1.0  # the count lent to a pair of identical strings


class Words:
    """What the models know about the words of one side, by id. The empty word is id 0.

    `frequencies` comes from training, and words past its end are new. The most frequent words, such as articles and
    pronouns, have a class each, and all the others share class 0.
    """

    def __init__(self, vocabulary: Vocabulary, frequencies: Offsets) -> None:
        self.frequencies = frequencies
        self.size = len(vocabulary) + 1
        counts = np.pad(frequencies, (0, self.size - len(frequencies)))
        frequent = np.argsort(-frequencies, kind="stable")[: CLASSES - 1]
        self.classes: Ids = np.zeros(self.size, np.int32)
        self.classes[frequent] = np.arange(1, len(frequent) + 1)
        self.unigrams: Doubles = np.maximum(counts, 1) / max(counts.sum(), 1)
        ends = (end for word in vocabulary for end in (f"{word[:1]}<", f"{word[-1:]}>"))
        self.letters: Ids = Vocabulary().add(["", "", *ends]).reshape(-1, 2)


@dataclass(frozen=True)
class Counts:
    """How often words are linked: `values[n]` has the forward and the reverse count of sources[n] with targets[n]."""

    sources: Ids
    targets: Ids
    values: Doubles

    @classmethod
    def from_cooccurrence(cls, entries: Entries) -> "Counts":
        """A start that saves iterations: the sentence pairs that two words share, weighted by Dice's coefficient."""
        sources, targets = entries.sources, entries.targets

        def sentences(words: Ids, partners: Ids) -> Floats:
            """How many hold each entry's word: as many as it shares with the empty word."""
            rows = np.flatnonzero(partners == EMPTY_WORD)
            return np.bincount(words[rows], entries.shared[rows]).astype(np.float32)[words]

        weights = np.square(entries.shared, dtype=np.float32)
        weights /= sentences(sources, targets) + sentences(targets, sources)
        values = np.empty((len(sources), 2))
        values[:, 0] = values[:, 1] = weights
        return cls(sources, targets, values)

    def nonzero(self) -> "Counts":
        kept = np.flatnonzero(self.values[:, 0] + self.values[:, 1])
        return Counts(self.sources[kept], self.targets[kept], self.values[kept])

    def at(self, entries: Entries) -> "Counts":
        """These counts, for the entries of another corpus."""
        keys = self.sources.astype(np.int64) << 32 | self.targets
        wanted = entries.sources.astype(np.int64) << 32 | entries.targets
        _, ours, theirs = np.intersect1d(keys, wanted, assume_unique=True, return_indices=True)
        values = np.zeros((len(wanted), 2))
        values[theirs] = self.values[ours]
        return Counts(entries.sources, entries.targets, values)

    def direction(self, number: int) -> tuple[Ids, Ids, Doubles]:
        """The given words, the generated words and their counts, in the forward (0) or the reverse (1) direction."""
        given, generated = (self.targets, self.sources) if number else (self.sources, self.targets)
        return given, generated, self.values[:, number]


class Lexicon:
    """Turns counts into t(target | source) and t(source | target)."""

    def __init__(self, vocabularies: Sequence[Vocabulary], frequencies: Sequence[Offsets], smoothing: bool) -> None:
        source, target = map(Words, vocabularies, frequencies)
        self.directions = (source, target), (target, source)
        self._weight = float(smoothing)
        self._twins = [
            np.insert(generated.lookup(given) + 1, 0, EMPTY_WORD)
            for given, generated in (vocabularies, vocabularies[::-1])
        ]

    def fill(self, table: Floats, entries: Counts, training: Counts) -> None:
        """Set `table` to the probabilities of `entries`, which are some or all of the `training` counts."""
        for number, (given, generated) in enumerate(self.directions):
            totals, by_letter = np.zeros(given.size), np.zeros((given.letters.max() + 1, CLASSES))
            summarise(*training.direction(number), given.letters, generated.classes, totals, by_letter)
            priors = self._weight * _LETTER_PRIOR * by_letter / (by_letter.sum(axis=1, keepdims=True) + _SPARSITY)
            priors[:, 0] = 0  # letters tell which function words a word holds, not what it means
            totals[EMPTY_WORD] += self._weight * _EMPTY_SPARSITY
            scales = 1 / np.maximum(totals + self._weight * _SPARSITY, FLOOR)
            estimate(
                *entries.direction(number),
                given.letters,
                generated.classes,
                priors.astype(np.float32),
                self._twins[number],
                self._weight * _TWIN_PRIOR,
                scales.astype(np.float32),
                FLOOR,
                table[:, number],
            )
