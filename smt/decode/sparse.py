"""Sparse features: thousands of indicators, each with a weight of its own, that add up to one column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

import numpy as np

from smt._ext.feature_sparse import SparseFeature, Templates
from smt.arrays import Doubles, Floats, Ids, Offsets, offsets_of
from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.decode.features import Feature, Workplace
from smt.decode.results import NBest
from smt.decode.sentence import Sentence
from smt.errors import SmtError, nearest

Template: TypeAlias = Literal["deleted", "inserted", "pairs", "lengths", "orientation"]

_KIND, _VERSION = "indicators", 1
_MOST_WORDS = 1000  # their pairs have a million weights


@dataclass(frozen=True)
class SparseSettings:
    """Which indicators there are. docs/tuning.md describes the `templates`.

    Attributes:
        source_words, target_words: How many of the commonest words are told apart. All the others count as one.
    """

    templates: tuple[Template, ...] = get_args(Template)
    source_words: int = 100
    target_words: int = 100

    def __post_init__(self) -> None:
        for name in self.templates or [""]:
            if name not in get_args(Template):
                raise SmtError(f"{name!r} is not among the sparse templates. {nearest(name, get_args(Template))}")
        for side in ("source_words", "target_words"):
            if not 0 <= getattr(self, side) <= _MOST_WORDS:
                raise SmtError(f"The sparse features' {side} is {getattr(self, side)}. Give 0 to {_MOST_WORDS}.")


@dataclass(frozen=True, eq=False)
class IndicatorModel:
    """The templates, each side's frequent surface ids (the commonest first), and a weight for each indicator."""

    templates: Sequence[str]
    source_words: Ids
    target_words: Ids
    weights: Floats

    def numbering(self) -> Templates:
        return Templates(self.templates, self.source_words.tolist(), self.target_words.tolist())

    def fired(self, sentences: Sequence[Sentence], lists: Sequence[NBest]) -> tuple[Ids, Offsets]:
        """The indicators of all the translations in `lists`, end to end, and where each translation's start."""
        numbering = self.numbering()
        runs = [
            numbering.of_translations(sentence.words[0], found.words, found.phrases, found.links, found.starts)
            for sentence, found in zip(sentences, lists, strict=True)
        ]
        return np.concatenate([ids for ids, _ in runs]), offsets_of(np.concatenate([counts for _, counts in runs]))

    def pack(self) -> Component:
        arrays = {name: getattr(self, name) for name in ("source_words", "target_words", "weights")}
        return Component(_KIND, _VERSION, arrays, {"templates": list(self.templates)})

    @classmethod
    def unpack(cls, component: Component) -> "IndicatorModel":
        return cls(tuple(component.expect(_KIND, _VERSION).settings["templates"]), **component.arrays)


@dataclass(frozen=True, eq=False)
class Sparse(Feature):
    """The sum of the weights of the indicators that a translation fires. It reads factor 0 of each side."""

    model: IndicatorModel

    def default_weights(self) -> list[float]:
        """Small, since this weight only sets the unit of the indicators' own and is part of the weights' size."""
        return [0.01]

    def kernel(self, column: int, workplace: Workplace) -> SparseFeature:
        return SparseFeature(column, self.model.numbering(), self.model.weights)

    def renumbered(self, source: Ids, target: Ids) -> "Sparse":
        """Every old word must have a new id."""
        source_words, target_words = (
            np.argsort(ids, kind="stable")[np.count_nonzero(ids < 0) :][words].astype(np.int32)
            for words, ids in ((self.model.source_words, source), (self.model.target_words, target))
        )
        return replace(self, model=replace(self.model, source_words=source_words, target_words=target_words))

    def with_weights(self, weights: Doubles) -> "Sparse":
        return replace(self, model=replace(self.model, weights=weights.astype(np.float32)))


def sparse_feature(name: str, source: Text, target: Text, settings: SparseSettings) -> Sparse:
    """Indicators over the frequent words of the training text's surface factors. Until tuned, they weigh nothing."""
    source_words, target_words = _commonest(source, settings.source_words), _commonest(target, settings.target_words)
    model = IndicatorModel(settings.templates, source_words, target_words, np.zeros(0, np.float32))
    return Sparse(name, model).with_weights(np.zeros(model.numbering().size))


def _commonest(text: Text, count: int) -> Ids:
    return np.argsort(-text.counts(), kind="stable")[:count].astype(np.int32)
