"""The features through which a sentence's near matches, its Hints, guide the search."""

from smt._ext import feature_memory, options_memory
from smt._ext.decode_feature import Scorer
from smt.decode.features import Feature, Workplace


class MemoryOptions(Feature):
    """Source words translated as in a match (three ways of weighing its similarity), new phrases, and their words."""

    def default_weights(self) -> list[float]:
        return [0.015, 0.01, 0.025, -0.18, -0.05]

    def source(self, scorer: Scorer, column: int, workplace: Workplace) -> options_memory.MemoryOptions:
        return options_memory.MemoryOptions(scorer, column, lambda: workplace.sentence().hints)


class MemoryNgrams(Feature):
    """The 1- to 4-grams that the translation shares with those of the matches, and its length where there are some."""

    def default_weights(self) -> list[float]:
        return [0.06, 0.06, 0.07, 0.01, -0.25]

    def kernel(self, column: int, workplace: Workplace) -> feature_memory.MemoryNgrams:
        return feature_memory.MemoryNgrams(column, lambda: workplace.sentence().hints)
