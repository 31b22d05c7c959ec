"""Features whose values a Python function gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from smt._ext.feature_python import PhraseCallback
from smt.decode.features import Feature, Workplace
from smt.decode.sentence import Sentence
from smt.errors import SmtError

Words: TypeAlias = Sequence[Sequence[str]]
"""Words as text, factor by factor."""


@dataclass(frozen=True, eq=False)
class PythonFeature(Feature):
    """`function(source, target)` gives one value per weight."""

    function: Callable[[Words, Words], float | Sequence[float]]
    weights: Sequence[float]
    spells = True

    def default_weights(self) -> list[float]:
        return list(self.weights)

    def values(self, sentence: Sentence, start: int, end: int, target: Sequence[Sequence[int]]) -> list[float]:
        result = self.function(
            [tokens[start:end] for tokens in sentence.tokens],
            [vocabulary.spell(ids) for vocabulary, ids in zip(sentence.target, target, strict=True)],
        )
        try:
            values = [float(value) for value in (result if hasattr(result, "__iter__") else [result])]
        except (TypeError, ValueError):
            values = []
        if len(values) != len(self.weights) or not all(map(math.isfinite, values)):
            raise SmtError(f"Feature {self.name} gave {result!r}. Return {len(self.weights)} finite number(s).")
        return values


class PhraseFunction(PythonFeature):
    """Scores each phrase pair that enters the search. A translation's value is the sum over its phrases."""

    def kernel(self, column: int, workplace: Workplace) -> PhraseCallback:
        def values(start: int, end: int, target: list[list[int]]) -> list[float]:
            return self.values(workplace.sentence(), start, end, target)

        return PhraseCallback(column, self.size, workplace.target_factors, values)


class SentenceFunction(PythonFeature):
    """Scores whole translations, after the search, to put its n-best list in a new order."""
