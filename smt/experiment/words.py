"""The words that a model knows on one side, with each one's usual factors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smt.arrays import Array, Ids
from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import UNKNOWN, Vocabulary
from smt.experiment.reader import SURFACE

_KIND, _VERSION = "words", 1
_SHAPES = 4


def _shape(word: str) -> int:
    """A word of a script without case, one of a script with it, a number, or a mark."""
    if word.isalpha() or (any(map(str.isalpha, word)) and not any(map(str.isdigit, word))):
        return int(word != word.upper())
    return 2 if any(map(str.isdigit, word)) else 3


@dataclass(frozen=True)
class Words:
    """A vocabulary per factor, the surface first.

    Attributes:
        usual: (factors - 1, surface words + shapes) Each word's commonest value of each other factor, then the
            commonest among the words of each shape. It gives factors to words that no table translated.
    """

    vocabularies: Mapping[str, Vocabulary]
    usual: Ids

    @classmethod
    def of(cls, texts: Mapping[str, Text]) -> "Words":
        surface, *others = texts.values()
        size = len(surface.vocabulary)
        usual = np.zeros((len(others), size + _SHAPES), np.int32)
        shapes = np.array([_shape(word) for word in surface.vocabulary] if others else [], np.int32)
        for row, text in zip(usual, others, strict=True):
            row[:size] = _commonest(surface.ids, text.ids, size)
            row[size:] = _commonest(shapes, row[:size], _SHAPES, int(np.bincount(row[:size]).argmax()))
        return cls({name: text.vocabulary for name, text in texts.items()}, usual)

    @property
    def factors(self) -> list[str]:
        return list(self.vocabularies)

    def guess(self, surface: Text, factor: str) -> Text:
        """The likeliest value of `factor` for each lower-cased word, without context."""
        if factor == SURFACE:
            return surface
        known = self.vocabularies[SURFACE]
        row, values = self.usual[self.factors.index(factor) - 1], self.vocabularies[factor].words

        def value(word: str) -> str:
            if (number := known.id_of(word)) != UNKNOWN:
                return values[int(row[number]) % len(values)]
            # A new word is its own lemma and stem; the other factors are closed sets.
            return word if factor in ("lemma", "stem") else values[int(row[len(known) + _shape(word)]) % len(values)]

        return surface.map_types(value)

    def with_factors(self, phrases: Iterable[Sequence[str]]) -> list[tuple[list[str], ...]]:
        """Each phrase's surface words, and then its guessed values of each other factor."""
        surface = Text.from_sentences(phrases)
        return list(zip(*(self.guess(surface, name).sentences() for name in self.factors), strict=True))

    def pack(self) -> Component:
        arrays = {f"factor{i}": vocabulary.to_array() for i, vocabulary in enumerate(self.vocabularies.values())}
        return Component(_KIND, _VERSION, arrays | {"usual": self.usual}, {"factors": self.factors})

    @classmethod
    def unpack(cls, component: Component) -> "Words":
        arrays, names = component.expect(_KIND, _VERSION).arrays, component.settings["factors"]
        return cls({name: Vocabulary.from_array(arrays[f"factor{i}"]) for i, name in enumerate(names)}, arrays["usual"])


def _commonest(keys: Array, values: Array, key_count: int, default: int = 0) -> Array:
    """For each key below `key_count`, the value that comes with it most often; the lowest of those in a tie."""
    width = int(values.max(initial=0)) + 1
    pairs, counts = np.unique(keys.astype(np.int64) * width + values, return_counts=True)
    winners = pairs[np.argsort(-counts, kind="stable")]
    present, first = np.unique(winners // width, return_index=True)
    result = np.full(key_count, default, np.int32)
    result[present] = winners[first] % width
    return result
