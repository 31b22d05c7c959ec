"""The feature functions. Each describes itself and builds its kernel; none knows of the search or of another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from smt._ext import feature_counts, feature_reordering, options_steps
from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Feature as Kernel
from smt._ext.decode_feature import Scorer
from smt._ext.decode_table import Table
from smt._ext.feature_ngram import NgramFeature
from smt.arrays import Ids
from smt.decode.sentence import Sentence
from smt.lm.model import LanguageModel
from smt.phrases.orientation import ReorderingModel
from smt.phrases.table import PhraseTable


@dataclass(frozen=True)
class Workplace:
    """What one thread's kernels share."""

    target_factors: int
    sentence: Callable[[], Sentence]
    """The sentence that the thread is decoding."""
    table: Callable[["TableFeature"], Table]
    """A feature's table, as one kernel for all the features that read it alike."""


@dataclass(frozen=True, eq=False)
class Feature:
    """A named group of columns among a translation's feature values."""

    name: str
    tunable: ClassVar[bool] = True
    spells: ClassVar[bool] = False
    """Whether it reads a sentence's `tokens` or `target`, which the decoder otherwise drops."""

    def default_weights(self) -> list[float]:
        """One weight per column, which serves a system that has not been tuned."""
        raise NotImplementedError

    @property
    def size(self) -> int:
        return len(self.default_weights())

    def kernel(self, column: int, workplace: Workplace) -> Kernel | None:
        """One thread's scorer, or None where a source of options or a rescorer sets the values."""
        return None

    def renumbered(self, source: Ids, target: Ids) -> "Feature | None":
        """This feature for other surface ids, given each new id's old one or UNKNOWN, if it cannot simply be remade."""
        return None

    def source(self, scorer: Scorer, column: int, workplace: Workplace) -> OptionSource | None:
        """One thread's source of options beyond the tables', if it has one."""
        return None


class WordPenalty(Feature):
    """Minus the number of target words."""

    def default_weights(self) -> list[float]:
        return [-0.14]

    def kernel(self, column: int, workplace: Workplace) -> Kernel:
        return feature_counts.WordPenalty(column)


class PhrasePenalty(Feature):
    """The number of phrases."""

    def default_weights(self) -> list[float]:
        return [0.05]

    def kernel(self, column: int, workplace: Workplace) -> Kernel:
        return feature_counts.PhrasePenalty(column)


class Distortion(Feature):
    """Minus the number of source words jumped over."""

    def default_weights(self) -> list[float]:
        return [0.03]

    def kernel(self, column: int, workplace: Workplace) -> Kernel:
        return feature_counts.Distortion(column)


class UnknownPenalty(Feature):
    """-100 for each word that is copied or dropped, so that any phrase that covers it wins."""

    tunable = False

    def default_weights(self) -> list[float]:
        return [1.0]


@dataclass(frozen=True, eq=False)
class Ngrams(Feature):
    """A language model's log probability of one target factor."""

    model: LanguageModel
    factor: int

    def default_weights(self) -> list[float]:
        return [0.03 if self.factor else 0.11]

    def kernel(self, column: int, workplace: Workplace) -> NgramFeature:
        return NgramFeature(column, self.model.kernel, self.factor)


@dataclass(frozen=True, eq=False)
class TableFeature(Feature):
    """Reads a table that is keyed by the factors `inputs` and holds the target factors `outputs`."""

    table: PhraseTable
    inputs: Sequence[int]
    outputs: Sequence[int]


@dataclass(frozen=True, eq=False)
class Reordering(TableFeature):
    """The log probability of each phrase's orientation."""

    model: ReorderingModel

    def default_weights(self) -> list[float]:
        return [0.06] * self.model.columns

    def kernel(self, column: int, workplace: Workplace) -> Kernel:
        kind = feature_reordering.HierarchicalReordering if self.model.kind == "hier" else feature_reordering.Reordering
        return kind(column, workplace.table(self), self.model)


@dataclass(frozen=True, eq=False)
class Step(TableFeature):
    """A mapping step, whose values are its table's scores. `limit` bounds its alternatives; 0 keeps all."""

    limit: int = 20
    _kernel: ClassVar[type[options_steps.MappingStep]]

    def step(self, scorer: Scorer, column: int, workplace: Workplace) -> options_steps.MappingStep:
        return self._kernel(scorer, column, workplace.table(self), self.limit)


class Translation(Step):
    """From source factors to target factors, phrase by phrase."""

    _kernel = options_steps.Translation

    def default_weights(self) -> list[float]:
        columns = self.table.scores.shape[1]
        return [0.08, 0.04, 0.08, 0.02] if columns == 4 else [0.05] * columns


class Generation(Step):
    """From target factors to other target factors, word by word."""

    _kernel = options_steps.Generation

    def default_weights(self) -> list[float]:
        return [0.04, 0.01, *[0.01] * self.table.scores.shape[1]][: self.table.scores.shape[1]]
