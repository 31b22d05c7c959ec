"""Word vectors, with the sub-word vectors that give one to an unseen word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt.arrays import Array, Bytes, Floats
from smt.corpus.files import StrPath
from smt.corpus.store import Component, described_by, load_folder, save_folder
from smt.corpus.vocabulary import UNKNOWN, Vocabulary
from smt.lexicon.subwords import Ngrams, Pieces, compose
from smt.text import normalize

KIND, _VERSION = "set of embeddings", 1


def fold(word: str) -> str:
    """A word as tokenised text spells it."""
    return normalize(word).lower()


@dataclass(frozen=True)
class Embeddings:
    """A row of `vectors` for each word of `spelling`, a Vocabulary's array, with the most frequent word first."""

    spelling: Bytes
    vectors: Floats
    subwords: Ngrams | Pieces | None = None

    @classmethod
    def of(cls, words: Sequence[str], vectors: Array, subwords: Ngrams | Pieces | None = None) -> "Embeddings":
        return cls(Vocabulary(words).to_array(), np.asarray(vectors, np.float32), subwords)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_array(self.spelling)

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    def __len__(self) -> int:
        return len(self.vectors)

    def vectors_of(self, words: Sequence[str]) -> Floats:
        """An unseen word's vector comes from its sub-words, and is zero if none of them has one."""
        rows = self.vocabulary.lookup(words)
        unseen = np.flatnonzero(rows == UNKNOWN)
        vectors = self.vectors[rows]
        vectors[unseen] = compose(self.subwords, [words[i] for i in unseen.tolist()]) if self.subwords else 0
        return vectors

    def pack(self) -> Component:
        arrays: dict[str, Array] = {"words": self.spelling, "vectors": self.vectors}
        settings: Mapping[str, int] = {}
        if isinstance(units := self.subwords, Ngrams):
            arrays |= {"ngrams": units.vectors, "trained": units.trained}
            settings = {"shortest": units.shortest, "longest": units.longest, "buckets": units.buckets}
        elif units:
            arrays |= {"piece_vectors": units.vectors, "pieces": units.pieces.to_array()}
        return Component(KIND, _VERSION, arrays, settings)

    @classmethod
    def unpack(cls, component: Component) -> "Embeddings":
        arrays = component.expect(KIND, _VERSION).arrays
        subwords: Ngrams | Pieces | None = None
        if "ngrams" in arrays:
            subwords = Ngrams(arrays["ngrams"], arrays["trained"], **component.settings)
        elif "pieces" in arrays:
            subwords = Pieces(arrays["piece_vectors"], Vocabulary.from_array(arrays["pieces"]))
        return cls(arrays["words"], arrays["vectors"], subwords)


def save_embeddings(folder: StrPath, embeddings: Embeddings) -> None:
    save_folder(folder, KIND, {"embeddings": embeddings.pack()})


def load_embeddings(folder: StrPath) -> Embeddings:
    components = load_folder(folder, KIND)
    with described_by(folder):
        return Embeddings.unpack(components["embeddings"])
