"""What is known of whole words: the labels that a treebank gives them, and how raw text uses them."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from smt._ext.tagger_atoms import Spellings, find_sorted
from smt.arrays import Array, Ids, Offsets
from smt.corpus.text import Text
from smt.factors.atoms import Forms, Lookup
from smt.factors.classes import induce_classes
from smt.work import Progress, silent

_FOLDS = 10
_RARE_LABEL = 0.1  # a label with a lower share of a word's uses is taken for noise
_CLASS_COUNTS = {"coarse": 48, "fine": 255}
_RAW_WORDS = 150_000


@dataclass(frozen=True)
class Lexicon:
    """Sorted hashes of folded words, with columns of their entries. A word that it lacks has the entry 0."""

    keys: Array
    columns: Mapping[str, Array]

    def __post_init__(self) -> None:
        if any(len(column) != len(self.keys) for column in self.columns.values()):
            raise ValueError("a lexicon's arrays disagree in length")
        if self.keys.dtype != np.uint32:
            raise ValueError("a lexicon's keys are not hashes")

    @property
    def lookups(self) -> dict[str, Lookup]:
        return {name: self._lookup(column) for name, column in self.columns.items()}

    def _lookup(self, column: Array) -> Lookup:
        def entries(hashes: Array) -> Array:
            if not len(self.keys):
                return np.zeros_like(hashes)
            places = find_sorted(self.keys, hashes)
            return np.where(places >= 0, column[places], 0)

        return entries

    def pack(self) -> dict[str, Array]:
        return {"keys": self.keys, **self.columns}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array]) -> "Lexicon":
        return cls(arrays["keys"], {name: array for name, array in arrays.items() if name != "keys"})


@dataclass(frozen=True)
class Usage:
    """The labelled words of a treebank: the hash, the label and the sentence of each."""

    hashes: Array
    labels: Ids
    folds: Array

    @classmethod
    def of(cls, forms: Forms, rows: Ids, labels: Ids, offsets: Offsets) -> "Usage":
        return cls(forms.spellings["text"].slices()[rows], labels, folds_of(offsets))

    def lexicon(self, name: str, without_fold: int = -1) -> Lexicon:
        """Each word's entry stands for the set of its labels."""
        kept = self.folds != without_fold
        pairs, counts = np.unique(self.hashes[kept].astype(np.int64) << 24 | self.labels[kept], return_counts=True)
        keys, word = np.unique(pairs >> 24, return_inverse=True)
        common = counts >= _RARE_LABEL * np.bincount(word, counts)[word]
        codes = np.array([zlib.crc32(b"%d" % label) >> 16 for label in range(self.labels.max(initial=0) + 1)])
        sums = np.bincount(word[common], codes[pairs[common] & 0xFFFFFF], len(keys))
        return Lexicon(keys.astype(np.uint32), {name: (sums % 0xFFFF + 1).astype(np.uint16)})

    def held_out(self, name: str, folds: Array) -> Lookup:
        """A lookup for training words, each of which sees only the other folds: new text has unknown words too."""
        lookups = [self.lexicon(name, fold).lookups[name] for fold in range(_FOLDS)]
        places = [np.flatnonzero(folds == fold) for fold in range(_FOLDS)]

        def entries(hashes: Array) -> Array:
            found = np.empty_like(hashes)
            for lookup, place in zip(lookups, places, strict=True):
                found[place] = lookup(hashes[place])
            return found

        return entries


def folds_of(offsets: Offsets) -> Array:
    """The fold of each word. Folds are runs of sentences, since a document repeats its own rare words."""
    sentences = len(offsets) - 1
    return np.repeat(np.arange(sentences) * _FOLDS // max(sentences, 1), np.diff(offsets))


def raw_lexicon(text: Text, *, seed: int = 0, threads: int | None = None, progress: Progress = silent) -> Lexicon:
    """The commoner words of unlabelled text, with their `frequency` and their `coarse` and `fine` classes."""
    folded = Text.from_sentences([Forms(text.vocabulary.words).text])
    text = Text(folded.ids[text.ids], text.offsets, folded.vocabulary)
    counts = text.counts()
    common = np.argsort(-counts, kind="stable")[: min(_RAW_WORDS, np.count_nonzero(counts > 1))]
    # The rare words share one id, which makes clustering several times faster.
    ids = np.full(len(counts), np.argmin(counts) if len(counts) else 0, np.int32)
    ids[common] = common
    text = Text(ids[text.ids], text.offsets, text.vocabulary)
    keys, firsts = np.unique(Spellings(text.vocabulary).slices()[common], return_index=True)
    columns = {"frequency": np.log(counts) // np.log(4) + 1} | {
        name: induce_classes(text, count, seed=seed, threads=threads, progress=progress) + 1
        for name, count in _CLASS_COUNTS.items()
    }
    return Lexicon(keys, {name: column[common[firsts]].astype(np.uint8) for name, column in columns.items()})
