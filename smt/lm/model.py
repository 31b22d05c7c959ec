"""A language model that is ready to query, and its stored form."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smt._ext.ngram_query import NgramModel
from smt.arrays import Array, Doubles, Ids
from smt.corpus.store import Component, described_by
from smt.corpus.text import Text

_KIND, _VERSION = "language-model", 1


class LanguageModel:
    """A back-off n-gram model over the word ids of a Vocabulary, which it does not store.

    <s>, </s> and <unk> are tokens outside that vocabulary. Any id that the model lacks scores as <unk>.
    cython_ext/ngram_query.pxd describes the arrays.
    """

    def __init__(self, tokens: Ids, unigrams: Array, contexts: Array, slots: Array, longer_than: Sequence[int]) -> None:
        self.kernel = NgramModel(tokens, unigrams, contexts, slots, longer_than)
        self.tokens = tokens
        self.unigrams = unigrams
        self.contexts = contexts
        self.slots = slots
        self.longer_than = list(longer_than)

    def __reduce__(self) -> tuple[type["LanguageModel"], tuple[object, ...]]:
        return LanguageModel, (self.tokens, self.unigrams, self.contexts, self.slots, self.longer_than)

    @property
    def order(self) -> int:
        return len(self.longer_than)

    def score(self, text: Text) -> Doubles:
        """The natural logarithm of each sentence's probability, its end included."""
        return self.kernel.score(np.ascontiguousarray(text.ids), np.ascontiguousarray(text.offsets))

    def pack(self) -> Component:
        arrays = {"tokens": self.tokens, "unigrams": self.unigrams, "contexts": self.contexts, "slots": self.slots}
        return Component(_KIND, _VERSION, arrays, {"longer_than": self.longer_than})

    @classmethod
    def unpack(cls, component: Component) -> "LanguageModel":
        component.expect(_KIND, _VERSION)
        with described_by(Path(component.origin).parent):
            return cls(**component.arrays, longer_than=component.settings["longer_than"])
