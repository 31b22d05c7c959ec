"""Two languages' embeddings in one space, and how such a map is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np

from smt.arrays import Bytes, Floats
from smt.corpus.files import StrPath
from smt.corpus.store import Component, described_by, load_folder, save_folder
from smt.lexicon.embeddings import Embeddings
from smt.lexicon.neighbours import unit
from smt.lexicon.romanization import romanize

KIND, _VERSION = "cross-lingual map", 1
_MAP, _SOURCE, _TARGET = "lexicon-map", "lexicon-source", "lexicon-target"


@dataclass(frozen=True)
class Fit:
    """How a map was learnt.

    Attributes:
        pairs: The dictionary's pairs that it started from.
        agreement: The evidence for `converged`, from 0 to 1, which docs/lexicon.md defines.
    """

    method: str
    pairs: int
    iterations: int
    agreement: float
    converged: bool


@dataclass(frozen=True)
class CrossLingualMap:
    """Takes any source word into the space of the target words.

    Attributes:
        source: As trained, with its sub-words.
        centre, matrix: What is taken from a source vector of length 1, and what it is then multiplied by.
        target: In the shared space, at length 1.
        density: Each target word's mean cosine with its nearest source words, for CSLS.
        across_scripts: Spellings are compared in their romanisation.
        dictionary: The pairs that it was given, in UTF-8 with a line feed after each word.
    """

    source: Embeddings
    centre: Floats
    matrix: Floats
    target: Embeddings
    density: Floats
    across_scripts: bool
    fit: Fit
    dictionary: Bytes = field(default_factory=lambda: np.empty(0, np.uint8))

    @cached_property
    def given(self) -> Mapping[str, Sequence[str]]:
        """Each word's translations in the dictionary, with or without vectors. Induction never reads them."""
        words = self.dictionary.tobytes().decode().split("\n")[:-1]
        translations: dict[str, list[str]] = {}
        for word, translation in zip(words[::2], words[1::2], strict=True):
            translations.setdefault(word, []).append(translation)
        return translations

    def project(self, words: Sequence[str]) -> Floats:
        """Source words in the shared space, at length 1. A word without a vector is zero."""
        vectors = self.source.vectors_of(words)
        return unit((unit(vectors) - self.centre) @ self.matrix * vectors.any(axis=1, keepdims=True))

    def spellings(self, words: Sequence[str]) -> Sequence[str]:
        """Words of either language as edit similarity sees them."""
        return romanize(words) if self.across_scripts else words

    @cached_property
    def target_spellings(self) -> Sequence[str]:
        return self.spellings(self.target.words)

    def pack(self) -> dict[str, Component]:
        """Components whose names all begin with "lexicon-", so that they can lie among a model's."""
        arrays = {name: getattr(self, name) for name in ("centre", "matrix", "density", "dictionary")}
        own = Component(KIND, _VERSION, arrays, {"across_scripts": self.across_scripts, "fit": asdict(self.fit)})
        return {_MAP: own, _SOURCE: self.source.pack(), _TARGET: self.target.pack()}

    @classmethod
    def unpack(cls, components: Mapping[str, Component]) -> "CrossLingualMap":
        own = components[_MAP].expect(KIND, _VERSION)
        return cls(
            source=Embeddings.unpack(components[_SOURCE]),
            target=Embeddings.unpack(components[_TARGET]),
            across_scripts=own.settings["across_scripts"],
            fit=Fit(**own.settings["fit"]),
            **own.arrays,
        )


def save_map(folder: StrPath, mapping: CrossLingualMap) -> None:
    save_folder(folder, KIND, mapping.pack())


def load_map(folder: StrPath) -> CrossLingualMap:
    components = load_folder(folder, KIND)
    with described_by(folder):
        return CrossLingualMap.unpack(components)
